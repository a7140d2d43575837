"""The gate that workers share: providers' rate limits, and the caps of each workspace and of the deployment."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, Protocol

from redis.exceptions import RedisError

from engine import clock
from engine.record.speakers import SHARED_CAP, Failure
from engine.replay.calls import SHORT_PAUSE, Gate
from engine.replay.stage import DebateFailed, Waiting
from engine.speakers.base import Speaker
from jobs.limits import rates
from jobs.limits.policy import Caps, Policy
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.duties import AT_ONCE
from jobs.storage.usage import periods

HOLD_SECONDS = 10  # renewed while the call lasts, so a dead worker's holds soon lapse
NOTICEABLE_SECONDS = 10


class Cap(NamedTuple):
    period: str
    unit: str
    limit: float


class Owner(Protocol):
    """The run whose calls pass the gate."""

    async def delayed(self) -> None:
        """Lets people see that the debate waits."""

    async def confirm(self) -> None:
        """Raises if the debate is no longer this worker's."""


class SharedGate(Gate):
    comes_back = True

    def __init__(
        self,
        connection: Connection,
        policy: Policy,
        workspace: str,
        stopping: asyncio.Event,
        owner: Owner,
    ) -> None:
        self._connection = connection
        self._policy = policy
        self._workspace = workspace
        self._stopping = stopping
        self._owner = owner

    @asynccontextmanager
    async def admit(self, tokens: int) -> AsyncIterator[None]:
        if self._stopping.is_set():
            raise Waiting(AT_ONCE)  # another worker goes on from here
        spent = keys.of_workspace(keys.budget_of(self._workspace), "spent")
        holds = keys.of_workspace(keys.budget_of(self._workspace), "holds")
        async with (
            self._within(in_force(self._policy), spent, holds, tokens),
            self._within(in_force(self._policy.deployment), keys.SPENT, keys.HOLDS, tokens, SHARED_CAP),
        ):
            yield

    @asynccontextmanager
    async def _within(
        self, caps: dict[str, Cap], spent: str, holds: str, tokens: int, detail: str = ""
    ) -> AsyncIterator[None]:
        if not caps:
            yield
            return
        hold = f"{secrets.token_hex(6)}:{tokens}"
        limits = [word for cap in caps.values() for word in (cap.period, cap.unit, cap.limit)]
        while (answer := await self._connection.script("hold", [spent, holds], hold, HOLD_SECONDS, *limits)) == "wait":
            await asyncio.sleep(0.25)
        if answer != "ok":
            raise DebateFailed(Failure(kind=list(caps)[int(answer)], detail=detail))
        keeping = asyncio.create_task(self._keep(holds, hold))
        try:
            yield
        finally:
            keeping.cancel()
            await self._connection.redis.zrem(holds, hold)

    async def pace(self, speaker: Speaker, *, can_wait: bool = False) -> float:
        if wait := await rates.book(self._connection, [self._rate(speaker)]):
            if can_wait and wait > SHORT_PAUSE and await self._connection.redis.exists(_closed(speaker)):
                return wait
            if wait > NOTICEABLE_SECONDS:
                await self._owner.delayed()
            await asyncio.sleep(wait)
        await self._owner.confirm()
        return 0

    async def close_for(self, speaker: Speaker, seconds: float) -> None:
        await self.back_off(speaker, seconds)
        await self._connection.redis.set(_closed(speaker), 1, px=int(seconds * 1_000))

    async def back_off(self, speaker: Speaker, seconds: float) -> None:
        await rates.pause(self._connection, self._rate(speaker), seconds)

    def _rate(self, speaker: Speaker) -> rates.Rate:
        # With no stated limit calls are still spaced a little, so that a pause does not end in a stampede.
        per_minute = self._policy.requests_per_minute.get(speaker.provider, 60_000)
        return rates.Rate(f"provider:{speaker.provider}", 60 / per_minute, max(1, int(per_minute / 60)))

    async def _keep(self, key: str, hold: str) -> None:
        while True:
            await asyncio.sleep(HOLD_SECONDS / 3)
            with suppress(RedisError):
                await self._connection.redis.zadd(key, {hold: HOLD_SECONDS / 3}, xx=True, incr=True)


def _closed(speaker: Speaker) -> str:
    """While this key lasts, a long wait is the provider's doing and not the operator's own limit."""
    return keys.rate(f"provider:{speaker.provider}:closed")


def in_force(stated: Caps) -> dict[str, Cap]:
    day, month = periods(clock.now())
    caps = {
        "daily_tokens": Cap(day, "tokens", stated.daily_tokens or 0),
        "monthly_tokens": Cap(month, "tokens", stated.monthly_tokens or 0),
        "daily_spend": Cap(day, "microdollars", (stated.daily_usd or 0) * 1e6),
        "monthly_spend": Cap(month, "microdollars", (stated.monthly_usd or 0) * 1e6),
    }
    return {name: cap for name, cap in caps.items() if cap.limit}
