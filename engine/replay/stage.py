"""What a debate runs on, and the three ways in which a run stops short."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub
from engine.materials.search_engines import Search
from engine.record import events as ev
from engine.record.sources import Material, Source, Texts
from engine.record.speakers import Failure
from engine.record.state import Debate
from engine.record.tool_results import ConnectorTool, ToolResult
from engine.replay.calls import Gate
from engine.speakers.base import Speaker
from engine.text.words import Text

T = TypeVar("T")
U = TypeVar("U")


class Journal(Protocol):
    debate: Debate

    async def append(self, event: ev.Event, texts: Texts | None = None) -> None:
        """Stores the event, with the texts of its sources, unless its key is there already. Updates `debate`."""

    async def texts(self, sources: Sequence[Source]) -> Texts: ...


class ChatHistory(Protocol):
    """The earlier messages that a debate's readers may see. A result has about `room` characters at most."""

    async def search(self, phrasings: Sequence[str], room: int, *, with_newest: bool) -> ToolResult: ...

    async def read(self, target: str, about: str, room: int) -> ToolResult:
        """Reads a channel by its name, or a message by its link. Of a long text it keeps what bears on `about`."""


async def _no_decisions(words: str) -> list[Material]:
    return []


async def _no_connector(tool: ConnectorTool, arguments: dict[str, Any]) -> ToolResult:
    raise ValueError(f"there is no connector {tool.connector} here")


@dataclass
class Stage:
    speakers: Mapping[str, Speaker]
    gate: Gate = field(default_factory=Gate)
    fetcher: Fetcher = field(default_factory=Fetcher)
    search: Search | None = None
    needs_every_side: bool = False  # where a vote follows, and there is an asker who can choose to go on
    search_tool: bool = False  # a provider's own comes before `search`
    github: GitHub = field(default_factory=GitHub)
    history: ChatHistory | None = None
    # Finds those that the debate may see right now, the best first, each with its debate's id as its own.
    past_decisions: Callable[[str], Awaitable[list[Material]]] = _no_decisions
    call_connector: Callable[[ConnectorTool, dict[str, Any]], Awaitable[ToolResult]] = _no_connector


class Waiting(Exception):
    """The debate cannot go on until a person answers, or `until`, when a provider is tried again."""

    def __init__(self, until: float) -> None:
        self.until = until


class DebateCancelled(Exception):
    pass


class DebateFailed(Exception):
    def __init__(self, *failures: Failure, replaceable: bool = False, absent: Sequence[Text] = ()) -> None:
        self.failures, self.replaceable, self.absent = list(failures), replaceable, list(absent)


async def at_once(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like gather, but calls under way finish and are journalled before any exception leaves."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results  # type: ignore[return-value]


async def both(one: Awaitable[T], other: Awaitable[U]) -> tuple[T, U]:
    """Does two different kinds of work at once, as `at_once` does."""
    results: list[Any] = await at_once([one, other])
    return results[0], results[1]
