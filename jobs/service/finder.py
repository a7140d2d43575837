"""Lists and search. Each reads a bounded slice of an index, so the size of the archive does not slow it."""

import math
from collections.abc import Iterable

from engine.record.ballots import has_voted
from engine.record.events import Opened
from engine.record.state import Debate
from engine.text.plain import likeness, terms
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage import keys
from jobs.storage.effects import read_listing

CANDIDATES = 300  # the newest debates looked at, for each list and each of a query's rarest terms
RAREST = 3
MOST_TERMS = 24


class Finder:
    def __init__(self, runtime: Runtime) -> None:
        self._redis, self._store = runtime.redis, runtime.store

    async def newest(self, actor: Actor, name: str, most: int = 10) -> list[Debate]:
        """From the list `all`, `running` or `voting`."""
        entries = await self._redis.zrevrange(keys.of_workspace(actor.workspace, name), 0, max(most, CANDIDATES) - 1)
        return await self._visible(actor, entries, most)

    async def awaiting_vote(self, actor: Actor, most: int = 10) -> list[Debate]:
        return [debate for debate in await self.newest(actor, "voting", 50) if not has_voted(debate, actor.person)][
            :most
        ]

    async def search(self, actor: Actor, words: str, most: int = 5) -> list[Debate]:
        return await self._visible(actor, await self._matches(actor.workspace, words), most)

    async def similar(self, opened: Opened) -> Debate | None:
        """An earlier debate like this one. Only the same channel is searched: all its readers will see the link."""
        matches = await self._matches(opened.workspace, opened.question)
        for debate in await self._visible(Actor(opened.workspace, opened.asker, opened.channel), matches, 5):
            if debate.verdict and likeness(debate.question, opened.question) >= 0.4:
                return debate
        return None

    async def _matches(self, workspace: str, words: str) -> list[str]:
        """Entries that have at least half of the terms, the best first."""
        if not (
            lists := [keys.of_workspace(workspace, f"term:{term}") for term in dict.fromkeys(terms(words))][:MOST_TERMS]
        ):
            return []
        async with self._redis.pipeline(transaction=False) as pipe:
            for key in lists:
                pipe.zcard(key)
            sizes = {key: size for key, size in zip(lists, await pipe.execute(), strict=True) if size}
            for key in sorted(sizes, key=lambda key: sizes[key])[:RAREST]:
                pipe.zrevrange(key, 0, CANDIDATES - 1)
            if not (entries := list({entry for found in await pipe.execute() for entry in found})):
                return []
            for key in sizes:
                pipe.zmscore(key, entries)
            columns = await pipe.execute()
        ranked = []
        for entry, *times in zip(entries, *columns, strict=True):
            weights = [1 / math.log(size + 2) for size, at in zip(sizes.values(), times, strict=True) if at]
            if 2 * len(weights) >= len(lists):
                ranked.append((len(weights), sum(weights), max(filter(None, times)), entry))
        return [entry for *_, entry in sorted(ranked, reverse=True)]

    async def _visible(self, actor: Actor, entries: Iterable[str], most: int) -> list[Debate]:
        seen: dict[str, bool] = {}
        found: list[Debate] = []
        for channel, debate_id in map(read_listing, entries):
            if channel not in seen:
                seen[channel] = await actor.sees(channel)
            if seen[channel] and (debate := await self._store.find(actor.workspace, debate_id)):
                found.append(debate)
                if len(found) == most:
                    break
        return found
