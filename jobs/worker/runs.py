"""Runs a debate's mode when its turn comes, and gives up on one that keeps killing its worker."""

import asyncio
import logging
import random
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from redis.exceptions import RedisError

from engine import clock
from engine.record import events as ev
from engine.record.action_plans import awaited_plan
from engine.record.sections import Paragraph
from engine.record.speakers import Failure
from engine.record.state import Debate
from engine.replay.stage import DebateFailed, Stage, Waiting
from engine.runner import advance
from jobs.limits.gate import SharedGate
from jobs.limits.shares import Share
from jobs.runtime import Runtime
from jobs.storage import attempts, keys
from jobs.storage.duties import AT_ONCE, LeaseLost
from jobs.storage.journal_lines import Unreadable
from jobs.storage.store import WrongPhase
from jobs.worker import past_decisions
from jobs.worker.connectors import Connectors
from jobs.worker.history import DebateHistory
from jobs.worker.journal import LeasedJournal

IN_LINE_SECONDS = 30  # only a safety net: a debate that leaves the line wakes the next
BURST = 5  # replies that wait to be weighed
PAUSE_SECONDS = 3
GATHER_SECONDS = 15
MOST_UNENDED_RUNS = 4
STAGGER_SECONDS = 3  # the longest wait before a run, for each earlier one that never ended
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ended:
    """Nothing is left to run until someone acts."""


@dataclass(frozen=True)
class HandedOver:
    """This worker is stopping, and another goes on at once."""


@dataclass(frozen=True)
class Waits:
    until: float


RunResult = Ended | HandedOver | Waits


async def run_in_turn(runtime: Runtime, journal: LeasedJournal, unended_runs: int) -> float | None:
    """Runs the debate if it is at the front of its line. Returns when the run is next due, if ever."""
    debate = journal.debate
    if (burst_ends := _end_of_burst(debate)) > clock.now():
        await runtime.leave_line(debate.workspace, debate.id)
        return burst_ends
    line = runtime.line(debate.workspace)
    if not await line.join(debate.id) and debate.phase == "running":
        await runtime.queues.wake(await line.drop_deleted())
        return clock.now() + IN_LINE_SECONDS

    result = await _run_counted(runtime, journal, unended_runs)
    if isinstance(result, HandedOver):
        return AT_ONCE  # it keeps its place
    await runtime.leave_line(debate.workspace, debate.id)
    return result.until if isinstance(result, Waits) else None


def _end_of_burst(debate: Debate) -> float:
    """When a burst of replies or comments is to be ruled on together: once it pauses, or has waited long enough."""
    times = [each.at for each in debate.unweighed if each.at <= clock.now()]
    return min(max(times) + PAUSE_SECONDS, min(times) + GATHER_SECONDS) if len(times) >= BURST else 0


async def _run_counted(runtime: Runtime, journal: LeasedJournal, unended_runs: int) -> RunResult:
    """Runs the debate, and counts the attempt until it has ended."""
    debate = journal.debate
    if unended_runs >= MOST_UNENDED_RUNS:
        log.error("given up after %d runs that never ended", unended_runs, extra={"debate": debate.id})
        await _fail(journal, Failure(kind="gave_up"))
        return Ended()
    if unended_runs:
        # All the debates of a dead worker come back together. Spread out, the innocent ones either get on or
        # are not yet counted when the culprit strikes again.
        await asyncio.sleep(random.uniform(0, STAGGER_SECONDS * unended_runs))

    await attempts.begin_run(runtime.store, debate, unended_runs + 1)
    try:
        result = await _run(runtime, journal)
    except asyncio.CancelledError:
        if not journal.lease.lost:  # an orderly stop; with the lease lost, the count is another worker's
            await attempts.end_run(runtime.connection, debate)
        raise
    await attempts.end_run(runtime.connection, debate)
    return result


async def _run(runtime: Runtime, journal: LeasedJournal) -> RunResult:
    debate = journal.debate
    gate = SharedGate(runtime.connection, runtime.policy, debate.workspace, runtime.stopping, journal)
    stage = Stage(runtime.roster.speakers, gate, runtime.fetcher, runtime.search, needs_every_side=True)
    stage.search_tool = runtime.search_tool
    stage.past_decisions = partial(past_decisions.search, runtime, debate)
    stage.call_connector = Connectors(runtime, debate).call
    channel = "terminal" if debate.workspace == keys.LOCAL else debate.opened.home
    stage.github = runtime.github.listing(runtime.repositories.get(channel, []))
    if debate.opened.searches_history:
        stage.history = history = DebateHistory(runtime, debate)
        if debate.phase == "running" and clock.now() >= debate.start_at:
            runtime.spawn(history.prepare())
    share = Share(runtime.connection, runtime.policy, debate, stage.speakers)
    result = await _advance(journal, stage, share)
    if isinstance(result, Ended) or debate.open_inquiry:
        await share.give_back()
    return result


async def _advance(journal: LeasedJournal, stage: Stage, share: Share) -> RunResult:
    try:
        async with share.held(journal):
            await journal.recall()
            until = await advance(journal, stage)
    except Waiting as waiting:
        return Waits(waiting.until)
    except DebateFailed as failed:
        await _fail(journal, failed.failures[0])
        return Ended()
    except WrongPhase:
        return Ended()  # cancelled
    except (LeaseLost, RedisError, Unreadable):
        raise
    except Exception as error:
        # This raises LeaseLost if an erasure took the sources from under the run, which is no fault.
        await _fail(journal, Failure(kind="internal", detail=type(error).__name__))
        log.exception("the mode failed", extra={"debate": journal.debate.id})
        return Ended()
    if until is None:
        return Ended()
    return HandedOver() if until == AT_ONCE else Waits(until)


async def _fail(journal: LeasedJournal, failure: Failure) -> None:
    """Journals a failure for the debate, and for each request that is waiting for an answer from it."""
    debate = journal.debate
    with suppress(WrongPhase):  # it has its verdict, and a follow-up is what failed
        await journal.append(ev.Failed(failures=[failure]))
    for asked in debate.open_follow_ups:
        await journal.append(ev.FollowUpAnswered(asked=asked.key, sections=[Paragraph(text=failure.notice)]))
    if debate.unweighed:
        for comment in debate.unheard_comments:
            await journal.append(comment)
        await journal.append(ev.Revised(heard=len(debate.spoken), failure=failure))
    for wish in debate.open_revisions:
        await journal.append(ev.Revised(asked=wish.key, failure=failure))
    if key := awaited_plan(debate):
        await journal.append(ev.ActionPlanned(key=key, failure=failure))
