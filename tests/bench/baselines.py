"""The release that Moot is measured against. It runs on the packages that are installed."""

import shutil
from pathlib import Path

from tests.bench.rig import unpack

RELEASE = "079a40b"
TREE = Path(__file__).parents[2]
# The release keeps its own rig and stand-ins, whose replies fit its prompts. These give it today's load and latency.
SHARED = ("tests/bench/hundred_debates.py", "tests/standins/loopback.py")


def unpack_release(folder):
    tree = Path(unpack(RELEASE, folder))
    for path in SHARED:
        shutil.copy(TREE / path, tree / path)
    return tree
