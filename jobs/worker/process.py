"""A worker process: takes jobs, sweeps what is due, and hands its debates over when it stops."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from redis.exceptions import RedisError

from jobs import metrics
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.worker.retention import delete_expired
from jobs.worker.rq_worker import ManyJobsWorker
from jobs.worker.tasks import perform

SWEEP_SECONDS = 0.5
GRACE_SECONDS = 22  # hosts commonly allow 30 after SIGTERM
RETENTION_SECONDS = 3_600
log = logging.getLogger(__name__)


def shared_queues(runtime: Runtime) -> list[str]:
    """What `moot worker` serves, most urgent first."""
    return [*map(keys.delivery_queue, runtime.publishers), keys.TIMER_QUEUE, keys.RUN_QUEUE]


@asynccontextmanager
async def working(
    runtime: Runtime, queues: Sequence[str], slots: int, grace: float = GRACE_SECONDS
) -> AsyncIterator[None]:
    """Works until the block ends. Calls under way then get `grace` seconds to reach the journal."""
    worker = ManyJobsWorker(runtime.connection.url, queues, slots, partial(perform, runtime))
    loop = asyncio.get_running_loop()
    thread = ThreadPoolExecutor(1, "moot-dequeue")
    taking = loop.run_in_executor(thread, worker.take_jobs)
    chores = [asyncio.create_task(_sweep(runtime, worker))]
    if keys.TIMER_QUEUE in queues:
        chores.append(asyncio.create_task(_apply_retention(runtime)))
    try:
        yield
    finally:
        runtime.stopping.set()
        worker.closing.set()
        for chore in chores:
            chore.cancel()
        await taking
        await _drained(worker, grace)
        for future in list(worker.in_flight):
            future.cancel()
        await _drained(worker, 2)
        await asyncio.sleep(0.1)  # cancelled jobs release their leases
        await loop.run_in_executor(thread, worker.retire)
        thread.shutdown()


async def _drained(worker: ManyJobsWorker, seconds: float) -> None:
    until = time.monotonic() + seconds
    while worker.in_flight and time.monotonic() < until:
        await asyncio.sleep(0.05)


async def _sweep(runtime: Runtime, worker: ManyJobsWorker) -> None:
    while True:
        try:
            if keys.RUN_QUEUE in worker.queue_names() and runtime.roster.speakers:
                await runtime.queues.announce_models(runtime.roster.speakers)
            for queue in worker.queue_names():
                backlog = await runtime.queues.sweep(queue, worker.room(queue))
                metrics.WAITING.labels(queue).set(backlog)
        except RedisError:
            log.warning("the sweep could not reach Redis")
        except Exception:
            log.exception("the sweep failed")
        await asyncio.sleep(SWEEP_SECONDS)


async def _apply_retention(runtime: Runtime) -> None:
    while True:
        try:
            await delete_expired(runtime)
        except Exception:
            log.exception("retention could not be applied")
        await asyncio.sleep(RETENTION_SECONDS)
