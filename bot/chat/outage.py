"""Keeps what people write in threads while Redis is away, since only Redis knows which threads are debates."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.chat import stopping
from engine.text.words import Refusal
from jobs.service import StorageError

UNKNOWN = "unknown"  # in place of a debate's id, for a thread of Moot's whose debate could not be looked up
KEPT_SECONDS = 300
RETRY_SECONDS = 1
log = logging.getLogger(__name__)


class ThreadLookups:
    def __init__(self) -> None:
        self._line = asyncio.Lock()  # one of the waiting messages asks Redis at a time

    async def debate(self, look_up: Callable[[], Awaitable[str]], *, ours: bool, addressed: bool) -> str:
        """The id that `look_up` finds once Redis answers.

        `ours` is whether the platform says that Moot began the thread. If the wait is in vain, only such a thread
        gives UNKNOWN, so that nobody else hears of the outage.
        """
        with suppress(StorageError, TimeoutError, Refusal):
            async with stopping.while_there_is_time(), asyncio.timeout(KEPT_SECONDS):
                if addressed and not ours:  # the next step tells its writer, who is waiting for an answer
                    return await look_up()
                return await self._patiently(look_up)
        log.warning("a message's thread could not be looked up")
        return UNKNOWN if ours else ""

    async def _patiently(self, look_up: Callable[[], Awaitable[str]]) -> str:
        if not self._line.locked():
            with suppress(StorageError):
                return await look_up()
        log.warning("Redis is out of reach; a message in a thread is kept for it")
        async with self._line:
            while True:
                with suppress(StorageError):
                    return await look_up()
                await asyncio.sleep(RETRY_SECONDS)
