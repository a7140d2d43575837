"""Reads chat messages with their files, quotations and linked messages, keeping each writer's own words apart."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from bot.views.drafts import SHOWN_WHOLE
from engine.record.options import LONGEST_CONTEXT, LONGEST_QUESTION, Person
from engine.record.sources import MOST_LINKS
from engine.text.plain import clip, language_of
from engine.text.words import Notice, Refusal, Words, notice
from jobs.service import Actor, Attachment, ChatThread, Proposal, Quoted, Said, ThreadReply, is_aside

Message = TypeVar("Message")
THREAD_LIMIT = 200  # messages: the first, and the newest
_PASTED = re.compile(r"^>>> (?s:.*)|```(?s:.*?)```|(?:^[>|].*\n?)+", re.MULTILINE)


@dataclass
class Seen:
    """Everything that a person sees in one message."""

    author: str
    author_id: str = ""
    at: float | None = None  # when it was written
    id: str = ""
    thread: str = ""  # the one that it is in, or began
    words: str = ""  # a bot has none
    people: dict[str, Person] = field(default_factory=dict)  # whom the words mention
    quoted: list[Quoted] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # to other messages
    forwarded: str = ""  # the plain words of a forward, which are among the quoted too
    preface: list[Notice] = field(default_factory=list)  # Moot's lines before it in a source

    @property
    def brings_more(self) -> bool:
        """Whether it has anything besides its writer's words."""
        return bool(self.quoted or self.files or self.notes or self.links)

    @property
    def question(self) -> str:
        """The question to propose: its words, or else a forwarded question that is short enough to show whole."""
        adopted = "?" in self.forwarded and len(self.forwarded) <= SHOWN_WHOLE
        return self.words or (self.forwarded if adopted else "")

    def quote(self, text: str) -> None:
        """Adds something that was written with the message."""
        self.quote_other(text, self.author, self.at)

    def quote_other(self, text: str, name: str, at: float | None) -> None:
        """Adds something that is older than the message, such as a forward or a page's preview."""
        if text.strip():
            self.quoted.append(Quoted(name=name or self.author, text=text.strip(), at=at))

    def miss(self, key: str, name: str = "") -> None:
        """Notes that something in the message could not be read."""
        self.notes.append(notice(f"material.{key}", name=clip(name or self.author, 120)))

    def include(self, others: Sequence["Seen"], place: str = "") -> None:
        """Adds other messages to this one as quoted material.

        `place` is the channel that they were read from, which someone who joins this channel later may not see.
        """
        preface: list[Notice] = []
        for other in others:
            preface += other.preface
            words = [Quoted(name=other.author, text=other.words.strip(), at=other.at)] if other.words.strip() else []
            for each in [*words, *other.quoted]:
                self.quoted.append(each.model_copy(update={"place": place, "preface": preface, "by": other.author_id}))
                preface = []
            for file in other.files:
                if file.url not in [known.url for known in self.files]:
                    self.files.append(file.model_copy(update={"place": place, "by": other.author_id}))
            self.notes += other.notes

    def fit(self, limit: int) -> None:
        """Moves quotations, code and tables out of the words and into the material, if the words are over `limit`."""
        if len(self.words) > limit:
            for pasted in _PASTED.findall(self.words):
                self.quote(re.sub(r"(?m)^>+ ?", "", pasted))
            self.words = _PASTED.sub("", self.words).strip()


@dataclass
class Thread(Generic[Message]):
    """What was read of a thread, oldest first, without Moot's own posts."""

    messages: list[Message] = field(default_factory=list)
    shortened: bool = False  # messages between the first and the newest were left out
    unread: bool = False  # the platform withheld some or all of it
    is_a_debate: bool = False  # Moot began it
    id: str = ""
    channel: str = ""  # the one that it hangs from, if a debate about it can be held there


