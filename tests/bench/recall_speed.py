"""Search by meaning, and the picking of past decisions, at 20,000 decisions in 100 channels, a third of them private.

The vectors are those of the record in decisions/recall, each stored forty times with a little noise.
Each figure is the median of seven tries, after one that loads the model and the vectors.
"""

import asyncio
import time
from statistics import median

import numpy as np

from engine.speakers.local.embedder import Embedder
from jobs.storage import keys
from jobs.storage.vectors import packed
from tests.bench.archive import SPREAD, SPREAD_TRIES, fill, first_debate, many_channels, seconds
from tests.bench.recall import read
from tests.bench.rig import PLATFORMS, ROUND_TRIP, Figure, rig


async def store_vectors(bench, workspace, vectors):
    noise = np.random.default_rng(0)
    unembedded, embedded, stored = (
        keys.of_workspace(workspace, each) for each in ("unembedded", "embedded", "vectors")
    )
    async with bench.redis.client.pipeline(transaction=False) as pipe:
        for number, member in enumerate(await bench.redis.client.zrange(unembedded, 0, -1)):
            pipe.hset(stored, member, packed(vectors[number % len(vectors)] + noise.normal(0, 0.005, (2, 384))))
            pipe.zadd(embedded, {member: number + 1})
        await pipe.delete(unembedded).execute()


async def to_the_first_call(bench, team, channel, question):
    card = await team.ask(f"asker{time.time_ns()}", question, channel)
    before = len(bench.models.calls)
    click = await team.press("ana", card, card.buttons["Full debate"])
    await team.sees(card, "What do we decide?")
    return bench.models.calls[before].at - click.at


async def on(platform, vectors):
    questions = [each["question"] for each in read("record")]
    async with rig(0, platform, MOOT_RECALL="meaning") as bench:
        embedder = Embedder(bench.moot.folder / "data" / "models")
        assert await embedder.start()
        vectors += [np.array(await embedder.embed(each)) for each in questions[len(vectors) :]]
        await embedder.close()
        team, _, model = await first_debate(bench)
        readers = [f"reader{number}" for number in range(SPREAD_TRIES)]
        channels = await many_channels(bench, platform, team, readers)

        async def picking(tries):
            return median([await to_the_first_call(bench, team, channels[6 * n], questions[n]) for n in tries])

        few = await picking(range(SPREAD_TRIES))
        await fill(bench, model, range(SPREAD), channels)
        await store_vectors(bench, team.workspace, vectors)
        while "by words alone" in (await (await team.moot("ana", "search", "printers")).told()).text:
            await asyncio.sleep(1)
        await picking([SPREAD_TRIES])
        asked = [each["ask"] for each in read("tuning")]
        search = await seconds(lambda n: team.moot(readers.pop(), "search", asked[n]), SPREAD_TRIES)
        many = await picking(range(SPREAD_TRIES + 1, 2 * SPREAD_TRIES + 1))
    yield Figure(f"Search by meaning, 20,000 debates in 100 channels, {platform}", search, ROUND_TRIP, "s", at_most=4)
    yield Figure(f"Time that they add before a debate's first call, {platform}", many - few, ROUND_TRIP, "s", at_most=4)


async def measure():
    vectors = []
    for platform in PLATFORMS:
        async for figure in on(platform, vectors):
            yield figure
