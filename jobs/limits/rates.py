"""Rate limits that all processes share."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine import clock
from jobs.storage import keys
from jobs.storage.connection import Connection


@dataclass(frozen=True)
class Rate:
    name: str
    interval: float  # seconds between requests, once the burst is used
    burst: int = 1


async def book(connection: Connection, rates: Sequence[Rate], within: float = 1e9, *, patient: bool = False) -> float:
    """Books a request's slot if one is free `within` so many seconds. Returns the seconds until that slot."""
    shapes = [number for rate in rates for number in (rate.interval, rate.burst)]
    script = connection.patient_script if patient else connection.script
    return float(await script("pace", [keys.rate(rate.name) for rate in rates], within, *shapes))


async def left(connection: Connection, rate: Rate) -> int:
    """How many requests could go right now."""
    booked_until = float(await connection.redis.get(keys.rate(rate.name)) or 0)
    ahead = max(0, booked_until - clock.now())
    return max(0, int(rate.burst - ahead / rate.interval))


async def pause(connection: Connection, rate: Rate, seconds: float) -> None:
    """Lets no request go for so many seconds."""
    await connection.script("pause", [keys.rate(rate.name)], seconds, rate.interval * (rate.burst - 1))
