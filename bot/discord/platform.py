"""Discord, as `bot.app` wires it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

import discord
from aiohttp import web
from discord import app_commands

from bot.chat import shutdown
from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.chat.router import Router, answered, typed_in
from bot.discord import api, commands, doctor, listeners, markup, renderer, replies
from bot.discord.channels import DiscordChannels
from bot.discord.commands import CommandTree
from bot.discord.entrance import Entrance
from bot.discord.listeners import Conversation, workspace_of
from bot.discord.publisher import DiscordPublisher
from bot.discord.reader import DiscordReader
from bot.settings.ids import Name
from bot.views.posts import Reply
from bot.views.words import words_for
from engine.record.options import Person
from engine.text.words import Refusal
from jobs.service import Actor, Publisher, Service


class MootClient(discord.Client):
    def __init__(self, service: Service, *, message_content: bool = False) -> None:
        intents = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=message_content)
        super().__init__(intents=intents, max_messages=None, guild_ready_timeout=0.5, **api.client_options())
        self.connected = False  # `is_ready` stays true while discord.py tries to connect again, which it does forever
        self._router = Router(service, api.download)
        self._entrance = Entrance(service, self)
        self._conversation = Conversation(self, self._router, self._entrance, self._actor_at)
        self._service = service
        self.tree = CommandTree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True, private_channel=False),
        )
        self.tree.add_command(commands.debate_command(self._debate))
        self.tree.add_command(commands.moot_group(self._moot))
        self.tree.add_command(
            app_commands.ContextMenu(name=commands.worded("button.debate_this"), callback=self._debate_this)
        )

    async def run_until_it_fails(self, token: str, ready: Callable[[], None]) -> None:
        async with self:
            await self.login(token)
            waiting = asyncio.create_task(self.wait_until_ready())
            waiting.add_done_callback(lambda task: None if task.cancelled() else ready())
            try:
                await self.connect()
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
        await listeners.catch_up(self, self._service, self._conversation)

    async def on_disconnect(self) -> None:
        self.connected = False

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Buttons, menus and forms carry all that is needed in their id, so they work after any restart."""
        shutdown.hold()
        data: Any = interaction.data or {}
        if not data.get("custom_id", "").startswith(renderer.PREFIX):
            return
        action = data["custom_id"].removeprefix(renderer.PREFIX)
        values = None
        if interaction.type is discord.InteractionType.modal_submit:
            values = renderer.submitted(data)
            if values.get("files"):
                await interaction.response.defer(ephemeral=True, thinking=True)
        elif data.get("values"):
            action = data["values"][0]

        async def work(actor: Actor) -> Reply:
            await self._entrance.admit_click(interaction, actor, action)
            return await self._router.click(
                actor, action, partial(DiscordReader, self, guild=interaction.guild), values
            )

        typed = typed_in(values)
        await self._answer(interaction, work, typed.strip())
        if data.get("values"):
            await replies.clear_menu(interaction)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._service.access.installations.remove(f"discord:{guild.id}")

    async def on_message(self, message: discord.Message) -> None:
        await self._conversation.written(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if event.message.edited_at:  # a link's preview or a pin is an update too
            await self._conversation.written(event.message, edited=True)
        elif event.message.embeds:
            await self._conversation.written(event.message, edited=True, previewed=True)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._conversation.deleted(event.guild_id, event.channel_id, event.message_id)

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message in event.message_ids:
            await self._conversation.deleted(event.guild_id, event.channel_id, message)

    async def _debate(self, interaction: discord.Interaction, given: dict[str, Any]) -> None:
        names = markup.names_in(interaction.data)
        people: dict[str, Person] = {}
        if given:
            await interaction.response.defer(ephemeral=True, thinking=True)
        files = [markup.attachment_of(given.pop("file"))] if "file" in given else []
        typed = {name: markup.unescape(str(value), names, people) for name, value in given.items()}
        question = typed.pop("question", "")

        async def work(actor: Actor) -> Reply:
            await self._entrance.admit_debate(interaction, actor)
            readers = partial(DiscordReader, self, guild=interaction.guild)
            if typed or files:
                return await self._router.debate_with(actor, question, typed, people, files, readers)
            return await self._router.debate(actor, question, people, readers)  # options in the text work too

        await self._answer(interaction, work, question)

    async def _moot(self, name: str, interaction: discord.Interaction, given: dict[str, Any]) -> None:
        argument = "".join(given.values())

        async def work(actor: Actor) -> Reply:
            if (name, argument) == ("suggest", "on"):
                await self._entrance.admit_debate(interaction, actor)
                if interaction.guild_id and not self.intents.message_content:
                    raise Refusal("refusal.discord_intent")
            return await self._router.subcommand(actor, name, argument)

        await interaction.response.defer(ephemeral=True, thinking=True)
        await self._answer(interaction, work)

    async def _debate_this(self, interaction: discord.Interaction, message: discord.Message) -> None:
        async def work(actor: Actor) -> Reply:
            await self._entrance.admit_debate(interaction, actor)
            reader = DiscordReader(self, actor, interaction.guild)
            proposal = await reader.around(message, await reader.read(message), itself=True)
            return await self._router.from_message(actor, proposal)

        await interaction.response.defer(ephemeral=True, thinking=True)
        await self._answer(interaction, work)

    async def _answer(
        self, interaction: discord.Interaction, work: Callable[[Actor], Awaitable[Reply]], typed: str = ""
    ) -> None:
        language = "ko" if interaction.locale is discord.Locale.korean else "en"
        actor = self._actor_at(interaction.user, interaction.channel, interaction.guild_id, language, interaction.id)
        actor = replace(actor, meanwhile=partial(replies.meanwhile, interaction, words_for(actor.person)))
        await replies.to_interaction(interaction, words_for(actor.person), answered(actor, work(actor), typed))

    def _actor_at(
        self, user: discord.User | discord.Member, channel: Any, guild: int | None, language: str, request: int
    ) -> Actor:
        here = str(channel.id)
        workspace = workspace_of(guild, channel.id)
        return Actor(
            workspace=workspace,
            person=Person(id=str(user.id), name=user.display_name, language=language),
            channel=here,
            thread="" if isinstance(channel, discord.TextChannel) else here,
            parent=str(getattr(channel, "parent_id", "")),
            private_thread=isinstance(channel, discord.Thread) and channel.is_private(),
            direct=guild is None,
            channels=DiscordChannels(self, workspace, user),
            request=f"discord:{request}",
            admin=isinstance(user, discord.Member) and user.guild_permissions.manage_guild,
        )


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
