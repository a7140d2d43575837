"""A thousand debates at once: time, memory, CPU and acknowledgements."""

import asyncio
import gc
import json
import sys
import time

import psutil
from redis import Redis
from rq import Queue

from tests.bench.rig import QUESTION, Figure, click_to_verdict, one_alone, rig
from tests.standins.loopback import until

DELAY, WORKSPACES, EACH, CLICKS_A_SECOND = 10, 100, 10, 200
STOCK_WORKERS = 4
REPLIES = 7


def cpu(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def memory(process):
    """Proportional set size, so that pages shared with a fork count once."""
    root = psutil.Process(process.pid)
    return sum(each.memory_full_info().pss for each in [root, *root.children(recursive=True)])


async def measure():
    async with rig(DELAY, MOOT_CONCURRENCY=str(WORKSPACES * EACH)) as bench:
        alone = await one_alone(bench)
        bodies, bench.models.remember = [call.body for call in bench.models.calls], False
        teams = [await bench.slack.new_team() for _ in range(WORKSPACES)]
        debates = []
        for _ in range(EACH):
            cards = await asyncio.gather(*[team.ask("ana", QUESTION, await team.new_channel()) for team in teams])
            debates += zip(teams, cards, strict=True)
        gc.freeze()  # the stand-ins' own pauses would count against Moot

        async def debate(number, team, card):
            await asyncio.sleep(number / CLICKS_A_SECOND)
            return await click_to_verdict(bench, team, card)

        others = {"serve": bench.serve, "Redis": bench.redis.process, "stand-ins": psutil.Process()}
        before, calls, peak, probes = (
            {name: cpu(each) for name, each in {"worker": bench.worker, **others}.items()},
            bench.models.answered,
            0,
            [],
        )
        running = asyncio.gather(*(debate(number, *each) for number, each in enumerate(debates)))
        while not running.done():
            probes.append(asyncio.create_task(teams[len(probes) % WORKSPACES].moot("bo", "help")))
            peak = max(peak, psutil.Process(bench.worker.pid).memory_info().rss)
            await asyncio.sleep(0.2)
        for team, card in debates:  # the last edit and the ballots are delivered in either order
            await until(lambda card=card: "Recommendation" in card.text, 120)
            await until(lambda team=team, card=card: len(team.thread(card)) >= REPLIES, 120)
        used = {name: cpu(each) - before[name] for name, each in {"worker": bench.worker, **others}.items()}
        print("CPU seconds under load:", {name: round(seconds, 1) for name, seconds in used.items()}, file=sys.stderr)
        for team, card in debates:
            assert len(team.thread(card)) == REPLIES, [reply.text[:40] for reply in team.thread(card)]
        per_call = used["worker"] / (bench.models.answered - calls)
        clicks, posted = zip(*running.result(), strict=True)
        acks = sorted(request.acknowledged_after for request in [*clicks, *await asyncio.gather(*probes)])

        yield Figure("1,000 debates, first click to last verdict", max(posted) - clicks[0].at, alone, "s", at_most=1.25)
        yield Figure(
            "Acknowledgement under that load, p99", acks[int(0.99 * len(acks))] * 1e3, 3_000, "ms", at_most=0.1
        )
        yield Figure(
            "Debates in flight", len(debates) / (peak / 2**30), await stock_worker(bench), "per GiB", at_least=200
        )
        yield Figure(
            "Worker CPU for a model call", per_call * 1e3, await langgraph(bench, bodies) * 1e3, "ms", at_most=2
        )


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


async def langgraph(bench, bodies):
    bench.models.delay, began = DELAY, time.time()
    (bench.moot.folder / "bodies.json").write_text(json.dumps(bodies))
    process = await bench.moot.spawn(
        "langgraph", str(WORKSPACES * EACH), command=[sys.executable, "-m", "tests.bench.baselines"]
    )
    assert await process.wait() == 0, process.log.read_text()
    print(f"LangGraph took {time.time() - began:.0f} s", file=sys.stderr)
    return float(process.log.read_text().split()[-1])
