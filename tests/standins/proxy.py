"""What stands between a process and its servers: an HTTP proxy, and an address that can be moved. Loopback only."""

import asyncio
import base64
import time
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    async def __aenter__(self):
        self._tasks = set()
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def open_connections(self):
        return len(self._tasks)

    async def _accept(self, reader, writer):
        self._tasks.add(task := asyncio.current_task())
        try:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                await self._serve(reader, writer)
        finally:
            writer.close()
            self._tasks.discard(task)

    async def _join(self, reader, writer, port, first=b""):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        far_writer.write(first)
        await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader, writer):
    try:
        while data := await reader.read(65_536):
            writer.write(data)
            await writer.drain()
    finally:
        writer.close()


class Forwarder(Relay):
    """New connections lead to `target`. Those that are open stay where they are."""

    def __init__(self, target):
        self.target, self.most_at_once = target, 0

    async def _serve(self, reader, writer):
        self.most_at_once = max(self.most_at_once, self.open_connections)
        await self._join(reader, writer, self.target)


class Distance(Relay):
    """Puts a server `seconds` away, there and back. That can be changed while connections are open."""

    def __init__(self, target, seconds):
        self.target, self.seconds = target, seconds

    async def _serve(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(self._copy_late(reader, far_writer), _copy(far_reader, writer))

    async def _copy_late(self, reader, writer):
        on_the_way = asyncio.Queue()

        async def arrive():
            while True:
                at, data = await on_the_way.get()
                await asyncio.sleep(at - time.monotonic())
                if not data or writer.is_closing():
                    return
                writer.write(data)

        arriving = asyncio.create_task(arrive())
        try:
            while data := await reader.read(2**20):
                on_the_way.put_nowait((time.monotonic() + self.seconds, data))
            on_the_way.put_nowait((0, b""))
            await arriving
        finally:
            arriving.cancel()
            writer.close()


class Proxy(Relay):
    """It wants a password. `asked` has each method and target, and `ports` maps a target's port to its server's."""

    def __init__(self):
        self.asked, self.ports = [], {}

    @property
    def url(self):
        return f"http://moot:p%40ss@127.0.0.1:{self.port}"

    async def _serve(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        method, target, _ = head.decode().split(" ", 2)
        address = urlsplit(f"//{target}" if method == "CONNECT" else target)
        self.asked.append((method, address.netloc))
        if base64.b64encode(b"moot:p@ss") not in head:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        elif address.port not in self.ports:
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        elif method == "CONNECT":
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            await self._join(reader, writer, self.ports[address.port])
        else:
            await self._join(reader, writer, self.ports[address.port], head)
