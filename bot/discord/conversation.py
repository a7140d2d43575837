"""Messages, their edits and their deletions: heard by a debate, answered, or given an offer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import discord

from bot.chat import shutdown, thread_replies
from bot.chat.mentions import Remark
from bot.chat.messages import Seen
from bot.chat.router import Router, answered
from bot.chat.thread_replies import Written
from bot.discord import messages, permissions, replies
from bot.discord.entrance import Entrance
from bot.discord.gathering import Gathering
from bot.views.posts import Post, Reply
from bot.views.words import words_for
from engine.record.options import Person
from engine.text.plain import language_of
from engine.text.words import Refusal
from jobs.service import Actor, Proposal, ThreadReply

BY_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)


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
        addressed = bool(messages.mentions_of(bot.id, message))
        text = messages.text_of(message, bot.id)
        server = message.guild.id if message.guild else None
        actor = self._actor_at(message.author, message.channel, server, language_of(text), message.id)
        actor = replace(actor, meanwhile=partial(replies.meanwhile, message, words_for(actor.person)))
        reply = ThreadReply(str(message.id), text, list(map(messages.attachment_of, message.attachments)), addressed)

        async def work() -> Reply:
            if edited and not debate:
                return None
            if (addressed or not server) and debate != thread_replies.UNKNOWN:
                await self._entrance.admit(actor)
            if addressed and not message.content:
                raise Refusal("refusal.discord_role")
            if server and not addressed and not debate:
                return await self._router.overheard(actor, text)
            gathering = Gathering(self._client, actor, message.guild)
            if debate:
                writer = replace(actor, request=f"{actor.request}:{message.edited_at}")
                mark, read = partial(replies.mark, bot, message), partial(gathering.reply, message)
                return await self._router.replied(writer, Written(debate, reply, edited, mark, read, previewed))
            seen = await gathering.read(message)
            gather, aloud = partial(_gather, gathering, message, seen), partial(replies.aloud, message)
            remark = Remark(seen.words, seen.people, seen.brings_more, not server, gather, aloud)
            return await self._router.spoken_to(actor, remark)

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
            gone = Written(debate, ThreadReply(str(message)), changed=True, tell=tell)
            failure = await self._router.replied(actor, gone)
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


async def _gather(gathering: Gathering, message: discord.Message, seen: Seen) -> Proposal:
    if message.guild:
        permissions.require_for_a_debate(message.channel.permissions_for(message.guild.me), message.channel)
    return await gathering.around(message, seen, itself=False)
