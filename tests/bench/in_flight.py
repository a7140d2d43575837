"""What a debate takes by itself: a thousand in one worker, with turns of a few words and no source."""

import asyncio
import sys

import psutil
from redis import Redis
from rq import Queue

from tests.bench.rig import QUESTION, Figure, rig
from tests.standins.loopback import until

DELAY, WORKSPACES, EACH = 10, 100, 10
STOCK_WORKERS = 4


def memory(process):
    """Proportional set size, so that pages shared with a fork count once."""
    root = psutil.Process(process.pid)
    return sum(each.memory_full_info().pss for each in [root, *root.children(recursive=True)])


async def stock_worker(bench):
    """Debates per GiB with `rq worker`, which forks a process for each."""
    held = bench.models.hold(lambda call: call.round == 2)
    bench.models.delay = 0
    command = [sys.executable, "-m", "rq.cli"]
    workers = [
        await bench.moot.spawn("worker", "stock", "--url", bench.redis.url, command=command)
        for _ in range(STOCK_WORKERS)
    ]
    for _ in workers:
        Queue("stock", Redis.from_url(bench.redis.url)).enqueue("tests.bench.baselines.one_debate")
    await until(lambda: held.hits == 2 * STOCK_WORKERS, 120, lambda: bench.moot.logs)
    total = sum(map(memory, workers))
    held.gate.set()
    for worker in workers:
        worker.terminate()
        await worker.wait()
    return STOCK_WORKERS / (total / 2**30)


async def measure():
    async with rig(DELAY, MOOT_CONCURRENCY=str(WORKSPACES * EACH)) as bench:
        bench.models.rules.clear()
        bench.question, bench.models.remember = QUESTION, False
        running, peak = asyncio.create_task(bench.click_many(await bench.ask_many(WORKSPACES, EACH))), 0
        while not running.done():
            peak = max(peak, psutil.Process(bench.workers[0].pid).memory_info().rss)
            await asyncio.sleep(0.2)
        clicks, _ = running.result()
        in_a_gib = len(clicks) / (peak / 2**30)
        yield Figure("Debates in flight, short turns", in_a_gib, await stock_worker(bench), "per GiB", at_least=200)
