"""Refuses a Redis that says that it would lose debates."""

from collections.abc import Mapping
from typing import Any

from redis.exceptions import ResponseError

from bot.app import bootstrap
from bot.settings.settings import Settings, SettingsError

OVERRIDE = "To use it as it is, set MOOT_REDIS_MAY_LOSE_DATA=true."


def risks(info: Mapping[str, Any]) -> dict[str, str]:
    """Maps each way in which this Redis would lose debates to its cure. What INFO leaves out counts as in order."""
    found = {}
    has_no_file = info.get("aof_enabled") == 0 and not info.get("loading")  # it says so while it reads that file
    if has_no_file and info.get("connected_slaves") == 0 and info.get("role") != "slave":
        risk = "Redis has no append-only file and no replica, so a crash would lose decisions"
        found[risk] = "Set `appendonly yes`, or choose a plan that persists its data."
    if info.get("maxmemory") and str(info.get("maxmemory_policy")).startswith("allkeys"):
        found["Redis would evict debates when it is full"] = "Set `maxmemory-policy noeviction`."
    return found


async def require(settings: Settings) -> None:
    """Raises a SettingsError if Redis would lose debates.

    Commands that only read skip it, so that data can be got out.
    """
    if not settings.redis_url or settings.moot_redis_may_lose_data:
        return
    async with bootstrap.probing(settings.redis_url) as probe:
        try:
            info = await probe.redis.info()
        except ResponseError:  # some hosts refuse INFO
            return
    if found := risks(info):
        sentences = [f"{risk}. {cure}" for risk, cure in found.items()]
        raise SettingsError(" ".join([*sentences, OVERRIDE]))