class Reader(ABC, Generic[Message]):
    """Reads a platform's messages for one request."""

    permalink: re.Pattern[str]

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._audience = actor.alone if actor.direct else actor.everyone

    @abstractmethod
    async def contents(self, message: Message) -> Seen:
        """Translates one of the platform's messages."""

    @abstractmethod
    async def linked(self, link: re.Match[str]) -> Message | None:
        """Fetches the message behind a link, or returns None if the bot cannot see it."""

    @abstractmethod
    async def here(self, message: str, thread: str) -> Message | None:
        """Fetches a message of the actor's channel by its id, or returns None if the bot cannot."""

    @abstractmethod
    async def thread(self, channel: str, thread: str) -> Thread[Message]:
        """Fetches at most THREAD_LIMIT messages of a thread. `channel` is that of one of its messages."""

    @abstractmethod
    async def conversation(self, message: Message, seen: Seen) -> Thread[Message]:
        """Fetches the message's thread, with the message in it. What cannot be read is noted in `seen`."""

    async def read(self, message: Message, limit: int | None = LONGEST_QUESTION) -> Seen:
        seen = await self.contents(message)
        self._take_out_links(seen)
        if limit:
            seen.fit(limit)
        return seen

    async def again(self, reference: str) -> Message:
        """Fetches the message that a button names as `ID/THREAD`. Raises a Refusal if it is gone."""
        message, _, thread = reference.partition("/")
        found = await self.here(message, thread)
        if found is None:
            raise Refusal("private.gone")
        return found

    async def reply(self, message: Message, reply: ThreadReply) -> ThreadReply:
        """Fills in a thread reply with the files, quotations and linked messages of its message."""
        seen = await self.read(message, LONGEST_CONTEXT)
        await self._follow([seen])
        return replace(reply, text=seen.words, attachments=seen.files, quoted=seen.quoted, notes=seen.notes)

    async def add_linked(self, proposal: Proposal) -> None:
        """Adds the messages that a question links to, for one that was typed in a command or a form."""
        seen = Seen(str(self._actor.person), self._actor.person.id, words=proposal.question)
        self._take_out_links(seen)
        await self._follow([seen])
        proposal.question = seen.words
        _add_material(proposal, seen)

    async def around(self, message: Message, pointed_at: Seen, *, itself: bool) -> Proposal:
        """Builds a proposal from a message and the conversation around it.

        `pointed_at` is the message as it was read. Its words are listed among the messages only with `itself`.
        """
        thread = await self.conversation(message, pointed_at)
        talk = [pointed_at if each is message else await self.read(each, None) for each in thread.messages]
        talk = [each for each in talk if each is pointed_at or not is_aside(each.words)]
        await self._follow([pointed_at, *(each for each in talk if each is not pointed_at)])
        proposal = Proposal(question=pointed_at.question, people=pointed_at.people, thread_unread=thread.unread)
        proposal.found_in = ChatThread(id=thread.id, channel=thread.channel, is_a_debate=thread.is_a_debate)
        proposal.found_in.began_here = len(talk) > 1 and (talk[0] is pointed_at or pointed_at.id == thread.id)
        if thread.shortened:
            proposal.notes.append(_mark_the_gap(talk))
        preface: list[Notice] = []
        for each in talk:
            preface += each.preface
            if each.words and (itself or each is not pointed_at):
                said = Said(name=each.author, text=each.words, by=each.author_id, at=each.at, preface=preface)
                proposal.messages.append(said)
                preface = []
            _add_material(proposal, each)
        if preface and proposal.quoted:  # only bots wrote after the gap
            proposal.quoted[0].preface += preface
        return proposal

    def _take_out_links(self, seen: Seen) -> None:
        """Takes links to messages out of the words, since as a web page each is only a sign-in."""
        if links := [match[0] for match in self.permalink.finditer(seen.words)]:
            seen.links += links
            rest = self.permalink.sub("", seen.words).strip()
            seen.words = rest and self.permalink.sub(Words(language_of(rest))("material.message_link"), seen.words)

    async def _follow(self, talk: Sequence[Seen]) -> None:
        """Adds the linked messages to those that link to them. Links inside a linked message are not followed."""
        followed: set[tuple[str, str]] = set()
        # Its own thread is read already, or is a debate's, whose replies are heard and withdrawn one by one.
        threads_read = {each.thread for each in talk} | {""}
        for seen in talk:
            for url in seen.links:
                link = self.permalink.match(url)
                target = (link["channel"], link["message"]) if link else ("", url)
                if target in followed:
                    continue
                if len(followed) == MOST_LINKS:
                    seen.notes.append(notice("material.many_links", limit=MOST_LINKS))
                    return
                followed.add(target)
                found = await self._behind(link) if link else None
                if not found:
                    seen.miss("message_unread", url)
                    continue
                messages = [found]
                if found.thread not in threads_read:
                    threads_read.add(found.thread)
                    messages = await self._with_its_thread(found, target[0], url, seen.notes)
                seen.include(messages, "" if self._actor.direct else target[0])

    async def _behind(self, link: re.Match[str]) -> Seen | None:
        """Reads a linked message, if all who will read the debate may see it and it is no aside."""
        if not await self._audience.surely_sees(link["channel"]):
            return None
        message = await self.linked(link)
        found = await self.contents(message) if message else None
        if found and not is_aside(found.words) and (found.words or found.brings_more):
            return found
        return None

    async def _with_its_thread(self, linked: Seen, channel: str, url: str, notes: list[Notice]) -> list[Seen]:
        """Returns a linked message with the rest of its thread, without asides. Adds to `notes` what is missing."""
        thread = await self.thread(channel, linked.thread)
        if thread.is_a_debate:  # some of its replies may have been withdrawn
            return [linked]
        read = [await self.contents(message) for message in thread.messages]
        talk = [each for each in read if each.id != linked.id and not is_aside(each.words)]
        if talk:
            linked.preface.append(notice("material.link_leads_here"))
        talk = sorted([*talk, linked], key=lambda each: each.at or 0)
        if thread.shortened:
            notes.append(notice("material.linked_thread_shortened", name=url, count=THREAD_LIMIT - 1))
            _mark_the_gap(talk)
        if thread.unread:
            notes.append(notice("material.linked_thread_unread", name=url))
            talk[0].preface.insert(0, notice("material.thread_unread"))
        return talk


Readers = Callable[[Actor], Reader[Any]]
"""Makes a reader for whoever will see what is posted in the actor's place."""


def _mark_the_gap(talk: Sequence[Seen]) -> Notice:
    """Notes after a shortened thread's first message that others were left out, and returns the note."""
    gap = notice("material.thread_shortened", count=THREAD_LIMIT - 1)
    talk[min(1, len(talk) - 1)].preface.insert(0, gap)
    return gap


def _add_material(proposal: Proposal, seen: Seen) -> None:
    proposal.quoted += seen.quoted
    for file in seen.files:
        if file.url not in [known.url for known in proposal.attachments]:
            proposal.attachments.append(file.model_copy(update={"by": file.by or seen.author_id}))
    for note in seen.notes:
        if note not in proposal.notes:
            proposal.notes.append(note)
