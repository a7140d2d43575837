"""One debate, from the click to the verdict."""

from statistics import median

from tests.bench.rig import Figure, one_alone, rig

DELAY, CHAIN = 2, 5  # the brief, three rounds and the ruling


async def measure():
    async with rig(DELAY) as bench:
        seconds = median([await one_alone(bench) for _ in range(3)])
    yield Figure("One debate, click to verdict", seconds, DELAY * CHAIN, "s", at_most=1.03)
