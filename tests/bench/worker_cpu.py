"""A worker's CPU for a debate, with its journal and delivery, against the release.

The release argues three rounds whether or not the first answers split, so it is the baseline of both kinds of debate.
All three run side by side, since a shared host's speed varies by a third from one minute to the next.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.bench.baselines import TREE, unpack_release
from tests.bench.rig import PLATFORMS, ROUND_TRIP, Figure


async def milliseconds(tree, platform, *kind):
    command = [sys.executable, "-m", "tests.bench.hundred_debates", platform, str(ROUND_TRIP), *kind]
    process = await asyncio.create_subprocess_exec(*command, cwd=tree, stdout=asyncio.subprocess.PIPE)
    printed, _ = await process.communicate()
    assert process.returncode == 0
    return float(printed) * 1e3


async def measure():
    with tempfile.TemporaryDirectory() as folder:
        release = unpack_release(Path(folder))
        for platform in PLATFORMS:
            released, no_split, rounds = await asyncio.gather(
                milliseconds(release, platform), milliseconds(TREE, platform, "no-split"), milliseconds(TREE, platform)
            )
            yield Figure(f"Worker CPU for a debate with no split, {platform}", no_split, released, "ms", at_most=0.5)
            yield Figure(f"The same with three rounds, {platform}", rounds, released, "ms", at_most=0.8)
