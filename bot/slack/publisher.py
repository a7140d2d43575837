"""Posts and edits a debate's messages in Slack."""

from yarl import URL

from bot.chat.publishing import ChatPublisher
from bot.slack import blocks
from bot.slack.api import SlackApi
from bot.views.posts import Post
from engine.record.state import Debate
from jobs.service import Blocked, Body, Page, Place, Rate, Rejected, Service

EVENT_TYPE = "moot_post"
CLOCK_SLACK = 120


class SlackPublisher(ChatPublisher):
    def __init__(self, service: Service, api: SlackApi) -> None:
        super().__init__(service)
        self.api = api

    def pages(self, post: Post) -> list[Page]:
        return blocks.pages(post)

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
        response = await self.api.call(
            place.workspace,
            "chat_postMessage",
            channel=place.user or place.channel,
            thread_ts=place.thread or None,
            unfurl_links=False,
            unfurl_media=False,
            parse="none",
            metadata=_metadata(label),
            **body,
        )
        return str(response["ts"])

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None:
        await self.api.call(
            place.workspace,
            "chat_update",
            channel=place.channel,
            ts=message,
            parse="none",
            metadata=_metadata(label),
            **(body or {"text": "…", "blocks": []}),
        )

    async def find(self, place: Place, label: str, since: float) -> str | None:
        method, thread = (
            ("conversations_replies", {"ts": place.thread}) if place.thread else ("conversations_history", {})
        )
        try:
            channel = (
                place.channel
                or (await self.api.call(place.workspace, "conversations_open", users=place.user))["channel"]["id"]
            )
            cursor = None
            while True:
                page = await self.api.call_as_member(
                    place.workspace,
                    channel,
                    method,
                    channel=channel,
                    oldest=f"{since - CLOCK_SLACK:.6f}",
                    include_all_metadata=True,
                    limit=200,
                    cursor=cursor,
                    **thread,
                )
                for message in page["messages"]:
                    if message.get("metadata") == _metadata(label):
                        return str(message["ts"])
                if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                    return None
        except (Blocked, Rejected):
            return None  # a rare double beats a lost round

    async def close(self) -> None:
        await self.api.session.close()


def _metadata(label: str) -> Body:
    return {"event_type": EVENT_TYPE, "event_payload": {"key": label}}
