"""The caps that apply to a workspace, and the holds that keep what is under way within them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic_core import to_json
from redis.exceptions import RedisError

from engine import clock
from engine.record.speakers import OWN_CAP, SHARED_CAP, Failure
from engine.replay.stage import DebateFailed
from jobs.limits.policy import Caps, Policy, chat_caps, unpriced_tokens
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.usage import UNPRICED, answered_in, periods

Amounts = dict[str, int]
"""By unit: tokens, microdollars, or tokens of no known price."""
DEAR_READ = 5  # microdollars a token, for a price that may come only with the reply
DEAR_WRITTEN = 25


class Cap(NamedTuple):
    name: str
    shared: bool  # by the whole deployment
    spent: str  # the key of its counts
    period: str
    unit: str
    limit: float
    by_default: bool = False

    @property
    def met(self) -> DebateFailed:
        return DebateFailed(Failure(kind=self.name, detail=SHARED_CAP if self.shared else OWN_CAP))


class Standing(NamedTuple):
    """How much of a cap is used, and the month's average cost of a call and of a token."""

    used: int
    calls: int  # of the month, that the averages rest on. Those that were cut off say nothing.
    a_call: float
    a_token: float


def caps_on(policy: Policy, workspace: str) -> list[Cap]:
    own = keys.of_workspace(keys.budget_of(workspace), "spent")
    caps = _caps_in(policy, policy, own, shared=False)
    caps += _caps_in(policy, policy.deployment, keys.SPENT, shared=True)
    if workspace != keys.LOCAL:
        for cap in _caps_in(policy, chat_caps(policy), keys.CHAT_SPENT, shared=True):
            caps.append(cap._replace(by_default=True))
    return caps


def _caps_in(policy: Policy, table: Caps, spent: str, *, shared: bool) -> list[Cap]:
    day, month = periods(clock.now())
    caps = []
    for name, period, tokens, dollars in (
        ("daily", day, table.daily_tokens, table.daily_usd),
        ("monthly", month, table.monthly_tokens, table.monthly_usd),
    ):
        if tokens:
            caps.append(Cap(f"{name}_tokens", shared, spent, period, "tokens", tokens))
        if dollars:
            caps.append(Cap(f"{name}_spend", shared, spent, period, "microdollars", dollars * 1e6))
        if dollars and (unpriced := unpriced_tokens(policy, name, dollars)):
            caps.append(Cap(f"{name}_unpriced", shared, spent, period, UNPRICED, unpriced))
    return caps


async def standings(connection: Connection, caps: Sequence[Cap]) -> dict[Cap, Standing]:
    """How each cap stands. It takes one command a budget, however many caps that has."""
    answered = answered_in(periods(clock.now()).month)
    rows: dict[str, list[str]] = {}
    for cap in caps:
        wanted = rows.setdefault(cap.spent, [f"{answered}|calls", f"{answered}|tokens"])
        wanted += [f"{cap.period}|{cap.unit}", f"{answered}|{cap.unit}"]
    counts: dict[str, dict[str, int]] = {}
    read = await asyncio.gather(*(connection.command("HMGET", spent, *wanted) for spent, wanted in rows.items()))
    for (spent, wanted), stored in zip(rows.items(), read, strict=True):
        counts[spent] = {row: int(count or 0) for row, count in zip(wanted, stored, strict=True)}

    found = {}
    for cap in caps:
        count = counts[cap.spent]
        calls = count[f"{answered}|calls"]
        in_the_month = count[f"{answered}|{cap.unit}"]
        a_token = in_the_month / max(count[f"{answered}|tokens"], 1)
        found[cap] = Standing(count[f"{cap.period}|{cap.unit}"], calls, in_the_month / max(calls, 1), a_token)
    return found


def at_a_dear_price(read: int, written: int) -> int:
    """Microdollars to set aside for a call of no known price, until the month has an average."""
    return read * DEAR_READ + written * DEAR_WRITTEN


@dataclass
class Hold:
    """An amount set aside under the caps for work that is under way. It lapses after `seconds`.

    It replaces any earlier hold of the same `id`, such as a dead worker's. Only its `owner` can set or drop it, since
    the worker that it was taken from may yet wake up and try.
    """

    connection: Connection
    policy: Policy
    workspace: str
    pool: Literal["calls", "debates"]
    id: str
    seconds: float
    owner: str = ""

    async def take(self, paid: Amounts, coming: Amounts, *, must_fit: bool) -> bool:
        """Sets `coming` aside, or returns False while other holds leave no room. Raises DebateFailed if a cap is met.

        With `must_fit` there must be room for all of it, and otherwise for anything at all. Only the caps in the units
        of `coming` are asked.
        """
        caps = caps_on(self.policy, self.workspace)  # anew, since the day may have turned
        self._budgets = _budgets_of(caps)
        caps = [cap for cap in caps if cap.unit in coming]
        checks = [
            cap._asdict() | {"budget": self._budgets.index(cap.spent), "needs": coming[cap.unit] if must_fit else 0}
            for cap in caps
        ]
        answer = await self._script(self.seconds, paid, coming, checks)
        if answer.isdigit():
            raise caps[int(answer)].met
        return answer == "ok"

    async def set(self, paid: Amounts, coming: Amounts) -> None:
        """Sets the amounts aside without checking the caps."""
        await self._script(self.seconds, paid, coming, [])

    async def drop(self) -> None:
        """Frees the amounts. It waits only a second for Redis, since a stopping worker calls it."""
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(1):
                await self._script(0, {}, {}, [])

    @cached_property
    def _budgets(self) -> list[str]:
        return _budgets_of(caps_on(self.policy, self.workspace))

    async def _script(self, seconds: float, paid: Amounts, coming: Amounts, checks: list[dict[str, object]]) -> str:
        names = [name for spent in self._budgets for name in (spent, *keys.holds(spent, self.pool))]
        hold = to_json({"paid": paid, "coming": coming, "owner": self.owner}).decode()
        answer: str = await self.connection.patient_script(
            "hold", names, self.id, seconds, hold, to_json(checks).decode()
        )
        return answer


def _budgets_of(caps: Sequence[Cap]) -> list[str]:
    return list(dict.fromkeys(cap.spent for cap in caps))


@contextmanager
def renewing(every: float, renew: Callable[[], Awaitable[None]]) -> Iterator[None]:
    """Keeps a hold from lapsing while the block lasts."""

    loop = asyncio.get_running_loop()
    pending: asyncio.TimerHandle | asyncio.Task[None]

    async def once() -> None:
        nonlocal pending
        with suppress(RedisError):
            await renew()
        pending = loop.call_later(every, begin)

    def begin() -> None:
        nonlocal pending
        pending = asyncio.create_task(once())

    pending = loop.call_later(every, begin)  # most blocks end sooner
    try:
        yield
    finally:
        pending.cancel()
