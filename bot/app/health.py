"""Serves `/healthz`, and the same facts as Prometheus metrics."""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from aiohttp import web
from prometheus_client import REGISTRY, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bot.chat.platform import Platform
from jobs.runtime import Runtime
from jobs.service.health import Health, examine

log = logging.getLogger(__name__)


@dataclass
class FrontEnds:
    platforms: dict[str, Platform]
    running: dict[str, bool] = field(default_factory=dict)  # once its first try to connect has ended
    have_connected: set[str] = field(default_factory=set)


async def healthz(runtime: Runtime, front_ends: FrontEnds, _: web.Request) -> web.Response:
    """Answers 200, or 503 if this process cannot serve.

    Other problems are only listed, since a host may restart a process that answers 503, which would not mend them.
    """
    platforms = front_ends.platforms
    health = await examine(runtime, list(platforms))
    live = {
        name: running and await platforms[name].is_connected() for name, running in list(front_ends.running.items())
    }
    # A platform that never came up, as with a wrong token, does not take the other out of service.
    serving = len(live) == len(platforms) and any(live.values()) and all(map(live.get, front_ends.have_connected))
    body: dict[str, object] = {"redis": health.stores, **live}
    if health.problems:
        body["problems"] = health.problems
    return web.json_response(body, status=200 if health.stores and serving else 503)


def offer_metrics(runtime: Runtime, host: str, port: int) -> None:
    REGISTRY.register(_HealthCollector(runtime))
    server, _ = start_http_server(port, host)
    log.info("metrics on %s:%s", *server.server_address[:2])


class _HealthCollector(Collector):
    """Examines Redis at each scrape, so that an idle process asks it nothing."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._loop = asyncio.get_running_loop()

    def describe(self) -> Iterator[GaugeMetricFamily]:
        return _gauges(Health())

    def collect(self) -> Iterator[GaugeMetricFamily]:
        examining = examine(self._runtime, list(self._runtime.publishers))
        return _gauges(asyncio.run_coroutine_threadsafe(examining, self._loop).result())


def _gauges(health: Health) -> Iterator[GaugeMetricFamily]:
    yield GaugeMetricFamily("moot_redis_up", "Whether Redis answers.", health.answers)
    yield GaugeMetricFamily("moot_redis_round_trip_seconds", "One command, there and back.", health.round_trip)
    yield GaugeMetricFamily("moot_redis_memory_ratio", "The share of maxmemory in use.", health.memory_used)
    yield GaugeMetricFamily("moot_workers", "Workers on the shared queues.", health.workers)  # no sample if not known
    full = {what: health.full == what for what in ("disk", "memory")}
    yield _labelled("moot_redis_full", "Whether Redis refuses writes for want of it.", "of", full)
    jobs = {queue: backlog.jobs for queue, backlog in health.backlogs.items()}
    yield _labelled("moot_jobs_queued", "Jobs that no worker has begun.", "queue", jobs)
    waits = {queue: backlog.seconds for queue, backlog in health.backlogs.items()}
    yield _labelled("moot_queue_wait_seconds", "How long the oldest work has waited.", "queue", waits)
    yield _labelled(
        "moot_provider_down", "Speakers that debates wait for.", "speaker", dict.fromkeys(health.awaited, 1)
    )


def _labelled(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for each, value in values.items():
        gauge.add_metric([each], value)
    return gauge
