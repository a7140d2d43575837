"""One connection to a connector's server. It serves one request at a time, and ends at its first fault."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import anyio
import httpx2
import mcp_types as types
from mcp import Client
from mcp.shared.exceptions import MCPError

from engine.materials.connectors import transports
from engine.materials.connectors.server import Answer, Server, Unreachable

T = TypeVar("T")
Work = Callable[[Client], Awaitable[T]]
IDLE_SECONDS = 300


class Session:
    """The SDK's client must be entered and left in one task, so `task` holds it and does each request's work."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._meter = transports.Meter(self.end)
        self._requests: asyncio.Queue[tuple[Work[Any], asyncio.Future[Any]]] = asyncio.Queue()
        self._scope = anyio.CancelScope()
        self.ended: asyncio.Future[str] = asyncio.Future()  # with the reason
        self.task = asyncio.create_task(self._serve())

    def end(self, why: str = "it was closed") -> None:
        if not self.ended.done():
            self.ended.set_result(why)
        self._scope.cancel()

    async def tools(self) -> dict[str, types.Tool]:
        return await self._ask(_list_tools)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Answer:
        return await self._ask(lambda client: _call(client, tool, arguments))

    async def _ask(self, work: Work[T]) -> T:
        answer: asyncio.Future[T] = asyncio.Future()
        self._meter.used = 0
        self._requests.put_nowait((work, answer))
        either: list[asyncio.Future[Any]] = [answer, self.ended]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self.end()
            raise
        if answer.done():
            return answer.result()
        last_lines = self._server.without_secrets(self._meter.stderr.decode(errors="replace")).strip().splitlines()[-3:]
        raise Unreachable(self.ended.result(), " ".join(last_lines))

    async def _serve(self) -> None:
        transport = (transports.http if self._server.url else transports.stdio)(self._server, self._meter)
        try:
            with self._scope:
                async with Client(transport, cache=None, validate_tool_results=False) as client:
                    while True:
                        with anyio.fail_after(IDLE_SECONDS):
                            work, answer = await self._requests.get()
                        answer.set_result(await work(client))
        except Exception as error:  # whatever a server does, it costs only this session
            self.end(self._why(error))
        finally:
            self.end()

    def _why(self, error: BaseException) -> str:
        """Names a fault without the error's own words, which can quote a secret."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Unreachable):
            return str(error)
        if self._meter.status >= 300:
            return f"it answered HTTP {self._meter.status}"
        if isinstance(error, httpx2.TransportError):
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            return "its TLS certificate is not trusted" if untrusted else "the connection to it failed"
        if isinstance(error, OSError):
            return f"its program could not be run: {error.strerror}"
        if isinstance(error, MCPError):
            return f"it failed with MCP error {error.code}"
        return f"its answer was not understood ({type(error).__name__})"


async def _list_tools(client: Client) -> dict[str, types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return tools


async def _call(client: Client, tool: str, arguments: dict[str, Any]) -> Answer:
    try:
        result = await client.call_tool(tool, arguments)
    except MCPError as error:
        if error.code != types.INVALID_PARAMS:
            raise
        return Answer(error.message, is_error=True)
    text = "\n\n".join(filter(None, map(_text_of, result.content)))
    if not text and result.structured_content:
        text = json.dumps(result.structured_content, ensure_ascii=False, indent=1)
    return Answer(text, result.is_error)


def _text_of(block: types.ContentBlock) -> str:
    """Returns the words and the address in a piece of a result. Pictures and sounds have none."""
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"{resource.uri}\n{resource.text}"
        case types.ResourceLink():
            return f"{block.title or block.name}: {block.uri}\n{block.description or ''}".strip()
    return ""
