"""What an RQ job does: one duty of one debate, under its lease."""

import logging
import time
from functools import partial

from redis.exceptions import RedisError

from engine import clock
from engine.record.options import DAY
from engine.record.state import Debate
from jobs import metrics
from jobs.audience import Unanswered
from jobs.delivery.cursor import Cursor
from jobs.delivery.delivery import Delivery
from jobs.runtime import Runtime
from jobs.storage import attempts, keys
from jobs.storage.deletion import what_is_left
from jobs.storage.duties import HEAD_START_SECONDS, Duty, Lease, LeaseLost
from jobs.storage.journal_lines import Unreadable
from jobs.worker import erasure
from jobs.worker.audience import vetted
from jobs.worker.equipment import leave_if_lacking
from jobs.worker.journal import LeasedJournal
from jobs.worker.runs import run_in_turn
from jobs.worker.timers import fire_due_timers

AFTER_A_FAULT_SECONDS = 30
VETTED_SECONDS = 5  # in one pass, while nothing is new. Asked at every poll, Slack would soon refuse to answer.
FIRST_STEP_SECONDS = 0.3
UPGRADE_SECONDS = DAY  # how long a newer Moot's duties are kept for a worker that can do them
log = logging.getLogger(__name__)


async def perform(runtime: Runtime, *duty: str) -> None:
    """Does one duty under its lease. Queued jobs name this function by its path, so it must not move."""
    owed = Duty(*duty)
    with metrics.JOBS.labels(owed.purpose).track_inprogress():
        await runtime.leases.hold(owed, partial(_work, runtime))


async def delivery(runtime: Runtime, debate: Debate, lease: Lease) -> Delivery:
    publisher = runtime.publishers[keys.platform_of(debate.workspace)]
    cursor = await Cursor.read(runtime.connection, debate, lease)
    return Delivery(runtime.connection, publisher, debate, cursor)


async def _work(runtime: Runtime, lease: Lease) -> float | None:
    """Does the duty, and returns when it is next due, if ever."""
    duty = lease.duty
    try:
        if duty.purpose == "run":
            return await _run(runtime, lease)
        if duty.purpose == "deliver":
            return await _deliver(runtime, lease)
        await erasure.settle(
            runtime, duty.workspace, duty.debate, await runtime.store.meta(duty.workspace, duty.debate)
        )
        debate = await _debate_of(runtime, duty)
        return await fire_due_timers(runtime, debate) if debate else None
    except (LeaseLost, RedisError):
        raise
    except Unreadable as unreadable:
        return await _set_aside(runtime, duty, unreadable)
    except Exception:
        log.exception("%s failed", duty.purpose, extra={"debate": duty.debate})
        return clock.now() + AFTER_A_FAULT_SECONDS


async def _debate_of(runtime: Runtime, duty: Duty) -> Debate | None:
    debate = await runtime.store.find(duty.workspace, duty.debate)
    if debate is None and not what_is_left(await runtime.store.meta(duty.workspace, duty.debate)):
        await runtime.delete(duty.workspace, duty.debate)  # a lease was to be had, so something is left of it
    return debate


async def _run(runtime: Runtime, lease: Lease) -> float | None:
    duty = lease.duty
    meta = await runtime.store.meta(duty.workspace, duty.debate)
    await erasure.settle(runtime, duty.workspace, duty.debate, meta)
    debate = await _debate_of(runtime, duty)
    if debate is None:
        return None
    journal = LeasedJournal(runtime, debate, lease, deliver=lambda owed: runtime.spawn(perform(runtime, *owed)))
    if (next_at := await leave_if_lacking(runtime, journal)) is not None:
        return next_at
    return await run_in_turn(runtime, journal, attempts.unended_runs(debate, meta))


async def _deliver(runtime: Runtime, lease: Lease) -> float | None:
    duty = lease.duty
    debate = await _debate_of(runtime, duty)
    if debate is None:
        next_at = await _take_down(runtime, lease)
    elif _is_just_starting(debate):
        next_at = debate.plan.at + FIRST_STEP_SECONDS
    else:
        next_at = await _post(runtime, debate, lease)
    runtime.come_back(next_at, duty, partial(perform, runtime, *duty))
    return None if next_at is None else next_at + HEAD_START_SECONDS


def _is_just_starting(debate: Debate) -> bool:
    """Whether its first step is about to come, which would replace "waiting for its turn" before anyone read it."""
    has_begun = debate.phase != "running" or debate.steps or debate.start_at
    return not has_begun and 0 <= clock.now() - debate.plan.at < FIRST_STEP_SECONDS


async def _post(runtime: Runtime, debate: Debate, lease: Lease) -> float | None:
    delivering = await delivery(runtime, debate, lease)

    shown = debate
    last_event = ""
    vetted_until = 0.0

    async def current() -> Debate | None:
        """The debate as the channel may be shown it. A vote's edits bring no new words, so they are not vetted."""
        nonlocal shown, last_event, vetted_until
        found = await runtime.store.find(debate.workspace, debate.id)
        if found is None or not found.places:
            return found
        if found.events[-1].key == last_event and time.monotonic() < vetted_until:
            return shown
        fixed = Debate(found.opened, found.events[1:])  # what is appended while the platform is asked has to wait
        fixed.standing = found.standing
        if fixed.phase == "voting" and not delivering.has_new_posts(fixed):
            return fixed
        shown = await vetted(runtime, fixed)
        last_event = fixed.events[-1].key
        vetted_until = time.monotonic() + VETTED_SECONDS
        return shown

    try:
        if debate.places:
            delivering.debate = await current() or debate
        return await delivering.catch_up(current)
    except Unanswered:
        return await delivering.hold_back()


async def _take_down(runtime: Runtime, lease: Lease) -> float | None:
    """Removes the posts of a deleted debate, and then the last of what is stored."""
    duty = lease.duty
    left = what_is_left(await runtime.store.meta(duty.workspace, duty.debate))
    if left is None:
        return None
    next_at = await (await delivery(runtime, left, lease)).take_down()
    if next_at is None:
        await runtime.delete(duty.workspace, duty.debate)
    return next_at


async def _set_aside(runtime: Runtime, duty: Duty, unreadable: Unreadable) -> float | None:
    """Puts off the duty of a debate that a newer Moot wrote, and drops that of a damaged one."""
    log.warning("%s not done: %s", duty.purpose, unreadable, extra={"debate": duty.debate})
    if duty.purpose == "run":
        await runtime.leave_line(duty.workspace, duty.debate)
    if not unreadable.newer:
        return None
    waited = clock.now() - await attempts.found_newer(runtime.connection, runtime.store, duty)
    if waited > UPGRADE_SECONDS:
        return None
    return clock.now() + max(AFTER_A_FAULT_SECONDS, waited / 4)
