"""Web search providers. Each gives addresses only: nothing is quoted from a snippet."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Any

from engine.network import proxy_for, tls

Search = Callable[[str], Awaitable[list[str]]]
BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
RESULTS = 5


class SearchRefused(Exception):
    pass


def why_search_failed(error: Exception) -> str:
    """Without the query, which many errors repeat."""
    return str(error) if isinstance(error, SearchRefused) else type(error).__name__


async def duckduckgo(query: str) -> list[str]:
    def ask() -> list[str]:
        from ddgs.engines.duckduckgo import Duckduckgo

        # The library's front door turns to other engines when it lacks the one that was asked for.
        verify = os.environ.get("SSL_CERT_FILE") or True
        hits = Duckduckgo(proxy_for(Duckduckgo.search_url), timeout=10, verify=verify).search(query)
        if hits is None:
            raise SearchRefused("DuckDuckGo turned the search away")
        return [hit.href for hit in hits[:RESULTS]]

    return await asyncio.to_thread(ask)


def searxng(base_url: str) -> Search:
    async def search(query: str) -> list[str]:
        found = await _get(f"{base_url.rstrip('/')}/search", {"q": query, "format": "json"}, {})
        return [hit["url"] for hit in found["results"][:RESULTS]]

    return search


def brave(key: str, url: str = BRAVE_URL) -> Search:
    async def search(query: str) -> list[str]:
        found = await _get(url, {"q": query, "count": str(RESULTS)}, {"X-Subscription-Token": key})
        return [hit["url"] for hit in found.get("web", {}).get("results", [])]

    return search


async def _get(url: str, params: dict[str, str], headers: dict[str, str]) -> Any:
    import httpx

    async with httpx.AsyncClient(verify=tls(), timeout=15) as client:
        response = await client.get(url, params=params, headers={"Accept": "application/json", **headers})
    if not response.is_success:
        raise SearchRefused(f"{response.url.host} answered {response.status_code}")
    return response.json()
