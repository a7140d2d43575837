"""A debate with no split in the terminal and through MCP, on four pages of text and on forty.

Each figure is the median of three tries, at 2 s a call. The baseline is the three calls that wait for one another.
The terminal's time includes its start and its own Redis. It and an MCP server's first debate import both models' SDKs.
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.bench import speech
from tests.bench.latency import DELAY, NO_SPLIT, TRIES
from tests.bench.rig import QUESTION, Figure
from tests.bot.test_mcp import connected
from tests.deployment import Deployment
from tests.standins.models import Models

MODE = "cross-model"


async def in_the_terminal(moot, text):
    (moot.folder / "notes.txt").write_text(text)
    began = time.time()
    ran = await moot.run("run", QUESTION, "--mode", MODE, "--file", "notes.txt", "--json")
    assert json.loads(ran.out)["verdict"], ran
    return time.time() - began


async def through_mcp(call, text):
    began = time.time()
    status = await call("debate", question=QUESTION, mode=MODE, context=text)
    assert status["status"] == "finished", status
    return time.time() - began


async def one_of_each(moot, text):
    seconds = {"terminal": await in_the_terminal(moot, text)}
    async with connected(moot) as call:
        await call("list")
        seconds["first through MCP"] = await through_mcp(call, text)
        seconds["later through MCP"] = await through_mcp(call, text)
    return seconds


async def measure():
    for pages in (4, 40):
        text = speech.prose(500 * pages)
        with tempfile.TemporaryDirectory() as folder:
            async with Models(DELAY) as models, Deployment(Path(folder), models) as moot:
                speech.at_length(models)
                models.agree = True
                tries = [await one_of_each(moot, text) for _ in range(TRIES)]
        for way in tries[0]:
            seconds = median(each[way] for each in tries)
            yield Figure(f"A debate with no split on {pages} pages, {way}", seconds, DELAY * NO_SPLIT, "s", at_most=1.2)
