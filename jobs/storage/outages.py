"""The speakers that debates are waiting for, so that an operator can see it without reading journals."""

from engine import clock
from engine.record import events as ev
from jobs.storage import keys
from jobs.storage.connection import Command, Connection


def update(event: ev.Event) -> list[Command]:
    if isinstance(event, ev.Delayed) and event.failure:
        return [["ZADD", keys.OUTAGES, "GT", str(event.until), event.failure.speaker]]
    if isinstance(event, ev.StepTaken) and event.calls and not (event.failure or event.interrupted):
        return [["ZREM", keys.OUTAGES, event.speaker]]
    return []


async def awaited(connection: Connection) -> list[str]:
    """Each is named until it answers any debate, or the last wait for it ends."""
    return sorted(await connection.redis.zrangebyscore(keys.OUTAGES, clock.now(), "+inf"))
