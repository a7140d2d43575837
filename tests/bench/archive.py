"""List, search and vote as the archive grows tenfold, all of it in one workspace.

Each figure is the median of 60 tries, from the request to the private answer.
"""

import asyncio
import random
import time
from itertools import accumulate
from statistics import median

from engine.record import events as ev
from engine.record.state import Debate
from jobs.storage import indexes, keys
from tests.bench.rig import QUESTION, Figure, rig

SIZES, TRIES = (10_000, 100_000), 60
WORDS = [f"word{number}" for number in range(5_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


async def fill(bench, model, numbers):
    """Copies of a real journal, each with a question of its own. One in ten still has its vote open."""
    draws, later = random.Random(numbers.start), model.events[1:]
    stored, ruled, closed = [event.model_dump_json() for event in later], model.last(ev.Ruled), ev.VoteClosed()
    async with bench.redis.client.pipeline(transaction=False) as pipe:
        for number in numbers:
            question = " ".join(draws.choices(WORDS, cum_weights=ZIPF, k=8))
            opened = model.opened.model_copy(
                update={"id": f"{number:010x}", "question": question, "at": model.opened.at - number}
            )
            debate, ending = Debate(opened), [closed] * bool(number % 10)
            for command in (each for event in (opened, ruled, *ending) for each in indexes.update(debate, event)):
                pipe.execute_command(*command)
            journal = [opened.model_dump_json(), *stored, *(event.model_dump_json() for event in ending)]
            pipe.rpush(keys.of_debate(debate.workspace, debate.id, "log"), *journal)
            pipe.hset(keys.of_debate(debate.workspace, debate.id, "meta"), "phase", "decided" if ending else "voting")
            if len(pipe) > 10_000:
                await pipe.execute()
        await pipe.execute()
    while (await bench.redis.client.info("persistence"))["aof_rewrite_in_progress"]:
        await asyncio.sleep(0.5)


async def seconds(act):
    taken = []
    for number in range(TRIES):
        request = await act(number)
        taken.append((await request.told()).at - request.at)
    return median(taken)


async def measure():
    async with rig(0) as bench:
        team = await bench.platform.new_team()
        ballot = await team.sees(await team.ask("ana", QUESTION, mode="quick"), "What do we decide?")
        (entry,) = await bench.redis.client.zrange(keys.of_workspace(team.workspace, "all"), 0, -1)
        model = await bench.redis.store.load(team.workspace, entry.partition("|")[2])
        acts = {
            "List": lambda n: team.moot("bo", "list"),
            "Search": lambda n: team.moot("bo", "search", f"{WORDS[n % 20]} {WORDS[n]}"),  # the commonest words
            "Vote": lambda n: team.click(f"voter{time.time_ns()}", ballot, "REST"),
        }
        results = []
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            await fill(bench, model, range(start, size))
            results.append({name: await seconds(act) for name, act in acts.items()})
    for name in acts:
        yield Figure(f"{name} with 100,000 debates", results[1][name] * 1e3, results[0][name] * 1e3, "ms", at_most=2)
