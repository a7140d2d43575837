"""Reads a message with all that it shows, the messages that it answers or links to, and its thread."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import discord

from bot.chat.messages import THREAD_LIMIT, Reader, Seen, Thread
from bot.discord import access
from bot.discord.errors import UNANSWERED
from bot.discord.markup import attachment_of, names_of, unescape, without_bot
from engine.record.options import Person
from engine.text.words import Refusal
from jobs.service import Actor, Attachment, ThreadReply

MOST_FETCHED = 20  # people, in one request
_NOT_FOUND = (*UNANSWERED, discord.InvalidData)
_POSTS = ("default", "reply", "chat_input_command", "context_menu_command")  # the rest are Discord's own notes


class DiscordReader(Reader[discord.Message]):
    permalink = re.compile(
        r"https://(?:\w+\.)?discord(?:app)?\.com/channels/(?:\d+|@me)/(?P<channel>\d+)/(?P<message>\d+)", re.ASCII
    )

    def __init__(self, client: discord.Client, actor: Actor, guild: discord.Guild | None) -> None:
        super().__init__(actor)
        self._client = client
        self._guild = guild
        self._names = {str(role.id): role.name for role in guild.roles} if guild else {}
        self._fetched = 0

    async def conversation(self, message: discord.Message, seen: Seen) -> Thread[discord.Message]:
        thread: Thread[discord.Message] = Thread()
        if isinstance(message.channel, discord.Thread):
            reading = self.thread(str(message.channel.id), seen.thread)
            thread, beside = await asyncio.gather(reading, self._channel_beside(message.channel))
            thread.id = seen.thread
            thread.channel = beside
        elif seen.thread and message.author != self._client.user:  # the message began one
            thread = await self.thread(str(message.channel.id), seen.thread)
            thread.id = seen.thread
        found = {each.id: each for each in thread.messages}
        if answered := await self._answered(message, seen):
            found[answered.id] = answered
        found[message.id] = message
        thread.messages = [found[each] for each in sorted(found)]
        return thread

    async def thread(self, channel: str, thread: str) -> Thread[discord.Message]:
        """Reads a thread, which takes the Message Content intent."""
        if self._client.intents.message_content:
            with suppress(*_NOT_FOUND):
                found = await self._channel(thread)
                if isinstance(found, discord.Thread) and not self._hides_its_past(found):
                    is_ours = found.owner_id == getattr(self._client.user, "id", None)
                    return replace(await self._history(found), is_a_debate=is_ours)
        return Thread(unread=True)

    async def reply(self, message: discord.Message, reply: ThreadReply) -> ThreadReply:
        """Reads a thread reply, and another app's message if it answers one.

        A person's message that it answers is only referred to: the debate has it already, or must not have it.
        """
        reply = await super().reply(message, reply)
        seen = Seen(message.author.display_name)
        answered = await self._answered(message, seen)
        if answered and not answered.author.bot:
            return replace(reply, answers=str(answered.id))
        if answered and answered.author != self._client.user:
            seen.include([await self.contents(answered)])
        return replace(
            reply,
            attachments=reply.attachments + seen.files,
            quoted=reply.quoted + seen.quoted,
            notes=reply.notes + seen.notes,
        )

    async def contents(self, message: discord.Message) -> Seen:
        bot = self._client.user
        seen = Seen(message.author.display_name, str(message.author.id), message.created_at.timestamp())
        seen.id = str(message.id)
        seen.thread = _thread_of(message)
        text = without_bot(message, bot.id) if bot else message.content
        self._names |= names_of(message)
        if message.author.bot:
            seen.quote(await self._plain(text))
        else:
            seen.words = await self._plain(text, seen.people)
        await self._add_shown(seen, message)
        if poll := message.poll:
            seen.quote("\n".join([poll.question, *(f"- {each.text} ({each.vote_count})" for each in poll.answers)]))
        for forward in message.message_snapshots:
            seen.forwarded = await self._plain(forward.content)
            seen.quote_other(seen.forwarded, "", forward.created_at.timestamp())
            await self._add_shown(seen, forward)
        is_forward = message.reference and message.reference.type is discord.MessageReferenceType.forward
        if is_forward and not seen.brings_more:
            seen.miss("message_blank")
        return seen

    async def linked(self, link: re.Match[str]) -> discord.Message | None:
        with suppress(*_NOT_FOUND):
            channel = await self._channel(link["channel"])
            if isinstance(channel, discord.abc.Messageable) and not self._hides_its_past(channel):
                return await channel.fetch_message(int(link["message"]))
        return None

    async def here(self, message: str, thread: str) -> discord.Message | None:
        with suppress(*_NOT_FOUND):
            return await self._client.get_partial_messageable(int(self._actor.channel)).fetch_message(int(message))
        return None

    def _hides_its_past(self, channel: Any) -> bool:
        """Whether anyone is denied the history of this other channel, or of this other thread's parent."""
        room = getattr(channel, "parent", channel)
        if str(channel.id) == self._actor.channel or not isinstance(room, discord.abc.GuildChannel):
            return False
        return any(each.read_message_history is False for each in room.overwrites.values())

    async def _channel_beside(self, thread: discord.Thread) -> str:
        """Returns the thread's channel, if it has the same readers and the actor could start a debate there."""
        channel = thread.parent
        if thread.is_private() or not isinstance(channel, discord.TextChannel) or channel.is_news():
            return ""
        with suppress(Refusal, *UNANSWERED):
            access.require_in(channel)
            asker = await channel.guild.fetch_member(int(self._actor.person.id))
            if channel.permissions_for(asker).send_messages:
                return str(channel.id)
        return ""

    async def _channel(self, channel: str) -> object:
        return self._client.get_channel(int(channel)) or await self._client.fetch_channel(int(channel))

    async def _history(self, thread: discord.Thread) -> Thread[discord.Message]:
        """Reads a thread's first message and its newest ones, in three requests at most."""
        history = [each async for each in thread.history(limit=THREAD_LIMIT)][::-1]
        read: Thread[discord.Message] = Thread(unread=not history)  # without the permission, it comes back empty
        if len(history) == THREAD_LIMIT:
            first = [each async for each in thread.history(limit=1, oldest_first=True)]
            if first and first[0].id != history[0].id:
                history[0] = first[0]
                read.shortened = True
        for message in history:
            if message.type is discord.MessageType.thread_starter_message:  # only a reference to the first message
                first_message = await self._answered(message, Seen(""))
                read.messages += [first_message] if first_message else []
                read.unread |= first_message is None
            elif message.author != self._client.user and message.type.name in _POSTS:
                read.messages.append(message)
        return read

    async def _answered(self, message: discord.Message, seen: Seen) -> discord.Message | None:
        """Finds the message that a reply answers, or that a thread began from. Notes a failure in `seen`."""
        reference = message.reference
        if not reference or message.type.name not in ("reply", "thread_starter_message"):
            return None
        found = reference.resolved
        if found is None and reference.message_id:  # Discord does not always look it up
            with suppress(*UNANSWERED):
                channel = self._client.get_partial_messageable(reference.channel_id)
                found = await channel.fetch_message(reference.message_id)
        if not isinstance(found, discord.Message):
            seen.miss("answered_unread")
            return None
        shown = (found.attachments, found.embeds, found.components, found.poll, found.message_snapshots, found.stickers)
        if not found.content and not any(shown):
            seen.miss("message_blank", found.author.display_name)
            return None
        return found

    async def _add_shown(self, seen: Seen, message: discord.Message | discord.MessageSnapshot) -> None:
        at = message.created_at.timestamp()
        seen.files += map(attachment_of, message.attachments)
        for embed in message.embeds:
            written = at if embed.type == "rich" else None  # any other kind is a page's preview
            seen.quote_other(await self._plain(_embed_text(embed)), embed.provider.name or "", written)
            if embed.type == "rich" and embed.image.url and not embed.url:
                seen.miss("picture_unread", embed.title or "")
        seen.quote_other(await self._plain("\n\n".join(_component_texts(seen, message.components))), "", at)
        seen.quote_other(" ".join(f":{sticker.name}:" for sticker in message.stickers), "", at)

    async def _plain(self, text: str, people: dict[str, Person] | None = None) -> str:
        """Turns markup into plain text with names. A channel is named only if all readers can see it."""
        for user in dict.fromkeys(re.findall(r"<@!?(\d+)>", text)):
            if user not in self._names and self._fetched < MOST_FETCHED:
                self._fetched += 1
                with suppress(*UNANSWERED):
                    self._names[user] = (await self._client.fetch_user(int(user))).name
        for number in set(re.findall(r"<#(\d+)>", text)):
            channel = self._guild.get_channel_or_thread(int(number)) if self._guild else None
            if channel and await self._audience.surely_sees(number):
                self._names[number] = channel.name
        return unescape(text, self._names, {} if people is None else people).strip()


def _thread_of(message: discord.Message) -> str:
    """The id of the thread that a message is in or began. A thread has its first message's id."""
    if isinstance(message.channel, discord.Thread):
        return str(message.channel.id)
    return str(message.id) if message.flags.has_thread else ""


def _embed_text(embed: discord.Embed) -> str:
    fields = [f"{field.name}: {field.value}" for field in embed.fields]
    title = f"{embed.title} ({embed.url})" if embed.title and embed.url else embed.title
    return "\n\n".join(filter(None, [embed.author.name, title, embed.description, *fields, embed.footer.text]))


def _component_texts(seen: Seen, components: Sequence[Any]) -> Iterator[str]:
    for component in components:
        if isinstance(component, discord.TextDisplay):
            yield component.content
        elif isinstance(component, discord.MediaGalleryComponent):
            for item in component.items:
                if not any(file.url == item.media.url for file in seen.files):
                    seen.miss("picture_unread", item.description or "")
        elif isinstance(component, discord.FileComponent):
            name = component.name or "file"
            if not any(file.name == name for file in seen.files):
                seen.files.append(Attachment(name=name, size=component.size or 0, url=component.media.url))
        else:
            yield from _component_texts(seen, getattr(component, "children", ()))
