"""Every scenario here runs on both platforms. Most share one `moot serve` and one worker, each in a team of its own."""

from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from jobs.storage import keys
from jobs.storage.indexes import Indexes
from tests.deployment import ADMINS, Deployment, RedisServer
from tests.standins.discord_api import Discord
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
    yield (team := await platform.new_team())
    for entry in await Indexes(world.redis.connection).oldest_first(team.workspace):
        await world.redis.store.delete(team.workspace, entry.debate)  # or its calls and posts would reach the next test
    await world.redis.client.delete(keys.due(keys.RUN_QUEUE))  # and so would those of a debate in a direct message
    assert platform.violations == []
    assert '"level": "error"' not in world.moot.logs[logged:], world.moot.logs[logged:]


@pytest.fixture
def ai(world, team):
    return world.models
