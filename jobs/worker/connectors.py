"""The connectors that a debate may read, as its channel and that channel's readers stand now."""

import asyncio
import logging
from typing import Any

from engine.materials.connectors.connector import Connector
from engine.materials.connectors.server import Unreachable
from engine.prompts import prompt
from engine.record import events as ev
from engine.record.standing_facts import EVERYWHERE
from engine.record.state import Debate
from engine.record.tool_results import ConnectorTool, ToolResult
from engine.text.plain import clip
from engine.text.words import Text, notice
from jobs.runtime import Runtime
from jobs.storage import keys

CALLS_AT_ONCE = 3  # to one connector, so that one debate cannot take all its places
LONGEST_ERROR = 500  # characters
log = logging.getLogger(__name__)


class Connectors:
    """What a connector gives is for the workspace's full members, like a standing fact that holds everywhere.

    A debate that was given its tools is therefore hidden from guests, as well as from all who cannot read its channel.
    """

    def __init__(self, runtime: Runtime, debate: Debate) -> None:
        self._runtime = runtime
        self._debate = debate
        is_local = debate.workspace == keys.LOCAL
        here = {"terminal"} if is_local else {debate.opened.home, debate.opened.channel}
        self._places = [] if is_local else [EVERYWHERE]
        self._listed = {each.name: each for each in runtime.connectors if here.intersection(each.channels)}
        self._turns = {name: asyncio.Semaphore(CALLS_AT_ONCE) for name in self._listed}

    async def offer(self) -> ev.Recalled | None:
        """Returns the tools for a debate that is about to begin, with notes for the team."""
        if not self._listed:
            return None
        if not await self._may_be_read():
            return ev.Recalled(notes=[notice("connector.withheld")])
        found = dict(zip(self._listed, await asyncio.gather(*map(self._tools_of, self._listed.values())), strict=True))
        notes: list[Text] = [notice("connector.unreachable", name=name) for name in found if not found[name]]
        if readable := [name for name in found if found[name]]:
            notes.insert(0, notice("connector.may_read", names=readable))
        tools = [tool for tools in found.values() for tool in tools]
        return ev.Recalled(connector_tools=tools, notes=notes, places=self._places if tools else [])

    async def call(self, given: ConnectorTool, arguments: dict[str, Any]) -> ToolResult:
        connector = self._listed.get(given.connector)
        try:
            if connector is None:
                raise Unreachable("it is not listed for this channel")
            async with self._turns[connector.name]:
                if not await self._may_be_read():
                    raise Unreachable("not everyone in this channel may read it")
                answer = await connector.call(given.tool, arguments)
        except Unreachable as error:
            self._warn(given.connector, str(error))
            note = notice("connector.call_failed", name=given.connector)
            return ToolResult(query="", remark=prompt("tools.failed", why=str(error)).text, notes=[note])
        if answer.is_error:
            remark = prompt("tools.failed", why=clip(answer.text, LONGEST_ERROR)).text
            return ToolResult(query="", remark=remark, places=self._places)
        return ToolResult(query="", result=answer.text, places=self._places)

    async def _may_be_read(self) -> bool:
        return await self._runtime.readers_of(self._debate).surely_sees(*self._places)

    async def _tools_of(self, connector: Connector) -> list[ConnectorTool]:
        try:
            listing = await connector.listing()
        except Unreachable as error:
            self._warn(connector.name, str(error))
            return []
        for name, why in listing.refused.items():
            self._warn(connector.name, f"{name} is refused: {why}")
        return list(listing.usable.values())

    def _warn(self, name: str, why: str) -> None:
        log.warning("connector %s: %s", name, why, extra={"debate": self._debate.id})
