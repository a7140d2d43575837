"""Searches Slack's history. A bot cannot use Slack's own search, so a worker remembers the channels for a while.

Events tell which messages have changed since, and a hit is read again before it is shown, where the limit has room.
"""

import asyncio
import math
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from bot.slack.api import SlackApi
from bot.slack.channels import Directory
from bot.slack.errors import PlatformError
from bot.slack.markup import EVENT_TYPE, Layout, Payload, attachment_of, permalink, unescape
from bot.slack.reader import PAGE_SIZE, SlackReader
from engine import clock
from engine.record.options import DAY
from engine.text.words import Notice, notice
from jobs.service import (
    KEPT_SECONDS,
    Attachment,
    Blocked,
    File,
    History,
    Message,
    Missing,
    Rate,
    Shared,
    StorageError,
    Throttled,
    is_aside,
    ranked,
)

DEPTH = 2_000  # messages of a channel, unless a year has fewer
MOST_CHANNELS = 60
MOST_CHARACTERS = 40_000_000  # in one worker's memory
OVERHEAD = 300  # characters that a message counts for, besides its text
FIRST_WAIT = 7  # seconds after a channel's reading began, until which a search waits for it
PATIENCE = 3  # seconds that a search waits for a request's turn
SPARE = 15  # requests that must be left before one is spent on a message that no event has changed
SPARING_PAGE = 15  # all that an app outside the Marketplace gets, once a minute
AROUND = 3
NEWEST = 40
MOST_THREAD_PAGES = 3
_SAID = (None, "file_share", "thread_broadcast", "me_message", "bot_message")  # the rest are Slack's own notes
_FOR_INDEXING = ThreadPoolExecutor(1, "moot-history")


@dataclass(eq=False)
class Channel:
    """What a worker remembers of one channel."""

    messages: dict[str, Message] = field(default_factory=dict)  # by id
    began: float = field(default_factory=time.monotonic)
    reached: float = math.inf  # the time back to which it is read; 0 if that is its start
    changed: set[str] = field(default_factory=set)  # the ids of the messages that must be read again
    characters: int = 0
    trouble: Notice | None = None  # that ended its reading
    reading: asyncio.Task[None] | None = None
    has_a_page: asyncio.Event = field(default_factory=asyncio.Event)
    rereading: asyncio.Lock = field(default_factory=asyncio.Lock)

    def in_order(self) -> list[Message]:
        return [self.messages[each] for each in sorted(self.messages)]


@dataclass
class Workspace:
    """What a worker remembers of one workspace."""

    channels: dict[str, Channel] = field(default_factory=dict)
    mark: str = ""  # in its changes
    bot: asyncio.Task[Any] | None = None  # Slack's answer on who the bot is
    is_sparing: bool = False
    catching_up: asyncio.Lock = field(default_factory=asyncio.Lock)
    line: asyncio.Lock = field(default_factory=asyncio.Lock)  # of the pages that are waiting for the limit

    def forget(self, name: str) -> None:
        if (channel := self.channels.pop(name, None)) and channel.reading:
            channel.reading.cancel()


class Memory:
    """The workspaces that a worker remembers, which all its debates share."""

    def __init__(self) -> None:
        self._workspaces: dict[str, Workspace] = {}

    def of(self, workspace: str) -> Workspace:
        if workspace not in self._workspaces:
            known = self._workspaces[workspace] = Workspace()
            asyncio.get_running_loop().call_later(KEPT_SECONDS, self._forget, workspace, known)
        return self._workspaces[workspace]

    def has_room(self, for_whom: Workspace) -> bool:
        """Whether it may grow, once the workspaces that were read longest ago have made room."""
        for name, known in list(self._workspaces.items()):
            if self._characters() > MOST_CHARACTERS and known is not for_whom:
                self._forget(name, known)
        return self._characters() <= MOST_CHARACTERS

    def clear(self) -> None:
        for name, known in list(self._workspaces.items()):
            self._forget(name, known)

    def _characters(self) -> int:
        return sum(channel.characters for each in self._workspaces.values() for channel in each.channels.values())

    def _forget(self, workspace: str, known: Workspace) -> None:
        if self._workspaces.get(workspace) is known:
            del self._workspaces[workspace]
        for channel in known.channels.values():  # a search that is under way keeps what it has
            if channel.reading:
                channel.reading.cancel()


