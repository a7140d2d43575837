"""Connects Moot to Discord's gateway, and passes its events to the listeners."""

import asyncio
from collections.abc import AsyncIterator, Callable

import discord
from aiohttp import web
from discord import app_commands

from bot.chat import shutdown
from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.discord import api, commands, doctor
from bot.discord.access import Members
from bot.discord.commands import CommandTree
from bot.discord.listeners import Listeners
from bot.discord.publisher import DiscordPublisher
from bot.settings.ids import Name
from jobs.service import Publisher, Service


class MootClient(discord.Client):
    def __init__(self, service: Service, *, message_content: bool = False) -> None:
        intents = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=message_content)
        super().__init__(intents=intents, max_messages=None, guild_ready_timeout=0.5, **api.client_options())
        self.connected = False  # `is_ready` stays true while discord.py tries to connect again, which it does forever
        self.listeners = Listeners(self, service)
        service.access.register_platform("discord", Members(self))
        self._service = service
        self.tree = CommandTree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False),
        )
        self.tree.add_command(commands.debate_command(self.listeners.debate))
        self.tree.add_command(commands.moot_group(self.listeners.subcommand))
        self.tree.add_command(
            app_commands.ContextMenu(name=commands.worded("button.debate_this"), callback=self.listeners.debate_this)
        )

    async def run_until_it_fails(self, token: str, ready: Callable[[], None]) -> None:
        async with self:
            await self.login(token)
            waiting = asyncio.create_task(self.wait_until_ready())
            waiting.add_done_callback(lambda task: None if task.cancelled() else ready())
            try:
                await self.connect()
            except asyncio.CancelledError:
                # Closing the client would close the connections for answers too, and the last requests need those.
                if self.ws and self.ws.open:
                    await self.ws.close(code=1000)
                await shutdown.finish()
                raise
            finally:
                waiting.cancel()

    async def setup_hook(self) -> None:
        await self.tree.set_translator(commands.Korean())
        await self.tree.sync()

    async def on_connect(self) -> None:
        self.connected = True

    async def on_resumed(self) -> None:
        self.connected = True

    async def on_ready(self) -> None:
        await self.listeners.catch_up()

    async def on_disconnect(self) -> None:
        self.connected = False

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        await self.listeners.click(interaction)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._service.access.installations.remove(f"discord:{guild.id}")

    async def on_message(self, message: discord.Message) -> None:
        await self.listeners.message(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if event.message.edited_at:  # a link's preview or a pin is an update too
            await self.listeners.message(event.message, edited=True)
        elif event.message.embeds:
            await self.listeners.message(event.message, edited=True, previewed=True)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self.listeners.deleted(event.guild_id, event.channel_id, event.message_id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self.listeners.thread_deleted(event.guild_id, event.thread_id)

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message in event.message_ids:
            await self.listeners.deleted(event.guild_id, event.channel_id, message)


class Discord(Platform):
    _client: MootClient | None = None

    def publisher(self, service: Service) -> Publisher:
        api.point_at(self.settings)
        return DiscordPublisher(service.speakers.offer_for, api.rest_client(), self.settings.discord_token)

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
        return await doctor.ids_named(self.settings, name)

    def rehearse(self, channel: str) -> AsyncIterator[Finding]:
        return doctor.DiscordRehearsal.run(self.settings, channel)


PLATFORM = Discord
