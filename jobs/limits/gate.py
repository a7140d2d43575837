"""The gate that workers share: providers' rate limits, and each workspace's caps."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Protocol

from engine.replay.calls import Gate
from engine.replay.floor import DebateFailed, Waiting
from engine.speakers.base import Failure, Speaker
from jobs.limits import rates
from jobs.limits.policy import Policy
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.effects import periods

HOLD_SECONDS = 10  # renewed while the call lasts, so a dead worker's holds soon lapse
NOTICEABLE_SECONDS = 10


class Owner(Protocol):
    """The run whose calls pass the gate."""

    async def delayed(self) -> None:
        """Lets people see that the debate waits."""

    async def confirm(self) -> None:
        """Raises if the debate is no longer this worker's."""


class SharedGate(Gate):
    def __init__(
        self,
        connection: Connection,
        policy: Policy,
        workspace: str,
        stopping: asyncio.Event,
        owner: Owner,
    ) -> None:
        self._connection, self._policy, self._workspace = connection, policy, workspace
        self._stopping, self._owner = stopping, owner

    @asynccontextmanager
    async def admit(self, tokens: int) -> AsyncIterator[None]:
        if self._stopping.is_set():
            raise Waiting(0)  # another worker goes on from here
        if not (caps := self._caps()):
            yield
            return
        names = [keys.of_workspace(self._workspace, name) for name in ("spent", "holds")]
        hold, limits = f"{secrets.token_hex(6)}:{tokens}", [word for cap in caps.values() for word in cap]
        while (answer := await self._connection.script("hold", names, hold, HOLD_SECONDS, *limits)) == "wait":
            await asyncio.sleep(0.25)
        if answer != "ok":
            raise DebateFailed(Failure(kind=list(caps)[int(answer)]))
        keeping = asyncio.create_task(self._keep(names[1], hold))
        try:
            yield
        finally:
            keeping.cancel()
            await self._connection.redis.zrem(names[1], hold)

    async def pace(self, speaker: Speaker) -> None:
        if wait := await rates.book(self._connection, [self._rate(speaker)]):
            if wait > NOTICEABLE_SECONDS:
                await self._owner.delayed()
            await asyncio.sleep(wait)
        await self._owner.confirm()

    async def back_off(self, speaker: Speaker, seconds: float) -> None:
        await rates.pause(self._connection, self._rate(speaker), seconds)

    def _rate(self, speaker: Speaker) -> rates.Rate:
        # With no stated limit calls are still spaced a little, so that a pause does not end in a stampede.
        per_minute = self._policy.requests_per_minute.get(speaker.provider, 60_000)
        return rates.Rate(f"provider:{speaker.provider}", 60 / per_minute, max(1, int(per_minute / 60)))

    def _caps(self) -> dict[str, tuple[str, str, float]]:
        policy, (day, month) = self._policy, periods(time.time())
        caps = {
            "daily_tokens": (day, "tokens", policy.daily_tokens or 0),
            "monthly_tokens": (month, "tokens", policy.monthly_tokens or 0),
            "daily_spend": (day, "microdollars", (policy.daily_usd or 0) * 1e6),
            "monthly_spend": (month, "microdollars", (policy.monthly_usd or 0) * 1e6),
        }
        return {name: cap for name, cap in caps.items() if cap[2]}

    async def _keep(self, key: str, hold: str) -> None:
        while True:
            await asyncio.sleep(HOLD_SECONDS / 3)
            await self._connection.redis.zadd(key, {hold: HOLD_SECONDS / 3}, xx=True, incr=True)
