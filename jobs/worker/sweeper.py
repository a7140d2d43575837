"""Finds the duties that are due and that nobody is doing, such as those of a worker that has died."""

import asyncio
import logging
import time
from contextlib import suppress

from redis.exceptions import RedisError

from engine import clock
from jobs.runtime import Runtime
from jobs.scheduling.crew import Equipment
from jobs.scheduling.leases import RENEW_SECONDS
from jobs.storage.fullness import trouble_behind
from jobs.worker.rq_worker import ManyJobsWorker

SHORTEST_REST = 0.5
LONGEST_REST = 5  # less than a lease, so that every lease is seen before it lapses
log = logging.getLogger(__name__)


class Sweeper:
    """A worker on the shared queues has `equipment` to announce, and rests longer, since it runs day and night."""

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
        """Returns when the next duty falls due."""
        runtime, began = self._runtime, time.monotonic()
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
        """A job's end cuts it short, since whatever brought that job may have made other duties due."""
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
