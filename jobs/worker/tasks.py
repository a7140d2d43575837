"""What an RQ job does: one duty of one debate, under its lease."""

import contextlib
import logging
import time
from functools import partial

from redis.exceptions import RedisError

from engine.record import events as ev
from engine.record.state import Debate
from engine.replay.floor import Stage
from engine.runner import advance
from engine.speakers.base import Failure
from engine.text.words import Refusal
from jobs import metrics
from jobs.delivery.cursor import Cursor
from jobs.delivery.delivery import Delivery
from jobs.limits.gate import SharedGate
from jobs.runtime import Runtime
from jobs.scheduling.leases import Lease, LeaseLost
from jobs.storage import effects, keys
from jobs.storage.keys import Duty
from jobs.storage.schedule import HEAD_START_SECONDS
from jobs.storage.store import WrongPhase
from jobs.worker.timers import ring

IN_LINE_SECONDS = 30  # only a safety net: a debate that leaves the line wakes the next
AFTER_A_FAULT_SECONDS = 30
log = logging.getLogger(__name__)


async def perform(runtime: Runtime, *duty: str) -> None:
    owed = Duty(*duty)

    async def work(lease: Lease) -> float | None:
        try:
            if (debate := await runtime.store.find(owed.workspace, owed.debate)) is None:
                return None
            if owed.purpose == "run":
                return await _run_in_turn(runtime, debate, lease)
            if owed.purpose == "timer":
                return await ring(runtime, debate)
            next_at = await (await delivery(runtime, debate, lease)).catch_up()
            runtime.at(next_at, owed, partial(perform, runtime, *duty))
            return None if next_at is None else next_at + HEAD_START_SECONDS
        except (LeaseLost, RedisError):
            raise
        except Exception:
            log.exception("%s failed", owed.purpose, extra={"debate": owed.debate})
            return time.time() + AFTER_A_FAULT_SECONDS

    with metrics.JOBS.labels(owed.purpose).track_inprogress():
        await runtime.leases.hold(owed, work)


async def delivery(runtime: Runtime, debate: Debate, lease: Lease) -> Delivery:
    publisher = runtime.publishers[keys.platform_of(debate.workspace)]
    return Delivery(runtime.connection, publisher, debate, await Cursor.read(runtime.connection, debate, lease))


class LeasedJournal:
    def __init__(self, runtime: Runtime, debate: Debate, lease: Lease) -> None:
        self.debate, self._runtime, self._lease = debate, runtime, lease

    async def append(self, event: ev.Event) -> None:
        runtime = self._runtime
        for duty in await runtime.store.append(self.debate, event, self._lease):
            if duty.purpose == "deliver" and keys.platform_of(duty.workspace) in runtime.publishers:
                runtime.spawn(perform(runtime, *duty))  # beside the debate, without a trip through the queue
            else:
                await runtime.queues.wake([duty])
        metrics.observe(event)
        if event.then:
            log.info("debate is %s", event.then, extra={"debate": self.debate.id})

    async def confirm(self) -> None:
        await self._runtime.leases.confirm(self._lease)

    async def delayed(self) -> None:
        if not isinstance(self.debate.events[-1], ev.Delayed):
            await self.append(ev.Delayed())


async def _run(runtime: Runtime, debate: Debate, lease: Lease) -> float | None:
    journal = LeasedJournal(runtime, debate, lease)
    gate = SharedGate(runtime.connection, runtime.policy, debate.workspace, runtime.stopping, journal)
    try:
        return await advance(journal, Stage(runtime.roster.speakers, gate, runtime.fetcher, runtime.search))
    except WrongPhase:
        return None  # cancelled
    except (LeaseLost, RedisError):
        raise
    except Exception as error:
        log.exception("the mode failed", extra={"debate": debate.id})
        failure = Failure(kind="internal", detail=type(error).__name__)
        with contextlib.suppress(Refusal):
            await journal.append(ev.Failed(failures=[failure]))
        for asked in debate.open_follow_ups:
            await journal.append(ev.FollowUpAnswered(asked=asked.key, parts=failure.parts(debate.say)))
        return None


async def _run_in_turn(runtime: Runtime, debate: Debate, lease: Lease) -> float | None:
    """Each workspace has a line, of which only the front runs, so a busy one cannot take every slot."""
    if debate.workspace == keys.LOCAL:
        return await _run(runtime, debate, lease)
    line, front = keys.of_workspace(debate.workspace, "line"), runtime.policy.debates_at_once
    if await runtime.connection.script("line", [line], debate.id) >= front and debate.phase == "running":
        return time.time() + IN_LINE_SECONDS
    if (next_at := await _run(runtime, debate, lease)) == 0:
        return 0  # handed over, keeping its place
    async with runtime.redis.pipeline() as pipe:
        _, moved_up = await pipe.zrem(line, debate.id).zrange(line, front - 1, front - 1).execute()
        for duty in (lease.duty._replace(debate=each) for each in moved_up):
            for command in effects.mark(duty, 0):
                pipe.execute_command(*command)
            await pipe.execute()
            await runtime.queues.wake([duty])
    return next_at
