"""Ending work whatever state Redis is in."""

import asyncio
from collections.abc import Iterable
from typing import Any

TIDY_SECONDS = 1.5


async def end(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """A cancelled task journals its calls and releases its lease. If Redis is away, each of those is cancelled too."""
    pending, seconds = set(tasks), TIDY_SECONDS
    while pending:
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=seconds)
        seconds = 0.1
