"""Many debates with Redis 20 ms away. Run by itself, it is the relay that puts Redis there.

One worker runs them, against the same run with a local Redis. Its core is the limit in both.
"""

import asyncio
import sys

from tests.bench.rig import Figure, rig
from tests.standins.proxy import Distance

DELAY, WORKSPACES, EACH, SECONDS_AWAY = 2, 50, 4, 0.02


async def seconds(distance):
    async with rig(DELAY, distance=distance) as bench:
        bench.models.remember = False
        return (await bench.click_many(await bench.ask_many(WORKSPACES, EACH)))[1]


async def measure():
    yield Figure("200 debates with Redis 20 ms away", await seconds(SECONDS_AWAY), await seconds(0), "s", at_most=1.3)


async def relay(port, away):
    async with Distance(port, away) as distance:
        print(distance.port, flush=True)
        await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(relay(int(sys.argv[1]), float(sys.argv[2])))
