"""Searches a Discord server's history with Discord's own search, so that nothing is remembered between calls.

That search wants every word of a query. So each word is searched for too, then pairs of those that were too
common, and Moot ranks what comes back.
"""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, zip_longest
from typing import Any

import discord
from discord.http import Route

from bot.discord import api
from bot.discord.channels import DiscordChannels
from bot.discord.errors import UNANSWERED
from bot.discord.markup import unescape
from bot.discord.reader import DiscordReader
from engine.text.terms import terms, words_of
from engine.text.words import notice
from jobs.service import Attachment, File, History, Message, Rate, Shared, Unanswered, is_aside, ranked

Payload = dict[str, Any]
RATE = Rate("discord:history", 1 / 15, burst=40)  # posts have the rest of the bot's 50 a second
PATIENCE = 7  # seconds, for one request with its waits
MOST_WORDS = 14
MOST_PAIRED = 4
PAGE = 25  # the most results that Discord gives
MOST_CHANNELS = 500
AROUND = 3
NEWEST = 40
HAS_THREAD = discord.MessageFlags.has_thread.flag
NOT_INDEXED = 110_000
_SAID = (0, 19, 20, 23)  # a message, a reply and the answers to commands; the rest are Discord's own notes


class DiscordHistory(History):
    def __init__(self, client: discord.Client, channels: DiscordChannels, workspace: str, shared: Shared) -> None:
        super().__init__()
        self._client = client
        self._channels = channels
        self._workspace = workspace
        self._server = workspace.partition(":")[2]
        self._shared = shared
        self._overflowed: dict[str, int] = {}  # the queries with more results than a page, and how many
        self._names: dict[str, str] = {}  # of the people whom messages mention

    async def prepare(self, rooms: Sequence[str]) -> None:
        """Does nothing, because Discord keeps the index."""

    async def search(self, rooms: Sequence[str], phrasings: Sequence[str], most: int) -> list[Message]:
        searched = rooms[:MOST_CHANNELS]
        queries = _queries(phrasings)
        found = await asyncio.gather(*(self._search(searched, query) for query in queries))
        common = sorted((word for word in self._overflowed if " " not in word), key=self._overflowed.__getitem__)
        pairs = map(" ".join, combinations(common[:MOST_PAIRED], 2))
        found += await asyncio.gather(*(self._search(searched, pair) for pair in pairs if pair not in queries))
        messages = {each.key: each for each in chain.from_iterable(filter(None, found))}
        if any(each is not None for each in found):
            self.note(notice("history.whole", channels=len(searched)))
        if len(searched) < len(rooms):
            self.note(notice("history.unread", channels=len(rooms) - len(searched)))
        return await asyncio.to_thread(ranked, list(messages.values()), phrasings, most)

    async def _search(self, rooms: Sequence[str], query: str) -> list[Message] | None:
        """Returns the newest messages with all the query's words, or None if Discord does not say."""
        route = Route("GET", "/guilds/{guild_id}/messages/search", guild_id=self._server)
        wanted: dict[str, str | int] = {"content": query, "slop": 100, "limit": PAGE, "include_nsfw": "true"}
        answer = await self._get(route, [*wanted.items(), *(("channel_id", room) for room in rooms)])
        if answer is None:
            return None
        if answer["doing_deep_historical_index"]:
            self.note(notice("history.indexing"))
        if answer["total_results"] > PAGE:
            self._overflowed[query] = answer["total_results"]
        threads = {each["id"]: each for each in answer.get("threads") or []}
        found = []
        for payload in chain.from_iterable(answer["messages"]):
            channel = payload["channel_id"]
            thread = threads.get(channel)
            is_public = thread is not None and thread["type"] != discord.ChannelType.private_thread.value
            room = thread["parent_id"] if thread and is_public else channel
            if room in rooms and not (thread and self._is_ours(thread["owner_id"])):
                found += self._said(room, [payload], in_thread=thread is not None)
        return found

    async def passage(self, hit: Message) -> list[Message]:
        in_thread = hit.channel == hit.thread
        reading = [self._messages(hit.room, hit.channel, in_thread, around=hit.id, limit=2 * AROUND + 1)]
        if hit.thread:
            reading.append(self._messages(hit.room, hit.thread, True, limit=100))
        around, *thread = await asyncio.gather(*reading)
        found = {each.key: each for each in chain([hit] if around is None else around, *filter(None, thread))}
        return sorted(found.values(), key=lambda each: int(each.id))

    async def newest(self, room: str) -> list[Message]:
        return await self._messages(room, room, await self._is_a_thread(room), limit=NEWEST) or []

    async def linked(self, link: str, rooms: Sequence[str]) -> Message | None:
        found = DiscordReader.permalink.search(link)
        try:
            if not found or (room := await self._channels.room_of(found["channel"])) not in rooms:
                return None
        except Unanswered:
            return None
        channel = found["channel"]
        around = await self._messages(room, channel, await self._is_a_thread(channel), around=found["message"], limit=1)
        return next((each for each in around or () if each.id == found["message"]), None)

    def link(self, message: Message) -> str:
        return f"https://discord.com/channels/{self._server}/{message.channel}/{message.id}"

    async def worded(self, message: Message) -> tuple[str, str]:
        return message.author, unescape(message.text, self._names, {})

    async def download(self, file: File) -> bytes:
        return await api.download(self._workspace, Attachment(**file._asdict()))

    async def _is_a_thread(self, channel: str) -> bool:
        try:
            return isinstance(await self._channels.find(channel), discord.Thread)
        except Unanswered:
            return True  # which is shown with more care

    async def _messages(self, room: str, channel: str, in_thread: bool, **span: str | int) -> list[Message] | None:
        """Returns some of a channel's or a thread's messages, the oldest first, or None if Discord does not say."""
        page = await self._get(Route("GET", "/channels/{channel_id}/messages", channel_id=channel), span.items())
        return None if page is None else self._said(room, page[::-1], in_thread=in_thread)

    async def _get(self, route: Route, query: Iterable[tuple[str, str | int]]) -> Any:
        """Makes a request in its turn, and again while Discord builds its index. Notes a failure, and returns None."""
        if self._client.user is None:  # it could not sign in
            self.note(notice("history.failed"))
            return None
        why = "history.limited"
        try:
            async with asyncio.timeout(PATIENCE):
                while await self._shared.turn(RATE, PATIENCE / 2):
                    answer = await self._client.http.request(route, params=list(query))
                    if not isinstance(answer, dict) or answer.get("code") != NOT_INDEXED:
                        return answer
                    why = "history.indexing"
                    await asyncio.sleep(answer["retry_after"] or 0.5)
        except discord.NotFound:
            return None if "search" in route.path else []
        except discord.Forbidden:
            why = "history.discord_refused"
        except (TimeoutError, discord.RateLimited):
            pass
        except UNANSWERED:
            why = "history.failed"
        self.note(notice(why))
        return None

    def _is_ours(self, user: str) -> bool:
        return user == str(getattr(self._client.user, "id", ""))

    def _said(self, room: str, page: list[Payload], *, in_thread: bool) -> list[Message]:
        """Translates messages, without asides, Discord's notes and Moot's posts."""
        found = []
        for each in page:
            if each["type"] == discord.MessageType.thread_starter_message.value and each.get("referenced_message"):
                found += self._said(room, [each["referenced_message"] | {"flags": HAS_THREAD}], in_thread=False)
            author = each["author"]
            if each["type"] not in _SAID or self._is_ours(author["id"]) or is_aside(each["content"]):
                continue
            self._names |= {user["id"]: user["username"] for user in each["mentions"]}
            began = each["id"] if each.get("flags", 0) & HAS_THREAD else ""
            message = Message(
                room,
                each["channel_id"],
                each["id"],
                discord.utils.snowflake_time(int(each["id"])).timestamp(),
                author.get("global_name") or author["username"],
                "\n".join(filter(None, _texts(each))),
                each["channel_id"] if in_thread else began,
                [File(file["filename"], file["size"], file["url"]) for file in each["attachments"]],
            )
            found.append(message)
        return found


def _texts(message: Payload) -> list[str]:
    """All the text that a message shows: its own, its embeds', its components' and that of what it forwards."""
    texts = [message.get("content", "")]
    for embed in message.get("embeds", []):
        texts += [embed.get("title", ""), embed.get("description", "")]
        texts += [f"{field['name']}: {field['value']}" for field in embed.get("fields", [])]
    for inner in [*message.get("components", []), *(each["message"] for each in message.get("message_snapshots", []))]:
        texts += _texts(inner)
    return texts


def _queries(phrasings: Sequence[str]) -> list[str]:
    """Each phrasing, and as many single words as may be, taken from each phrasing in turn."""
    split = [[word for word in words_of(each) if terms(word)] for each in phrasings]
    words = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*split)))))
    return list(dict.fromkeys([*(" ".join(each)[:1_024] for each in split if each), *words[:MOST_WORDS]]))
