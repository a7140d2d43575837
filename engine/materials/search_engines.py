"""Web search providers. Each gives addresses only: nothing is quoted from a snippet."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from engine.network import proxy_for, tls

Search = Callable[[str], Awaitable[list[str]]]
BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
RESULTS = 5
_SEARXNG_CURES = {
    403: "Add json to search.formats in its settings.yml",
    429: "Its limiter takes Moot for a bot: add Moot's address to pass_ip in limiter.toml, or turn server.limiter off",
}


class SearchRefused(Exception):
    pass


def why_search_failed(error: Exception) -> str:
    """Describes the error without the query, which many errors repeat."""
    return str(error) if isinstance(error, SearchRefused) else type(error).__name__


async def duckduckgo(query: str) -> list[str]:
    def ask() -> list[str]:
        from engine.materials.duckduckgo import Engine

        # The library's front door turns to other engines when it lacks the one that was asked for.
        verify = os.environ.get("SSL_CERT_FILE") or True
        hits = Engine(proxy_for(Engine.search_url), timeout=10, verify=verify).search(query)
        if hits is None:
            raise SearchRefused("DuckDuckGo turned the search away")
        return [hit.href for hit in hits[:RESULTS]]

    return await asyncio.to_thread(ask)


def searxng(base_url: str) -> Search:
    async def search(query: str) -> list[str]:
        found = await _get(f"{base_url.rstrip('/')}/search", {"q": query, "format": "json"}, {}, _SEARXNG_CURES)
        return [hit["url"] for hit in found["results"][:RESULTS]]

    return search


def brave(key: str, url: str = BRAVE_URL) -> Search:
    async def search(query: str) -> list[str]:
        found = await _get(url, {"q": query, "count": str(RESULTS)}, {"X-Subscription-Token": key}, {})
        return [hit["url"] for hit in found.get("web", {}).get("results", [])]

    return search


async def _get(url: str, params: dict[str, str], headers: dict[str, str], cures: Mapping[int, str]) -> Any:
    """Fetches the JSON at an address. `cures` tell the operator what to do about each status."""
    import httpx

    async with httpx.AsyncClient(verify=tls(), timeout=15) as client:
        response = await client.get(url, params=params, headers={"Accept": "application/json", **headers})
    if not response.is_success:
        answered = f"{response.url.host} answered {response.status_code}"
        cure = cures.get(response.status_code)
        raise SearchRefused(f"{answered}. {cure}" if cure else answered)
    return response.json()
