"""Slack, as `bot.app` wires it."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.settings.ids import Name
from bot.slack import doctor, names, rehearsal
from bot.slack.api import SlackApi
from bot.slack.app import SlackFrontEnd
from bot.slack.publisher import SlackPublisher
from jobs.service import Blocked, Publisher, Service


class Slack(Platform):
    _api: SlackApi  # shared by the publisher, which closes it, and the front end
    _front_end: SlackFrontEnd

    def publisher(self, service: Service) -> Publisher:
        self._api = SlackApi(self.settings.slack_api_url, partial(self._token_of, service))
        return SlackPublisher(service, self._api)

    def front_end(self, service: Service, app: web.Application) -> FrontEnd:
        self._front_end = SlackFrontEnd(self.settings, service, self._api)
        app.add_routes(self._front_end.routes())
        return self._front_end.run

    async def is_connected(self) -> bool:
        return await self._front_end.is_connected()

    def keys(self) -> dict[str, str]:
        used = ["slack_client_id", "slack_client_secret"] if self.settings.slack_oauth else ["slack_bot_token"]
        used.append("slack_app_token" if self.settings.slack_app_token else "slack_signing_secret")
        return {name.upper(): getattr(self.settings, name) for name in used}

    def examine(self) -> AsyncIterator[Finding]:
        return doctor.check(self.settings)

    async def look_up(self, name: Name) -> dict[str, str]:
        return await names.look_up(self.settings, name)

    def rehearse(self, channel: str) -> AsyncIterator[Finding]:
        return rehearsal.rehearse(self.settings, channel)

    def missing_settings(self) -> str | None:
        if self.settings.slack_app_token or self.settings.slack_signing_secret:
            return None
        return "Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."

    async def _token_of(self, service: Service, workspace: str) -> str:
        if not self.settings.slack_oauth:
            return self.settings.slack_bot_token
        if not (installed := await service.access.installations.find(workspace)):
            raise Blocked("blocked.token")
        return installed.token


PLATFORM = Slack
