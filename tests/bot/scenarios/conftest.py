"""Every scenario here runs on both platforms. Most share one `moot serve` and one worker, each in a team of its own."""

from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from jobs.storage import keys
from jobs.storage.indexes import Indexes
from tests.bot.scenarios.steps import no_debate_is_run
from tests.deployment import ADMINS, Deployment, RedisServer
from tests.standins.discord_api import Discord
from tests.standins.loopback import until
from tests.standins.models import Models
from tests.standins.slack import Slack
from tests.standins.web import Web


@pytest.fixture(scope="session")
async def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    async with AsyncExitStack() as stack:
        servers = {
            "slack": Slack(),
            "discord": Discord(),
            "models": Models(),
            "web": Web(),
            "redis": RedisServer(folder),
        }
        world = SimpleNamespace(**{name: await stack.enter_async_context(each) for name, each in servers.items()})
        world.discord.privileged_allowed = True
        config = f'discord_message_content = true\nallow_hosts = ["127.0.0.1:{world.web.port}"]\n{ADMINS}'
        config += "debates_per_person_per_hour = 1_000\n[policy.deployment]\ndaily_usd = 10_000\n"  # for all scenarios
        settings = {"REDIS_URL": world.redis.url, "MOOT_SEARCH": "searxng", "SEARXNG_URL": world.web.url}
        world.moot = await stack.enter_async_context(
            Deployment(folder, world.slack, world.discord, world.models, config=config, **settings)
        )
        await world.moot.start()
        yield world


async def end_debates(world, team):
    """Deletes the test's debates and waits for their runs to end, so that no call of theirs reaches the next test."""
    redis = world.redis
    direct = [name async for name in redis.client.sscan_iter(keys.WORKSPACES, "discord:dm-*")]
    for workspace in (team.workspace, *direct):
        for entry in await Indexes(redis.connection).oldest_first(workspace):
            await redis.store.delete(workspace, entry.debate)
    for rule in world.models.rules:
        if rule.gate:
            rule.gate.set()
    await until(lambda: no_debate_is_run(world))


@pytest.fixture(params=["slack", "discord"])
async def team(request, world):
    platform, logged = getattr(world, request.param), len(world.moot.logs)
    for stale in (
        world.models.rules,
        world.models.calls,
        world.web.pages,
        platform.faults,
        platform.holds,
        platform.violations,
    ):
        stale.clear()
    world.models.questions = []
    yield (team := await platform.new_team())
    await end_debates(world, team)
    assert platform.violations == []
    assert '"level": "error"' not in world.moot.logs[logged:], world.moot.logs[logged:]


@pytest.fixture
def ai(world, team):
    return world.models
