"""Posts, edits, finds and deletes a debate's messages in Slack."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.chat.publisher import ChatPublisher, Offers
from bot.slack import renderer
from bot.slack.api import SlackApi
from bot.slack.channels import Directory, SlackChannels
from bot.slack.errors import PlatformError, is_about_a_picture
from bot.slack.history import Memory, SlackHistory
from bot.slack.markup import EVENT_TYPE, permalink
from bot.views.posts import Post
from engine import clock
from engine.record.state import Debate
from jobs.service import (
    Blocked,
    Body,
    Channels,
    History,
    Missing,
    Page,
    Place,
    Rate,
    Rejected,
    Shared,
    Throttled,
    Uncertain,
)

CLOCK_SLACK = 120
PICTURE_PAUSES = (1, 2, 4)  # seconds between tries, while Slack processes a new file


class SlackPublisher(ChatPublisher):
    replies_can_stray = True
    few_direct_messages = 25  # half the burst of posts

    def __init__(self, offer_for: Offers, api: SlackApi) -> None:
        super().__init__(offer_for)
        self.api = api
        self._directory = Directory(api)
        self._memory = Memory()
        self._under_way: dict[str, asyncio.Task[str]] = {}  # by label

    def channels(self, workspace: str) -> Channels:
        return SlackChannels(self.api, self._directory, workspace)

    def history(self, workspace: str, channels: Channels, shared: Shared) -> History:
        return SlackHistory(self.api, self._directory, self._memory, workspace, shared)

    def pages(self, post: Post) -> list[Page]:
        return renderer.pages(post)

    def link(self, debate: Debate, card: str) -> str:
        return permalink(self.api.base_url, debate.opened.channel, card)

    def rates(self, place: Place, editing: bool) -> list[Rate]:
        if editing:
            return [Rate(f"{place.workspace}:edits", 1.5, burst=10)]  # 50 in any minute
        return [
            Rate(f"{place.workspace}:posts:{place.channel or place.user}", 1, burst=8),
            Rate(f"{place.workspace}:posts", 0.2, burst=50),
        ]

    async def open_thread(self, debate: Debate, card: str) -> str:
        return card

    async def send(self, place: Place, label: str, body: Body) -> str:
        """Posts a message, and tries again while Slack has not yet processed its picture."""
        for pause in PICTURE_PAUSES:
            try:
                return await self._send_once(place, label, body)
            except Rejected as refusal:
                if not is_about_a_picture(refusal):
                    raise
            await asyncio.sleep(pause)
        return await self._send_once(place, label, body)

    async def _send_once(self, place: Place, label: str, body: Body) -> str:
        """Posts a message. The request goes on if its caller is cancelled, since Slack may have it already."""

        def ended(task: asyncio.Task[str]) -> None:
            self._under_way.pop(label, None)
            if not task.cancelled():
                task.exception()  # or asyncio logs it when the caller has left

        self._under_way[label] = request = asyncio.create_task(self._post(place, label, body))
        request.add_done_callback(ended)
        return await asyncio.shield(request)

    async def upload(self, place: Place, png: bytes, note: Callable[[str], Awaitable[None]]) -> str:
        return await self.api.upload(place.workspace, "chart.png", png, note)

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None:
        await self.api.call(
            place.workspace,
            "chat_update",
            channel=place.channel or await self._direct_channel(place),
            ts=message,
            parse="none",
            metadata=labelled(label),
            **(body or renderer.BLANK),
        )

    async def remove(self, place: Place, message: str) -> None:
        """Deletes a message, or a file if `message` is a file's id."""
        with suppress(Missing):
            if message.startswith("F"):
                await self.api.call_patiently(place.workspace, "files_delete", file=message)
            else:
                channel = place.channel or await self._direct_channel(place)
                await self.api.call_patiently(place.workspace, "chat_delete", channel=channel, ts=message)

    async def rename_thread(self, place: Place, name: str) -> None:
        """Does nothing, because Slack's threads have no names."""

    async def find(self, place: Place, label: str, since: float, bookmark: str = "") -> str | None:
        """Looks for a post of unknown fate. If its thread is gone and it landed in the channel, it is deleted."""
        if label in self._under_way:
            await asyncio.wait([self._under_way[label]])  # or it could land just after the search
        try:
            return await self.read_back(place, label, since, bookmark)
        except (Blocked, Rejected):
            return None  # a rare double beats a lost round
        except Missing:
            with suppress(*PlatformError):
                channel = Place(place.workspace, place.channel)
                if stray := await self.read_back(channel, label, since):
                    await self.remove(channel, stray)
            raise

    async def read_back(self, place: Place, label: str, since: float, bookmark: str = "") -> str | None:
        """Reads the thread or channel for the message with this label. A bookmark is the last message read.

        It pages by time, because a cursor may expire during a long wait.
        """
        channel = place.channel or await self._direct_channel(place)
        oldest, latest = f"{since - CLOCK_SLACK:.6f}", f"{clock.now() + CLOCK_SLACK:.6f}"
        while True:
            if place.thread:  # oldest first, after the parent
                method, span = "conversations_replies", {"ts": place.thread, "oldest": bookmark or oldest}
            else:  # newest first
                method, span = "conversations_history", {"oldest": oldest, "latest": bookmark or latest}
            try:
                page = await self.api.call_as_member(
                    place.workspace, channel, method, channel=channel, include_all_metadata=True, limit=200, **span
                )
            except Throttled as throttled:
                throttled.bookmark = bookmark
                raise
            messages = [each for each in page["messages"] if each["ts"] != place.thread]
            for message in messages:
                if message.get("metadata") == labelled(label):
                    return str(message["ts"])
            if not messages or not page.get("has_more"):
                return None
            bookmark = messages[-1]["ts"]

    async def close(self) -> None:
        self._memory.clear()
        await self.api.session.close()

    async def _post(self, place: Place, label: str, body: Body) -> str:
        """Raises Missing if the thread is gone. Slack then puts the reply in the channel, where it is deleted."""
        response = await self.api.call(
            place.workspace,
            "chat_postMessage",
            channel=place.user or place.channel,
            thread_ts=place.thread or None,
            unfurl_links=False,
            unfurl_media=False,
            parse="none",
            metadata=labelled(label),
            **body,
        )
        if place.thread and not response["message"].get("thread_ts"):
            try:
                await self.remove(place, response["ts"])
            except PlatformError as error:
                raise Uncertain from error  # it is still up, so it must be looked for
            raise Missing
        return str(response["ts"])

    async def _direct_channel(self, place: Place) -> str:
        opened = await self.api.call(place.workspace, "conversations_open", users=place.user)
        return str(opened["channel"]["id"])


def labelled(label: str) -> Body:
    return {"event_type": EVENT_TYPE, "event_payload": {"key": label}}
