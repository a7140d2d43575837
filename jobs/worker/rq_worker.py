"""An RQ worker whose jobs are coroutines on one event loop. RQ's registries stay true for each of them.

RQ's own methods take about ten round trips a job, one after another. Here jobs are taken and recorded many at a time,
so that a distant Redis does not set the pace.
"""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from redis.client import Pipeline
from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.executions import Execution
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.utils import now
from rq.worker import WorkerStatus

from jobs.storage import pools

T = TypeVar("T")
HEARTBEAT_SECONDS = 20
EXPIRY_SECONDS = 60
BLOCK_SECONDS = 8  # less than a socket's time limit
MOST_AT_ONCE = 25  # few enough that a burst is shared among workers
log = logging.getLogger(__name__)


class Taken(NamedTuple):
    queue: Queue
    job: Job
    execution: Execution


class ManyJobsWorker(SimpleWorker):
    """Takes up to `slots` jobs from each queue. It listens to no RQ commands: signals stop it."""

    def __init__(
        self, url: str, queues: Sequence[str], slots: int, begin: Callable[..., Coroutine[Any, Any, None]]
    ) -> None:
        super().__init__(
            list(queues),
            connection=pools.rq_client(url, pools.FOR_RQ),
            serializer=JSONSerializer,
            worker_ttl=20,
            log_job_description=False,
        )
        self._slots = slots
        self._begin = begin
        self._popping: Any = pools.async_client(url, pools.FOR_DEQUEUEING, patience=0)
        self._thread = ThreadPoolExecutor(1, "moot-rq")  # RQ is synchronous
        self._busy: Counter[str] = Counter()
        self._ended: deque[tuple[Taken, BaseException | None]] = deque()
        self.in_flight: dict[asyncio.Task[None], Taken] = {}
        self.job_ended = asyncio.Event()

    def room(self, queue: str) -> int:
        return self._slots - self._busy[queue]

    async def take_jobs(self) -> None:
        """Takes and starts jobs until it is cancelled. It outlasts any error, since the sweep replaces a lost job."""
        while True:
            try:
                await self._take_some()
            except RedisError:
                await asyncio.sleep(0.5)  # the sweep logs it
            except Exception:
                log.exception("no job could be taken")
                await asyncio.sleep(0.5)

    async def keep_alive(self) -> None:
        while True:
            try:
                await self._on_thread(self._beat, list(self.in_flight.values()))
            except Exception as error:
                log.warning("RQ did not hear this worker's heartbeat", exc_info=not isinstance(error, RedisError))
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def retire(self) -> None:
        try:
            await self._on_thread(self.register_death)
        except RedisError:
            log.warning("Redis did not hear that this worker stopped")
        self._thread.shutdown()
        self.connection.close()
        await self._popping.aclose()

    async def _on_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    async def _take_some(self) -> None:
        with_room = {queue.key: queue for queue in self.queues if self.room(queue.name) > 0}
        if not with_room:
            await asyncio.sleep(0.05)
            return
        seconds = BLOCK_SECONDS if len(with_room) == len(self.queues) else 0.25  # a full one may soon have room
        if not (popped := await self._popping.blpop(list(with_room), seconds)):
            return
        queue = with_room[popped[0]]
        job_ids = [popped[1]]
        if more := min(self.room(queue.name), MOST_AT_ONCE) - 1:
            job_ids += await self._popping.lpop(queue.key, more) or []
        for taken in await self._on_thread(self._record_starts, queue, job_ids):
            task = asyncio.create_task(self._begin(*taken.job.args))
            self._busy[queue.name] += 1
            self.in_flight[task] = taken
            task.add_done_callback(self._end)

    def _end(self, task: asyncio.Task[None]) -> None:
        taken = self.in_flight.pop(task)
        self._busy[taken.queue.name] -= 1
        taken.job.ended_at = now()
        self._ended.append((taken, None if task.cancelled() else task.exception()))
        with suppress(RuntimeError):  # it has retired, and RQ's clean-up finds the job
            self._thread.submit(self._record_ends)
        self.job_ended.set()

    def _record_starts(self, queue: Queue, job_ids: list[str]) -> list[Taken]:
        started = []
        with self.connection.pipeline(transaction=False) as pipe:
            for job in filter(None, Job.fetch_many(job_ids, self.connection, JSONSerializer)):
                job.redis_server_version = self.get_redis_server_version()
                job.prepare_for_execution(self.name, pipe)
                pipe.persist(job.key)
                started.append(Taken(queue, job, Execution.create(job, EXPIRY_SECONDS, pipe, self.name)))
            self.set_state(WorkerStatus.BUSY, pipe)
            pipe.execute()
        return started

    def _record_ends(self) -> None:
        ended = [self._ended.popleft() for _ in range(len(self._ended))]
        # If Redis does not take this, RQ's clean-up finds the jobs once their heartbeats expire.
        with suppress(RedisError), self.connection.pipeline(transaction=False) as pipe:
            for (queue, job, execution), error in ended:
                if error is None:
                    self._record_success(job, execution, pipe)
                else:
                    log.warning("job failed; the sweep will enqueue it again", exc_info=error)
                    self.handle_job_failure(job, queue, None, type(error).__name__, execution=execution)
            if ended and not self.in_flight:
                self.set_state(WorkerStatus.IDLE, pipe)
            pipe.execute()

    def _record_success(self, job: Job, execution: Execution, pipe: Pipeline) -> None:
        """Records a success as RQ's `handle_job_success` does, for a job that has no dependents and does not repeat."""
        assert job.started_at and job.ended_at
        self.increment_successful_job_count(pipe)
        self.increment_total_working_time(job.ended_at - job.started_at, pipe)
        job._handle_success(job.result_ttl, pipe, self.name, execution.id, execution.created_at, job.ended_at)
        job.cleanup(job.result_ttl, pipe, remove_from_queue=False)
        self.cleanup_execution(job, pipe, execution)

    def _beat(self, in_flight: list[Taken]) -> None:
        if self.birth_date is None or not self.connection.hexists(self.key, "birth"):
            self.connection.delete(self.key)
            self.register_birth()
            self.set_state(WorkerStatus.BUSY if in_flight else WorkerStatus.IDLE)
        with self.connection.pipeline(transaction=False) as pipe:
            self.heartbeat(EXPIRY_SECONDS, pipeline=pipe)
            for _, job, execution in in_flight:
                execution.heartbeat(job.started_job_registry, EXPIRY_SECONDS, pipeline=pipe)
            pipe.execute()
        if self.should_run_maintenance_tasks:
            self.run_maintenance_tasks()
