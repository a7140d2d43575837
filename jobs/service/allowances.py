"""What is left of each cap."""

from dataclasses import dataclass
from typing import Literal

from jobs.limits import rates
from jobs.limits.caps import caps_on, standings
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage.usage import UNPRICED

Holder = Literal["workspace", "deployment", "person"]


@dataclass(frozen=True)
class Allowance:
    holder: Holder
    cap: str
    unit: str  # a cap's, or requests
    left: float
    limit: float


async def allowances(runtime: Runtime, actor: Actor) -> list[Allowance]:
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
