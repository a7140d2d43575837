"""A thousand debates at once on Slack, against one alone, and how soon clicks and commands are acknowledged.

Each debate has its own channel, there is a worker for each core, and the time includes the clicks.
An acknowledgement's time includes the round trip to Slack.
"""

import asyncio
import gc
import os
import sys

import psutil

from tests.bench.hundred_debates import cpu_of, whole_threads
from tests.bench.rig import Figure, rig

DELAY, WORKSPACES, EACH = 10, 100, 10
REPLIES = 7


def cpu(bench):
    processes = {"workers": bench.workers, "serve": [bench.serve], "Redis": [bench.redis.process]}
    processes["stand-ins"] = [psutil.Process()]
    return {name: sum(map(cpu_of, each)) for name, each in processes.items()}


async def measure():
    async with rig(DELAY, workers=os.cpu_count(), MOOT_CONCURRENCY=str(WORKSPACES * EACH)) as bench:
        alone = await bench.one_alone()
        bench.models.remember = False
        debates = await bench.ask_many(WORKSPACES, EACH)
        gc.freeze()  # their pauses would count against Moot

        before = cpu(bench)
        probes = []
        running = asyncio.create_task(bench.click_many(debates))
        while not running.done():
            team, _ = debates[len(probes) % WORKSPACES]
            probes.append(asyncio.create_task(team.moot("bo", "help")))
            await asyncio.sleep(0.2)
        await whole_threads(debates, REPLIES)
        used = {name: round(seconds - before[name], 1) for name, seconds in cpu(bench).items()}
        print("CPU seconds under load:", used, file=sys.stderr)
        clicks, seconds = running.result()
        acks = sorted(request.acknowledged_after for request in [*clicks, *await asyncio.gather(*probes)])

    yield Figure("1,000 debates at once, Slack", seconds, alone, "s", at_most=1.2)
    yield Figure("Acknowledgement under that load, p99", acks[int(0.99 * len(acks))] * 1e3, 3_000, "ms", at_most=0.05)
