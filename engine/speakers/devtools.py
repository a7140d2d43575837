"""Just enough of the Chrome DevTools protocol to use one tab. Automation libraries attach to every tab."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

import aiohttp


class DevToolsError(Exception):
    pass


@dataclass(frozen=True)
class Tab:
    title: str
    url: str
    socket_url: str


async def list_tabs(address: str) -> list[Tab]:
    """Tabs and extension panels, without attaching to any."""
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=5), raise_for_status=True) as session,
            session.get(f"{address.rstrip('/')}/json/list") as response,
        ):
            targets = await response.json()
    except (aiohttp.ClientError, TimeoutError) as error:
        raise DevToolsError(f"Chrome does not answer at {address}") from error
    pages = [each for each in targets if each["type"] in ("page", "other") and "webSocketDebuggerUrl" in each]
    return [Tab(page["title"], page["url"], page["webSocketDebuggerUrl"]) for page in pages]


class Page:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket, self._ids = socket, count(1)

    async def send(self, method: str, **params: Any) -> Any:
        call = next(self._ids)
        await self._socket.send_json({"id": call, "method": method, "params": params})
        async for message in self._socket:
            if (answer := message.json()).get("id") == call:
                if "error" in answer or "exceptionDetails" in answer["result"]:
                    raise DevToolsError(f"{method} failed")
                return answer["result"]
        raise DevToolsError("the tab was closed")

    async def call(self, function: str, *arguments: str) -> Any:
        """Runs one of Moot's own functions in the page. Arguments travel as JSON, never as code."""
        expression = f"({function})(...{json.dumps(arguments)})"
        return (await self.send("Runtime.evaluate", expression=expression, returnByValue=True))["result"].get("value")


@asynccontextmanager
async def attached(tab: Tab) -> AsyncIterator[Page]:
    try:
        async with aiohttp.ClientSession() as session, session.ws_connect(tab.socket_url) as socket:
            yield Page(socket)
    except aiohttp.ClientError as error:
        raise DevToolsError("the tab cannot be reached") from error
