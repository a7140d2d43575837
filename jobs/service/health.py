"""Checks Redis, the queues and the providers, for `/healthz`, the metrics and the doctor."""

import asyncio
import time
from dataclasses import dataclass, field

from redis.exceptions import RedisError

from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.storage.connection import Full, what_is_full
from jobs.storage.queues import Backlog
from jobs.storage.usage import awaited_speakers

PATIENCE = 1  # seconds for each question to Redis
DISTANT_SECONDS = 0.01
STUCK_SECONDS = 30
NEARLY_FULL = 0.9


@dataclass
class Health:
    answers: bool = False
    full: Full | None = None
    round_trip: float = 0  # seconds
    backlogs: dict[str, Backlog] = field(default_factory=dict)
    memory_used: float = 0  # as a share of maxmemory, if there is one
    workers: int | None = None  # not known while Redis is full, since they cannot announce themselves
    unserved: list[str] = field(default_factory=list)  # platforms, for which no worker has the token
    awaited: list[str] = field(default_factory=list)  # speakers

    @property
    def stores(self) -> bool:
        """Whether Redis takes writes."""
        return self.answers and not self.full

    @property
    def problems(self) -> dict[str, str]:
        """Each problem as a sentence, under a name that a program can look for."""
        found = {}
        if not self.answers:
            found["redis_unreachable"] = "Redis does not answer, or takes no writes."
        if self.full == "disk":
            found["disk_full"] = "Redis cannot write to its disk. Nothing new is stored until there is room."
        if self.full == "memory":
            found["memory_full"] = (
                "Redis is at maxmemory. Nothing new is stored until that is raised or debates are deleted."
            )
        elif self.memory_used >= NEARLY_FULL:
            found["memory_low"] = f"Redis uses {self.memory_used:.0%} of its maxmemory."
        if self.round_trip >= DISTANT_SECONDS:
            found["redis_distant"] = f"A round trip to Redis takes {self.round_trip * 1_000:.0f} ms."
        if stuck := {queue: each for queue, each in self.backlogs.items() if each.seconds >= STUCK_SECONDS}:
            waits = ", ".join(f"{each.seconds:.0f} s in {queue}" for queue, each in stuck.items())
            found["queue_stuck"] = f"Work has waited {waits}."
            if self.workers is not None:
                found["queue_stuck"] += f" Workers running: {self.workers}."
            if self.workers and self.unserved:
                found["queue_stuck"] += f" None has a token for {', '.join(self.unserved)}."
        if self.awaited:
            found["provider_down"] = f"Debates are waiting for {', '.join(self.awaited)}."
        return found


async def examine(runtime: Runtime, platforms: list[str]) -> Health:
    """Measures the deployment's health within a few seconds. What Redis does not answer keeps its default."""
    health = Health()
    try:
        async with asyncio.timeout(PATIENCE):
            health.full = await _try_a_write(runtime)
        health.answers = True
        async with asyncio.timeout(2 * PATIENCE):
            health.round_trip = min([await _round_trip(runtime) for _ in range(3)])  # this process may be busy
            for queue in keys.shared_queues(platforms):
                health.backlogs[queue] = await runtime.queues.backlog(queue)
            workers = await runtime.crew.alive()
            health.workers = None if health.full else len(workers)
            health.unserved = [name for name in platforms if not any(name in each.platforms for each in workers)]
            health.awaited = await awaited_speakers(runtime.connection)
            memory = await runtime.redis.info("memory")  # last, since some hosts refuse it
            health.memory_used = memory["used_memory"] / memory["maxmemory"] if memory.get("maxmemory") else 0
    except (RedisError, TimeoutError):
        pass
    return health


async def _try_a_write(runtime: Runtime) -> Full | None:
    try:
        for _ in range(2):  # Redis learns that its disk is full from a write that it has already accepted
            await runtime.redis.set(keys.PROBE, 1, ex=10)
    except RedisError as error:
        if full := what_is_full(error):
            return full
        raise
    return None


async def _round_trip(runtime: Runtime) -> float:
    began = time.monotonic()
    await runtime.redis.time()
    return time.monotonic() - began
