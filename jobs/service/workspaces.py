"""What belongs to a workspace and to no one debate: usage, and the channels that want suggestions."""

import re
from collections import Counter
from dataclasses import dataclass, field

from engine import clock
from engine.text.plain import clip, fold
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.allowances import Allowance, allowances
from jobs.storage import usage


@dataclass
class MonthOfUsage:
    """Counts of debates, calls, tokens, microdollars, and `unpriced` calls."""

    month: str
    by_channel: dict[str, Counter[str]] = field(default_factory=dict)
    out_of_sight: Counter[str] = field(default_factory=Counter)  # the channels that the reader cannot see, together
    allowances: list[Allowance] = field(default_factory=list)  # as they stand now, so only for this month

    @property
    def total(self) -> Counter[str]:
        return sum(self.by_channel.values(), self.out_of_sight)


class Workspaces:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def usage(self, actor: Actor, typed_month: str) -> MonthOfUsage:
        """No month means this one."""
        report = MonthOfUsage(_read_month(typed_month))
        counted = await usage.by_channel(self._runtime.connection, actor.workspace, report.month)
        for channel, counts in counted.items():
            if await actor.alone.sees(channel):
                report.by_channel[channel] = counts
            else:
                report.out_of_sight += counts
        if report.month == usage.periods(clock.now()).month:
            report.allowances = await allowances(self._runtime, actor)
        return report

    async def others(self, actor: Actor, holding: str | None = None) -> list[str]:
        """The other workspaces that have debates, or that have this one. Only an operator learns of them."""
        indexes, found = self._runtime.indexes, []
        for name in await self._runtime.workspaces.names() if actor.operator else ():
            if await (indexes.has_any(name) if holding is None else indexes.entry_of(name, holding)):
                found.append(name)
        return [name for name in found if name != actor.workspace]

    async def switch_suggestions(self, actor: Actor, typed: str) -> bool:
        """Takes `on` or `off`, and returns whether they are on."""
        rules.require_admin_here(self._runtime.policy, actor)
        if fold(typed) not in ("on", "off"):
            raise Refusal("refusal.choice", choices="on, off")
        wanted = fold(typed) == "on"
        if wanted and not await actor.brings_bot(actor.channel):
            raise Refusal("refusal.not_listening")
        await self._runtime.workspaces.set_suggestions(actor.workspace, actor.channel, wanted)
        return wanted

    def require_insider(self, actor: Actor) -> None:
        """For whatever could cost money, or shows what was spent."""
        if actor.outsider and not self._runtime.policy.allow_outsiders:
            raise Refusal("refusal.other_organisation")

    async def first_sight(self, actor: Actor) -> bool:
        """False for a request that the platform is sending again."""
        return await self._runtime.workspaces.first_sight(actor.workspace, actor.request)


def _read_month(typed: str) -> str:
    typed = typed.strip()
    if not typed:
        return usage.periods(clock.now()).month
    match = re.fullmatch(r"(\d{4})\D(0?[1-9]|1[0-2])", typed)
    if not match:
        raise Refusal("refusal.month", value=clip(typed, 20))
    return f"{match[1]}-{int(match[2]):02}"
