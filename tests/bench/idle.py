"""What a worker with nothing to do asks of Redis, and how soon it takes over all the same."""

import asyncio
import tempfile
import time
from pathlib import Path

from tests.bench.rig import Figure, rig, unpack_first_release
from tests.deployment import Deployment, RedisServer
from tests.standins.discord_api import Discord
from tests.standins.loopback import until
from tests.standins.models import Models
from tests.standins.slack import Slack

SECONDS, TAKEOVERS = 60, 3


async def commands_a_second(*, released):
    """As Redis counts them, with those inside scripts. The worker serves both platforms."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        code = {"PYTHONPATH": unpack_first_release(folder)} if released else {}
        async with (
            Slack() as slack,
            Discord() as discord,
            Models() as models,
            RedisServer(folder) as redis,
            Deployment(folder, slack, discord, models, REDIS_URL=redis.url, **code) as moot,
        ):
            await moot.worker()
            await asyncio.sleep(5)
            before = (await redis.client.info())["total_commands_processed"]
            await asyncio.sleep(SECONDS)
            return ((await redis.client.info())["total_commands_processed"] - before - 1) / SECONDS


async def takeover(bench):
    """From the kill of a debate's worker until an idle one has made its calls again."""
    held = bench.models.hold(lambda call: call.round == 1)
    team = await bench.platform.new_team()
    _, verdict = await bench.click(team, await team.ask("ana", bench.question))
    await until(lambda: held.hits == 2)
    busy, bench.workers = bench.workers[0], [await bench.moot.worker()]
    await bench.moot.stop(busy)
    killed = time.monotonic()
    await until(lambda: held.hits == 4)
    seconds = time.monotonic() - killed
    held.gate.set()
    await verdict
    return seconds


async def measure():
    rates = await asyncio.gather(commands_a_second(released=False), commands_a_second(released=True))
    yield Figure("Redis commands of an idle worker", *rates, "a second", at_most=0.2)
    async with rig(0) as bench:
        slowest = max([await takeover(bench) for _ in range(TAKEOVERS)])
    yield Figure("Takeover by an idle worker", slowest, 15, "s", at_most=1)
