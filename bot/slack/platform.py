"""Slack, as `bot.app` wires it."""

from collections.abc import AsyncIterator

from aiohttp import web

from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.slack import doctor
from bot.slack.api import SlackApi
from bot.slack.app import SlackFrontEnd
from bot.slack.publisher import SlackPublisher
from jobs.service import Publisher, Service


class Slack(Platform):
    _api: SlackApi  # shared by the publisher, which closes it, and the front end

    def publisher(self, service: Service) -> Publisher:
        token = "" if self.settings.slack_oauth else self.settings.slack_bot_token
        self._api = SlackApi(self.settings.slack_api_url, token, service.installations)
        return SlackPublisher(service, self._api)

    def front_end(self, service: Service, app: web.Application) -> FrontEnd:
        front_end = SlackFrontEnd(self.settings, service, self._api)
        app.add_routes(front_end.routes())
        return front_end.run

    def examine(self) -> AsyncIterator[Finding]:
        return doctor.check(self.settings)

    def missing_settings(self) -> str | None:
        if self.settings.slack_app_token or self.settings.slack_signing_secret:
            return None
        return "Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."


PLATFORM = Slack
