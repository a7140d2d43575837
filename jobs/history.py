"""The interface to a chat platform's earlier messages, and what its processes share while they read them."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from engine import clock
from engine.text.terms import findable_by, terms
from engine.text.words import Notice
from jobs.limits import rates
from jobs.limits.rates import Rate
from jobs.storage import keys
from jobs.storage.connection import Connection

KEPT_SECONDS = 900  # for which a worker may remember a message
MOST_CHANGES = 5_000
LONGEST_INDEXED = 8_000  # characters of a message


class File(NamedTuple):
    name: str
    size: int
    url: str


@dataclass(slots=True)
class Message:
    """An earlier message, which is neither an aside nor Moot's own."""

    room: str  # the channel that decides who can read it
    channel: str  # the one that the platform names when it is deleted
    id: str
    at: float
    author: str
    text: str
    thread: str = ""  # the one that it is in, or began
    files: Sequence[File] = ()
    terms: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        words = " ".join([self.text[:LONGEST_INDEXED], *(file.name for file in self.files)]).split()
        self.terms = tuple({term for word in words for term in _terms_of(word)})

    @property
    def key(self) -> str:
        return f"{self.channel}/{self.id}"

    @property
    def is_a_reply(self) -> bool:
        return self.thread not in ("", self.id)


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> list[str]:
    return findable_by(word)


def ranked(messages: Sequence[Message], phrasings: Sequence[str], most: int) -> list[Message]:
    """Returns the messages that best match the phrasings: by BM25 for each and for all together, with the ranks fused.

    Of equal messages the newer comes first.
    """
    queries = [set(terms(each)) for each in phrasings]
    wanted = set[str]().union(*queries)
    matches = [(each, wanted.intersection(each.terms)) for each in messages if not wanted.isdisjoint(each.terms)]
    matches.sort(key=lambda match: -match[0].at)
    spread = Counter(term for _, found in matches for term in found)
    weight = {term: math.log(1 + (len(messages) - count + 0.5) / (count + 0.5)) for term, count in spread.items()}
    usual = sum(len(each.terms) for each, _ in matches) / max(len(matches), 1)
    damping = [1.9 + 0.3 * len(each.terms) / usual for each, _ in matches]  # mild: a long message often decides
    fused = defaultdict[int, float](float)
    for query in [wanted, *queries]:
        scores = {}
        for place, (_, found) in enumerate(matches):
            if shared := found & query:
                scores[place] = math.fsum(weight[term] for term in shared) / damping[place]
        for rank, place in enumerate(sorted(scores, key=scores.__getitem__, reverse=True)[:most]):
            fused[place] += 1 / (rank + 2)
    return [matches[place][0] for place in sorted(fused, key=fused.__getitem__, reverse=True)[:most]]


class Shared:
    """What all processes share for one workspace's history: the rates, and the ids of messages that have changed."""

    def __init__(self, connection: Connection, workspace: str) -> None:
        self._connection = connection
        self._workspace = workspace
        self._changes = keys.of_workspace(workspace, "changed-messages")

    async def turn(self, rate: Rate, within: float) -> bool:
        """Waits for a request's turn. False, at once, if that is more than `within` seconds away."""
        wait = await rates.book(self._connection, [rate], within)
        if 0 < wait <= within:
            await asyncio.sleep(wait)
        return wait <= within

    async def left(self, rate: Rate) -> int:
        return await rates.left(self._connection, rate)

    async def pause(self, rate: Rate, seconds: float) -> None:
        await rates.pause(self._connection, rate, seconds)

    async def note_change(self, channel: str, message: str) -> None:
        """Notes that a message was written, edited or deleted, if a worker has asked for changes of late."""
        await self._connection.redis.xadd(self._changes, {channel: message}, maxlen=MOST_CHANGES, nomkstream=True)

    async def note_withdrawn(self, origin: str) -> None:
        """Notes when a message was withdrawn, for a search that has found it and has not been journalled yet."""
        await self._connection.redis.set(self._withdrawn(origin), clock.now(), ex=KEPT_SECONDS)

    async def withdrawn_since(self, origins: Sequence[str], at: float) -> list[str]:
        times = await self._connection.redis.mget(map(self._withdrawn, origins)) if origins else []
        return [origin for origin, withdrawn in zip(origins, times, strict=True) if float(withdrawn or 0) > at]

    def _withdrawn(self, origin: str) -> str:
        return keys.of_workspace(self._workspace, f"withdrawn:{origin}")

    async def changes(self, since: str) -> tuple[str, list[tuple[str, str]] | None]:
        """Returns a new mark, and each change's channel and message after the mark `since`. None if some are lost."""
        async with self._connection.redis.pipeline() as pipe:
            pipe.xadd(self._changes, {"": ""}, maxlen=MOST_CHANGES)
            pipe.expire(self._changes, KEPT_SECONDS)
            pipe.xrange(self._changes, since or "+")
            mark, _, entries = await pipe.execute()
        if not entries or entries[0][0] != since:
            return mark, None
        return mark, [change for _, fields in entries for change in fields.items() if change[0]]


class History(ABC):
    """Reads a workspace's earlier messages, for one call of the tool. Its caller decides who may see them.

    Nothing raises for the platform's sake: what could not be read is left out, and `notes` says why.
    """

    def __init__(self) -> None:
        self.notes: list[Notice] = []

    def note(self, note: Notice) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @abstractmethod
    async def prepare(self, rooms: Sequence[str]) -> None:
        """Begins whatever a search of these channels would have to wait for. The first is the debate's own."""

    @abstractmethod
    async def search(self, rooms: Sequence[str], phrasings: Sequence[str], most: int) -> list[Message]:
        """Returns the best hits, and notes how far back it looked. Only what `passage` returns may be shown."""

    @abstractmethod
    async def passage(self, hit: Message) -> list[Message]:
        """Returns the hit as it is now, with its thread and the few messages around it. Empty if it is gone."""

    @abstractmethod
    async def newest(self, room: str) -> list[Message]:
        """Returns some dozens of a channel's newest messages, the oldest first."""

    @abstractmethod
    async def linked(self, link: str, rooms: Sequence[str]) -> Message | None:
        """Fetches the message behind a link, if it is in one of these channels."""

    @abstractmethod
    def link(self, message: Message) -> str: ...

    @abstractmethod
    async def worded(self, message: Message) -> tuple[str, str]:
        """Returns the name of the message's author, and its text without the platform's markup."""

    @abstractmethod
    async def download(self, file: File) -> bytes:
        """Fetches a file, or raises a Refusal."""
