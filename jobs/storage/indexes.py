"""A workspace's lists and search index. A read takes a bounded slice, so the size of the archive does not slow it."""

import math
import re
from collections import Counter
from typing import Literal, NamedTuple, Self

from engine.record import events as ev
from engine.record.erasure.reach import origins_of
from engine.record.state import Debate
from engine.text.terms import findable_by, terms
from jobs.storage import keys
from jobs.storage.connection import Command, Connection

ListName = Literal["all", "running", "voting"]
CANDIDATES = 300  # the newest debates looked at, for each list and each of a query's rarest terms
RAREST = 3
MOST_QUERY_TERMS = 24
MOST_INDEXED_TERMS = 300
_CHANGE_THE_MEANING = (
    ev.Revised,
    ev.PersonSpoke,
    ev.VoteClosed,
    ev.CloseUndone,
    ev.Settled,
    ev.ActionPlanned,
    ev.Reviewed,
)
PARTICLES = "은는이가을를의에로도과와"


class IndexEntry(NamedTuple):
    """A debate in an index. It names the channel, so that visibility is checked without loading the journal."""

    channel: str
    debate: str

    @classmethod
    def of(cls, debate: Debate) -> Self:
        return cls(debate.opened.channel, debate.id)

    @classmethod
    def read(cls, member: str) -> Self:
        channel, _, debate = member.rpartition("|")
        return cls(channel, debate)

    @property
    def member(self) -> str:
        return f"{self.channel}|{self.debate}"


class _Match(NamedTuple):
    terms: int
    weight: float
    opened_at: float
    member: str


def joined(debate: Debate, event: ev.Event) -> list[str]:
    """The keys of the indexes that an event puts its debate in."""
    names: list[str] = []
    text = ""
    match event:
        case ev.Opened():
            names.append("all")
            text = event.question
        case ev.Reworded() | ev.ArgumentRead():
            text = event.question
        case ev.Briefed(brief=brief):
            text = " ".join([brief.decision, *brief.topics])
        case ev.PersonSpoke(on_a_vote=False, private=False):
            text = event.text
        case ev.VoteClosed():
            votes = [each for each in debate.all(ev.VoteCast) if each.at <= event.at]
            text = " ".join(f"{vote.reason} {vote.condition}" for vote in votes)
        case ev.Ruled(verdict=verdict):
            names.append("voting")
            text = " ".join([verdict.decision, *verdict.alternatives, *verdict.reasons, verdict.answer])
        case ev.Revised(verdict=revised) if revised:
            text = " ".join([revised.decision, *revised.reasons, revised.answer])
        case ev.Settled():
            text = event.sentence
        case ev.ActionPlanned():
            text = " ".join([*event.steps, *event.conditions])
        case ev.Reviewed():
            text = event.note
        case ev.TeamAsked():
            names += [f"asked:{person.id}" for person in debate.opened.informants]
        case ev.InformantAdded():
            names.append(f"asked:{event.person.id}")
        case ev.CloseUndone():
            names.append("voting")
        case _ if event.then == "running":
            names.append("running")
    # A removal must find every word again, though it may know of more votes than the close did.
    names += _term_names(text)[: None if isinstance(event, ev.VoteClosed) else MOST_INDEXED_TERMS]
    if isinstance(event, ev.Ruled) or (isinstance(event, _CHANGE_THE_MEANING) and debate.verdict):
        names.append("unembedded")
    found = [keys.of_workspace(debate.workspace, name) for name in names]
    if isinstance(event, ev.Opened) and event.thread:
        found.append(keys.of_thread(debate.workspace, event.thread))
    found += [keys.drawing_on(debate.workspace, each) for each in origins_of(event) if not each.startswith("place:")]
    return found


def update(debate: Debate, event: ev.Event) -> list[Command]:
    """The commands that bring the indexes up to date with an event."""
    member = IndexEntry.of(debate).member
    commands = []
    if event.then:
        for name in ("running", "voting"):
            commands.append(["ZREM", keys.of_workspace(debate.workspace, name), member])
    for key in joined(debate, event):
        commands.append(["ZADD", key, str(debate.opened.at), member])
    if isinstance(event, ev.Opened):
        commands.append(["SADD", keys.WORKSPACES, debate.workspace])
    return commands


def rebuilt(debate: Debate) -> list[Command]:
    """The commands that put the debate in every index that its journal calls for."""
    return [command for event in debate.events for command in update(debate, event)]


def removal(debate: Debate) -> list[Command]:
    """The commands that take the debate out of every index."""
    found = {key for event in debate.events for key in joined(debate, event)}
    entry = IndexEntry.of(debate)
    return [*(["ZREM", key, entry.member] for key in found), *removal_of_vectors(debate.workspace, entry)]


