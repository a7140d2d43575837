"""A worker process: takes jobs, sweeps what is due, and hands its debates over when it stops."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from redis.exceptions import RedisError

from engine import clock
from jobs.runtime import Runtime, cancel_all
from jobs.storage import keys, rewrites
from jobs.storage.connection import trouble_behind
from jobs.storage.leases import RENEW_SECONDS
from jobs.storage.queues import Equipment
from jobs.worker.equipment import equipment_of
from jobs.worker.erasure import delete_expired
from jobs.worker.rq_worker import ManyJobsWorker
from jobs.worker.tasks import perform

GRACE_SECONDS = 22  # hosts commonly allow 30 after SIGTERM
RETENTION_SECONDS = 3_600
SHORTEST_REST = 0.5
LONGEST_REST = 5  # less than a lease, so that every lease is seen before it lapses
log = logging.getLogger(__name__)


@asynccontextmanager
async def working(
    runtime: Runtime, queues: Sequence[str], slots: int, grace: float = GRACE_SECONDS
) -> AsyncIterator[None]:
    """Runs a worker until the block ends. Calls under way then get `grace` seconds to reach the journal."""
    worker = ManyJobsWorker(runtime.connection.url, queues, slots, partial(perform, runtime))
    equipment = equipment_of(runtime, worker.name) if keys.RUN_QUEUE in queues else None
    chores = [worker.keep_alive(), worker.take_jobs(), Sweeper(runtime, worker, equipment).keep_sweeping()]
    if equipment:
        chores.append(_tidy_up(runtime))
    running = [asyncio.create_task(chore) for chore in chores]
    try:
        yield
    finally:
        runtime.stopping.set()
        if worker.in_flight and grace:
            log.info("handing over %d jobs, once their calls have ended", len(worker.in_flight))
        await cancel_all(running)
        if worker.in_flight:
            await asyncio.wait(list(worker.in_flight), timeout=grace)
        await cancel_all(worker.in_flight)
        if equipment:
            with suppress(RedisError, TimeoutError):
                async with asyncio.timeout(1):
                    await runtime.crew.withdraw(equipment)
                    for queue in queues:  # the others may be resting
                        await runtime.queues.sweep(queue, slots)
        await worker.retire()


async def _tidy_up(runtime: Runtime) -> None:
    """Migrates, indexes, applies retention and forgets dead workers, once an hour."""
    while True:
        try:
            for workspace in await runtime.workspaces.names():
                await runtime.store.upgrade(workspace)
                await runtime.meanings.index_the_missing(workspace)
            await delete_expired(runtime)
            await rewrites.compact(runtime.connection)
            await runtime.crew.drop_the_dead()
        except Exception:
            log.exception("migration or retention could not be carried out")
        await asyncio.sleep(RETENTION_SECONDS)


class Sweeper:
    """Enqueues the duties that are due and that nobody is doing, such as those of a worker that has died.

    A worker on the shared queues has `equipment` to announce, and rests longer, since it runs day and night.
    """

    def __init__(self, runtime: Runtime, worker: ManyJobsWorker, equipment: Equipment | None) -> None:
        self._runtime = runtime
        self._worker = worker
        self._equipment = equipment
        self._trouble = ""

    async def keep_sweeping(self) -> None:
        while True:
            try:
                next_at = await self._sweep()
            except (RedisError, TimeoutError) as error:
                self._report(trouble_behind(error).for_the_log)
                next_at = 0
            except Exception:
                log.exception("the sweep failed")
                next_at = 0
            await self._rest(next_at)

    async def _sweep(self) -> float:
        """Sweeps each queue once, and returns when the next duty falls due."""
        runtime = self._runtime
        began = time.monotonic()
        async with asyncio.timeout(LONGEST_REST):  # commands are retried for minutes, in silence
            if self._equipment:
                await runtime.crew.announce(self._equipment)
            due = await runtime.queues.next_due(self._worker.queue_names())
        if self._trouble or time.monotonic() - began > RENEW_SECONDS:
            # Leases lapsed while Redis was away. Their holders may have paid replies in hand, so they go first.
            await asyncio.sleep(RENEW_SECONDS + SHORTEST_REST)
        for queue, at in due.items():
            if at <= clock.now() and (room := self._worker.room(queue)):
                await runtime.queues.sweep(queue, room)
        if self._trouble:
            log.info("Redis is in order again")
            self._trouble = ""
        return min(due.values())

    async def _rest(self, until: float) -> None:
        """Waits for the next sweep. A job's end cuts it short, since other duties may have become due with that job."""
        await asyncio.sleep(SHORTEST_REST)
        if self._equipment:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(until - clock.now(), LONGEST_REST - SHORTEST_REST)):
                    await self._worker.job_ended.wait()
            self._worker.job_ended.clear()

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            log.warning("no work can be done: %s", trouble)
        self._trouble = trouble
