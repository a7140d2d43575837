"""What is left of each cap."""

from dataclasses import dataclass
from typing import Literal

from jobs.limits import rates
from jobs.limits.gate import in_force
from jobs.limits.policy import Caps
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage import keys

Holder = Literal["workspace", "deployment", "person"]


@dataclass(frozen=True)
class Allowance:
    holder: Holder
    cap: str
    unit: str  # tokens, microdollars or requests
    left: float
    limit: float


async def allowances(runtime: Runtime, actor: Actor) -> list[Allowance]:
    found = await _of_caps(runtime, "workspace", runtime.policy, keys.of_workspace(actor.workspace, "spent"))
    found += await _of_caps(runtime, "deployment", runtime.policy.deployment, keys.SPENT)
    if not actor.operator and (rate := rules.hourly_rate(runtime.policy, actor)):
        found.append(Allowance("person", "hourly", "requests", await rates.left(runtime.connection, rate), rate.burst))
    return found


async def _of_caps(runtime: Runtime, holder: Holder, stated: Caps, spent: str) -> list[Allowance]:
    found = []
    for name, cap in in_force(stated).items():
        used = int(await runtime.redis.hget(spent, f"{cap.period}|{cap.unit}") or 0)
        found.append(Allowance(holder, name, cap.unit, max(0, cap.limit - used), cap.limit))
    return found
