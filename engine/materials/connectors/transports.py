"""Carries MCP's messages over stdio or HTTP, and shows a meter all that arrives. The SDK's own have no limit."""

import os
import shutil
import signal
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from anyio.abc import Process
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCNotification, jsonrpc_message_adapter

from engine.materials.connectors.server import Server, Unreachable
from engine.network import tls

MOST_BYTES = 4 * 2**20  # for one request
BYTES_A_LINE = 100  # each line is parsed, so a flood of short ones counts for more
GRACE_SECONDS = 1
POLL_SECONDS = 0.2
KEPT_OF_STDERR = 4_000  # bytes


class Meter:
    """Counts what a server sends, and calls `stop` when it is too much. It also keeps what may explain a failure."""

    def __init__(self, stop: Callable[[str], None]) -> None:
        self.stop = stop
        self.used = 0
        self.stderr = b""
        self.status = 0  # of the last answer to a POST

    async def counted(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            self.used += len(chunk) + BYTES_A_LINE * chunk.count(b"\n")
            if self.used > MOST_BYTES:
                self.stop(f"it sent more than {MOST_BYTES // 2**20} MiB")
                return
            yield chunk


@asynccontextmanager
async def stdio(server: Server, meter: Meter) -> AsyncIterator[Any]:
    """Runs the server in an empty folder, since many would load the `.env` of Moot's."""
    program, *arguments = server.command
    if not (path := shutil.which(program)):
        raise Unreachable(f"the program {program} was not found")
    env = get_default_environment() | dict(server.env)
    received, to_client = anyio.create_memory_object_stream[SessionMessage | Exception]()
    from_client, to_send = anyio.create_memory_object_stream[SessionMessage]()
    with tempfile.TemporaryDirectory() as folder, received, to_client, from_client, to_send:
        command = [os.path.abspath(path), *arguments]
        with anyio.CancelScope(shield=True):
            process = await anyio.open_process(command, env=env, cwd=folder, start_new_session=True)
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(_read, process, meter, received)
                group.start_soon(_read_stderr, process, meter)
                group.start_soon(_watch, process, meter)
                group.start_soon(_write, process, to_send)
                yield to_client, from_client
                group.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await _end(process)


async def _read(process: Process, meter: Meter, received: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
    assert process.stdout
    unended = bytearray()
    async for chunk in meter.counted(process.stdout):
        unended += chunk
        if b"\n" in chunk:
            *lines, unended = unended.split(b"\n")
            for line in lines:
                with suppress(ValueError):  # some servers print a banner
                    message = jsonrpc_message_adapter.validate_json(line.decode(errors="replace"), by_name=False)
                    if not isinstance(message, JSONRPCNotification):  # Moot needs none, and the SDK is slow with many
                        await received.send(SessionMessage(message))


async def _watch(process: Process, meter: Meter) -> None:
    """Polls for the program's end, since a child of its own can keep the pipes open."""
    while process.returncode is None:
        await anyio.sleep(POLL_SECONDS)
    await anyio.sleep(POLL_SECONDS)  # for its last words
    meter.stop("its program ended")


async def _read_stderr(process: Process, meter: Meter) -> None:
    assert process.stderr
    async for chunk in meter.counted(process.stderr):
        meter.stderr = (meter.stderr + chunk)[-KEPT_OF_STDERR:]


async def _write(process: Process, to_send: MemoryObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for each in to_send:
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):  # `_watch` tells of its end
            await process.stdin.send(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")


async def _end(process: Process) -> None:
    """Ends the server and all that it started."""
    for how, wait in ((signal.SIGTERM, process.wait), (signal.SIGKILL, process.aclose)):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, how)
        with anyio.move_on_after(GRACE_SECONDS):
            await wait()


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, meter: Meter) -> None:
        self._stream = stream
        self._meter = meter

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._meter.counted(self._stream)

    async def aclose(self) -> None:
        await self._stream.aclose()


@asynccontextmanager
async def http(server: Server, meter: Meter) -> AsyncIterator[Any]:
    async def watch(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            meter.status = response.status_code
        if response.headers.get("content-encoding", "identity") != "identity":  # it could unpack to any size
            raise Unreachable("it compressed its answer, though it was asked not to")
        response.stream = _Counted(response.stream, meter)

    headers = {**server.headers, "Accept-Encoding": "identity"}
    async with (
        httpx2.AsyncClient(headers=headers, verify=tls(), timeout=None, event_hooks={"response": [watch]}) as client,
        streamable_http_client(server.url, http_client=client, max_sse_event_size=None) as streams,
    ):
        yield streams
