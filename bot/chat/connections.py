"""Connects aiohttp to a platform through the proxy, and with the authorities, that the environment names."""

from functools import lru_cache

import aiohttp
from aiohttp.connector import Connection
from aiohttp.tracing import Trace
from yarl import URL

from engine.network import proxy_for, tls


class Connector(aiohttp.TCPConnector):
    """Chooses the proxy for each request, over whatever an SDK chose.

    aiohttp's `trust_env` would not do: it has no proxy for a WebSocket, and it sends passwords from `.netrc`.
    Its default authorities are fixed on import, before `.env` is read.
    """

    def __init__(self, limit: int = 0) -> None:
        super().__init__(limit=limit, ssl=tls())
        self._proxy_for = lru_cache(64)(proxy_for)  # it reads the whole environment

    async def connect(
        self, req: aiohttp.ClientRequest, traces: list[Trace], timeout: aiohttp.ClientTimeout
    ) -> Connection:
        proxy = self._proxy_for(str(req.url.origin()))
        req.update_proxy(URL(proxy) if proxy else None, None, None)
        return await super().connect(req, traces, timeout)
