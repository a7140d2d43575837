"""A thousand debates at once: time, memory, CPU and acknowledgements.

Each debate has its own channel, and the time includes the clicks. Slack has a worker for each core, and Discord one.
CPU is the workers' own, with the journal and delivery. Memory is their peak resident size.
"""

import asyncio
import gc
import json
import os
import sys
import time

import psutil

from tests.bench.in_flight import stock_worker
from tests.bench.rig import Figure, rig
from tests.standins.loopback import until

DELAY, WORKSPACES, EACH = 10, 100, 10
DISCORD_SERVERS, DISCORD_EACH = 20, 5  # as many as Discord's limit on a bot's requests lets through in that time
DISCORD_CLICKS_A_SECOND = 20  # on a slow host, more keep the stand-in too busy to hear acknowledgements in time
REPLIES = 7


def cpu(bench):
    processes = {"workers": bench.workers, "serve": [bench.serve], "Redis": [bench.redis.process]}
    processes["stand-ins"] = [psutil.Process()]
    return {name: sum(sum(psutil.Process(p.pid).cpu_times()[:2]) for p in each) for name, each in processes.items()}


async def whole_threads(debates):
    for team, card in debates:  # the last edit and the ballots are delivered in either order
        await team.sees(card, "What do we decide?", 120)
        await until(lambda card=card: "Recommendation" in card.text, 120)
        assert len(team.thread(card)) == REPLIES, team.transcript(card)


async def on_slack():
    async with rig(DELAY, workers=os.cpu_count(), MOOT_CONCURRENCY=str(WORKSPACES * EACH)) as bench:
        alone = await bench.one_alone()
        bodies = [call.body for call in bench.models.calls]
        bench.models.remember = False
        debates = await bench.ask_many(WORKSPACES, EACH)
        gc.freeze()  # their pauses would count against Moot

        before, calls, peak, probes = cpu(bench), bench.models.answered, 0, []
        running = asyncio.create_task(bench.click_many(debates))
        while not running.done():
            team, _ = debates[len(probes) % WORKSPACES]
            probes.append(asyncio.create_task(team.moot("bo", "help")))
            peak = max(peak, sum(psutil.Process(each.pid).memory_info().rss for each in bench.workers))
            await asyncio.sleep(0.2)
        await whole_threads(debates)
        used = {name: seconds - before[name] for name, seconds in cpu(bench).items()}
        print("CPU seconds under load:", {name: round(seconds, 1) for name, seconds in used.items()}, file=sys.stderr)
        a_call = used["workers"] / (bench.models.answered - calls)
        clicks, seconds = running.result()
        acks = sorted(request.acknowledged_after for request in [*clicks, *await asyncio.gather(*probes)])

        yield Figure("1,000 debates at once, Slack", seconds, alone, "s", at_most=1.25)
        slow_ack = acks[int(0.99 * len(acks))]
        yield Figure("Acknowledgement under that load, p99", slow_ack * 1e3, 3_000, "ms", at_most=0.1)
        in_a_gib = len(debates) / (peak / 2**30)
        yield Figure("Debates in flight under that load", in_a_gib, await stock_worker(bench), "per GiB", at_least=200)
        yield Figure("Worker CPU for a call, Slack", a_call * 1e3, await langgraph(bench, bodies), "ms", at_most=2)


async def on_discord():
    async with rig(DELAY, "Discord") as bench:
        alone = await bench.one_alone()
        bodies, bench.models.remember = [call.body for call in bench.models.calls], False
        debates = await bench.ask_many(DISCORD_SERVERS, DISCORD_EACH)
        before, calls = cpu(bench), bench.models.answered
        _, seconds = await bench.click_many(debates, DISCORD_CLICKS_A_SECOND)
        await whole_threads(debates)
        a_call = (cpu(bench)["workers"] - before["workers"]) / (bench.models.answered - calls)
        yield Figure(f"{len(debates)} debates at once, Discord", seconds, alone, "s", at_most=1.25)
        baseline = await langgraph(bench, bodies, len(debates))
        yield Figure("Worker CPU for a call, Discord", a_call * 1e3, baseline, "ms", at_most=2)


async def measure():
    for figures in (on_slack(), on_discord()):
        async for figure in figures:
            yield figure


async def langgraph(bench, bodies, debates=WORKSPACES * EACH):
    """Milliseconds of CPU a call."""
    bench.models.delay, began = DELAY, time.time()
    (bench.moot.folder / "bodies.json").write_text(json.dumps(bodies))
    process = await bench.moot.spawn("langgraph", debates, command=[sys.executable, "-m", "tests.bench.baselines"])
    assert await process.wait() == 0, process.log.read_text()
    print(f"LangGraph took {time.time() - began:.0f} s", file=sys.stderr)
    return float(process.log.read_text().split()[-1]) * 1e3
