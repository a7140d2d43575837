"""Messages, their edits and their deletions: heard by a debate, answered, or given an offer."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

import discord

from bot.chat import shutdown, thread_replies
from bot.chat.mentions import Mention
from bot.chat.messages import Seen
from bot.chat.router import Router, answered
from bot.chat.thread_replies import ReplyEvent
from bot.discord import access, markup, replies
from bot.discord.entrance import Entrance
from bot.discord.errors import UNANSWERED
from bot.discord.reader import DiscordReader
from bot.views.posts import Post, Reply
from bot.views.words import words_for
from engine.record.contributions import replies_on_record
from engine.record.options import Person
from engine.text.plain import language_of
from engine.text.words import Refusal
from jobs.service import SEEN_SECONDS, Actor, Proposal, Service, StorageError, ThreadReply

BY_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)
LONGEST_ABSENCE = timedelta(seconds=SEEN_SECONDS - 300)
log = logging.getLogger(__name__)


def workspace_of(server: int | None, channel: int) -> str:
    return f"discord:{server or f'dm-{channel}'}"


class Conversation:
    def __init__(
        self, client: discord.Client, router: Router, entrance: Entrance, actor_at: Callable[..., Actor]
    ) -> None:
        self._client = client
        self._router = router
        self._entrance = entrance
        self._actor_at = actor_at

    async def written(self, message: discord.Message, *, edited: bool = False, previewed: bool = False) -> None:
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
            if (addressed or not server) and debate != thread_replies.UNKNOWN:
                await self._entrance.admit(actor)
            if addressed and not message.content:
                raise Refusal("refusal.discord_role")
            if server and not addressed and not debate:
                return await self._router.suggest(actor, text)
            reader = DiscordReader(self._client, actor, message.guild)
            if debate:
                writer = replace(actor, request=f"{actor.request}:{message.edited_at}")
                mark, read = partial(replies.mark, bot, message), partial(reader.reply, message)
                return await self._router.thread_reply(writer, ReplyEvent(debate, reply, edited, mark, read, previewed))
            seen = await reader.read(message)
            gather, aloud = partial(_gather, reader, message, seen), partial(replies.aloud, message)
            remark = Mention(seen.words, seen.people, seen.brings_more, not server, gather, aloud)
            return await self._router.mention(actor, remark)

        async with self._router.in_turn(reply.id):
            debate = await self._debate_of(message, actor, reply) if server or addressed or edited else ""
            overheard = server and not addressed and not debate  # nobody asked, so nobody is told of a failure
            answer = await (work() if overheard else answered(actor, work(), text))
        if isinstance(answer, Post):
            await replies.to_message(message, answer)

    async def deleted(self, server: int | None, channel: int, message: int) -> None:
        """Discord does not say whose it was."""
        shutdown.hold()
        workspace = workspace_of(server, channel)
        thread = self._client.get_channel(channel)
        async with self._router.in_turn(str(message)):
            debate = await self._router.debate_in(workspace, "", str(channel), ours=self._is_ours(thread))
            if not debate:
                return
            actor = Actor(workspace, Person(id=""), str(channel), request=f"discord:{message}:deleted")
            tell = partial(replies.to_person, self._client)
            gone = ReplyEvent(debate, ThreadReply(str(message)), changed=True, tell=tell)
            failure = await self._router.thread_reply(actor, gone)
        if isinstance(failure, Post) and isinstance(thread, discord.Thread):
            await replies.to_thread(thread, failure)

    def _is_ours(self, channel: object) -> bool:
        return getattr(channel, "owner_id", 0) == getattr(self._client.user, "id", None)

    async def _debate_of(self, message: discord.Message, actor: Actor, reply: ThreadReply) -> str:
        if not actor.thread:
            return ""
        # A direct message or a voice channel's chat is no thread, and is a debate's only while that is under way.
        for_good = isinstance(message.channel, discord.Thread | discord.PartialMessageable) and bool(message.guild)
        ours = self._is_ours(message.channel)
        return await self._router.debate_in(
            actor.workspace, actor.parent, actor.thread, addressed=reply.addressed, ended_too=for_good, ours=ours
        )


async def _gather(reader: DiscordReader, message: discord.Message, seen: Seen) -> Proposal:
    if message.guild:
        access.require_for_a_debate(message.channel.permissions_for(message.guild.me), message.channel)
    return await reader.around(message, seen, itself=False)


# The service remembers for a little longer which replies it has seen, so none is heard twice.


async def catch_up(client: discord.Client, service: Service, conversation: Conversation) -> None:
    for guild in client.guilds:
        for thread in guild.threads:
            try:
                await _catch_up_on(thread, service, conversation)
            except (*UNANSWERED, StorageError, Refusal):
                log.warning("a thread could not be read for replies that were missed")


async def _catch_up_on(thread: discord.Thread, service: Service, conversation: Conversation) -> None:
    if thread.parent is None or not thread.permissions_for(thread.guild.me).read_message_history:
        return  # its history would come back empty, as if every reply had been deleted
    debates = await service.debates.all_in_thread(workspace_of(thread.guild.id, thread.id), "", str(thread.id))
    if not debates:
        return
    since = max(discord.utils.utcnow() - LONGEST_ABSENCE, datetime.fromtimestamp(debates[0].opened.at, UTC))
    first_new = discord.utils.time_snowflake(since)
    # A reply that is older than the thread was carried over from another.
    unfound = {int(each) for debate in debates for each in replies_on_record(debate) if int(each) > thread.id}
    if not unfound and (thread.last_message_id or 0) < first_new:
        return
    async for message in thread.history(limit=None, after=discord.Object(min([first_new, *unfound]) - 1)):
        unfound.discard(message.id)
        if (message.edited_at or message.created_at) >= since and (message.content or message.attachments):
            await conversation.written(message, edited=bool(message.edited_at))
    for deleted in unfound:
        await conversation.deleted(thread.guild.id, thread.id, deleted)
