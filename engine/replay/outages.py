"""Waiting for a provider that is down. The journal knows since when, so the wait needs no worker."""

import random
from typing import Any

from engine import clock
from engine.record import events as ev
from engine.record.state import Debate
from engine.replay.calls import Attempt
from engine.replay.stage import Journal, Waiting

SHORTEST_PAUSE, LONGEST_PAUSE = 3, 60


def can_wait(debate: Debate, speaker: str) -> bool:
    """Not once the time is up: a speaker that was waited for in vain is not waited for again at its next turn."""
    outage = debate.outages.get(speaker)
    return outage is None or clock.now() < outage.until


async def wait_out(journal: Journal, attempt: Attempt[Any]) -> None:
    """Raises Waiting, unless this failure is to stand."""
    debate, failure, now = journal.debate, attempt.failure, clock.now()
    assert failure
    if failure.kind == "unreachable" and _likely_a_wrong_address(debate, failure.speaker):
        return
    outage = debate.outages.get(failure.speaker)
    if outage is None:
        outage = ev.Delayed(failure=failure, until=now + 60 * debate.plan.limits.outage_minutes)
        await journal.append(outage)
    if now >= outage.until:
        return
    pause = min(max((now - outage.at) / 4, SHORTEST_PAUSE), LONGEST_PAUSE) * random.uniform(1, 1.25)
    raise Waiting(min(now + max(pause, attempt.pause), outage.until))


def _likely_a_wrong_address(debate: Debate, speaker: str) -> bool:
    """At the command line, with a server that has never answered. Whoever typed the command can mend that now."""
    answered = any(step.speaker == speaker and step.calls for step in debate.all(ev.StepTaken))
    return debate.workspace == "local" and not answered
