"""Lets a debate begin only if the caps have room for all of it, so that what they pay for reaches a verdict."""

import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cached_property

from engine import clock
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.state import Debate
from engine.replay.stage import Waiting
from engine.speakers.base import Speaker
from jobs.limits.caps import Amounts, Cap, Hold, Standing, at_a_dear_price, caps_on, renewing, standings
from jobs.limits.gate import SETTLED_CALLS, Owner
from jobs.limits.policy import Policy
from jobs.storage.connection import Connection
from jobs.storage.usage import UNPRICED

MARGIN = 1.5  # for checks, look-ups and a third side, which a mode's count of calls leaves out
DOUBT_CALLS = 3  # the average is blended with so many calls of the dearest kind, since its first few may be a fluke
DEFAULT_DOUBT = 0.5  # of that, under a default cap: a team that set no cap would rather not wait for the worst case
PROMPT_TOKENS = 3_000  # without the material
SHARE_SECONDS = 120  # so that it outlasts a takeover, and a pause for a provider
WAIT_SECONDS = RENEW_SECONDS = 3
UNCHANGED_SECONDS = 30  # between renewals while no call ends


def likely_calls(plan: ev.ModeChosen) -> int:
    """How many calls the plan will make. A mode states its count for two speakers and its default rounds."""
    if (mode := all_modes().get(plan.mode)) is None:
        return 0
    speakers = max(len(plan.lineup.debaters), 2)
    return mode.calls + speakers * plan.rounds - 2 * mode.rounds


class Share:
    """The part of the caps that is set aside for one debate."""

    def __init__(self, connection: Connection, policy: Policy, debate: Debate, speakers: Mapping[str, Speaker]) -> None:
        self._connection = connection
        self._debate = debate
        self._policy = policy
        self._capped = bool(caps_on(policy, debate.workspace))
        self._speakers = [speakers[ref.name] for ref in debate.plan.lineup.debaters if ref.name in speakers]
        self._hold = Hold(connection, policy, debate.workspace, "debates", debate.id, SHARE_SECONDS)
        self._averages: dict[Cap, Standing] = {}
        self._counted_calls = 0
        self._set_at = time.monotonic()

    @asynccontextmanager
    async def held(self, owner: Owner) -> AsyncIterator[None]:
        """Sets the share aside for the block.

        Raises Waiting while other debates may yet need what is left, and DebateFailed if too little is left.
        """
        debate = self._debate
        asked = debate.open_inquiry
        waits_until = asked.deadline if asked else debate.start_at
        if not self._capped or debate.phase != "running" or clock.now() < waits_until:
            yield
            return
        if self._calls_made:
            await self._renew()
        elif not await self._take():
            await owner.delayed(by_a_cap=True)
            raise Waiting(clock.now() + WAIT_SECONDS)
        with renewing(RENEW_SECONDS, self._renew_if_outdated):
            yield

    async def give_back(self) -> None:
        if self._capped:
            await self._hold.drop()

    @property
    def _calls_made(self) -> int:
        """Counts the calls since the share was last set aside. It is given back while the team is asked."""
        debate = self._debate
        return sum(len(step.calls) for step in debate.since(debate.last(ev.TeamAsked), ev.StepTaken))

    @property
    def _calls_left(self) -> float:
        return max(likely_calls(self._debate.plan) * MARGIN - self._calls_made, 1)

    async def _take(self) -> bool:
        now = self._averages = await self._standings()
        for cap, so_far in now.items():
            # With nothing spent yet it is let through, or a small cap might never allow a debate again.
            if so_far.used and so_far.used + self._likely_cost(cap, so_far) * self._calls_left > cap.limit:
                raise cap.met
        return await self._hold.take({}, self._coming(now), must_fit=True)

    async def _renew(self) -> None:
        calls = self._calls_made
        if not self._averages or any(each.calls < SETTLED_CALLS for each in self._averages.values()):
            self._averages = await self._standings()
        await self._hold.set({}, self._coming(self._averages))
        self._counted_calls = calls
        self._set_at = time.monotonic()

    async def _renew_if_outdated(self) -> None:
        if self._calls_made != self._counted_calls or time.monotonic() - self._set_at > UNCHANGED_SECONDS:
            await self._renew()

    async def _standings(self) -> dict[Cap, Standing]:
        caps = caps_on(self._policy, self._debate.workspace)  # anew, since the day may have turned
        if self._price_bounds[1] < math.inf:
            caps = [cap for cap in caps if cap.unit != UNPRICED]
        return await standings(self._connection, caps)

    def _coming(self, now: dict[Cap, Standing]) -> Amounts:
        coming: Amounts = {}
        for cap, so_far in now.items():
            amount = math.ceil(self._cautious_cost(cap, so_far) * self._calls_left)
            coming[cap.unit] = max(coming.get(cap.unit, 0), amount)
        return coming

    def _likely_cost(self, cap: Cap, so_far: Standing) -> float:
        """What a call probably costs: the month's average, within what this debate's calls can cost."""
        least, most = self._bounds(cap)
        return min(max(so_far.a_call, least), most)

    def _cautious_cost(self, cap: Cap, so_far: Standing) -> float:
        """The likely cost of a call, moved towards the most that it can cost while the month has few calls."""
        likely = self._likely_cost(cap, so_far)
        _, most = self._bounds(cap)
        if most == math.inf:  # no price is known beforehand
            if so_far.calls:
                return likely
            most = at_a_dear_price(self._material + PROMPT_TOKENS, self._debate.plan.limits.reply_tokens)
        doubt = DOUBT_CALLS / (DOUBT_CALLS + so_far.calls)
        if cap.by_default:
            doubt *= DEFAULT_DOUBT
        return likely + (most - likely) * doubt

    @cached_property
    def _material(self) -> int:
        return self._debate.opened.material_tokens(each.ref for each in self._speakers)

    def _bounds(self, cap: Cap) -> tuple[float, float]:
        """The least and the most that a call can cost, in the cap's unit."""
        if cap.unit == "microdollars":
            return self._price_bounds
        return self._material, self._material + PROMPT_TOKENS + self._debate.plan.limits.reply_tokens

    @cached_property
    def _price_bounds(self) -> tuple[float, float]:
        """The least and the most that a call can cost, in microdollars. The most is infinite if a price is unknown."""
        longest = self._debate.plan.limits.reply_tokens
        least = [each.cost(self._material, 0) or 0 for each in self._speakers]
        most = [each.cost(self._material + PROMPT_TOKENS, longest) for each in self._speakers]
        return min(least, default=0) * 1e6, max((math.inf if each is None else each for each in most), default=0) * 1e6
