"""The workers on the shared queues, and what each of them has."""

from pydantic import BaseModel

from engine import clock
from jobs.storage import keys
from jobs.storage.connection import Connection

ANNOUNCED_SECONDS = 12  # a worker that has not announced itself again by then is taken for dead


class Equipment(BaseModel):
    worker: str = ""
    speakers: list[str]
    platforms: list[str]

    def lacks(self, needed: "Equipment") -> list[str]:
        return [name for name in [*needed.platforms, *needed.speakers] if name not in (*self.platforms, *self.speakers)]


class Crew:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def announce(self, equipment: Equipment) -> None:
        await self._redis.zadd(keys.WORKERS, {equipment.model_dump_json(): clock.now() + ANNOUNCED_SECONDS})

    async def withdraw(self, equipment: Equipment) -> None:
        await self._redis.zrem(keys.WORKERS, equipment.model_dump_json())

    async def drop_the_dead(self) -> None:
        await self._redis.zremrangebyscore(keys.WORKERS, "-inf", clock.now())

    async def alive(self) -> list[Equipment]:
        announced = await self._redis.zrangebyscore(keys.WORKERS, clock.now(), "+inf")
        return [Equipment.model_validate_json(each) for each in announced]

    async def has(self, needed: Equipment) -> bool:
        """Whether any one worker has all of it."""
        return any(not worker.lacks(needed) for worker in await self.alive())
