"""One debate, from the click to the verdict."""

from statistics import median

from tests.bench.rig import Figure, one_alone, rig

DELAY, CHAIN = 2, 7  # first answers beside the brief, the options, three rounds, the ruling and the answer


async def measure():
    async with rig(DELAY) as bench:
        seconds = median([await one_alone(bench) for _ in range(3)])
    yield Figure("One debate, click to verdict", seconds, DELAY * CHAIN, "s", at_most=1.03)
