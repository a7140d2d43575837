"""Asks a model what someone who mentions Moot wants. The call counts against the caps and an hourly rate of its own."""

import asyncio
import json
import logging
from dataclasses import dataclass
from typing import Literal

from engine.intent import Route, Routed, Withdrawal, sort_message
from engine.record import events as ev
from engine.record.options import Options
from engine.record.state import Debate
from engine.replay.stage import DebateFailed, Waiting
from engine.speakers.base import Speaker
from engine.speakers.schema import A
from engine.text.words import Refusal
from jobs.limits import rates
from jobs.limits.gate import SharedGate
from jobs.runtime import Runtime
from jobs.service.access import Access
from jobs.service.actor import Actor
from jobs.service.debates import Debates
from jobs.storage import keys, usage
from jobs.storage.workspaces import SEEN_SECONDS

CALLS_AN_HOUR = 120  # for each person
PATIENCE_SECONDS = 10
log = logging.getLogger(__name__)


@dataclass
class _Unstored:
    """Stands in for a running debate at the gate, to say where the call is counted. Its debate is never stored."""

    debate: Debate

    async def delayed(self, *, by_a_cap: bool = False) -> None:
        pass

    async def confirm(self) -> None:
        pass


class Mentions:
    """Sorts messages to Moot. Pass only the actor's own words: other people's, and any file, need consent first."""

    def __init__(self, runtime: Runtime, debates: Debates, access: Access) -> None:
        self._runtime = runtime
        self._debates = debates
        self._access = access

    async def route(self, actor: Actor, text: str) -> Route:
        """Says what a mention or a direct message asks for. Returns "unsure" too if no model could say."""
        answer = await self._ask(actor, Routed, text)
        return answer.route if answer else "unsure"

    async def withdrawal(self, actor: Actor, text: str) -> Literal["no", "last", "which", "unknown"]:
        """Says whether a mention in a debate's thread asks to erase something that the actor added.

        "last" is the last thing that they said, and "which" anything else of theirs. "unknown": no model could say.
        """
        answer = await self._ask(actor, Withdrawal, text)
        return answer.withdraws if answer else "unknown"

    async def _ask(self, actor: Actor, kind: type[A], text: str) -> A | None:
        """Makes the call, or returns None if the actor, the model, the rate or a cap rules it out."""
        try:  # whoever could not start a debate here spends nothing
            self._access.require_insider(actor)
            opened = self._debates.prepare(actor, "routing", Options()).opened
        except Refusal:
            return None
        speaker = self._runtime.roster.speakers[self._runtime.lineup(opened).models[0].name]
        if speaker.ref.weak or speaker.needs_this_machine:  # a built-in model's calls queue for the CPU
            return None
        if not await self._within_rate(actor):
            return None
        try:
            return await self._counted_call(Debate(opened), speaker, kind, text)
        except (TimeoutError, DebateFailed, Waiting) as error:  # it is slow, a cap is met, or this process is stopping
            log.warning("a message was not routed: %s", type(error).__name__)
            return None

    async def _within_rate(self, actor: Actor) -> bool:
        rate = rates.Rate(f"{actor.workspace}:routing:{actor.person.id}", 3_600 / CALLS_AN_HOUR, CALLS_AN_HOUR)
        return not await rates.book(self._runtime.connection, [rate], within=0)

    async def _counted_call(self, debate: Debate, speaker: Speaker, kind: type[A], text: str) -> A | None:
        runtime = self._runtime
        gate = SharedGate(runtime.connection, runtime.policy, debate.workspace, runtime.stopping, _Unstored(debate))
        step = ev.StepTaken(step="routing")
        async with gate.admit(step.key) as cover:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    attempt = await sort_message(
                        speaker, kind, text, runtime.limits, gate=gate, cover=cover, paid=step.calls
                    )
            finally:
                await self._count(debate, step)
        if attempt.answer is None and attempt.failure:
            log.warning("a message was not routed: %s", attempt.failure.kind)
        return attempt.answer

    async def _count(self, debate: Debate, step: ev.StepTaken) -> None:
        """Adds the call to the workspace's usage."""
        if not step.calls:
            return
        # A debate's cost is foretold from the month's average call, which these small ones would pull down.
        averaged = usage.answered_in(usage.periods(step.at).month)
        commands = [each for each in usage.count(debate, step) if not each[2].startswith(averaged)]
        counted = keys.of_workspace(debate.workspace, f"seen:{step.key}")
        await self._runtime.connection.script("once", [counted], SEEN_SECONDS, json.dumps(commands))
