"""One debate, from the click to its first take and to its verdict.

Each figure is the median of three tries. The baselines are one call, and the calls that wait for one another: seven
with a split, and three without.
"""

import time
from statistics import median

from tests.bench.rig import PLATFORMS, Figure, rig
from tests.standins.loopback import until

DELAY, CHAIN = 2, 7  # first answers beside the brief, the options, three rounds, the ruling and the answer
NO_SPLIT = 3  # first answers beside the brief, the challenge, and the ruling with its answer
TRIES = 3


async def timed(bench):
    team = await bench.platform.new_team()
    card = await team.ask("ana", bench.question)
    click, verdict = await bench.click(team, card)
    await until(lambda: "First take" in card.text, pause=0.002)
    return time.time() - click.at, await verdict - click.at


async def measure():
    for platform in PLATFORMS:
        async with rig(DELAY, platform) as bench:
            takes, verdicts = zip(*[await timed(bench) for _ in range(TRIES)], strict=True)
            assert len(bench.models.asked_for("readings")) == 3 * TRIES  # each round's quotations were found
            bench.models.agree = True
            _, agreed = zip(*[await timed(bench) for _ in range(TRIES)], strict=True)
        yield Figure(f"Click to the first take, {platform}", median(takes), DELAY, "s", at_most=1.1)
        yield Figure(f"Click to verdict, {platform}", median(verdicts), DELAY * CHAIN, "s", at_most=1.03)
        yield Figure(f"The same with no split, {platform}", median(agreed), DELAY * NO_SPLIT, "s", at_most=1.05)
