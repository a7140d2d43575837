"""A debate begins only if the caps have room for all of it, so that what they pay for reaches a verdict."""

import asyncio
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from redis.exceptions import RedisError

from engine import clock
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.state import Debate
from engine.replay.stage import Waiting
from engine.speakers.base import Speaker
from jobs.limits.caps import Amounts, Cap, Hold, caps_on, standing
from jobs.limits.gate import Owner
from jobs.limits.policy import Policy
from jobs.storage.connection import Connection

MARGIN = 1.5  # for checks, look-ups and a third side, which a mode's count of calls leaves out
DOUBT_CALLS = 3  # the average is blended with so many calls of the dearest kind, since its first few may be a fluke
PROMPT_TOKENS = 3_000  # without the material
SHARE_SECONDS = 120  # so that it outlasts a takeover, and a pause for a provider
WAIT_SECONDS = RENEW_SECONDS = 3


def likely_calls(plan: ev.ModeChosen) -> int:
    """A mode counts its calls for two speakers and its default rounds."""
    if (mode := all_modes().get(plan.mode)) is None:
        return 0
    speakers = max(len(plan.lineup.debaters), 2)
    return mode.calls + speakers * plan.rounds - 2 * mode.rounds


class Share:
    def __init__(self, connection: Connection, policy: Policy, debate: Debate, speakers: Mapping[str, Speaker]) -> None:
        self._connection = connection
        self._debate = debate
        self._caps = caps_on(policy, debate.workspace)
        self._speakers = [speakers[ref.name] for ref in debate.plan.lineup.debaters if ref.name in speakers]
        self._hold = Hold(connection, policy, debate.workspace, "debates", debate.id, SHARE_SECONDS)

    @asynccontextmanager
    async def held(self, owner: Owner) -> AsyncIterator[None]:
        """Raises Waiting while other debates may yet need what is left, and DebateFailed if too little is."""
        debate = self._debate
        if not self._caps or debate.phase != "running" or clock.now() < debate.start_at:
            yield
            return
        a_call: dict[str, float] = {}
        for cap in self._caps:
            a_call[cap.unit] = max(a_call.get(cap.unit, 0), await self._cost_of_a_call(cap))

        def coming() -> Amounts:
            return {unit: math.ceil(cost * self._calls_left) for unit, cost in a_call.items()}

        async def keep_shrinking() -> None:
            while True:
                await asyncio.sleep(RENEW_SECONDS)
                with suppress(RedisError):
                    await self._hold.set({}, coming())

        if self._calls_made:
            await self._hold.set({}, coming())
        elif not await self._hold.take({}, coming(), must_fit=True):
            await owner.delayed(by_a_cap=True)
            raise Waiting(clock.now() + WAIT_SECONDS)
        shrinking = asyncio.create_task(keep_shrinking())
        try:
            yield
        finally:
            shrinking.cancel()

    async def give_back(self) -> None:
        if self._caps:
            await self._hold.drop()

    @property
    def _calls_made(self) -> int:
        return sum(len(step.calls) for step in self._debate.all(ev.StepTaken))

    @property
    def _calls_left(self) -> float:
        return max(likely_calls(self._debate.plan) * MARGIN - self._calls_made, 1)

    async def _cost_of_a_call(self, cap: Cap) -> float:
        """The month's average, within what this debate's calls can cost. With little to go by, nearer the most."""
        least, most = self._bounds(cap)
        so_far = await standing(self._connection, cap)
        likely = min(max(so_far.a_call, least), most)
        # With nothing spent yet it is let through, or a small cap might never allow a debate again.
        if so_far.used and not self._calls_made and so_far.used + likely * self._calls_left > cap.limit:
            raise cap.met
        if most == math.inf:  # no price is known beforehand, so debates go singly until one is counted
            return likely if so_far.calls else cap.limit
        return likely + (most - likely) * DOUBT_CALLS / (DOUBT_CALLS + so_far.calls)

    def _bounds(self, cap: Cap) -> tuple[float, float]:
        """For a call that only reads the material, and for one that also fills the limit on replies."""
        material = self._debate.opened.material_tokens(each.ref for each in self._speakers)
        longest = self._debate.plan.limits.reply_tokens
        if cap.unit == "tokens":
            return material, material + PROMPT_TOKENS + longest
        least = [each.cost(material, 0) or 0 for each in self._speakers]
        most = [each.cost(material + PROMPT_TOKENS, longest) for each in self._speakers]
        return min(least, default=0) * 1e6, max((math.inf if each is None else each for each in most), default=0) * 1e6
