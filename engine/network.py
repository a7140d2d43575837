"""Gives connections the proxy and the certificate authorities that the environment names."""

import ssl
from functools import cache, lru_cache
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2
from aiohttp.connector import Connection
from aiohttp.tracing import Trace
from yarl import URL


@cache
def tls() -> ssl.SSLContext:
    """Trusts what the model SDKs trust: SSL_CERT_FILE, or else the system's authorities."""
    return httpx2.create_ssl_context()


def proxy_for(url: str) -> str | None:
    address = urlsplit(url)
    proxy = getproxies().get("https" if address.scheme in ("https", "wss") else "http")
    if not proxy or proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    return proxy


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
