"""Discord, as `bot.app` wires it."""

from collections.abc import AsyncIterator, Callable

from aiohttp import web

from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.discord import access, doctor, names
from bot.discord.app import MootClient
from bot.discord.publisher import DiscordPublisher
from bot.discord.rehearsal import rehearse
from bot.settings.ids import Name
from jobs.service import Publisher, Service


class Discord(Platform):
    _client: MootClient | None = None

    def publisher(self, service: Service) -> Publisher:
        access.point_at(self.settings)
        return DiscordPublisher(service, access.rest_client(), self.settings.discord_token)

    def front_end(self, service: Service, app: web.Application) -> FrontEnd:
        async def run(ready: Callable[[], None]) -> None:
            self._client = MootClient(service, message_content=self.settings.config.discord_message_content)
            await self._client.run_until_it_fails(self.settings.discord_token, ready)

        return run

    async def is_connected(self) -> bool:
        return bool(self._client and self._client.connected)

    def keys(self) -> dict[str, str]:
        return {"DISCORD_TOKEN": self.settings.discord_token}

    def examine(self) -> AsyncIterator[Finding]:
        return doctor.check(self.settings)

    async def look_up(self, name: Name) -> dict[str, str]:
        return await names.look_up(self.settings, name)

    def rehearse(self, channel: str) -> AsyncIterator[Finding]:
        return rehearse(self.settings, channel)


PLATFORM = Discord
