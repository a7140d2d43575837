"""Posts and edits a debate's messages in Slack."""

import asyncio
from collections.abc import Awaitable, Callable

from yarl import URL

from bot.chat.publisher import ChatPublisher, Offers
from bot.slack import renderer
from bot.slack.api import SlackApi
from bot.slack.channels import Directory, SlackChannels
from bot.slack.errors import is_about_a_picture
from bot.slack.messages import Messages
from bot.views.posts import Post
from engine.record.state import Debate
from jobs.service import Body, Channels, Page, Place, Rate, Rejected

PICTURE_PAUSES = (1, 2, 4)  # seconds between tries, while Slack processes a new file


class SlackPublisher(ChatPublisher):
    def __init__(self, offer_for: Offers, api: SlackApi) -> None:
        super().__init__(offer_for)
        self.api = api
        self.messages = Messages(api)
        self._directory = Directory(api)

    def channels(self, workspace: str) -> Channels:
        return SlackChannels(self.api, self._directory, workspace)

    def pages(self, post: Post) -> list[Page]:
        return renderer.pages(post)

    def link(self, debate: Debate, card: str) -> str:
        host = "slack-gov.com" if "slack-gov" in (URL(self.api.base_url).host or "") else "slack.com"
        return f"https://{host}/archives/{debate.opened.channel}/p{card.replace('.', '')}"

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
        for pause in PICTURE_PAUSES:
            try:
                return await self.messages.send(place, label, body)
            except Rejected as refusal:
                if not is_about_a_picture(refusal):
                    raise
            await asyncio.sleep(pause)
        return await self.messages.send(place, label, body)

    async def upload(self, place: Place, png: bytes, note: Callable[[str], Awaitable[None]]) -> str:
        return await self.api.upload(place.workspace, "chart.png", png, note)

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None:
        await self.messages.edit(place, message, label, body)

    async def remove(self, place: Place, message: str) -> None:
        await self.messages.delete(place, message)

    async def rename_thread(self, place: Place, name: str) -> None:
        """Does nothing, because Slack's threads have no names."""

    async def find(self, place: Place, label: str, since: float, bookmark: str) -> str | None:
        return await self.messages.find(place, label, since, bookmark)

    async def close(self) -> None:
        await self.api.session.close()
