"""How long a command takes to begin, against the first release."""

import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from tests.bench.rig import QUESTION, Figure, unpack_first_release
from tests.deployment import Deployment
from tests.standins.models import Models

TRIES = 7


async def to_help(moot, models, code):
    began = time.time()
    assert (await moot.run("--help", **code)).code == 0
    return time.time() - began


async def to_first_call(moot, models, code, **settings):
    models.calls.clear()
    with tempfile.TemporaryDirectory() as data:
        began = time.time()
        ran = await moot.run("run", QUESTION, "--json", MOOT_DATA_DIR=data, **code, **settings)
    assert ran.code == 0, ran.err
    return models.calls[0].at - began


MEASURES = {
    "`moot --help`": to_help,
    "`moot run` to its first call": to_first_call,
    "The same with Anthropic alone": partial(to_first_call, MOOT_MODELS="anthropic:claude-test"),
}


async def measure():
    with tempfile.TemporaryDirectory() as name:
        releases = [{}, {"PYTHONPATH": unpack_first_release(Path(name))}]
        async with Models() as models, Deployment(Path(name), models) as moot:
            for what, timed in MEASURES.items():
                # In turns, and without the first, which compiles the code.
                _, *pairs = [[await timed(moot, models, code) for code in releases] for _ in range(1 + TRIES)]
                yield Figure(what, *map(median, zip(*pairs, strict=True)), "s", at_most=0.5)
