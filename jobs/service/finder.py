"""Finding debates: by id and in lists, and only those that the actor may see."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from redis.exceptions import RedisError

from engine.record.ballots import has_voted
from engine.record.events import Opened
from engine.record.state import Debate
from engine.text.terms import likeness
from engine.text.words import Refusal
from jobs.audience import AnyMember, Audience, Everyone, Operator, Unanswered
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage.fullness import what_is_full
from jobs.storage.indexes import IndexEntry, ListName
from jobs.storage.parsing import Unreadable
from jobs.worker.timers import fire_due_timers

SIMILAR_FROM = 0.4
log = logging.getLogger(__name__)


class Listed(NamedTuple):
    debate: Debate
    url: str  # of its channel message, if it has one


@dataclass
class Found:
    listed: list[Listed] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    words: str = ""  # what a search looked for
    in_part: bool = False  # not even the best match has all of those words
    incomplete: bool = False  # it could not be learnt whether the actor sees some channel

    @property
    def debates(self) -> list[Debate]:
        return [each.debate for each in self.listed]


@dataclass
class _Read:
    debates: list[Debate] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    incomplete: bool = False


class Finder:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def get(self, actor: Actor, debate_id: str) -> Debate:
        """For a click on one of the debate's own messages, which shows that the actor can see it."""
        debate = await self._runtime.store.load(actor.workspace, debate_id)
        try:
            await fire_due_timers(self._runtime, debate)  # a deadline holds even if no worker has noticed it yet
        except RedisError as error:
            if not what_is_full(error):  # it can still be read or deleted, and no vote is stored either
                raise
        return debate

    async def look_up(self, actor: Actor, typed_id: str) -> Debate:
        """For an id that was typed. A debate out of sight is answered like one that does not exist."""
        debate_id = typed_id.strip().lower()
        out_of_sight = Refusal("refusal.no_debate", id=debate_id[:40])
        try:
            debate = await self.get(actor, debate_id)
        except Unreadable:
            entry = await self._runtime.indexes.entry_of(actor.workspace, debate_id)
            if actor.operator or (entry and await actor.alone.sees(entry.channel)):
                raise
            raise out_of_sight from None
        if not await actor.alone.sees(debate.opened.channel):
            raise out_of_sight
        return debate

    async def in_thread(self, workspace: str, channel: str, thread: str, *, search: bool, ended_too: bool) -> str:
        """The id of the newest debate that is held there, or nothing. `search` also finds those of format 1."""
        threads = self._runtime.threads
        entries = await threads.held_in(workspace, channel, thread)
        if search and not entries:
            await threads.index(workspace, channel, thread)
            entries = await threads.held_in(workspace, channel, thread)
        if not ended_too:
            entries = await self._runtime.indexes.in_phase(workspace, entries, "open", "running", "failed", "voting")
        return entries[0].debate if entries else ""

    async def all_in_thread(self, workspace: str, channel: str, thread: str) -> list[Debate]:
        """The debates that are held there, the newest first."""
        entries = await self._runtime.threads.held_in(workspace, channel, thread)
        return (await self._read(workspace, Operator(), entries, len(entries))).debates

    def readers_of(self, actor: Actor, debate: Debate) -> Audience:
        """Everyone in the debate's channel."""
        return Everyone(actor.channels, debate.opened.channel, debate.opened.room)

    def any_member(self, workspace: str) -> Audience:
        """For a reader who is known only to be one of the team."""
        return AnyMember(self._runtime.channels_of(workspace))

    async def reload(self, debate: Debate) -> Debate:
        return await self._runtime.store.load(debate.workspace, debate.id)

    async def link(self, debate: Debate) -> str:
        """The address of the debate's channel message, if it has one."""
        return await self._runtime.link(debate)

    async def among(self, workspace: str, audience: Audience, entries: Iterable[IndexEntry], most: int) -> Found:
        """The first of these that the audience may see, as they may see them."""
        return await self._linked(await self._read(workspace, audience, entries, most))

    async def newest(self, actor: Actor, name: ListName, most: int = 10) -> Found:
        entries = await self._runtime.indexes.newest(actor.workspace, name, most)
        return await self.among(actor.workspace, actor.alone, entries, most)

    async def awaiting_vote(self, actor: Actor, most: int = 10) -> Found:
        entries = await self._runtime.indexes.newest(actor.workspace, "voting", most)
        read = await self._read(actor.workspace, actor.alone, entries, 50)
        read.debates = [debate for debate in read.debates if not has_voted(debate, actor.person)][:most]
        return await self._linked(read)

    async def similar(self, opened: Opened) -> Debate | None:
        """An earlier debate like this one. Only the same channel is searched: all its readers will see the link."""
        entries = await self._runtime.indexes.search(opened.workspace, opened.question)
        read = await self._read(
            opened.workspace, Operator(), [each for each in entries if each.channel == opened.channel], 5
        )
        for each in read.unreadable:
            log.warning("not compared with a new question: %s", each, extra={"debate": each.id})
        for debate in read.debates:
            if debate.verdict and likeness(debate.question, opened.question) >= SIMILAR_FROM:
                return debate
        return None

    async def _linked(self, read: _Read) -> Found:
        listed = [Listed(debate, await self.link(debate)) for debate in read.debates]
        return Found(listed, read.unreadable, incomplete=read.incomplete)

    async def _read(self, workspace: str, audience: Audience, entries: Iterable[IndexEntry], most: int) -> _Read:
        in_sight: dict[str, bool] = {}
        read = _Read()
        for entry in entries:
            if len(read.debates) == most:
                break
            try:
                if entry.channel not in in_sight:
                    in_sight[entry.channel] = await audience.sees(entry.channel)
                if in_sight[entry.channel] and (debate := await self._runtime.store.find(workspace, entry.debate)):
                    read.debates.append(await audience.view_of(debate))
            except Unanswered:
                read.incomplete = True
                audience = audience.unaided()  # a platform that is busy is not asked again
            except Unreadable as error:
                read.unreadable.append(error)
        return read
