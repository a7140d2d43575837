"""Reads a message with all that it shows, the messages that it links to, and its thread."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import Any

from bot.chat.messages import THREAD_LIMIT, Reader, Seen, Thread
from bot.chat.publisher import patiently
from bot.slack.api import SlackApi
from bot.slack.channels import Directory
from bot.slack.errors import PlatformError
from bot.slack.markup import EVENT_TYPE, Layout, Payload, attachment_of, unescape, without_bot
from jobs.service import Actor, Attachment, Missing, is_aside

PAGE_SIZE = 999  # the most that Slack allows
MOST_PAGES = 10  # of about fifty requests a minute for the whole workspace


class SlackReader(Reader[Payload]):
    permalink = re.compile(
        r"https?://[\w.:-]+/archives/(?P<channel>[CDG]\w+)/p(?P<message>\d{16})(?:\?(?P<query>[\w=&.%-]*\w))?", re.ASCII
    )

    def __init__(self, api: SlackApi, directory: Directory, actor: Actor, bot: str) -> None:
        super().__init__(actor)
        self._api = api
        self._directory = directory
        self._bot = bot
        self._unfurled: dict[tuple[str, str], Payload] = {}

    async def conversation(self, message: Payload, seen: Seen) -> Thread[Payload]:
        thread = await self.thread(self._actor.channel, seen.thread) if seen.thread else Thread()
        others = [each for each in thread.messages if each["ts"] != message["ts"]]
        thread.messages = sorted([*others, message], key=lambda each: float(each["ts"]))
        thread.id = seen.thread
        thread.channel = self._actor.channel
        return thread

    async def thread(self, channel: str, thread: str) -> Thread[Payload]:
        """Reads a thread through all its pages, because Slack gives the oldest messages first."""
        found: dict[str, Payload] = {}  # by time, since each page repeats the first message
        cursor = None
        unread = True
        is_a_debate = False
        with suppress(*PlatformError):
            for _ in range(MOST_PAGES):
                page = await self._replies(channel, ts=thread, limit=PAGE_SIZE, cursor=cursor)
                found |= {each["ts"]: each for each in page["messages"] if not self._is_ours(each)}
                is_a_debate |= any(each["ts"] == thread and self._is_ours(each) for each in page["messages"])
                cursor = page.get("response_metadata", {}).get("next_cursor")
                if not cursor:
                    unread = bool(page.get("has_more"))
                    break
        messages = sorted(found.values(), key=lambda each: float(each["ts"]))
        shortened = not unread and len(messages) > THREAD_LIMIT
        kept = [messages[0], *messages[1 - THREAD_LIMIT :]] if shortened else messages[:THREAD_LIMIT]
        await asyncio.gather(*map(self._author_of, kept))  # together now, and remembered for when each is read
        return Thread(kept, shortened=shortened, unread=unread, is_a_debate=is_a_debate)

    async def contents(self, message: Payload) -> Seen:
        layout = Layout()
        seen = Seen(await self._author_of(message), message.get("user", ""), _time_of(message))
        seen.id = message.get("ts", "")
        seen.thread = message.get("thread_ts", "")
        blocks = message.get("blocks") or []
        text = message.get("text", "")
        if _is_by_a_bot(message):
            seen.quote(await self._plain(layout.blocks(blocks) or text))
        else:
            typed = layout.blocks([each for each in blocks if each["type"] == "rich_text"]) or text
            typed = without_bot(typed, self._bot).strip()
            seen.words, seen.people = unescape(await self._directory.named(self._actor.workspace, typed))
            seen.quote(await self._plain(layout.blocks([each for each in blocks if each["type"] != "rich_text"])))
        seen.files += await self._files_of(message)
        for attachment in message.get("attachments") or []:
            await self._add_attachment(seen, layout, attachment)
        for name in layout.pictures:
            seen.miss("picture_unread", name)
        for name in layout.unknown:
            seen.miss("part_unread", name)
        return seen

    async def linked(self, link: re.Match[str]) -> Payload | None:
        """Fetches a linked message, or uses Slack's preview of it if the bot may not read it."""
        channel = link["channel"]
        digits = link["message"]
        ts = f"{digits[:10]}.{digits[10:]}"
        named = re.search(r"thread_ts=([\d.]+)", link["query"] or "")
        thread = named[1] if named else ts
        try:
            page = await self._replies(channel, ts=thread, oldest=ts, latest=ts, inclusive=True)
        except Missing:
            return None
        except PlatformError:
            preview = self._unfurled.get((channel, digits))
            return {"ts": ts, "thread_ts": thread, "attachments": [preview]} if preview else None
        return next((each for each in page["messages"] if each["ts"] == ts), None)

    async def here(self, message: str, thread: str) -> Payload | None:
        try:
            within = {"oldest": message, "latest": message, "inclusive": True}
            page = await self._replies(self._actor.channel, ts=thread or message, **within)
        except PlatformError:
            return None
        return next((each for each in page["messages"] if each["ts"] == message), None)

    async def _add_attachment(self, seen: Seen, layout: Layout, attachment: Payload) -> None:
        name = attachment.get("author_name") or attachment.get("service_name", "")
        is_forward = attachment.get("is_share") and not attachment.get("private_channel_prompt")
        if attachment.get("is_msg_unfurl") and not is_forward:  # Slack may show it to only some of the channel
            seen.links.append(url := str(attachment.get("from_url", name)))
            text = attachment.get("text", "")
            if (link := self.permalink.match(url)) and text and not is_aside(text):
                self._unfurled[link["channel"], link["message"]] = attachment | {"is_msg_unfurl": False}
            return
        at = seen.at
        if is_forward:
            at = _time_of(attachment)
        elif attachment.get("from_url") and not self.permalink.match(attachment["from_url"]):  # a page's preview
            at = None
        seen.quote_other(await self._plain(layout.attachment(attachment)), name, at)
        seen.files += await self._files_of(attachment)
        if is_forward and not _is_by_a_bot(attachment):
            seen.forwarded = await self._plain(attachment.get("text", ""))
        for inner in attachment.get("attachments") or []:
            await self._add_attachment(seen, layout, inner)

    async def _replies(self, channel: str, **span: Any) -> Any:
        workspace = self._actor.workspace
        ask = partial(self._api.call_as_member, workspace, channel, "conversations_replies", channel=channel, **span)
        return await patiently(ask)

    def _is_ours(self, message: Payload) -> bool:
        return bool(message.get("user") == self._bot or message.get("metadata", {}).get("event_type") == EVENT_TYPE)

    async def _plain(self, markup: str) -> str:
        return unescape(await self._directory.named(self._actor.workspace, markup))[0]

    async def _author_of(self, message: Payload) -> str:
        if name := message.get("username") or message.get("bot_profile", {}).get("name"):
            return str(name)
        user: str = message.get("user", "")
        if not user:
            return "?"
        return (await self._directory.profile(self._actor.workspace, user)).name or user

    async def _files_of(self, message: Payload) -> list[Attachment]:
        return [await self._attachment(file) for file in message.get("files") or []]

    async def _attachment(self, file: Payload) -> Attachment:
        """Turns a file into an Attachment. One that is left without an address is later named as not read."""
        if file.get("file_access") == "check_file_info":  # in a channel shared with another organisation
            with suppress(*PlatformError):
                file = (await self._api.call_patiently(self._actor.workspace, "files_info", file=file["id"]))["file"]
        return attachment_of(file)


def _time_of(message: Payload) -> float | None:
    """When a message was written, if its `ts` has Slack's form. An app may put anything in an attachment's."""
    ts = str(message.get("ts", ""))
    return float(ts) if re.fullmatch(r"[0-9]{10}(\.[0-9]+)?", ts) else None


def _is_by_a_bot(message: Payload) -> bool:
    return bool(message.get("bot_id") or message.get("subtype") == "bot_message" or message.get("user") == "USLACKBOT")
