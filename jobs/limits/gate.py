"""Holds each model call to its provider's rate limit, and to the caps of its workspace and of the deployment."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol

from engine.record.speakers import Usage
from engine.record.state import Debate
from engine.replay.calls import SHORT_PAUSE, Cover, Gate, uncapped
from engine.replay.stage import Waiting
from engine.speakers.base import Request, Speaker
from jobs.limits import rates
from jobs.limits.caps import Amounts, Hold, Standing, at_a_dear_price, caps_on, renewing, standings
from jobs.limits.policy import Policy
from jobs.storage import keys
from jobs.storage.connection import PAID_PATIENCE, Connection
from jobs.storage.duties import AT_ONCE
from jobs.storage.usage import UNPRICED, amounts_of

RENEW_SECONDS = 30
HOLD_SECONDS = PAID_PATIENCE + 2 * RENEW_SECONDS  # it outlasts the wait for a Redis that cannot store the reply
NOTICEABLE_SECONDS = 10
SETTLED_CALLS = 20  # in the month, after which one more hardly moves an average
IMAGE_TOKENS = 5_000
SEARCH_TOKENS = 30_000  # of pages, which a provider's search tool adds to the prompt


class Owner(Protocol):
    """The run whose calls pass the gate."""

    debate: Debate

    async def delayed(self, *, by_a_cap: bool = False) -> None:
        """Journals that the debate is waiting, so that people see it."""

    async def confirm(self) -> None:
        """Raises if the debate is no longer this worker's."""


class SharedGate(Gate):
    comes_back = True

    def __init__(
        self,
        connection: Connection,
        policy: Policy,
        workspace: str,
        stopping: asyncio.Event,
        owner: Owner,
    ) -> None:
        self._connection = connection
        self._policy = policy
        self._workspace = workspace
        self._stopping = stopping
        self._owner = owner
        self._capped = bool(caps_on(policy, workspace))
        self._averages: list[Standing] = []

    @asynccontextmanager
    async def admit(self, step: str) -> AsyncIterator[Cover]:
        """Gives a step the function that sets aside the most that each of its calls can cost.

        A call goes out only while a cap would still have room if every call under way cost all that it can.
        """
        self._hand_over_if_stopping()
        if not self._capped:
            yield uncapped
            return
        name = f"{self._owner.debate.id}:{step}"
        hold = Hold(self._connection, self._policy, self._workspace, "calls", name, HOLD_SECONDS, secrets.token_hex(4))
        granted: tuple[Amounts, Amounts] | None = None

        async def cover(speaker: Speaker, request: Request, earlier: Sequence[Usage]) -> None:
            nonlocal granted
            granted = None
            paid = amounts_of(earlier)
            most = await self._most(speaker, request)
            while not await hold.take(paid, most, must_fit=False):
                await asyncio.sleep(0.25)
                self._hand_over_if_stopping()
            granted = paid, most

        async def renew() -> None:
            if granted:
                await hold.set(*granted)

        try:
            with renewing(RENEW_SECONDS, renew):
                yield cover
        finally:
            await hold.drop()

    async def pace(self, speaker: Speaker, *, can_wait: bool = False) -> float:
        if wait := await rates.book(self._connection, [self._rate(speaker)], patient=True):
            if can_wait and wait > SHORT_PAUSE and await self._connection.redis.exists(_closed(speaker)):
                return wait
            if wait > NOTICEABLE_SECONDS:
                await self._owner.delayed()
            await asyncio.sleep(wait)
        await self._owner.confirm()
        return 0

    async def close_for(self, speaker: Speaker, seconds: float) -> None:
        await self.back_off(speaker, seconds)
        await self._connection.redis.set(_closed(speaker), 1, px=int(seconds * 1_000))

    async def back_off(self, speaker: Speaker, seconds: float) -> None:
        await rates.pause(self._connection, self._rate(speaker), seconds)

    def _hand_over_if_stopping(self) -> None:
        if self._stopping.is_set():
            raise Waiting(AT_ONCE)

    def _rate(self, speaker: Speaker) -> rates.Rate:
        # With no stated limit calls are still spaced a little, so that a pause does not end in a stampede.
        per_minute = self._policy.requests_per_minute.get(speaker.provider, 60_000)
        return rates.Rate(f"provider:{speaker.provider}", 60 / per_minute, max(1, int(per_minute / 60)))

    async def _most(self, speaker: Speaker, request: Request) -> Amounts:
        """The most a call can cost. Prose has four bytes a token; two allow for figures and a cache's surcharge."""
        read = request.size // 2
        read += IMAGE_TOKENS * bool(request.image) + SEARCH_TOKENS * request.web_search
        tokens = read + request.max_tokens
        if (dollars := speaker.cost(read, request.max_tokens)) is not None:
            return {"tokens": tokens, "microdollars": math.ceil(dollars * 1e6)}
        # Its server may name a price afterwards, so both kinds of cap hold it.
        guesses = [0.0]
        for so_far in await self._spend_so_far():
            guesses.append(tokens * so_far.a_token if so_far.calls else at_a_dear_price(read, request.max_tokens))
        return {"tokens": tokens, UNPRICED: tokens, "microdollars": math.ceil(max(guesses))}

    async def _spend_so_far(self) -> list[Standing]:
        """How the caps in dollars stand. Once their averages have settled, a run does not read them again."""
        if not self._averages or any(each.calls < SETTLED_CALLS for each in self._averages):
            caps = [cap for cap in caps_on(self._policy, self._workspace) if cap.unit == "microdollars"]
            self._averages = list((await standings(self._connection, caps)).values())
        return self._averages


def _closed(speaker: Speaker) -> str:
    """The key that exists while a long wait is the provider's doing, and not the operator's own limit."""
    return keys.rate(f"provider:{speaker.provider}:closed")
