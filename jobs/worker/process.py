"""A worker process: takes jobs, sweeps what is due, and hands its debates over when it stops."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from redis.exceptions import RedisError

from jobs.runtime import Runtime
from jobs.scheduling import cancelling
from jobs.storage import keys, rewriting
from jobs.worker.equipment import equipment_of
from jobs.worker.retention import delete_expired
from jobs.worker.rq_worker import ManyJobsWorker
from jobs.worker.sweeper import Sweeper
from jobs.worker.tasks import perform

GRACE_SECONDS = 22  # hosts commonly allow 30 after SIGTERM
RETENTION_SECONDS = 3_600
log = logging.getLogger(__name__)


@asynccontextmanager
async def working(
    runtime: Runtime, queues: Sequence[str], slots: int, grace: float = GRACE_SECONDS
) -> AsyncIterator[None]:
    """Works until the block ends. Calls under way then get `grace` seconds to reach the journal."""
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
        await cancelling.end(running)
        if worker.in_flight:
            await asyncio.wait(list(worker.in_flight), timeout=grace)
        await cancelling.end(worker.in_flight)
        if equipment:
            with suppress(RedisError, TimeoutError):
                async with asyncio.timeout(1):
                    await runtime.crew.withdraw(equipment)
                    for queue in queues:  # the others may be resting
                        await runtime.queues.sweep(queue, slots)
        await worker.retire()


async def _tidy_up(runtime: Runtime) -> None:
    while True:
        try:
            for workspace in await runtime.workspaces.names():
                await runtime.store.upgrade(workspace)
            await delete_expired(runtime)
            await rewriting.compact(runtime.connection)
            await runtime.crew.drop_the_dead()
        except Exception:
            log.exception("migration or retention could not be carried out")
        await asyncio.sleep(RETENTION_SECONDS)