def removal_of_vectors(workspace: str, entry: IndexEntry) -> list[Command]:
    places = (("ZREM", "unembedded"), ("ZREM", "embedded"), ("HDEL", "vectors"))
    return [[command, keys.of_workspace(workspace, name), entry.member] for command, name in places]


def _term_names(text: str) -> list[str]:
    each_once = " ".join(dict.fromkeys(text.split()))
    return [f"word:{term}" for term in dict.fromkeys(findable_by(each_once))]


def _spellings(term: str) -> list[str]:
    """The forms under which a term may be indexed. A Korean word of one syllable is indexed with its particle."""
    return [term, *(term + particle for particle in PARTICLES)] if re.fullmatch("[가-힣]", term) else [term]


class Indexes:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def newest(self, workspace: str, name: ListName, at_least: int) -> list[IndexEntry]:
        members = await self._redis.zrevrange(keys.of_workspace(workspace, name), 0, max(at_least, CANDIDATES) - 1)
        return [IndexEntry.read(member) for member in members]

    async def has_any(self, workspace: str) -> bool:
        return bool(await self._redis.exists(keys.of_workspace(workspace, "all")))

    async def oldest_first(self, workspace: str, until: float = math.inf) -> list[IndexEntry]:
        members = await self._redis.zrangebyscore(keys.of_workspace(workspace, "all"), "-inf", until)
        return [IndexEntry.read(member) for member in members]

    async def opened_between(self, workspace: str, first: float, last: float) -> list[IndexEntry]:
        members = await self._redis.zrangebyscore(keys.of_workspace(workspace, "all"), first, last)
        return [IndexEntry.read(member) for member in members]

    async def that_asked(self, workspace: str, person: str) -> list[IndexEntry]:
        """The newest debates that put questions to this person."""
        members = await self._redis.zrevrange(keys.of_workspace(workspace, f"asked:{person}"), 0, CANDIDATES - 1)
        return [IndexEntry.read(member) for member in members]

    async def drawing_on(self, workspace: str, origin: str) -> list[IndexEntry]:
        return [
            IndexEntry.read(member) for member in await self._redis.zrange(keys.drawing_on(workspace, origin), 0, -1)
        ]

    async def entry_of(self, workspace: str, debate_id: str) -> IndexEntry | None:
        """Finds a debate's entry by reading the whole list. For debates whose journal cannot be read."""
        pattern = f"*|{keys.escaped(debate_id)}"
        async for member, _ in self._redis.zscan_iter(keys.of_workspace(workspace, "all"), pattern, count=1_000):
            return IndexEntry.read(member)
        return None

    async def in_phase(self, workspace: str, entries: list[IndexEntry], *phases: ev.Phase) -> list[IndexEntry]:
        async with self._redis.pipeline(transaction=False) as pipe:
            for entry in entries:
                pipe.hget(keys.of_debate(workspace, entry.debate, "meta"), "phase")
            return [entry for entry, phase in zip(entries, await pipe.execute(), strict=True) if phase in phases]

    async def search(self, workspace: str, words: str, at_least: int | None = None) -> list[IndexEntry]:
        """Finds the debates that have `at_least` so many of the query's terms, the best first.

        Without `at_least` they need half of the terms, and more than half the weight of the best. A rare term weighs
        more.
        """
        wanted = list(dict.fromkeys(terms(words)))[:MOST_QUERY_TERMS]
        term_of = {keys.of_workspace(workspace, f"word:{each}"): term for term in wanted for each in _spellings(term)}
        async with self._redis.pipeline(transaction=False) as pipe:
            for key in term_of:
                pipe.zcard(key)
            sizes = {key: size for key, size in zip(term_of, await pipe.execute(), strict=True) if size}
            spread = Counter[str]()
            for key, size in sizes.items():
                spread[term_of[key]] += size

            rarest = sorted(spread, key=lambda term: spread[term])[:RAREST]
            for key in sizes:
                if term_of[key] in rarest:
                    pipe.zrevrange(key, 0, CANDIDATES - 1)
            members = list({member for found in await pipe.execute() for member in found})
            if not members:
                return []

            for key in sizes:
                pipe.zmscore(key, members)
            columns = await pipe.execute()

        matches = []
        for member, *times in zip(members, *columns, strict=True):
            found = {term_of[key] for key, at in zip(sizes, times, strict=True) if at}
            if len(found) >= (at_least or len(wanted) / 2):
                weight = math.fsum(1 / math.log(spread[term] + 2) for term in found)
                matches.append(_Match(len(found), weight, max(filter(None, times)), member))
        best = 0 if at_least else max((each.weight for each in matches), default=0)
        return [IndexEntry.read(each.member) for each in sorted(matches, reverse=True) if 2 * each.weight > best]
