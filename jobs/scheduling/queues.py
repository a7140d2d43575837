"""From what is due to RQ jobs."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from redis.exceptions import RedisError
from rq import Queue
from rq.serializers import JSONSerializer

from engine import clock
from jobs.storage import keys, pools
from jobs.storage.connection import Connection
from jobs.storage.duties import Duty

TASK = "jobs.worker.tasks.perform"
POSTPONE_SECONDS = 4  # a job that was not begun by then is taken for lost
ANNOUNCED_SECONDS = 3  # a worker that has not named its models again by then is taken for dead
log = logging.getLogger(__name__)


class Queues:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = pools.rq_client(connection.url, pools.FOR_ENQUEUEING)
        self._thread = ThreadPoolExecutor(1, "moot-enqueue")  # RQ is synchronous
        self._queues: dict[str, Queue] = {}

    async def wake(self, duties: Iterable[Duty]) -> None:
        """Enqueues duties that were just marked, sparing them the wait for a sweep."""
        try:
            for duty in duties:
                await self._claim(duty.queue, 1, duty.member)
        except RedisError:
            log.warning("not enqueued; the sweep will")

    async def sweep(self, queue: str, room: int) -> int:
        """Enqueues what is due and unowned, as far as there is room behind the backlog, whose length it returns."""
        backlog: int = await self._connection.redis.llen(Queue.redis_queue_namespace_prefix + queue)
        if room > backlog:
            await self._claim(queue, room - backlog, "")
        return backlog

    async def announce_models(self, names: Iterable[str]) -> None:
        await self._connection.redis.zadd(keys.SERVED_MODELS, dict.fromkeys(names, clock.now() + ANNOUNCED_SECONDS))

    async def served_models(self) -> set[str]:
        """The speakers that live workers on the shared queue have."""
        return set(await self._connection.redis.zrangebyscore(keys.SERVED_MODELS, clock.now(), "+inf"))

    async def _claim(self, queue: str, most: int, member: str) -> None:
        if claimed := await self._connection.script("sweep", [keys.due(queue)], most, POSTPONE_SECONDS, member):
            await asyncio.get_running_loop().run_in_executor(self._thread, self._enqueue, queue, claimed)

    def _enqueue(self, queue: str, members: Sequence[str]) -> None:
        if queue not in self._queues:
            self._queues[queue] = Queue(queue, connection=self._redis, serializer=JSONSerializer)
        jobs = [
            Queue.prepare_data(TASK, [queue, *member.split("|")], timeout=-1, result_ttl=60, failure_ttl=86_400)
            for member in members
        ]
        self._queues[queue].enqueue_many(jobs)

    async def forget(self, queue: str) -> None:
        """Takes a passing queue out of `rq info`. Enqueueing lists it again."""
        await self._connection.redis.srem(Queue.redis_queues_keys, Queue.redis_queue_namespace_prefix + queue)

    def close(self) -> None:
        self._thread.shutdown()
        self._redis.close()
