"""The two long-running processes: `moot serve` and `moot worker`."""

import asyncio
import gc
import logging
import resource
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from aiohttp import web

from bot.app import bootstrap, platforms
from bot.app.logs import start_logging
from bot.app.watching import FrontEnds, healthz, offer_metrics
from bot.chat.platform import FrontEnd, Platform
from bot.settings.ids import names_in
from bot.settings.settings import Settings, SettingsError
from jobs.runtime import Runtime
from jobs.service import Service
from jobs.storage.keys import shared_queues
from jobs.worker.process import working

log = logging.getLogger(__name__)


@asynccontextmanager
async def _process(settings: Settings, chats: dict[str, Platform], *, works: bool) -> AsyncIterator[Runtime]:
    start_logging()
    with suppress(ValueError, OSError):  # every call under way is an open socket
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536) if hard > 0 else 10_240), hard))
    roster = bootstrap.roster(settings, partial(log.info, "%s"), own_machine=False)
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(
            bootstrap.runtime(settings, roster, patience=bootstrap.WORKER_PATIENCE if works else 10)
        )
        for name, platform in chats.items():
            for fault in platform.faults_in_keys():
                log.error("%s", fault)
            runtime.publishers[name] = platform.publisher(Service(runtime))
        if settings.moot_metrics_port:
            offer_metrics(runtime, settings.moot_host, settings.moot_metrics_port)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, runtime.stopping.set)
        for model in roster.models:
            model.cost(1, 1)  # loads the price list now, and not while someone waits
        if works:
            await roster.warm_up()
            await stack.enter_async_context(working(runtime, shared_queues(chats), settings.moot_concurrency))
            log.info("worker ready")
        gc.freeze()  # what start-up loaded is never garbage, and need not be scanned again
        yield runtime
        log.info("stopping")


async def work(settings: Settings) -> None:
    async with _process(settings, platforms.configured(settings), works=True) as runtime:
        await runtime.stopping.wait()


async def serve(settings: Settings) -> None:
    chats = platforms.configured(settings)
    platforms.require_servable(settings, chats)
    faults = [platform.faults_in_keys() for platform in chats.values()]
    if all(faults):  # otherwise the platform that is in order is served
        raise SettingsError("\n".join(fault for found in faults for fault in found))
    async with _process(settings, chats, works=not settings.redis_url) as runtime:
        for name in names_in(settings.config.policy):
            log.error("%s; `moot doctor` finds the id to put in its place", name)
        app = web.Application()
        state = FrontEnds(chats)
        front_ends = {name: platform.front_end(Service(runtime), app) for name, platform in chats.items()}
        app.router.add_get("/healthz", partial(healthz, runtime, state))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.moot_host, settings.port, backlog=1_024).start()
        except OSError as error:
            raise SettingsError(f"Port {settings.port} cannot be used: {error.strerror}. Set PORT.") from error
        tasks = [asyncio.create_task(_keep_up(name, run, state)) for name, run in front_ends.items()]
        await runtime.stopping.wait()
        await runner.cleanup()
        await asyncio.sleep(1)  # requests that were acknowledged reach the journal
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _keep_up(name: str, run: FrontEnd, state: FrontEnds) -> None:
    """One platform's failure never stops the other."""
    pause = 1

    def connected() -> None:
        nonlocal pause
        state.running[name] = True
        state.have_connected.add(name)
        pause = 1
        log.info("%s ready", name)

    while True:
        try:
            await run(connected)
        except Exception:
            log.exception("%s is down; `moot doctor` can say why", name)
        state.running[name] = False
        pause = min(2 * pause, 300)
        await asyncio.sleep(pause)
