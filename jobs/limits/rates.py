"""Rate limits that all processes share."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from jobs.storage import keys
from jobs.storage.connection import Connection

GIVE_WAY_SECONDS = 30


@dataclass(frozen=True)
class Rate:
    name: str
    interval: float  # seconds between requests, once the burst is used
    burst: int = 1


async def book(connection: Connection, rates: Sequence[Rate], within: float = 1e9, *, patient: bool = False) -> float:
    """Books a request's slot if one is free `within` so many seconds. Returns the seconds until that slot."""
    shapes = [number for rate in rates for number in (rate.interval, rate.burst)]
    script = connection.patient_script if patient else connection.script
    return float(await script("pace", [keys.rate(rate.name) for rate in rates], within, "", *shapes))


async def give_way(connection: Connection, rates: Sequence[Rate]) -> None:
    """Waits until a request that is in no hurry may book its slot.

    Such requests take turns among themselves, and go only while the rates have nearly all their burst left for others,
    or once they have waited GIVE_WAY_SECONDS for that.
    """
    for rate in rates:
        await asyncio.sleep(await book(connection, [Rate(f"{rate.name}:turns", rate.interval)]))
    nearly_unused = [replace(rate, burst=2) for rate in rates]
    until = time.monotonic() + GIVE_WAY_SECONDS
    while time.monotonic() < until and (wait := await book(connection, nearly_unused, within=-1)):  # it books nothing
        await asyncio.sleep(min(wait, 1))


async def left(connection: Connection, rate: Rate) -> int:
    """How many requests could go right now."""
    ahead = await book(connection, [replace(rate, burst=1)], within=-1)
    return max(0, int(rate.burst - ahead / rate.interval))


async def pause(connection: Connection, rate: Rate, seconds: float) -> None:
    """Lets no request go for so many seconds."""
    await connection.script("pace", [keys.rate(rate.name)], -1, seconds, rate.interval, rate.burst)
