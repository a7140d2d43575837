"""The caps that apply to a workspace, and the holds that keep what is under way within them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic_core import to_json
from redis.exceptions import RedisError

from engine import clock
from engine.record.speakers import SHARED_CAP, Failure
from engine.replay.stage import DebateFailed
from jobs.limits.policy import Caps, Policy
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.usage import answered_in, periods

Amounts = dict[str, int]
"""By unit: tokens, or microdollars."""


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
    calls: int  # of the month, that the averages rest on. Those that were cut off say nothing.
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
    answered = answered_in(periods(clock.now()).month)
    rows = [f"{cap.period}|{cap.unit}", *(f"{answered}|{unit}" for unit in (cap.unit, "calls", "tokens"))]
    used, in_the_month, calls, tokens = (int(each or 0) for each in await connection.redis.hmget(cap.spent, rows))
    return Standing(used, calls, in_the_month / max(calls, 1), in_the_month / max(tokens, 1))


@dataclass
class Hold:
    """It replaces any earlier hold of the same `id`, such as a dead worker's, and lapses after `seconds`.

    Only its `owner` can set or drop it, since the worker that it was taken from may yet wake up and try.
    """

    connection: Connection
    policy: Policy
    workspace: str
    pool: Literal["calls", "debates"]
    id: str
    seconds: float
    owner: str = ""

    async def take(self, paid: Amounts, coming: Amounts, *, must_fit: bool) -> bool:
        """False while other holds leave no room: for `coming` if it `must_fit`, or else for anything at all.

        Raises DebateFailed if a cap is met.
        """
        caps, budgets = caps_on(self.policy, self.workspace), self._budgets
        checks = [
            cap._asdict() | {"budget": budgets.index(cap.spent), "needs": coming[cap.unit] if must_fit else 0}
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
        """It does not wait for Redis, since a worker that is stopping comes here."""
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(1):
                await self._script(0, {}, {}, [])

    @cached_property
    def _budgets(self) -> list[str]:
        return list(dict.fromkeys(cap.spent for cap in caps_on(self.policy, self.workspace)))

    async def _script(self, seconds: float, paid: Amounts, coming: Amounts, checks: list[dict[str, object]]) -> str:
        names = [name for spent in self._budgets for name in (spent, *keys.holds(spent, self.pool))]
        hold = to_json({"paid": paid, "coming": coming, "owner": self.owner}).decode()
        answer: str = await self.connection.patient_script(
            "hold", names, self.id, seconds, hold, to_json(checks).decode()
        )
        return answer


@contextmanager
def renewing(every: float, renew: Callable[[], Awaitable[None]]) -> Iterator[None]:
    """Keeps a hold from lapsing while the block lasts."""

    async def keep_renewing() -> None:
        while True:
            await asyncio.sleep(every)
            with suppress(RedisError):
                await renew()

    task = asyncio.create_task(keep_renewing())
    try:
        yield
    finally:
        task.cancel()
