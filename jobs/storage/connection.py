"""The connection to Redis, the Lua scripts that run in it, and what its errors mean."""

import asyncio
import hashlib
import time
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from redis.exceptions import ConnectionError, NoScriptError, RedisError, ResponseError, TimeoutError

from engine import clock
from jobs.storage import pools

Command = list[str]
"""A Redis command that a script runs along with others."""
LARGEST_BATCH = 200
PAID_PATIENCE = 300  # seconds for which a paid reply waits for Redis to restart, or to have room
PAID_RETRY_SECONDS = 1
_CLOCK = "local time = redis.call('TIME')\nlocal now = time[1] + time[2] / 1e6\n"
_Call = tuple[str, pools.Words, asyncio.Future[Any]]
Full = Literal["disk", "memory"]


@cache
def _script(name: str) -> tuple[str, str]:
    """A script's source, and the digest that Redis knows it by."""
    source = _CLOCK + (files("jobs.storage") / "lua" / f"{name}.lua").read_text("utf-8")
    return source, hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()


class Connection:
    """A Redis client that retries commands for `patience` seconds, so every write must be safe to repeat."""

    def __init__(
        self,
        url: str,
        patience: float = 5,
        size: int = pools.CONNECTIONS - pools.SET_ASIDE,
        *,
        only_scripts: bool = False,
    ) -> None:
        self.url = url
        self.patience = patience
        self.redis: Any = pools.async_client(url, size, patience)
        self._trips = pools.Trips(self.redis, patience, keeps_connection=only_scripts or size > 1)
        self._waiting: list[_Call] = []
        self._sending: asyncio.Task[None] | None = None

    async def script(self, name: str, keys: list[str], *args: str | float) -> Any:
        """Runs lua/NAME.lua, in which `now` is the server's time: the one clock that all processes share.

        Calls made at about the same moment share one round trip, which costs more CPU than any script.
        """
        return await self._in_turn(name, ("EVALSHA", _script(name)[1], len(keys), *keys, *args))

    async def command(self, *words: str | float) -> Any:
        """Runs one quick command, in the round trip that scripts share."""
        return await self._in_turn("", words)

    async def _in_turn(self, script: str, words: pools.Words) -> Any:
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._waiting.append((script, words, answer))
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())
        return await answer

    async def patient_script(
        self, name: str, keys: list[str], *args: str | float, seconds: float = PAID_PATIENCE
    ) -> Any:
        """Runs a script, retrying for `seconds` while Redis is full or away. For results that were paid for or sent."""
        until = time.monotonic() + seconds
        while True:
            try:
                return await self.script(name, keys, *args)
            except RedisError as error:
                may_pass = what_is_full(error) or isinstance(error, ConnectionError | TimeoutError)
                if not may_pass or time.monotonic() > until:
                    raise
            await asyncio.sleep(PAID_RETRY_SECONDS)

    async def set_clock(self) -> None:
        """Sets this process's clock to the Redis server's time."""
        asked_at = clock.now()
        seconds, microseconds = await self.redis.time()
        clock.follow(seconds + microseconds / 1e6, asked_at)

    async def _send_all(self) -> None:
        while self._waiting:
            batch = self._waiting[:LARGEST_BATCH]
            self._waiting = self._waiting[LARGEST_BATCH:]
            try:
                results = await self._send(batch)
            except Exception as error:
                batch += self._waiting  # they have waited as long
                self._waiting = []
                results = [error] * len(batch)
            for (_, _, answer), result in zip(batch, results, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)

    async def _send(self, batch: list[_Call]) -> list[Any]:
        results: list[Any] = await self._trips.send([words for _, words, _ in batch])
        # A Redis that has just started knows no script. EVAL teaches it.
        unknown = [index for index, result in enumerate(results) if isinstance(result, NoScriptError)]
        if unknown:
            again = [("EVAL", _script(name)[0], *words[2:]) for name, words, _ in (batch[index] for index in unknown)]
            for index, result in zip(unknown, await self._trips.send(again), strict=True):
                results[index] = result
        return results

    async def close(self) -> None:
        if self._sending:
            self._sending.cancel()
        await self.redis.aclose()


class Trouble(NamedTuple):
    for_the_log: str
    refusal: str  # the key of what a person is told


def what_is_full(error: object) -> Full | None:
    """Whether the error says that Redis's disk or memory is full. A full Redis answers reads and refuses writes.

    It goes by the error's text, since a script's or a transaction's error is wrapped in another.
    """
    if isinstance(error, ResponseError) and "MISCONF" in str(error):
        return "disk"
    if isinstance(error, ResponseError) and "> 'maxmemory'" in str(error):
        return "memory"
    return None


def trouble_behind(error: Exception) -> Trouble:
    """Describes why Redis refused a command or did not answer, for the log and for a person."""
    if full := what_is_full(error):
        return Trouble(f"Redis's {full} is full", f"refusal.{full}_full")
    return Trouble("Redis is out of reach", "refusal.storage")