class SlackHistory(History):
    def __init__(self, api: SlackApi, directory: Directory, memory: Memory, workspace: str, shared: Shared) -> None:
        super().__init__()
        self._api = api
        self._directory = directory
        self._memory = memory
        self._known = memory.of(workspace)
        self._workspace = workspace
        self._shared = shared

    async def prepare(self, rooms: Sequence[str]) -> None:
        await self._channels(rooms)

    async def search(self, rooms: Sequence[str], phrasings: Sequence[str], most: int) -> list[Message]:
        channels = await self._current(rooms)
        messages = [each for channel in channels.values() for each in channel.messages.values()]
        read = [each for each in channels.values() if each.reached < math.inf]
        if reached := max((each.reached for each in read), default=0):
            since = f"{datetime.fromtimestamp(reached, UTC):%Y-%m-%d}"
            self.note(notice("history.since", channels=len(read), date=since))
        elif read:
            self.note(notice("history.whole", channels=len(read)))
        if len(read) < len(rooms):
            self.note(notice("history.unread", channels=len(rooms) - len(read)))
        return await asyncio.get_running_loop().run_in_executor(_FOR_INDEXING, ranked, messages, phrasings, most)

    async def passage(self, hit: Message) -> list[Message]:
        if hit.is_a_reply:
            return await self._thread(hit.room, hit.thread)
        channel = self._known.channels.get(hit.room)
        if channel is None or hit.id not in channel.messages:
            return await self._thread(hit.room, hit.id)
        ids = sorted(channel.messages)
        place = ids.index(hit.id)
        oldest = ids[max(place - AROUND, 0)]
        latest = ids[place + AROUND] if place + AROUND < len(ids) else ""
        reading_thread = [self._thread(hit.room, hit.id)] if hit.thread else []
        rereading: Awaitable[Any] = self._reread_if_spare(hit.room, channel, oldest, latest)
        _, *threads = await asyncio.gather(rereading, *reading_thread)
        beside = [each for each in channel.in_order() if each.id >= oldest and not each.is_a_reply][: 2 * AROUND + 1]
        return [*beside, *(each for thread in threads for each in thread if each.is_a_reply)]

    async def newest(self, room: str) -> list[Message]:
        channel = (await self._current([room]))[room]
        await self._reread_if_spare(room, channel, min(sorted(channel.messages)[-NEWEST:], default="0"), "")
        return channel.in_order()[-NEWEST:]

    async def linked(self, link: str, rooms: Sequence[str]) -> Message | None:
        found = SlackReader.permalink.search(link)
        if not found or found["channel"] not in rooms:
            return None
        room = found["channel"]
        ts = f"{found['message'][:10]}.{found['message'][10:]}"
        channel = (await self._current([room]))[room]
        thread = re.search(r"thread_ts=([\d.]+)", found["query"] or "")
        return channel.messages.get(ts) or Message(room, room, ts, float(ts), "", "", thread[1] if thread else "")

    def link(self, message: Message) -> str:
        link = permalink(self._api.base_url, message.channel, message.id)
        return f"{link}?thread_ts={message.thread}&cid={message.channel}" if message.is_a_reply else link

    async def worded(self, message: Message) -> tuple[str, str]:
        author, text = await asyncio.gather(
            self._directory.named(self._workspace, message.author), self._directory.named(self._workspace, message.text)
        )
        return unescape(author)[0].removeprefix("@"), unescape(text)[0]

    async def download(self, file: File) -> bytes:
        return await self._api.download(self._workspace, Attachment(**file._asdict()))

    async def _catch_up(self) -> None:
        """Takes in what events have told. If some of that is lost, it forgets the workspace's channels."""
        known = self._known
        async with known.catching_up:
            known.mark, changes = await self._shared.changes(known.mark)
        if changes is None:
            for name in list(known.channels):
                known.forget(name)
        for name, message in changes or ():
            if name in known.channels:
                known.channels[name].changed.add(message)

    async def _channels(self, rooms: Sequence[str]) -> dict[str, Channel]:
        """Begins to read the channels that are not remembered, or that could not be read a while ago."""
        await self._catch_up()
        known = self._known
        for name in rooms[:MOST_CHANNELS]:
            if (old := known.channels.get(name)) and old.trouble and time.monotonic() > old.began + FIRST_WAIT:
                known.forget(name)
            if name not in known.channels:
                channel = known.channels[name] = Channel()
                channel.reading = asyncio.create_task(self._read(name, channel, known.channels[rooms[0]]))
        return {name: known.channels[name] for name in rooms[:MOST_CHANNELS]}

    async def _current(self, rooms: Sequence[str]) -> dict[str, Channel]:
        """Returns the channels as far as they are read in time, with their changes."""

        async def bring_up_to_date(name: str, channel: Channel) -> None:
            async with channel.rereading:
                changed = {each for each in channel.changed if float(each) >= channel.reached}
                channel.changed -= changed
                if changed and not await self._reread(name, channel, min(changed), "", PATIENCE):
                    channel.changed |= changed
                    channel.messages = {ts: each for ts, each in channel.messages.items() if ts not in changed}
                    self.note(notice("history.limited"))
            if channel.trouble:
                self.note(channel.trouble)

        channels = await self._channels(rooms)
        for channel in channels.values():
            assert channel.reading
            await asyncio.wait([channel.reading], timeout=max(channel.began + FIRST_WAIT - time.monotonic(), 0))
        await self._catch_up()
        await asyncio.gather(*(bring_up_to_date(name, channel) for name, channel in channels.items()))
        if self._known.is_sparing:
            self.note(notice("history.sparing"))
        return channels

    async def _read(self, name: str, channel: Channel, first: Channel) -> None:
        """Reads a channel from its newest message back. The `first` goes ahead, since it may get the only request."""
        count = 0
        latest = None
        try:
            if channel is not first:
                await first.has_a_page.wait()
            while count < DEPTH and channel.reached > clock.now() - 365 * DAY and self._memory.has_room(self._known):
                page = await self._page_in_line(name, latest, even_if_sparing=channel is first and not count)
                if page is None:
                    break
                found = await self._messages(name, page["messages"])
                channel.messages |= {each.id: each for each in found}
                channel.characters += sum(len(each.text) + OVERHEAD for each in found)
                count += len(page["messages"])
                latest = page["messages"][-1]["ts"] if page["messages"] and page.get("has_more") else None
                channel.reached = float(latest or 0)
                self._known.is_sparing |= bool(latest) and count == SPARING_PAGE
                channel.has_a_page.set()
        except (*PlatformError, StorageError) as error:
            channel.trouble = _why(error)
        finally:
            channel.has_a_page.set()

    async def _page_in_line(self, name: str, latest: str | None, *, even_if_sparing: bool) -> Any:
        """Fetches a page once the limit has room. It books no turn ahead, so what a search needs goes first."""
        rate = self._rate("history")
        while even_if_sparing or not self._known.is_sparing:
            async with self._known.line:
                while not await self._shared.turn(rate, 0):
                    await asyncio.sleep(rate.interval / 2)
            try:
                return await self._call("history", channel=name, latest=latest)
            except Throttled:
                continue
        return None

    async def _reread_if_spare(self, name: str, channel: Channel, oldest: str, latest: str) -> None:
        """Reads messages again in case an event was missed."""
        if not self._known.is_sparing and await self._shared.left(self._rate("history")) > SPARE:
            await self._reread(name, channel, oldest, latest, 0)

    async def _reread(self, name: str, channel: Channel, oldest: str, latest: str, patience: float) -> bool:
        """Replaces the messages from `oldest` to `latest`, or to now. Returns whether Slack gave them."""
        span = {"oldest": oldest, "latest": latest or None, "inclusive": True}
        found, is_whole = await self._pages("history", name, span, patience, DEPTH // PAGE_SIZE + 2)
        if is_whole:
            for ts in [each for each in channel.messages if oldest <= each <= (latest or each)]:
                channel.characters -= len(channel.messages.pop(ts).text) + OVERHEAD
            channel.messages |= {each.id: each for each in found}
            channel.characters += sum(len(each.text) + OVERHEAD for each in found)
        return is_whole

    async def _thread(self, name: str, thread: str) -> list[Message]:
        found, is_whole = await self._pages("replies", name, {"ts": thread}, PATIENCE, MOST_THREAD_PAGES)
        if not is_whole:
            self.note(notice("history.threads_unread"))
        return list({each.id: each for each in found}.values())  # each page repeats the first message

    async def _pages(
        self, method: str, name: str, span: Payload, patience: float, most: int
    ) -> tuple[list[Message], bool]:
        """Returns the messages of at most so many pages, and whether those are all."""
        found: list[Message] = []
        cursor = None
        try:
            for _ in range(most):
                if self._known.is_sparing or not await self._shared.turn(self._rate(method), patience):
                    break
                page = await self._call(method, channel=name, cursor=cursor, **span)
                found += await self._messages(name, page["messages"])
                if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                    return found, True
        except (Missing, Blocked):  # it is gone, or the bot may no longer read it
            return [], True
        except PlatformError:
            pass
        return found, False

    async def _call(self, method: str, **arguments: Any) -> Any:
        try:
            return await self._api.call(self._workspace, f"conversations_{method}", limit=PAGE_SIZE, **arguments)
        except Throttled as throttled:
            await self._shared.pause(self._rate(method), throttled.seconds)
            raise

    def _rate(self, method: str) -> Rate:
        """Of Slack's 50 a minute, some are left for delivery to find a post again."""
        return Rate(f"{self._workspace}:{method}", 60 / 46, burst=44)

    async def _messages(self, channel: str, page: list[Payload]) -> list[Message]:
        known = self._known
        if known.bot is None or (known.bot.done() and known.bot.exception()):
            known.bot = asyncio.create_task(self._api.call_patiently(self._workspace, "auth_test"))
        bot = await asyncio.shield(known.bot)

        def is_ours(message: Payload) -> bool:
            labelled = message.get("metadata", {}).get("event_type") == EVENT_TYPE
            return bool(labelled or message.get("user") == bot["user_id"] or message.get("bot_id") == bot["bot_id"])

        return await asyncio.get_running_loop().run_in_executor(_FOR_INDEXING, _said, channel, page, is_ours)


def _said(channel: str, page: list[Payload], is_ours: Callable[[Payload], bool]) -> list[Message]:
    """Translates a page, without asides, Slack's notes, Moot's posts and the replies to them."""
    found = []
    for each in page:
        text = each.get("text", "")
        in_our_thread = each.get("thread_ts") and is_ours(each.get("root") or {"user": each.get("parent_user_id")})
        if each.get("subtype") not in _SAID or is_ours(each) or in_our_thread or is_aside(unescape(text)[0]):
            continue
        author = each.get("username") or each.get("bot_profile", {}).get("name") or f"<@{each.get('user', '')}>"
        files = [attachment_of(file) for file in each.get("files") or [] if file.get("mode") != "tombstone"]
        shown = "\n".join(filter(None, [text, *_shown_besides(each)]))
        message = Message(
            channel,
            channel,
            each["ts"],
            float(each["ts"]),
            author,
            shown,
            each.get("thread_ts", ""),
            tuple(File(file.name, file.size, file.url) for file in files),
        )
        found.append(message)
    return found


def _shown_besides(message: Payload) -> list[str]:
    """A message's tables, an app's blocks, and attachments. Slack may show another message's preview to only some."""
    layout = Layout()
    texts = [layout.blocks([each for each in message.get("blocks") or [] if each["type"] != "rich_text"])]
    for each in message.get("attachments") or []:
        is_forward = each.get("is_share") and not each.get("private_channel_prompt")
        if is_forward or not each.get("is_msg_unfurl"):
            texts.append(layout.attachment(each))
    return texts


def _why(error: Exception) -> Notice:
    if isinstance(error, Blocked) and error.values.get("scope"):
        return notice("history.scope", scope=error.values["scope"])
    return notice("history.refused" if isinstance(error, Blocked) else "history.failed")
