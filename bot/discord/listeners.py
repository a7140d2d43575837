"""Turns Discord's commands, clicks and messages into calls on the router."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import discord

from bot.chat import shutdown
from bot.chat.router import Router, answered, typed_in
from bot.chat.thread_replies import ReplyEvent
from bot.discord import access, api, markup, renderer, replies
from bot.discord.channels import DiscordChannels
from bot.discord.errors import UNANSWERED
from bot.discord.reader import DiscordReader
from bot.views.actions import Action, Verb
from bot.views.posts import Post, Reply
from bot.views.words import words_for
from engine.record.contributions import replies_on_record
from engine.record.options import Person
from engine.text.plain import language_of
from engine.text.words import Refusal
from jobs.service import SEEN_SECONDS, Actor, Service, StorageError, ThreadReply, is_aside

PAID_FOR = {Verb.NEW, Verb.EDIT, Verb.CONFIRM, Verb.MODE, Verb.RETRY, Verb.GO_ON, Verb.ASK, Verb.REVISE}
OPENS_ANOTHER = {Verb.AGAIN, Verb.REOPEN, Verb.DEEPEN}  # where the first was opened, and not in its thread
BY_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)
# The service remembers for a little longer which replies it has seen, so none is heard twice.
LONGEST_ABSENCE = timedelta(seconds=SEEN_SECONDS - 300)
log = logging.getLogger(__name__)


def workspace_of(server: int | None, channel: int) -> str:
    return f"discord:{server or f'dm-{channel}'}"


class Listeners:
    def __init__(self, client: discord.Client, service: Service) -> None:
        self._client = client
        self._service = service
        self._router = Router(service, api.download)

    async def debate(self, interaction: discord.Interaction, given: dict[str, Any]) -> None:
        names = markup.names_in(interaction.data)
        people: dict[str, Person] = {}
        if given:
            await interaction.response.defer(ephemeral=True, thinking=True)
        files = [markup.attachment_of(given.pop("file"))] if "file" in given else []
        typed = {name: markup.unescape(str(value), names, people) for name, value in given.items()}
        question = typed.pop("question", "")

        async def work(actor: Actor) -> Reply:
            access.require_here(interaction)
            readers = partial(DiscordReader, self._client, guild=interaction.guild)
            if typed or files:
                return await self._router.debate_with(actor, question, typed, people, files, readers)
            return await self._router.debate(actor, question, people, readers)  # options in the text work too

        await self._answer(interaction, work, question)

    async def subcommand(self, name: str, interaction: discord.Interaction, given: dict[str, Any]) -> None:
        argument = "".join(given.values())

        def check() -> None:
            if (name, argument) == ("suggest", "on"):
                access.require_here(interaction)
                if interaction.guild_id and not self._client.intents.message_content:
                    raise Refusal("refusal.discord_intent")

        await interaction.response.defer(ephemeral=True, thinking=True)
        await self._answer(interaction, partial(self._router.subcommand, name=name, argument=argument, check=check))

    async def debate_this(self, interaction: discord.Interaction, message: discord.Message) -> None:
        async def work(actor: Actor) -> Reply:
            access.require_here(interaction)
            reader = DiscordReader(self._client, actor, interaction.guild)
            return await self._router.from_message(actor, reader, message)

        await interaction.response.defer(ephemeral=True, thinking=True)
        await self._answer(interaction, work)

    async def click(self, interaction: discord.Interaction) -> None:
        """Handles a button, a menu or a submitted form. Its id carries all that is needed, so it survives a restart."""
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
        if action.partition(":")[0] == (Verb.CONFIRM if values is None else Verb.EDIT):  # a model may read it first
            await interaction.response.defer(ephemeral=True, thinking=interaction.message is None)

        async def work(actor: Actor) -> Reply:
            await self._require_permissions(interaction, actor, Action.decode(action))
            readers = partial(DiscordReader, self._client, guild=interaction.guild)
            return await self._router.click(actor, action, readers, values)

        await self._answer(interaction, work, typed_in(values).strip())
        if data.get("values"):
            await replies.clear_menu(interaction)

    async def message(self, message: discord.Message, *, edited: bool = False, previewed: bool = False) -> None:
        """Handles a new or edited message: a thread reply, a mention, or something that may be worth a debate."""
        if message.author.bot or message.type not in BY_PEOPLE or not (bot := self._client.user):
            return
        shutdown.hold()
        addressed = bool(markup.mentions_of(bot.id, message))
        text = markup.text_of(message, bot.id)
        server = message.guild.id if message.guild else None
        actor = self._actor_at(message.author, message.channel, server, language_of(text), message.id)
        actor = replace(actor, meanwhile=partial(replies.meanwhile, message, words_for(actor.person)))
        reply = ThreadReply(str(message.id), text, list(map(markup.attachment_of, message.attachments)), addressed)

        async def work() -> Reply:
            if edited and not debate:
                return None
            if addressed and not message.content:
                raise Refusal("refusal.discord_role")
            if server and not addressed and not debate:
                return await self._router.suggest(actor, text)
            reader = DiscordReader(self._client, actor, message.guild)
            if debate:
                writer = replace(actor, request=f"{actor.request}:{message.edited_at}")
                mark = partial(replies.mark, bot, message)
                read = partial(reader.reply, message)
                return await self._router.thread_reply(writer, ReplyEvent(debate, reply, edited, mark, read, previewed))
            check = partial(access.require_in, message.channel)
            return await self._router.mention(actor, text, reader, message, partial(replies.aloud, message), check)

        finding = self._debate_of(message, actor, reply) if server or addressed or edited else nullcontext("")
        async with self._router.in_turn(reply.id), finding as debate:
            overheard = server and not addressed and not debate  # nobody asked, so nobody is told of a failure
            answer = await (work() if overheard else answered(actor, work(), text))
        if isinstance(answer, Post):
            await replies.to_message(message, answer)
        if edited and is_aside(text):
            await self._router.message_withdrawn(actor.workspace, actor.channel, reply.id)

    async def deleted(self, server: int | None, channel: int, message: int) -> None:
        """Withdraws a deleted message from its thread's debate, and from those that found it in the history."""
        shutdown.hold()
        await self._reply_deleted(server, channel, message)
        await self._router.message_withdrawn(workspace_of(server, channel), str(channel), str(message))

    async def thread_deleted(self, server: int, thread: int) -> None:
        """Withdraws a thread's messages from the debates that found them. Discord does not tell of each."""
        shutdown.hold()
        await self._router.message_withdrawn(workspace_of(server, thread), str(thread))

    async def _reply_deleted(self, server: int | None, channel: int, message: int) -> None:
        """Withdraws a deleted reply from its debate. Discord does not say whose it was."""
        workspace = workspace_of(server, channel)
        thread = self._client.get_channel(channel)
        # It need not wait for a channel message's id: a reply that does so holds its turn meanwhile.
        async with (
            self._router.in_turn(str(message)),
            self._router.debate_in(workspace, "", str(channel), ours=self._is_ours(thread)) as debate,
        ):
            if not debate:
                return
            actor = Actor(workspace, Person(id=""), str(channel), request=f"discord:{message}:deleted")
            tell = partial(replies.to_person, self._client)
            gone = ReplyEvent(debate, ThreadReply(str(message)), changed=True, tell=tell)
            failure = await self._router.thread_reply(actor, gone)
        if isinstance(failure, Post) and isinstance(thread, discord.Thread):
            await replies.to_thread(thread, failure)

    async def catch_up(self) -> None:
        """Takes in what happened in debates' threads while Moot was away, since Discord does not send it again."""
        for guild in self._client.guilds:
            for thread in guild.threads:
                try:
                    await self._catch_up_on(thread)
                except (*UNANSWERED, StorageError, Refusal):
                    log.warning("a thread could not be read for replies that were missed")

    async def _catch_up_on(self, thread: discord.Thread) -> None:
        if thread.parent is None or not thread.permissions_for(thread.guild.me).read_message_history:
            return  # its history would come back empty, as if every reply had been deleted
        workspace = workspace_of(thread.guild.id, thread.id)
        debates = await self._service.debates.all_in_thread(workspace, "", str(thread.id))
        if not debates:
            return
        since = max(discord.utils.utcnow() - LONGEST_ABSENCE, datetime.fromtimestamp(debates[0].opened.at, UTC))
        first_new = discord.utils.time_snowflake(since)
        # A reply that is older than the thread was carried over from another.
        on_record = {int(each) for debate in debates for each in replies_on_record(debate)}
        unfound = {each for each in on_record if each > thread.id}
        if not unfound and (thread.last_message_id or 0) < first_new:
            return
        async for message in thread.history(limit=None, after=discord.Object(min([first_new, *unfound]) - 1)):
            unfound.discard(message.id)
            if (message.edited_at or message.created_at) >= since and (message.content or message.attachments):
                await self.message(message, edited=bool(message.edited_at))
        for deleted in unfound:
            await self.deleted(thread.guild.id, thread.id, deleted)

    async def _require_permissions(self, interaction: discord.Interaction, actor: Actor, action: Action) -> None:
        """Refuses a click that would be paid for, if the bot could not post what comes of it."""
        if action.verb in PAID_FOR:
            access.require_here(interaction)
        elif action.verb in OPENS_ANOTHER and interaction.guild:
            debate = await self._service.debates.get(actor, action.target)
            if channel := interaction.guild.get_channel(int(debate.opened.channel)):
                access.require_in(channel)
            else:  # it is held in place, in this thread
                access.require_here(interaction)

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
            channels=DiscordChannels(self._client, workspace, user),
            request=f"discord:{request}",
            admin=isinstance(user, discord.Member) and user.guild_permissions.manage_guild,
        )

    def _is_ours(self, channel: object) -> bool:
        return getattr(channel, "owner_id", 0) == getattr(self._client.user, "id", None)

    def _debate_of(
        self, message: discord.Message, actor: Actor, reply: ThreadReply
    ) -> AbstractAsyncContextManager[str]:
        channel = message.channel
        # A direct message or a voice channel's chat is no thread, and is a debate's only while that is under way.
        for_good = isinstance(channel, discord.Thread | discord.PartialMessageable) and bool(message.guild)
        # Anyone can open a thread on a channel message. It is public, and takes that message's id.
        may_hang_from_a_card = isinstance(channel, discord.Thread) and not channel.is_private()
        return self._router.debate_in(
            actor.workspace,
            actor.parent,
            actor.thread,
            addressed=reply.addressed,
            ended_too=for_good,
            ours=self._is_ours(channel),
            card_at=discord.utils.snowflake_time(channel.id).timestamp() if may_hang_from_a_card else None,
        )
