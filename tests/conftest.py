import signal
from contextlib import AsyncExitStack
from importlib import import_module

import pytest
from hypothesis import settings

from tests.chamber import Chamber
from tests.deployment import Deployment, RedisServer
from tests.standins.chrome import Chrome
from tests.standins.discord_api import Discord
from tests.standins.github import GitHub
from tests.standins.models import Models
from tests.standins.slack import Slack
from tests.standins.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children


def pytest_collection_modifyitems(items):
    """Puts the longest tests first, or the run would end with every other process waiting for them."""
    items.sort(key=lambda item: item.path.parent.name not in ("chaos", "privacy"))


@pytest.fixture
async def models():
    import_module("tests.preloaded")  # on a busy machine, importing an SDK could outlast the first call's time limit
    async with Models() as server:
        yield server


@pytest.fixture
async def web():
    async with Web() as server:
        yield server


@pytest.fixture
async def github():
    async with GitHub() as server:
        yield server


@pytest.fixture
async def chrome(tmp_path):
    async with Chrome(tmp_path / "profile") as browser:
        yield browser


@pytest.fixture
async def redis(tmp_path):
    async with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
async def slack():
    async with Slack() as server:
        yield server
        assert server.violations == []


@pytest.fixture
async def discord():
    async with Discord() as server:
        yield server
        assert server.violations == []


@pytest.fixture(params=["slack", "discord"])
def platform(request, slack, discord):
    return {"slack": slack, "discord": discord}[request.param]


@pytest.fixture
async def deploy(tmp_path):
    """Makes a deployment of the test's own."""
    async with AsyncExitStack() as stack:
        yield lambda *stand_ins, **settings: stack.enter_async_context(Deployment(tmp_path, *stand_ins, **settings))


@pytest.fixture
async def terminal(deploy, models):
    """A machine with models and an embedded Redis."""
    return await deploy(models)


@pytest.fixture
async def chamber(models):
    yield (chamber := Chamber(models))
    for speaker in chamber.stage.speakers.values():
        await speaker.close()
