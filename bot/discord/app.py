"""The gateway client: turns interactions and messages into calls on the router."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import discord
from discord import app_commands

from bot.chat.router import Router, with_text
from bot.discord import access, commands, messages, modals, rendering
from bot.views.posts import Button, File, Form, Post, Reply, plain
from bot.views.words import words_for
from engine.network import Connector
from engine.record.options import Person
from engine.text.parts import part
from engine.text.plain import language_of
from jobs.service import Actor, Service

FORM_SECONDS = 1.5  # a form must be the first answer, and some answer is due within three seconds


class MootClient(discord.Client):
    def __init__(self, service: Service, *, message_content: bool = False) -> None:
        intents = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=message_content)
        super().__init__(
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=0.5,
            connector=Connector(),
        )
        self._router = Router(service, messages.download)
        self.tree = app_commands.CommandTree(self)
        self.tree.add_command(commands.debate_command(self._debate))
        self.tree.add_command(commands.moot_group(self._moot))
        self.tree.add_command(
            app_commands.ContextMenu(name=commands.worded("button.debate_this"), callback=self._debate_this)
        )

    async def setup_hook(self) -> None:
        await self.tree.set_translator(commands.Korean())
        await self.tree.sync()

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Buttons, menus and forms carry all that is needed in their id, so they work after any restart."""
        data: Any = interaction.data or {}
        if not data.get("custom_id", "").startswith(rendering.PREFIX):
            return
        action = data["custom_id"].removeprefix(rendering.PREFIX)
        values = None
        if interaction.type is discord.InteractionType.modal_submit:
            values = modals.submitted(data)
        elif data.get("values"):
            action = data["values"][0]
        await self._answer(interaction, self._router.act(self._actor(interaction), action, values))

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or not self.user:
            return
        people: dict[str, Person] = {}
        text = messages.text_of(message, people, without=self.user.id)
        actor = self._actor_at(
            message.author, message.channel, message.guild.id if message.guild else None, language_of(text), message.id
        )
        answer: Reply
        if self.user.id in message.raw_mentions:
            proposal = await messages.gather(text, message, itself=False, may_read=self.intents.message_content)
            answer = await self._router.mentioned(actor, proposal, people)
        else:
            answer = await self._router.overheard(actor, text)
        if not isinstance(answer, Post):
            return
        # Only an interaction can be answered privately. What has buttons goes in the channel, silently.
        for page in rendering.pages(answer):
            if page.body.get("buttons"):
                await message.reply(silent=True, **rendering.arguments(page.body))
                continue
            try:
                await message.author.send(**rendering.arguments(page.body))
            except discord.Forbidden:
                await message.reply(silent=True, delete_after=60, **rendering.arguments(page.body))

    async def _debate(self, interaction: discord.Interaction, given: dict[str, Any]) -> None:
        actor = self._actor(interaction)
        names = messages.names_in(interaction.data)
        people: dict[str, Person] = {}
        if given:
            await interaction.response.defer(ephemeral=True, thinking=True)
        files = [messages.attachment_of(given.pop("file"))] if "file" in given else []
        typed = {name: messages.unescape(str(value), names, people) for name, value in given.items()}
        question = typed.pop("question", "")
        if interaction.guild_id and (
            missing := access.missing_permissions(interaction.app_permissions, interaction.channel)
        ):
            await self._reply(
                interaction, with_text(actor, words_for(actor.person)("blocked.discord", permissions=missing), question)
            )
        elif typed or files:
            await self._answer(interaction, self._router.debate_with(actor, question, typed, people, files))
        else:  # options typed into the question, as in Slack, work too
            await self._answer(interaction, self._router.debate(actor, question, people))

    async def _moot(self, name: str, interaction: discord.Interaction, given: dict[str, Any]) -> None:
        async def channel_name(channel: str) -> str:
            return f"#{getattr(self.get_channel(int(channel)), 'name', channel)}"

        await interaction.response.defer(ephemeral=True, thinking=True)
        await self._answer(
            interaction, self._router.moot(self._actor(interaction), name, "".join(given.values()), channel_name)
        )

    async def _debate_this(self, interaction: discord.Interaction, message: discord.Message) -> None:
        await interaction.response.defer(ephemeral=True, thinking=True)
        proposal = await messages.gather(
            messages.text_of(message), message, itself=True, may_read=self.intents.message_content
        )
        await self._answer(interaction, self._router.from_message(self._actor(interaction), proposal))

    async def _answer(self, interaction: discord.Interaction, work: Awaitable[Reply]) -> None:
        task = asyncio.ensure_future(work)
        await asyncio.wait([task], timeout=FORM_SECONDS)
        if task.done() and isinstance(form := task.result(), Form) and not interaction.response.is_done():
            await interaction.response.send_modal(modals.modal(form))
        else:
            await self._reply(interaction, task)

    async def _reply(self, interaction: discord.Interaction, pending: Post | Awaitable[Reply]) -> None:
        say = words_for(self._actor(interaction).person)
        command = interaction.type is discord.InteractionType.application_command
        if not interaction.response.is_done():
            await interaction.response.defer(ephemeral=True, thinking=command or interaction.message is None)
        answer = pending if isinstance(pending, Post) else await pending
        if isinstance(answer, Form):
            answer = Post([part("text", say("told.open_form"))], [Button(answer.title, answer.action)])
        if answer is None and (command or interaction.message is None):
            answer = plain(say("told.started"))  # or "Moot is thinking" would stay
        if isinstance(answer, File):
            await interaction.followup.send(file=discord.File(io.BytesIO(answer.data), answer.name), ephemeral=True)
        elif answer:
            for page in rendering.pages(answer):
                await interaction.followup.send(ephemeral=True, **rendering.arguments(page.body))

    def _actor(self, interaction: discord.Interaction) -> Actor:
        language = "ko" if interaction.locale is discord.Locale.korean else "en"
        return self._actor_at(interaction.user, interaction.channel, interaction.guild_id, language, interaction.id)

    def _actor_at(
        self, user: discord.User | discord.Member, channel: Any, guild: int | None, language: str, request: int
    ) -> Actor:
        here = str(channel.id)
        return Actor(
            workspace=f"discord:{guild or f'dm-{here}'}",
            person=Person(id=str(user.id), name=user.display_name, language=language),
            channel=here,
            thread="" if isinstance(channel, discord.TextChannel) else here,
            parent=str(getattr(channel, "parent_id", "")),
            request=f"discord:{request}",
            sees_elsewhere=partial(access.sees, self, user),
        )


async def run(service: Service, token: str, message_content: bool, ready: Callable[[], None]) -> None:
    async with MootClient(service, message_content=message_content) as client:
        await client.login(token)
        waiting = asyncio.create_task(client.wait_until_ready())
        waiting.add_done_callback(lambda task: None if task.cancelled() else ready())
        try:
            await client.connect()
        finally:
            waiting.cancel()
