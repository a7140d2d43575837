"""Lets `moot serve` finish the requests that it has acknowledged before it stops, or tell their senders."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from typing import Any

from engine.text.words import Refusal


class Requests:
    def __init__(self) -> None:
        self.tasks: set[asyncio.Task[Any]] = set()
        self.limits: set[asyncio.Timeout] = set()
        self.out_of_time = False

    def watch(self) -> None:
        """Tracks the requests of every server and task that the caller starts from now on."""
        _REQUESTS.set(self)

    async def finish(self, seconds: float | None) -> None:
        """Waits until no request is under way, for at most this long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.tasks:
                    await asyncio.wait(self.tasks)

    def cut_short(self) -> None:
        """Ends the work of each request, and of any that still comes, with a refusal for its sender."""
        if not self.out_of_time:
            self.out_of_time = True
            for limit in self.limits:
                if not limit.expired():
                    limit.reschedule(0)


_REQUESTS: ContextVar[Requests] = ContextVar("requests")


def hold() -> None:
    """Keeps the process from stopping until the current task has ended."""
    requests = _REQUESTS.get(Requests())
    task = asyncio.current_task()
    assert task
    requests.tasks.add(task)
    task.add_done_callback(requests.tasks.discard)


async def finish() -> None:
    """Waits until no request is under way. A process that has no time left cancels the wait."""
    await _REQUESTS.get(Requests()).finish(None)


def is_out_of_time() -> bool:
    """Whether the process may stop before it could answer a new request."""
    return _REQUESTS.get(Requests()).out_of_time


@asynccontextmanager
async def while_there_is_time() -> AsyncIterator[None]:
    """Raises a Refusal if the process has to stop before the block ends."""
    requests = _REQUESTS.get(Requests())
    limit = asyncio.timeout(0 if requests.out_of_time else None)
    try:
        async with limit:
            requests.limits.add(limit)
            yield
    except TimeoutError:
        if limit.expired():
            raise Refusal("refusal.stopping") from None
        raise
    finally:
        requests.limits.discard(limit)
