"""What is left of each cap."""

from dataclasses import dataclass
from typing import Literal

from jobs.limits import rates
from jobs.limits.caps import caps_on, standing
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor

Holder = Literal["workspace", "deployment", "person"]


@dataclass(frozen=True)
class Allowance:
    holder: Holder
    cap: str
    unit: str  # tokens, microdollars or requests
    left: float
    limit: float


async def allowances(runtime: Runtime, actor: Actor) -> list[Allowance]:
    found = []
    for cap in caps_on(runtime.policy, actor.workspace):
        left = max(0, cap.limit - (await standing(runtime.connection, cap)).used)
        found.append(Allowance("deployment" if cap.shared else "workspace", cap.name, cap.unit, left, cap.limit))
    if not actor.operator and (rate := rules.hourly_rate(runtime.policy, actor)):
        found.append(Allowance("person", "hourly", "requests", await rates.left(runtime.connection, rate), rate.burst))
    return found
