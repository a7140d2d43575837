"""What surrounds a message that is to be debated: its files, and its thread if the bot may read that."""

from contextlib import suppress
from typing import Any

from bot.slack.api import SlackApi
from bot.slack.directory import Directory
from bot.slack.errors import PlatformError
from bot.slack.markup import unescape
from jobs.service import Actor, Attachment, Proposal, Said

Payload = dict[str, Any]
THREAD_LIMIT = 200


class Gathering:
    def __init__(self, api: SlackApi, directory: Directory) -> None:
        self._api = api
        self._directory = directory

    async def around(self, actor: Actor, question: str, message: Payload, *, itself: bool = True) -> Proposal:
        proposal = Proposal(question=question)
        messages = [message]
        if thread := message.get("thread_ts"):
            try:
                page = await self._api.call_as_member(
                    actor.workspace,
                    actor.channel,
                    "conversations_replies",
                    channel=actor.channel,
                    ts=thread,
                    limit=THREAD_LIMIT,
                )
                others = [each for each in page["messages"] if each["ts"] != message["ts"] and "metadata" not in each]
                messages = sorted([*others, message], key=lambda each: float(each["ts"]))
                proposal.thread_unread = bool(page.get("has_more"))
            except PlatformError:
                proposal.thread_unread = True
        for each in messages:
            if each.get("text") and (itself or each is not message):
                name = await self._author_of(actor.workspace, each)
                proposal.messages.append(Said(name=name, text=await self.text_of(actor.workspace, each)))
            proposal.attachments += await self.files_of(actor.workspace, each)
        return proposal

    async def files_of(self, workspace: str, message: Payload) -> list[Attachment]:
        return [await self._attachment(workspace, file) for file in message.get("files", [])]

    async def text_of(self, workspace: str, message: Payload) -> str:
        return unescape(await self._directory.named(workspace, message.get("text", "")))[0]

    async def _author_of(self, workspace: str, message: Payload) -> str:
        user: str = message.get("user", "")
        if not user:
            return "?"
        return (await self._directory.profile(workspace, user)).name or user

    async def _attachment(self, workspace: str, file: Payload) -> Attachment:
        """One without an address is named in the thread as not read."""
        if file.get("file_access") == "check_file_info":  # in a channel shared with another organisation
            with suppress(*PlatformError):
                file = (await self._api.call_patiently(workspace, "files_info", file=file["id"]))["file"]
        return Attachment(name=file.get("name", "file"), size=file.get("size", 0), url=file.get("url_private", ""))
