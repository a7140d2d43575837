"""How long a command takes, against the release. Each starts its own Redis, on a folder with a few decisions.

`moot run` spends nearly all its time on imports, and the provider's SDK is a third to over half of that.
"""

import asyncio
import json
import signal
import tempfile
import time
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median

from tests.bench.baselines import TREE, unpack_release
from tests.bench.rig import QUESTION, Figure
from tests.deployment import MOOT, Deployment
from tests.standins.loopback import until
from tests.standins.models import Models

TRIES = 5
DECISIONS = TREE / "tests/released/format_1/export.jsonl"
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


async def to_first_call(model, moot):
    (models,) = moot.stand_ins
    models.calls.clear()
    moot.env["MOOT_MODELS"] = model
    began = time.time()
    process = await moot.spawn("run", QUESTION, "--json")
    await until(lambda: models.calls, explain=process.log.read_text)
    await moot.stop(process, signal.SIGTERM)
    return models.calls[0].at - began


async def to_its_end(arguments, moot):
    began = time.time()
    ran = await moot.run(*arguments)
    assert ran.code == 0 and "GraphQL" in ran.out, ran
    return time.time() - began


async def to_first_answer(moot):
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    began = time.time()
    process = await asyncio.create_subprocess_exec(*MOOT, "mcp", env=moot.env, cwd=moot.folder, **pipes)
    process.stdin.write(f"{json.dumps(request)}\n".encode())
    assert "result" in json.loads(await process.stdout.readline())
    seconds = time.time() - began
    process.stdin.close()
    await process.wait()
    return seconds


MEASURES = {
    "`moot list`": partial(to_its_end, ["list"]),
    "`moot search`": partial(to_its_end, ["search", "GraphQL"]),
    "`moot mcp` to its first answer": to_first_answer,
    "`moot run` to its first call, OpenAI": partial(to_first_call, "openai:gpt-test"),
    "`moot run` to its first call, Anthropic": partial(to_first_call, "anthropic:claude-test"),
}


async def measure():
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        models = await stack.enter_async_context(Models())
        models.hold(lambda call: True)
        deployments = []
        for name, tree in (("today", TREE), ("released", unpack_release(folder))):
            (folder / name).mkdir()
            moot = await stack.enter_async_context(Deployment(folder / name, models, PYTHONPATH=str(tree)))
            assert (await moot.run("import", DECISIONS)).code == 0
            deployments.append(moot)
        for what, timed in MEASURES.items():
            # In turns, and without the first, which compiles the code.
            _, *pairs = [[await timed(moot) for moot in deployments] for _ in range(1 + TRIES)]
            yield Figure(what, *map(median, zip(*pairs, strict=True)), "s", at_most=0.5)
