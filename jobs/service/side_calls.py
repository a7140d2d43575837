"""Makes a model call in the serving process, outside any journal. It counts against the caps like any other."""

import asyncio
import json
import logging
from dataclasses import dataclass
from functools import partial

from engine.record import events as ev
from engine.record.state import Debate
from engine.replay.calls import call
from engine.replay.stage import DebateFailed, Waiting
from engine.speakers.base import Request, Speaker
from engine.speakers.schema import A, read_reply
from jobs.limits.gate import SharedGate
from jobs.runtime import Runtime
from jobs.storage import keys, usage
from jobs.storage.workspaces import SEEN_SECONDS

log = logging.getLogger(__name__)


@dataclass
class _Unstored:
    """Stands in for a run at the gate, to say where the call is counted. It stores nothing."""

    debate: Debate

    async def delayed(self, *, by_a_cap: bool = False) -> None:
        pass

    async def confirm(self) -> None:
        pass


async def side_call(
    runtime: Runtime, debate: Debate, speaker: Speaker, request: Request, kind: type[A], seconds: float
) -> A | None:
    """Returns the model's answer, or None if it fails, takes over `seconds`, or a cap rules the call out.

    The call is counted in the debate's channel. Someone is waiting, so a bad reply is not asked for again.
    """
    gate = SharedGate(runtime.connection, runtime.policy, debate.workspace, runtime.stopping, _Unstored(debate))
    step = ev.StepTaken(step=request.name)
    read = partial(read_reply, kind, choices={})
    silence = runtime.limits.call_seconds
    try:
        async with gate.admit(step.key) as cover:
            try:
                async with asyncio.timeout(seconds):
                    attempt = await call(
                        speaker, request, read, gate, silence, repair=False, can_wait=True, paid=step.calls, cover=cover
                    )
            finally:
                await _count(runtime, debate, step)
    except (TimeoutError, DebateFailed, Waiting) as error:  # it is slow, a cap is met, or this process is stopping
        log.warning("a message was not read: %s", type(error).__name__)
        return None
    if attempt.answer is None and attempt.failure:
        log.warning("a message was not read: %s", attempt.failure.kind)
    return attempt.answer


async def _count(runtime: Runtime, debate: Debate, step: ev.StepTaken) -> None:
    """Adds the call to the workspace's usage."""
    if not step.calls:
        return
    # A debate's cost is foretold from the month's average call, which these small ones would pull down.
    averaged = usage.answered_in(usage.periods(step.at).month)
    commands = [each for each in usage.count(debate, step) if not each[2].startswith(averaged)]
    counted = keys.of_workspace(debate.workspace, f"seen:{step.key}")
    await runtime.connection.script("once", [counted], SEEN_SECONDS, json.dumps(commands))
