"""All that a person sees in a message, with its writer's own words kept apart from the rest."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from bot.views.consent import SHOWN_WHOLE
from engine.record.options import LONGEST_CONTEXT, LONGEST_QUESTION, Person
from engine.record.sources import MOST_LINKS
from engine.text.plain import clip, language_of
from engine.text.words import Notice, Words, notice
from jobs.service import Actor, Attachment, Proposal, Quoted, Said, ThreadReply, is_aside

Message = TypeVar("Message")
_PASTED = re.compile(r"^>>> (?s:.*)|```(?s:.*?)```|(?:^[>|].*\n?)+", re.MULTILINE)


@dataclass
class Seen:
    author: str
    author_id: str = ""
    words: str = ""  # a bot has none
    people: dict[str, Person] = field(default_factory=dict)  # whom the words mention
    quoted: list[Quoted] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # to other messages
    forwarded: str = ""  # the plain words of a forward, which are among the quoted too

    @property
    def brings_more(self) -> bool:
        return bool(self.quoted or self.files or self.notes or self.links)

    @property
    def question(self) -> str:
        """A forwarded question is proposed only if the asker will see all of it."""
        adopted = "?" in self.forwarded and len(self.forwarded) <= SHOWN_WHOLE
        return self.words or (self.forwarded if adopted else "")

    def quote(self, text: str, name: str = "") -> None:
        if text.strip():
            self.quoted.append(Quoted(name=name or self.author, text=text.strip()))

    def miss(self, key: str, name: str = "") -> None:
        self.notes.append(notice(f"material.{key}", name=clip(name or self.author, 120)))

    def include(self, other: "Seen", place: str = "") -> None:
        """`place` is the channel that it was read from, for whoever joins this one later and may not see that."""
        words = [Quoted(name=other.author, text=other.words.strip())] if other.words.strip() else []
        self.quoted += [each.model_copy(update={"place": place}) for each in [*words, *other.quoted]]
        self.files += [each.model_copy(update={"place": place}) for each in other.files]
        self.notes += other.notes

    def fit(self, limit: int) -> None:
        """Words that are too long lose their quotations, code and tables, which become material."""
        if len(self.words) > limit:
            for pasted in _PASTED.findall(self.words):
                self.quote(re.sub(r"(?m)^>+ ?", "", pasted))
            self.words = _PASTED.sub("", self.words).strip()


class Reader(ABC, Generic[Message]):
    """Reads a platform's messages for one request."""

    permalink: re.Pattern[str]

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._audience = actor.alone if actor.direct else actor.everyone

    @abstractmethod
    async def contents(self, message: Message) -> Seen: ...

    @abstractmethod
    async def linked(self, link: re.Match[str]) -> Message | None:
        """None unless the bot can see it."""

    async def read(self, message: Message, limit: int | None = LONGEST_QUESTION) -> Seen:
        """A link to a message is taken out of the words, since as a web page it is only a sign-in."""
        seen = await self.contents(message)
        if links := [match[0] for match in self.permalink.finditer(seen.words)]:
            seen.links += links
            rest = self.permalink.sub("", seen.words).strip()
            seen.words = rest and self.permalink.sub(Words(language_of(rest))("material.message_link"), seen.words)
        if limit:
            seen.fit(limit)
        return seen

    async def reply(self, message: Message, reply: ThreadReply) -> ThreadReply:
        seen = await self.read(message, LONGEST_CONTEXT)
        await self._follow([seen])
        return replace(reply, text=seen.words, attachments=seen.files, quoted=seen.quoted, notes=seen.notes)

    async def proposal(self, pointed_at: Seen, talk: Sequence[Seen], *, itself: bool) -> Proposal:
        """`talk` is in order, and has `pointed_at` in it. Its words are one of the messages only with `itself`."""
        await self._follow([pointed_at, *(each for each in talk if each is not pointed_at)])
        proposal = Proposal(question=pointed_at.question)
        for each in talk:
            if each.words and (itself or each is not pointed_at):
                proposal.messages.append(Said(name=each.author, text=each.words, by=each.author_id))
            proposal.quoted += each.quoted
            for file in each.files:
                if file.url not in [known.url for known in proposal.attachments]:
                    proposal.attachments.append(file.model_copy(update={"by": each.author_id}))
            for note in each.notes:
                if note not in proposal.notes:
                    proposal.notes.append(note)
        return proposal

    async def _follow(self, talk: Sequence[Seen]) -> None:
        """One step only: the links in a linked message stay links."""
        followed: set[tuple[str, str]] = set()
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
                may_be_read = link and await self._audience.surely_sees(link["channel"])
                message = await self.linked(link) if link and may_be_read else None
                found = await self.contents(message) if message else None
                if found and not is_aside(found.words) and (found.words or found.brings_more):
                    seen.include(found, "" if self._actor.direct else target[0])
                else:
                    seen.miss("message_unread", url)
