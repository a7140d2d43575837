"""Servers on loopback, and waiting for what they see."""

import asyncio
import inspect
import socket
import time

from aiohttp import web


def free_port():
    """A port for a server that starts later. It is left in TIME_WAIT, so that no other test is given it meanwhile."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()  # the side that closes first keeps the port
        return server.getsockname()[1]


async def until(condition, seconds=90, explain=lambda: "", pause=0.03):
    """The first true value of `condition()`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := await result if inspect.isawaitable(result := condition()) else result):
        assert time.monotonic() < deadline, f"It never happened.\n{explain()}"
        await asyncio.sleep(pause)
    return value


class Server:
    tls = None  # a context, for a server that speaks HTTPS
    latency = 0  # seconds of a round trip to it: half on the way there, and half on the way back

    def routes(self):
        raise NotImplementedError

    async def travel(self):
        """Waits for as long as a message takes one way."""
        if self.latency:
            await asyncio.sleep(self.latency / 2)

    @web.middleware
    async def _at_a_distance(self, request, handler):
        await self.travel()
        if self.latency and request.transport is None:  # its sender was killed meanwhile
            return web.Response()
        response = await handler(request)
        await self.travel()
        return response

    async def __aenter__(self):
        app = web.Application(client_max_size=32 * 2**20, middlewares=[self._at_a_distance])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096, ssl_context=self.tls).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *_):
        # asyncio leaks a connection that it has accepted but not yet set up when its server closes.
        for site in self._runner.sites:
            for listener in site._server.sockets or ():
                asyncio.get_running_loop().remove_reader(listener.fileno())
        for _ in range(3):
            await asyncio.sleep(0)
        await self._runner.cleanup()


def hang_up(request):
    request.transport.abort()
    return web.Response()
