"""A workspace's lists and search index. A read takes a bounded slice, so the size of the archive does not slow it."""

import math
from typing import Literal, NamedTuple, Self

from engine.record import events as ev
from engine.record.state import Debate
from engine.text.plain import terms
from jobs.storage import keys
from jobs.storage.connection import Command, Connection

ListName = Literal["all", "running", "voting"]
CANDIDATES = 300  # the newest debates looked at, for each list and each of a query's rarest terms
RAREST = 3
MOST_QUERY_TERMS = 24
MOST_INDEXED_TERMS = 300


class IndexEntry(NamedTuple):
    """It holds the channel, so that visibility is checked without loading journals."""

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


def joined(debate: Debate, event: ev.Event) -> list[str]:
    """The keys of the indexes that an event puts its debate in."""
    names: list[str] = []
    text = ""
    match event:
        case ev.Opened():
            names.append("all")
            text = event.question
        case ev.Reworded():
            text = event.question
        case ev.Ruled(verdict=verdict):
            names.append("voting")
            text = " ".join([verdict.decision, *verdict.alternatives, *verdict.reasons, verdict.answer])
        case ev.Revised(verdict=revised) if revised:
            text = " ".join([revised.decision, *revised.reasons, revised.answer])
        case ev.Settled():
            text = event.sentence
        case ev.Reviewed():
            text = event.note
        case ev.CloseUndone():
            names.append("voting")
        case _ if event.then == "running":
            names.append("running")
    names += _term_names(text)[:MOST_INDEXED_TERMS]
    return [keys.of_workspace(debate.workspace, name) for name in names]


def update(debate: Debate, event: ev.Event) -> list[Command]:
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


def _term_names(text: str) -> list[str]:
    return [f"term:{term}" for term in dict.fromkeys(terms(text))]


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

    async def entry_of(self, workspace: str, debate_id: str) -> IndexEntry | None:
        """Reads the whole list, so it is for debates whose journal cannot say where they are held."""
        pattern = f"*|{keys.escaped(debate_id)}"
        async for member, _ in self._redis.zscan_iter(keys.of_workspace(workspace, "all"), pattern, count=1_000):
            return IndexEntry.read(member)
        return None

    async def search(self, workspace: str, words: str) -> list[IndexEntry]:
        """Entries that have at least half of the terms, the best first."""
        term_keys = [keys.of_workspace(workspace, name) for name in _term_names(words)[:MOST_QUERY_TERMS]]
        async with self._redis.pipeline(transaction=False) as pipe:
            for key in term_keys:
                pipe.zcard(key)
            sizes = {key: size for key, size in zip(term_keys, await pipe.execute(), strict=True) if size}

            for key in sorted(sizes, key=lambda key: sizes[key])[:RAREST]:
                pipe.zrevrange(key, 0, CANDIDATES - 1)
            members = list({member for found in await pipe.execute() for member in found})
            if not members:
                return []

            for key in sizes:
                pipe.zmscore(key, members)
            columns = await pipe.execute()

        ranked = []
        for member, *times in zip(members, *columns, strict=True):
            weights = [1 / math.log(size + 2) for size, at in zip(sizes.values(), times, strict=True) if at]
            if 2 * len(weights) >= len(term_keys):
                opened_at = max(filter(None, times))
                ranked.append((len(weights), sum(weights), opened_at, member))
        return [IndexEntry.read(member) for *_, member in sorted(ranked, reverse=True)]
