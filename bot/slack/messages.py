"""Posting, editing, finding and deleting one message."""

import asyncio
from contextlib import suppress

from bot.slack.api import SlackApi
from bot.slack.errors import PlatformError
from bot.slack.renderer import BLANK
from engine import clock
from jobs.service import Blocked, Body, Missing, Place, Rejected, Throttled, Uncertain

EVENT_TYPE = "moot_post"
CLOCK_SLACK = 120


class Messages:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        self._under_way: dict[str, asyncio.Task[str]] = {}  # by label

    async def send(self, place: Place, label: str, body: Body) -> str:
        """Posts a message. The request goes on if its caller is cancelled, since Slack may have it already."""

        def ended(task: asyncio.Task[str]) -> None:
            self._under_way.pop(label, None)
            if not task.cancelled():
                task.exception()  # or asyncio logs it when the caller has left

        self._under_way[label] = request = asyncio.create_task(self._post(place, label, body))
        request.add_done_callback(ended)
        return await asyncio.shield(request)

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None:
        await self._api.call(
            place.workspace,
            "chat_update",
            channel=place.channel or await self._direct_channel(place),
            ts=message,
            parse="none",
            metadata=labelled(label),
            **(body or BLANK),
        )

    async def delete(self, place: Place, message: str) -> None:
        """`message` may be the id of a file."""
        with suppress(Missing):
            if message.startswith("F"):
                await self._api.call_patiently(place.workspace, "files_delete", file=message)
            else:
                channel = place.channel or await self._direct_channel(place)
                await self._api.call_patiently(place.workspace, "chat_delete", channel=channel, ts=message)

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
                    await self.delete(channel, stray)
            raise

    async def read_back(self, place: Place, label: str, since: float, bookmark: str = "") -> str | None:
        """Pages by time, because a cursor may expire during a long wait. A bookmark is the last message read."""
        channel = place.channel or await self._direct_channel(place)
        oldest, latest = f"{since - CLOCK_SLACK:.6f}", f"{clock.now() + CLOCK_SLACK:.6f}"
        while True:
            if place.thread:  # oldest first, after the parent
                method, span = "conversations_replies", {"ts": place.thread, "oldest": bookmark or oldest}
            else:  # newest first
                method, span = "conversations_history", {"oldest": oldest, "latest": bookmark or latest}
            try:
                page = await self._api.call_as_member(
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

    async def _post(self, place: Place, label: str, body: Body) -> str:
        """Raises Missing if the thread is gone. Slack then puts the reply in the channel, where it is deleted."""
        response = await self._api.call(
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
                await self.delete(place, response["ts"])
            except PlatformError as error:
                raise Uncertain from error  # it is still up, so it must be looked for
            raise Missing
        return str(response["ts"])

    async def _direct_channel(self, place: Place) -> str:
        opened = await self._api.call(place.workspace, "conversations_open", users=place.user)
        return str(opened["channel"]["id"])


def labelled(label: str) -> Body:
    return {"event_type": EVENT_TYPE, "event_payload": {"key": label}}
