"""Reads a message with all that it shows, the messages that it links to, and its thread."""

import re
from contextlib import suppress
from typing import Any

from bot.chat.seen import Reader, Seen
from bot.slack.api import SlackApi
from bot.slack.directory import Directory
from bot.slack.errors import PlatformError
from bot.slack.layout import Layout, Payload
from bot.slack.markup import unescape, without_bot
from bot.slack.messages import EVENT_TYPE
from jobs.service import Actor, Attachment, Proposal

THREAD_LIMIT = 200


class Gathering(Reader[Payload]):
    permalink = re.compile(
        r"https?://[\w.:-]+/archives/(?P<channel>[CDG]\w+)/p(?P<message>\d{16})(?:\?(?P<query>[\w=&.%-]*\w))?", re.ASCII
    )

    def __init__(self, api: SlackApi, directory: Directory, actor: Actor, bot: str) -> None:
        super().__init__(actor)
        self._api = api
        self._directory = directory
        self._bot = bot
        self._unfurled: dict[tuple[str, str], Payload] = {}

    async def around(self, message: Payload, seen: Seen, *, itself: bool) -> Proposal:
        """`seen` is the message, as it was read."""
        others, unread = [], False
        if thread := message.get("thread_ts"):
            try:
                page = await self._replies(self._actor.channel, ts=thread, limit=THREAD_LIMIT)
                others = [each for each in page["messages"] if each["ts"] != message["ts"] and not self._is_ours(each)]
                unread = bool(page.get("has_more"))
            except PlatformError:
                unread = True
        in_order = sorted([*others, message], key=lambda each: float(each["ts"]))
        talk = [seen if each is message else await self.read(each, None) for each in in_order]
        proposal = await self.proposal(seen, talk, itself=itself)
        proposal.thread_unread = unread
        return proposal

    async def contents(self, message: Payload) -> Seen:
        seen, layout = Seen(await self._author_of(message), message.get("user", "")), Layout()
        blocks, text = message.get("blocks") or [], message.get("text", "")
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
        channel, digits = link["channel"], link["message"]
        if unfurled := self._unfurled.get((channel, digits)):
            return unfurled
        ts = f"{digits[:10]}.{digits[10:]}"
        thread = re.search(r"thread_ts=([\d.]+)", link["query"] or "")
        with suppress(*PlatformError):
            page = await self._replies(channel, ts=thread[1] if thread else ts, oldest=ts, latest=ts, inclusive=True)
            return next((each for each in page["messages"] if each["ts"] == ts), None)
        return None

    async def _add_attachment(self, seen: Seen, layout: Layout, attachment: Payload) -> None:
        name = attachment.get("author_name") or attachment.get("service_name", "")
        is_forward = attachment.get("is_share") and not attachment.get("private_channel_prompt")
        if attachment.get("is_msg_unfurl") and not is_forward:  # Slack may show it to only some of the channel
            seen.links.append(url := str(attachment.get("from_url", name)))
            if (link := self.permalink.match(url)) and attachment.get("text"):
                shown = attachment | {"is_msg_unfurl": False}
                self._unfurled[link["channel"], link["message"]] = {"attachments": [shown]}
            return
        seen.quote(await self._plain(layout.attachment(attachment)), name)
        seen.files += await self._files_of(attachment)
        if is_forward and not _is_by_a_bot(attachment):
            seen.forwarded = await self._plain(attachment.get("text", ""))
        for inner in attachment.get("attachments") or []:
            await self._add_attachment(seen, layout, inner)

    async def _replies(self, channel: str, **span: Any) -> Any:
        workspace = self._actor.workspace
        return await self._api.call_as_member(workspace, channel, "conversations_replies", channel=channel, **span)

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
        """One without an address is named in the thread as not read."""
        if file.get("file_access") == "check_file_info":  # in a channel shared with another organisation
            with suppress(*PlatformError):
                file = (await self._api.call_patiently(self._actor.workspace, "files_info", file=file["id"]))["file"]
        return attachment_of(file)


def attachment_of(file: Payload) -> Attachment:
    return Attachment(name=file.get("name", "file"), size=file.get("size", 0), url=file.get("url_private", ""))


def _is_by_a_bot(message: Payload) -> bool:
    return bool(message.get("bot_id") or message.get("subtype") == "bot_message" or message.get("user") == "USLACKBOT")
