"""Discord, as `bot.app` wires it."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.discord import access, doctor
from bot.discord.app import run
from bot.discord.publisher import DiscordPublisher
from jobs.service import Publisher, Service


class Discord(Platform):
    def publisher(self, service: Service) -> Publisher:
        access.point_at(self.settings)
        return DiscordPublisher(service, access.rest_client(), self.settings.discord_token)

    def front_end(self, service: Service, app: web.Application) -> FrontEnd:
        return partial(run, service, self.settings.discord_token, self.settings.config.discord_message_content)

    def examine(self) -> AsyncIterator[Finding]:
        return doctor.check(self.settings)


PLATFORM = Discord
