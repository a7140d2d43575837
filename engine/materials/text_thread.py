"""Work on a text that would hold up the event loop."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from engine.record.sources import Material

T = TypeVar("T")
LONG = 100_000  # characters
# Threads share the interpreter. More of them would finish no sooner, and would leave other debates less of it.
_FOR_LONG_TEXTS = ThreadPoolExecutor(1, "moot-long-texts")


async def aside(sources: Iterable[Material], work: Callable[..., T], *arguments: object) -> T:
    """On a thread. Work on long `sources` takes turns, and work on short ones does not wait for it."""
    is_long = sum(len(source.text) for source in sources) > LONG
    return await asyncio.get_running_loop().run_in_executor(_FOR_LONG_TEXTS if is_long else None, work, *arguments)
