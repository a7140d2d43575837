"""Builds the runtime and the service from the settings. Nothing else wires the parts together."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from redis.exceptions import ConnectionError, RedisError

from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError
from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub
from engine.speakers.local.embedder import Embedder
from jobs.limits.roster import Roster
from jobs.runtime import Runtime
from jobs.service import Service
from jobs.storage import pools
from jobs.storage.connection import PAID_PATIENCE, Connection
from jobs.storage.embedded import EmbeddedError, EmbeddedRedis

WORKER_PATIENCE = PAID_PATIENCE  # for all its commands, since no person waits on them
CLOCK_SECONDS = 30
log = logging.getLogger(__name__)


def roster(settings: Settings, tell: speakers.Tell, *, own_machine: bool) -> Roster:
    """Builds the speakers that the settings name, and tells where the settings came from."""
    tell(f"Settings: {settings.origin}. Models: {', '.join(speakers.model_names(settings))}.")
    # Someone at a terminal sees the warning about the tiny model. A team would only get its nonsense.
    models = speakers.models(settings, tell, may_fall_back=own_machine)
    return Roster(models, speakers.machine_speakers(settings, own_machine=own_machine))


@asynccontextmanager
async def runtime(settings: Settings, roster: Roster | None = None, *, patience: float = 5) -> AsyncIterator[Runtime]:
    """Connects to Redis, starting the embedded one if there is no REDIS_URL."""
    config = settings.config
    search = speakers.search_provider(settings)
    async with AsyncExitStack() as stack:
        url = settings.redis_url
        if not url:
            embedded = EmbeddedRedis(settings.moot_data_dir / "redis")
            url = stack.enter_context(embedded.running())
            stack.callback(asyncio.create_task(_revive(embedded)).cancel)
        async with probing(url) as probe:
            await probe.set_clock()
        # However few slots a worker has, one workspace cannot take them all.
        at_once = min(config.policy.debates_at_once, max(1, settings.moot_concurrency // 2))
        policy = config.policy.model_copy(update={"debates_at_once": at_once})
        connection = Connection(url, patience, settings.moot_redis_connections - pools.SET_ASIDE)
        wired = Runtime(connection, roster or Roster(), policy, config.limits, Fetcher(config.allow_hosts), search)
        wired.search_tool = settings.moot_search == "provider"
        if settings.moot_recall == "meaning":
            wired.meanings.embedder = Embedder(settings.moot_data_dir / "models")
        wired.github = GitHub(settings.github_api_url, settings.github_token)
        wired.secrets = {
            "slack": settings.slack_client_secret or settings.slack_bot_token,
            "discord": settings.discord_token,
        }
        wired.connectors = settings.connectors()
        wired.repositories = config.github_repositories
        stack.push_async_callback(wired.close)
        stack.callback(asyncio.create_task(_keep_time(wired)).cancel)
        await wired.families.recall()
        yield wired


@asynccontextmanager
async def service(settings: Settings, roster: Roster | None = None, *, patience: float = 5) -> AsyncIterator[Service]:
    """Connects and yields the service, for a command that posts to no platform."""
    async with runtime(settings, roster, patience=patience) as wired:
        yield Service(wired)


@asynccontextmanager
async def probing(url: str) -> AsyncIterator[Connection]:
    """Opens a trial connection that gives up soon, and explains a certificate that cannot be verified."""
    probe = Connection(url, patience=2)
    try:
        yield probe
    except ConnectionError as error:
        if "CERTIFICATE_VERIFY_FAILED" not in str(error):
            raise
        raise SettingsError(
            "The certificate of the Redis at REDIS_URL cannot be verified. Put its authority in SSL_CERT_FILE, "
            "or set MOOT_REDIS_SELF_SIGNED=true if it signs its own, as Heroku's does."
        ) from error
    finally:
        await probe.close()


async def _keep_time(wired: Runtime) -> None:
    """Keeps this process's clock in step with Redis's."""
    while True:
        await asyncio.sleep(CLOCK_SECONDS)
        with suppress(RedisError):
            await wired.queues.follow_the_clock()


async def _revive(embedded: EmbeddedRedis) -> None:
    """Starts the embedded Redis again whenever it has died."""
    while True:
        await asyncio.sleep(2)
        try:
            if not embedded.is_running:
                await asyncio.to_thread(embedded.ensure)
        except EmbeddedError as error:
            log.error("%s", error)
