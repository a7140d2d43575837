"""The caps that apply to a workspace, and the holds that keep what is under way within them."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic_core import to_json
from redis.exceptions import RedisError

from engine import clock
from engine.record.speakers import SHARED_CAP, Failure
from engine.replay.stage import DebateFailed
from jobs.limits.policy import Caps, Policy
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.usage import periods

Amounts = dict[str, int]
"""By unit: tokens, or microdollars."""
RENEW_SECONDS = 3


class Cap(NamedTuple):
    name: str
    shared: bool  # by the whole deployment
    spent: str  # the key of its counts
    period: str
    unit: str
    limit: float

    @property
    def met(self) -> DebateFailed:
        return DebateFailed(Failure(kind=self.name, detail=SHARED_CAP if self.shared else ""))


class Standing(NamedTuple):
    used: int
    calls: int  # in the month, which the averages are of
    a_call: float
    a_token: float


def caps_on(policy: Policy, workspace: str) -> list[Cap]:
    day, month = periods(clock.now())
    holders: list[tuple[Caps, bool, str]] = [
        (policy, False, keys.of_workspace(keys.budget_of(workspace), "spent")),
        (policy.deployment, True, keys.SPENT),
    ]
    caps = []
    for stated, shared, spent in holders:
        caps += [
            Cap("daily_tokens", shared, spent, day, "tokens", stated.daily_tokens or 0),
            Cap("monthly_tokens", shared, spent, month, "tokens", stated.monthly_tokens or 0),
            Cap("daily_spend", shared, spent, day, "microdollars", (stated.daily_usd or 0) * 1e6),
            Cap("monthly_spend", shared, spent, month, "microdollars", (stated.monthly_usd or 0) * 1e6),
        ]
    return [cap for cap in caps if cap.limit]


async def standing(connection: Connection, cap: Cap) -> Standing:
    month = periods(clock.now()).month
    rows = [f"{cap.period}|{cap.unit}", f"{month}|{cap.unit}", f"{month}|calls", f"{month}|tokens"]
    used, in_the_month, calls, tokens = (int(each or 0) for each in await connection.redis.hmget(cap.spent, rows))
    return Standing(used, calls, in_the_month / max(calls, 1), in_the_month / max(tokens, 1))


@dataclass
class Hold:
    """It lapses after `seconds` unless it is renewed, so a dead worker's holds free themselves."""

    connection: Connection
    policy: Policy
    workspace: str
    pool: Literal["calls", "debates"]
    id: str
    seconds: float

    async def take(self, paid: Amounts, coming: Amounts, *, must_fit: bool) -> bool:
        """False while other holds leave no room: for `coming` if it `must_fit`, or else for anything at all.

        Raises DebateFailed if a cap is met.
        """
        caps = caps_on(self.policy, self.workspace)
        checks = [
            cap._asdict() | {"budget": self._budgets.index(cap.spent), "needs": coming[cap.unit] if must_fit else 0}
            for cap in caps
        ]
        answer = await self._script(self.seconds, paid, coming, checks)
        if answer.isdigit():
            raise caps[int(answer)].met
        return answer == "ok"

    async def set(self, paid: Amounts, coming: Amounts) -> None:
        """Whatever the caps say."""
        await self._script(self.seconds, paid, coming, [])

    async def drop(self) -> None:
        with suppress(RedisError):
            await self._script(0, {}, {}, [])

    @asynccontextmanager
    async def renewed(self, amounts: Callable[[], tuple[Amounts, Amounts]]) -> AsyncIterator[None]:
        """While the block lasts, with what is paid and what is coming by then."""

        async def keep() -> None:
            while True:
                await asyncio.sleep(RENEW_SECONDS)
                with suppress(RedisError):
                    await self.set(*amounts())

        keeping = asyncio.create_task(keep())
        try:
            yield
        finally:
            keeping.cancel()

    @property
    def _budgets(self) -> list[str]:
        return list(dict.fromkeys(cap.spent for cap in caps_on(self.policy, self.workspace)))

    async def _script(self, seconds: float, paid: Amounts, coming: Amounts, checks: list[dict[str, object]]) -> str:
        names = [name for spent in self._budgets for name in (spent, *keys.holds(spent, self.pool))]
        hold = to_json({"paid": paid, "coming": coming}).decode()
        answer: str = await self.connection.patient_script(
            "hold", names, self.id, seconds, hold, to_json(checks).decode()
        )
        return answer
