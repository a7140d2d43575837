"""A connector: which of its server's tools may be called, and the sessions that serve the calls."""

import asyncio
import importlib
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from engine.materials.connectors.schemas import name_for, simplified
from engine.materials.connectors.server import Answer, Server, Unreachable
from engine.record.tool_results import ConnectorTool

if TYPE_CHECKING:
    from mcp_types import Tool

    from engine.materials.connectors.session import Session

SECONDS = 30
PLACES = 12  # for calls to one connector, in one process
SLOW = 1 / 4  # of its time limit. After that a call gives up its place, so that hung calls cannot keep them all.
PATIENCE_SECONDS = 2  # for a listing, once an earlier one has ended
LONGEST_DESCRIPTION = 1_500  # characters
LONGEST_SCHEMA = 12_000


@dataclass
class Listing:
    """What a server offers, by its own names for its tools."""

    usable: dict[str, ConnectorTool] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # listed in the settings, each with the reason
    undeclared: list[str] = field(default_factory=list)  # usable, but they do not say whether they write
    others: list[str] = field(default_factory=list)  # not listed, and they could be


@dataclass
class Connector:
    """Gives each call a session of its own, so that a server which hangs, floods or dies costs only that call."""

    name: str
    server: Server
    tools: Sequence[str]
    channels: Sequence[str] = ()
    about: str = ""
    seconds: float = SECONDS
    trust_open_world: bool = False

    def __post_init__(self) -> None:
        self._sessions: list[Session] = []
        self._idle: list[Session] = []
        self._closed = False
        self._places = asyncio.Semaphore(PLACES)
        self._asking: asyncio.Task[None] | None = None
        self._known: Listing | Unreachable | None = None

    async def listing(self) -> Listing:
        """Asks the server for its tools. If it is slow, its last answer or failure stands. Raises Unreachable."""
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._list())
        await asyncio.wait([self._asking], timeout=PATIENCE_SECONDS if self._known else None)
        if isinstance(self._known, Listing):
            return self._known
        raise copy(self._known) or Unreachable("it was closed")

    async def call(self, tool: str, arguments: dict[str, Any]) -> Answer:
        """Calls a tool if it may be called as the server describes it now. Raises Unreachable."""
        async with self._session() as (session, offered):
            if why := self._objection(offered.get(tool)) if tool in self.tools else "it is not listed":
                return Answer(f"The tool is refused: {why}.", is_error=True)
            answer = await session.call(tool, arguments)
        return replace(answer, text=await asyncio.to_thread(self.server.without_secrets, answer.text))

    async def close(self) -> None:
        self._closed = True
        if self._asking:
            self._asking.cancel()
        for session in self._sessions:
            session.end()
        await asyncio.gather(*(session.task for session in self._sessions), return_exceptions=True)

    async def _list(self) -> None:
        try:
            async with self._session() as (_, offered):
                self._known = await asyncio.to_thread(self._sorted, offered)
        except Unreachable as error:
            self._known = error

    @asynccontextmanager
    async def _place(self) -> AsyncIterator[None]:
        await self._places.acquire()
        held = asyncio.create_task(asyncio.sleep(SLOW * self.seconds))
        held.add_done_callback(lambda _: self._places.release())
        try:
            yield
        finally:
            held.cancel()

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[tuple["Session", dict[str, "Tool"]]]:
        """Lends a session for a limited time, with the tools that it has just listed."""
        if self.server.fault:
            raise Unreachable(self.server.fault)
        await asyncio.to_thread(importlib.import_module, "engine.materials.connectors.session")
        try:
            async with self._place(), asyncio.timeout(self.seconds):
                session, offered = await self._answering()
                try:
                    yield session, offered
                finally:
                    self._idle.append(session)
        except TimeoutError:
            raise Unreachable(f"it gave no answer in {self.seconds:g} seconds") from None

    async def _answering(self) -> tuple["Session", dict[str, "Tool"]]:
        from engine.materials.connectors.session import Session

        while self._idle:
            session = self._idle.pop()
            with suppress(Unreachable):  # it has ended since its last use
                return session, await session.tools()
        if self._closed:
            raise Unreachable("it was closed")
        session = Session(self.server)
        self._sessions = [session, *(each for each in self._sessions if not each.task.done())]
        return session, await session.tools()

    def _sorted(self, offered: dict[str, "Tool"]) -> Listing:
        listing = Listing()
        for name in self.tools:
            try:
                if why := self._objection(offered.get(name)):
                    raise ValueError(why)
                listing.usable[name] = self._described(offered[name])
            except ValueError as error:
                listing.refused[name] = str(error)
            else:
                if not ((hints := offered[name].annotations) and hints.read_only_hint):
                    listing.undeclared.append(name)
        listing.others = [
            name for name, tool in offered.items() if name not in self.tools and not self._objection(tool)
        ]
        return listing

    def _objection(self, tool: "Tool | None") -> str:
        if tool is None:
            return "the server has no such tool"
        if hints := tool.annotations:
            # Only a tool that writes has reason to say whether it destroys.
            if hints.read_only_hint is False or (hints.read_only_hint is None and hints.destructive_hint is not None):
                return "it declares that it writes"
            if hints.open_world_hint and not self.trust_open_world:
                return "it declares that it reaches the open world, and trust_open_world is not set"
        return ""

    def _described(self, tool: "Tool") -> ConnectorTool:
        def tidy(text: str) -> str:
            return self.server.without_secrets(text[: 2 * LONGEST_DESCRIPTION], LONGEST_DESCRIPTION)

        parameters = simplified(tool.input_schema, tidy)
        if len(json.dumps(parameters)) > LONGEST_SCHEMA:
            raise ValueError("its arguments' schema is too large")
        return ConnectorTool(
            connector=self.name,
            tool=tool.name,
            name=name_for(self.name, tool.name),
            about=self.about,
            description=tidy(tool.description or ""),
            parameters=parameters,
        )
