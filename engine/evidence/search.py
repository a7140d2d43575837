"""Web search providers. Each gives addresses only: nothing is quoted from a snippet."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import httpx

from engine.evidence.fetch import tls

Search = Callable[[str], Awaitable[list[str]]]
BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
RESULTS = 5


async def duckduckgo(query: str) -> list[str]:
    def ask() -> list[str]:
        from ddgs import DDGS

        # Left to itself the library sends a query to several engines; people were told of one.
        return [hit["href"] for hit in DDGS(timeout=10).text(query, max_results=RESULTS, backend="duckduckgo")]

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
    async with httpx.AsyncClient(verify=tls(), timeout=15) as client:
        response = await client.get(url, params=params, headers={"Accept": "application/json", **headers})
        return response.raise_for_status().json()
