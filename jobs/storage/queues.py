"""Turns due duties into RQ jobs, and lists the workers that can take them."""

import asyncio
import hashlib
import logging
import math
import secrets
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from pydantic import BaseModel
from redis.exceptions import RedisError
from rq import Queue
from rq.registry import FinishedJobRegistry
from rq.serializers import JSONSerializer

from engine import clock
from jobs.storage import keys, pools
from jobs.storage.connection import Connection
from jobs.storage.duties import Duty

TASK = "jobs.worker.tasks.perform"  # jobs that a released version queued name it too
POSTPONE_SECONDS = 4  # a job that is by then neither begun nor in the queue is taken for lost
ANNOUNCED_SECONDS = 12  # a worker that has not announced itself again by then is taken for dead
LONGEST_RETRY = 1_000  # seconds for which a duty that failed may be put off
log = logging.getLogger(__name__)


class Backlog(NamedTuple):
    jobs: int
    seconds: float  # for which the oldest job, or a duty that no worker has swept, has waited


class Queues:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._redis = pools.rq_client(connection.url, pools.FOR_ENQUEUEING)
        self._thread = ThreadPoolExecutor(1, "moot-enqueue")  # RQ is synchronous
        self._claimed: deque[tuple[str, str]] = deque()

    async def wake(self, duties: Iterable[Duty]) -> None:
        """Enqueues duties that were just marked, sparing them the wait for a sweep."""
        try:
            for duty in duties:
                await self._claim(duty.queue, 1, duty.member)
        except RedisError:
            log.warning("not enqueued; the sweep will")

    async def sweep(self, queue: str, most: int) -> None:
        """Enqueues what is due, unowned and not enqueued yet. RQ alone takes minutes to notice a dead worker."""
        await self._claim(queue, most, "")

    async def follow_the_clock(self) -> None:
        """Sets this process's clock to Redis's. If that has stepped back, what was about to fall due still does.

        A duty that is done early only finds that it has to wait.
        """
        redis = self._connection.redis
        before = clock.now()
        await self._connection.set_clock()
        now = clock.now()
        too_late = (keys.WORKERS, now + 2 * ANNOUNCED_SECONDS, "+inf")  # left by a worker that died before the step
        old_time = max([before, *(at for _, at in await redis.zrangebyscore(*too_late, withscores=True))])
        if old_time > now + ANNOUNCED_SECONDS:
            log.warning("Redis's clock has stepped back by %d seconds", old_time - now)
            queues = [key async for key in redis.scan_iter(keys.due("*"), count=5_000)]
            await self._connection.script("bring_forward", queues, now, old_time + LONGEST_RETRY, POSTPONE_SECONDS)
            await redis.zremrangebyscore(*too_late)

    async def next_due(self, queues: Sequence[str]) -> dict[str, float]:
        """When each queue's first duty falls due. One command a queue, since an idle worker asks all day."""
        async with self._connection.redis.pipeline(transaction=False) as pipe:
            for queue in queues:
                pipe.zrange(keys.due(queue), 0, 0, withscores=True)
            firsts = await pipe.execute()
        return {queue: first[0][1] if first else math.inf for queue, first in zip(queues, firsts, strict=True)}

    async def backlog(self, queue: str) -> Backlog:
        async with self._connection.redis.pipeline(transaction=False) as pipe:
            pipe.llen(_list_of(queue))
            pipe.lindex(_list_of(queue), 0)
            pipe.zrangebyscore(keys.due(queue), "(0", "+inf", 0, 1, withscores=True)
            jobs, oldest, unswept = await pipe.execute()
        times = [clock.now(), *(at for _, at in unswept)]
        if oldest and (stamp := oldest.rpartition("_")[2]).isdigit():
            times.append(int(stamp))
        return Backlog(jobs, times[0] - min(times))

    async def _claim(self, queue: str, most: int, member: str) -> None:
        names = [keys.due(queue), _list_of(queue)]
        if claimed := await self._connection.script("sweep", names, most, POSTPONE_SECONDS, member):
            self._claimed += [(queue, each) for each in claimed]
            await asyncio.get_running_loop().run_in_executor(self._thread, self._enqueue)

    def _enqueue(self) -> None:
        """Enqueues all that has been claimed by now, in one round trip."""
        claimed = [self._claimed.popleft() for _ in range(len(self._claimed))]
        with self._redis.pipeline() as pipe:
            for queue, member in claimed:
                job = Queue.prepare_data(
                    TASK,
                    [queue, *member.split("|")],
                    job_id=_job_id(member),
                    timeout=-1,
                    ttl=86_400,  # for one that is lost between the queue and its start
                    result_ttl=60,
                    failure_ttl=86_400,
                )
                Queue(queue, connection=self._redis, serializer=JSONSerializer).enqueue_many([job], pipe)
            pipe.execute()

    async def forget(self, queue: str) -> None:
        """Takes a temporary queue out of `rq info`. Enqueueing lists it again."""
        await self._connection.redis.srem(Queue.redis_queues_keys, _list_of(queue))
        await self._connection.redis.delete(FinishedJobRegistry.key_template.format(queue))

    def close(self) -> None:
        self._thread.shutdown()
        self._redis.close()


def _list_of(queue: str) -> str:
    return Queue.redis_queue_namespace_prefix + queue


def _job_id(member: str) -> str:
    """A new job id. It begins with the duty's digest, for the sweep, and ends with the time, for `backlog`."""
    duty = hashlib.sha1(member.encode(), usedforsecurity=False).hexdigest()
    return f"{duty}_{secrets.token_hex(4)}_{int(clock.now())}"


class Equipment(BaseModel):
    """The speakers and platforms that a worker has, or that a debate needs."""

    worker: str = ""
    speakers: list[str]
    platforms: list[str]

    def lacks(self, needed: "Equipment") -> list[str]:
        return [name for name in [*needed.platforms, *needed.speakers] if name not in (*self.platforms, *self.speakers)]


class Crew:
    """The living workers on the shared queues, each with its equipment."""

    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis
        self._command = connection.command

    async def announce(self, equipment: Equipment) -> None:
        await self._redis.zadd(keys.WORKERS, {equipment.model_dump_json(): clock.now() + ANNOUNCED_SECONDS})

    async def withdraw(self, equipment: Equipment) -> None:
        await self._redis.zrem(keys.WORKERS, equipment.model_dump_json())

    async def drop_the_dead(self) -> None:
        await self._redis.zremrangebyscore(keys.WORKERS, "-inf", clock.now())

    async def alive(self) -> list[Equipment]:
        announced = await self._command("ZRANGEBYSCORE", keys.WORKERS, clock.now(), "+inf")
        return [Equipment.model_validate_json(each) for each in announced]

    async def has(self, needed: Equipment) -> bool:
        """Whether any one worker has all that is needed."""
        return any(not worker.lacks(needed) for worker in await self.alive())
