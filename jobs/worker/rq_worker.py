"""An RQ worker whose jobs are coroutines on one event loop. RQ's registries stay true for each of them."""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout
from rq.executions import Execution
from rq.job import Job, JobStatus
from rq.serializers import JSONSerializer
from rq.utils import now
from rq.worker import WorkerStatus

from jobs.storage import pools

HEARTBEAT_SECONDS = 15
EXPIRY_SECONDS = 60
log = logging.getLogger(__name__)


class ManyJobsWorker(SimpleWorker):
    """Takes up to `slots` jobs from each queue. It listens to no RQ commands: signals stop it."""

    def __init__(
        self, url: str, queues: Sequence[str], slots: int, begin: Callable[..., Coroutine[Any, Any, None]]
    ) -> None:
        super().__init__(
            list(queues),
            connection=pools.rq_client(url, pools.FOR_A_WORKER),
            serializer=JSONSerializer,
            worker_ttl=20,
            maintenance_interval=EXPIRY_SECONDS,
            log_job_description=False,
        )
        self._slots = slots
        self._begin = begin
        self._loop = asyncio.get_running_loop()
        self.in_flight: dict[Future[None], tuple[Job, Execution]] = {}
        self.closing = threading.Event()
        self._busy: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._bookkeeper = ThreadPoolExecutor(1, "moot-rq")

    def room(self, queue: str) -> int:
        return self._slots - self._busy[queue]

    def get_heartbeat_ttl(self, job: Job, working_time: float = 0.0) -> int:
        return EXPIRY_SECONDS

    def take_jobs(self) -> None:
        """Blocks until `closing` is set."""
        beat_at = 0.0
        while not self.closing.is_set():
            try:
                if time.monotonic() > beat_at:
                    self._keep_up()
                    beat_at = time.monotonic() + HEARTBEAT_SECONDS
                self._take_one()
            except DequeueTimeout:
                continue
            except Exception as error:  # a job lost here is swept again; a worker lost here is not
                log.warning("no job could be taken", exc_info=not isinstance(error, RedisError))
                self.closing.wait(0.5)

    def retire(self) -> None:
        self._bookkeeper.shutdown()
        try:
            self.register_death()
        except RedisError:
            log.warning("Redis did not hear that this worker stopped")

    def _take_one(self) -> None:
        queues = [queue for queue in self.queues if self.room(queue.name) > 0]
        if not queues:
            self.closing.wait(0.05)
            return
        found = Queue.dequeue_any(queues, 1, connection=self.connection, serializer=JSONSerializer)
        if not found:
            return
        job, queue = found
        job.redis_server_version = self.get_redis_server_version()
        execution = self.prepare_execution(job)
        self.prepare_job_execution(job, remove_from_intermediate_queue=len(queues) == 1)
        job.started_at = now()
        future = asyncio.run_coroutine_threadsafe(self._begin(*job.args), self._loop)
        with self._counting:
            self._busy[queue.name] += 1
            self.in_flight[future] = (job, execution)
        future.add_done_callback(lambda done: self._bookkeeper.submit(self._finish, queue, done))

    def _finish(self, queue: Queue, future: Future[None]) -> None:
        with self._counting:
            self._busy[queue.name] -= 1
            job, execution = self.in_flight.pop(future)
        job.ended_at = now()
        registry = queue.started_job_registry
        try:
            if future.cancelled() or (error := future.exception()) is None:
                job._status = JobStatus.FINISHED
                self.handle_job_success(job, queue, registry, execution)
            else:
                log.warning("job failed; the sweep will enqueue it again", exc_info=error)
                self.handle_job_failure(job, queue, registry, type(error).__name__, execution=execution)
            if not self.in_flight:
                self.set_state(WorkerStatus.IDLE)
        except RedisError:
            self.executions.pop(execution.id, None)  # RQ's clean-up finds the job once its heartbeat expires

    def _keep_up(self) -> None:
        if self.birth_date is None or not self.connection.hexists(self.key, "birth"):
            self.connection.delete(self.key)
            self.register_birth()
            self.set_state(WorkerStatus.BUSY if self.in_flight else WorkerStatus.IDLE)
        # On the bookkeeper's thread, so that a job cannot end between being listed and being kept alive.
        self._bookkeeper.submit(self._beat)
        if self.should_run_maintenance_tasks:
            self.run_maintenance_tasks()

    def _beat(self) -> None:
        with self.connection.pipeline(transaction=False) as pipeline:
            self.heartbeat(EXPIRY_SECONDS, pipeline=pipeline)
            for job, execution in list(self.in_flight.values()):
                if (now() - execution.last_heartbeat).total_seconds() > HEARTBEAT_SECONDS:
                    execution.heartbeat(job.started_job_registry, EXPIRY_SECONDS, pipeline=pipeline)
            pipeline.execute()
