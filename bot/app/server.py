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

from bot.app import bootstrap, durability, platforms, signals
from bot.app.health import FrontEnds, healthz, offer_metrics
from bot.app.logs import start_logging
from bot.chat.platform import FrontEnd, Platform
from bot.chat.shutdown import Requests
from bot.settings.ids import names_in
from bot.settings.settings import Settings, SettingsError
from jobs.runtime import Runtime, cancel_all
from jobs.service import Service
from jobs.storage.keys import shared_queues
from jobs.worker.process import working

# Hosts commonly allow 30 seconds after SIGTERM.
FINISHING_SECONDS = 18  # for the requests under way
TELLING_SECONDS = 4  # for the answers to those that were cut short
log = logging.getLogger(__name__)


@asynccontextmanager
async def _process(settings: Settings, chats: dict[str, Platform], *, works: bool) -> AsyncIterator[Runtime]:
    """Starts what both processes need: logs, Redis, publishers, metrics and signals, and with `works` a worker."""
    start_logging()
    with suppress(ValueError, OSError):  # every call under way is an open socket
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536) if hard > 0 else 10_240), hard))
    await durability.require(settings)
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
            offer_metrics(runtime, settings.metrics_host, settings.moot_metrics_port)
        for number in (*signals.endings(), signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, runtime.stopping.set)
        for model in roster.models:
            model.cost(1, 1)  # loads the price list now, and not while someone waits
        if works:
            await roster.warm_up()
            worker = await stack.enter_async_context(AsyncExitStack())
            await worker.enter_async_context(working(runtime, shared_queues(chats), settings.moot_concurrency))
            # The worker's last seconds run beside those of the front ends, since the host allows no time for both.
            retiring = asyncio.create_task(_retire(runtime, worker))
            stack.push_async_callback(asyncio.wait_for, retiring, None)
            stack.callback(runtime.stopping.set)
            log.info("worker ready")
        else:  # a model reads mentions and private answers in this process
            for model in roster.models[:1]:
                if not model.ref.weak:
                    runtime.spawn(model.warm_up())
        gc.freeze()  # what start-up loaded is never garbage, and need not be scanned again
        yield runtime
        log.info("stopping")


async def _retire(runtime: Runtime, worker: AsyncExitStack) -> None:
    """Closes the worker as soon as the process begins to stop."""
    await runtime.stopping.wait()
    await worker.aclose()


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
        requests = Requests()
        requests.watch()
        app = web.Application()
        state = FrontEnds(chats)
        front_ends = {name: platform.front_end(Service(runtime), app) for name, platform in chats.items()}
        app.router.add_get("/healthz", partial(healthz, runtime, state))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.host, settings.port, backlog=1_024).start()
        except OSError as error:
            raise SettingsError(f"Port {settings.port} cannot be used: {error.strerror}. Set PORT.") from error
        log.info("listening on %s:%s", *runner.addresses[0][:2])
        tasks = [asyncio.create_task(_keep_up(name, run, state)) for name, run in front_ends.items()]
        await runtime.stopping.wait()
        await _answer_the_last(requests, runner)
        await cancel_all(tasks)  # discord.py can lose a cancellation while it reconnects
        await requests.finish(1)  # any that came as the sockets closed


async def _answer_the_last(requests: Requests, runner: web.AppRunner) -> None:
    """Finishes the requests under way, or tells their senders. Sockets stay open, since Discord's answers need that."""
    log.info("finishing the requests under way")
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGINT, requests.cut_short)  # a second Ctrl-C
    deadline = loop.time() + FINISHING_SECONDS
    await runner.cleanup()
    await requests.finish(deadline - loop.time())
    requests.cut_short()
    await requests.finish(TELLING_SECONDS)


async def _keep_up(name: str, run: FrontEnd, state: FrontEnds) -> None:
    """Runs one platform's front end, and starts it again after each failure, so that the other is not stopped."""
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
