"""Reports what a workspace has used in a month, and what is left of each cap."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from engine import clock
from engine.text.plain import clip
from engine.text.words import Refusal
from jobs.limits import rates
from jobs.limits.caps import caps_on, standings
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage import usage
from jobs.storage.usage import UNPRICED

Holder = Literal["workspace", "deployment", "person"]


@dataclass(frozen=True)
class Allowance:
    """What is left of one cap."""

    holder: Holder
    cap: str
    unit: str  # a cap's, or requests
    left: float
    limit: float


async def _allowances(runtime: Runtime, actor: Actor) -> list[Allowance]:
    found = []
    caps = caps_on(runtime.policy, actor.workspace)
    for cap, so_far in (await standings(runtime.connection, caps)).items():
        if cap.unit == UNPRICED and not so_far.used:
            continue  # it means nothing to a team whose models all have a price
        left = max(0, cap.limit - so_far.used)
        found.append(Allowance("deployment" if cap.shared else "workspace", cap.name, cap.unit, left, cap.limit))
    if not actor.operator and (rate := rules.hourly_rate(runtime.policy, actor)):
        found.append(Allowance("person", "hourly", "requests", await rates.left(runtime.connection, rate), rate.burst))
    return found


@dataclass
class MonthOfUsage:
    """A month's counts of debates, calls, tokens, microdollars, and `unpriced` calls."""

    month: str
    by_channel: dict[str, Counter[str]] = field(default_factory=dict)
    out_of_sight: Counter[str] = field(default_factory=Counter)  # the channels that the reader cannot see, together
    allowances: list[Allowance] = field(default_factory=list)  # as they stand now, so only for this month

    @property
    def total(self) -> Counter[str]:
        return sum(self.by_channel.values(), self.out_of_sight)


class Usage:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def report(self, actor: Actor, typed_month: str) -> MonthOfUsage:
        """Reports a typed month, or with "" this one. Channels that the actor may not see are summed without names."""
        report = MonthOfUsage(_read_month(typed_month))
        counted = await usage.by_channel(self._runtime.connection, actor.workspace, report.month)
        for channel, counts in counted.items():
            if await actor.alone.sees(channel):
                report.by_channel[channel] = counts
            else:
                report.out_of_sight += counts
        if report.month == usage.periods(clock.now()).month:
            report.allowances = await _allowances(self._runtime, actor)
        return report


def _read_month(typed: str) -> str:
    typed = typed.strip()
    if not typed:
        return usage.periods(clock.now()).month
    match = re.fullmatch(r"(\d{4})\D(0?[1-9]|1[0-2])", typed)
    if not match:
        raise Refusal("refusal.month", value=clip(typed, 20))
    return f"{match[1]}-{int(match[2]):02}"
