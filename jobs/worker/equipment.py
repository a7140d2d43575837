"""Leaves a debate to another worker if this one lacks one of its speakers, or its platform's token."""

import logging
from functools import lru_cache
from typing import TYPE_CHECKING

from engine import clock
from engine.record import events as ev
from engine.record.action_plans import needs_a_run
from engine.record.speakers import Failure
from engine.record.state import Debate
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.storage.queues import Equipment

if TYPE_CHECKING:
    from jobs.worker.journal import LeasedJournal

ABSENT = "not_configured"
HAND_ON_SECONDS = 2  # the same worker may draw it again
LOOK_AGAIN_SECONDS = 10
log = logging.getLogger(__name__)


def equipment_of(runtime: Runtime, worker: str = "") -> Equipment:
    return Equipment(worker=worker, speakers=list(runtime.roster.speakers), platforms=list(runtime.publishers))


def platforms_of(debate: Debate) -> list[str]:
    return [] if debate.workspace == keys.LOCAL else [keys.platform_of(debate.workspace)]


async def another_is_fitter(runtime: Runtime, debate: Debate) -> bool:
    """Whether another worker can post the debate, while this one cannot or has fewer speakers."""
    shown = Equipment(speakers=[], platforms=platforms_of(debate))
    able = [worker for worker in await runtime.crew.alive() if not worker.lacks(shown)]
    own = equipment_of(runtime)
    return any(own.lacks(shown) or set(own.speakers) < set(worker.speakers) for worker in able)


async def leave_if_lacking(runtime: Runtime, journal: "LeasedJournal") -> float | None:
    """Returns when to try the run again if this worker lacks something for it, or None if it can go on."""
    debate = journal.debate
    if debate.plan.queue != keys.RUN_QUEUE or not needs_a_run(debate):
        return None
    needed = _needed_for(debate)
    if not (lacking := equipment_of(runtime).lacks(needed)):
        return None
    if await runtime.crew.has(needed):
        next_at = clock.now() + HAND_ON_SECONDS
    elif set(lacking) & set(needed.platforms) or await _waits_for(lacking[0], journal):
        next_at = clock.now() + LOOK_AGAIN_SECONDS
        await runtime.leave_line(debate.workspace, debate.id)
    else:
        return None
    named = ", ".join(f"a token for {name}" if name in needed.platforms else name for name in lacking)
    _say_once(debate.id, named)
    return next_at


@lru_cache(maxsize=10_000)
def _say_once(debate_id: str, lacking: str) -> None:
    log.warning("left to another worker, because this one lacks %s", lacking, extra={"debate": debate_id})


def _needed_for(debate: Debate) -> Equipment:
    lineup = debate.plan.lineup
    speakers = [ref.name for ref in [*lineup.models, *lineup.named] if ref.kind != "person"]
    return Equipment(speakers=list(dict.fromkeys(speakers)), platforms=platforms_of(debate))


async def _waits_for(speaker: str, journal: "LeasedJournal") -> bool:
    """Whether the debate waits for a speaker that no worker has. It waits as long as for an outage, and then stops.

    The speaker may be gone for good. So a question after the verdict does not wait, and nor does a second try.
    """
    debate = journal.debate
    stopped_for_it = any(each.kind == ABSENT for failed in debate.all(ev.Failed) for each in failed.failures)
    if debate.phase != "running" or stopped_for_it:
        return False
    failure = Failure(kind=ABSENT, speaker=speaker)
    outage = debate.outages.get(speaker)
    if outage is None or outage.failure != failure:
        outage = ev.Delayed(failure=failure, until=clock.now() + 60 * debate.plan.limits.outage_minutes)
        await journal.append(outage)
    if clock.now() < outage.until:
        return True
    await journal.append(ev.Failed(failures=[failure]))
    return False
