"""`moot doctor`: tries each part of the set-up for real, and reports what it finds."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Mapping

from redis.exceptions import RedisError

from bot.app import platforms
from bot.app.doctor import connectors, models, storage, web
from bot.app.doctor.settings import check_policy, check_spelling
from bot.chat.findings import Finding, unforeseen
from bot.chat.platform import Platform
from bot.settings.settings import Settings, SettingsError
from engine.text.secrets import redact
from jobs.storage.embedded import EmbeddedError

PATIENCE = 30  # seconds for each finding


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    yield Finding("ok", f"Settings: {settings.origin}")
    chats = platforms.configured(settings)
    checks = [
        _in_time("The settings", check_spelling(settings)),
        _in_time("Redis", storage.check(settings)),
        _in_time("The models", models.check(settings), None),  # each has a limit of its own
        *(_of_platform(platform, platform.examine()) for platform in chats.values()),
        _in_time("The settings", _servable(settings, chats)),
        _in_time("The search for a name in the policy", check_policy(settings)),
        _in_time("Web search", web.search(settings), web.TOOL_SECONDS),
        _in_time("GitHub", web.github(settings)),
        _in_time("The connectors", connectors.check(settings), None),
        _in_time("Chrome", models.machine_speakers(settings)),
    ]
    for check in checks:
        async for finding in check:
            yield finding


async def rehearse(settings: Settings, channel: str) -> AsyncIterator[Finding]:
    platform = platforms.owner_of(settings, channel)
    levels: Counter[str] = Counter()
    async for finding in _of_platform(platform, platform.rehearse(channel)):
        levels[finding.level] += 1
        yield finding
    counts = f"steps that worked: {levels['ok']}, warnings: {levels['warn']}, failures: {levels['fail']}"
    if levels["fail"]:
        yield Finding("fail", f"The rehearsal failed ({counts})")
    else:
        yield Finding("warn" if levels["warn"] else "ok", f"The rehearsal ended with no failure ({counts})")


async def _of_platform(platform: Platform, findings: AsyncIterator[Finding]) -> AsyncIterator[Finding]:
    if faults := platform.faults_in_keys():
        for fault in faults:
            yield Finding("fail", fault)
        return
    async for finding in _in_time(type(platform).__name__, findings, PATIENCE):
        yield finding


async def _in_time(
    what: str, findings: AsyncIterator[Finding], seconds: float | None = PATIENCE
) -> AsyncIterator[Finding]:
    """Yields a check's findings, and then a failure if the check hangs or raises."""
    try:
        while finding := await asyncio.wait_for(anext(findings, None), seconds):
            yield finding
    except TimeoutError:
        yield Finding("fail", f"{what} gave no answer in {seconds} seconds", "Check its address, and the network.")
    except (SettingsError, EmbeddedError) as error:
        yield Finding("fail", str(error))
    except RedisError as error:
        yield Finding("fail", f"Redis: {redact(str(error))[0]}", "Check REDIS_URL, or unset it for the embedded Redis.")
    except Exception as error:
        yield unforeseen(what, error)


async def _servable(settings: Settings, chats: Mapping[str, Platform]) -> AsyncIterator[Finding]:
    if chats:
        platforms.require_servable(settings, chats)
    else:
        neither = " nor ".join(platforms.TOKEN_VARIABLES)
        yield Finding("warn", f"Neither {neither} is set", "`moot run` works without them.")
