"""Checks that Redis can keep debates."""

from collections.abc import AsyncIterator
from typing import Any

from redis.exceptions import ResponseError

from bot.app import bootstrap, durability
from bot.app.platforms import PLATFORMS
from bot.chat.findings import Finding
from bot.settings.settings import Settings
from jobs.service.health import examine
from jobs.storage.embedded import OLDEST


async def check(settings: Settings) -> AsyncIterator[Finding]:
    if settings.redis_url and await _is_a_cluster(settings):
        advice = "Moot's scripts change several keys at once. Use a single primary, with or without replicas."
        yield Finding("fail", "Redis is in cluster mode", advice)
        return
    async with bootstrap.runtime(settings) as runtime:
        try:
            findings = _read(settings, await runtime.redis.info())
        except ResponseError:
            advice = "Make sure that it persists and evicts nothing."
            findings = [Finding("warn", "Redis answers, but hides its settings", advice)]
        health = await examine(runtime, [each.name for each in PLATFORMS if each.is_configured(settings)])
        findings += [Finding("warn" if health.stores else "fail", text) for text in health.problems.values()]
        if settings.redis_url and health.stores and not health.workers:
            findings.append(Finding("warn", "No worker is running", "Start `moot worker`."))
    for finding in findings:
        yield finding


async def _is_a_cluster(settings: Settings) -> bool:
    """Detects a cluster by asking for two keys of different slots, since a proxy may hide the cluster mode."""
    try:
        async with bootstrap.probing(settings.redis_url) as probe:
            await probe.redis.exists("moot:a", "moot:b")
    except ResponseError as error:
        if error.status_code not in ("CROSSSLOT", "MOVED", "CLUSTERDOWN"):
            raise
        return True
    return False


def _read(settings: Settings, info: dict[str, Any]) -> list[Finding]:
    where = "at REDIS_URL" if settings.redis_url else f"embedded, in {settings.moot_data_dir}"
    version = str(info["redis_version"])
    if tuple(map(int, version.split(".")[:2])) >= OLDEST:
        findings = [Finding("ok", f"Redis {version}, {where}")]
    else:
        findings = [Finding("fail", f"Redis {version}, {where}", "Moot needs 6.2 or later.")]
    if info.get("role") == "slave":
        findings.append(Finding("fail", "Redis is a read-only replica", "Point REDIS_URL at the primary."))
    for risk, cure in durability.risks(info).items():
        if settings.moot_redis_may_lose_data:
            findings.append(Finding("warn", risk, cure))
        else:
            findings.append(Finding("fail", risk, f"{cure} {durability.OVERRIDE}"))
    if info.get("maxmemory") and str(info.get("maxmemory_policy")).startswith("volatile"):
        evicts = "When it is full, Redis may evict questions that wait for their asker's consent"
        findings.append(Finding("warn", evicts, "Set `maxmemory-policy noeviction`."))
    return findings
