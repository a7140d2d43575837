"""`moot doctor`: tries each part for real."""

import asyncio
from collections.abc import AsyncIterator

from redis.exceptions import RedisError

from bot.app import platforms
from bot.app.doctor import extras, models, storage, web
from bot.chat.findings import Finding
from bot.settings.settings import Settings, SettingsError
from engine.text.secrets import redact
from jobs.storage.embedded import EmbeddedError

PATIENCE = 30  # seconds for each finding


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    yield Finding("ok", f"Settings: {settings.origin}")
    checks = [
        _in_time("Redis", storage.check(settings)),
        _in_time("A model", models.check(settings), None),  # each has a limit of its own
        _in_time("The chat platform", _platforms(settings)),
        _in_time("Web search", web.search(settings), web.TOOL_SECONDS),
        _in_time("GitHub", web.github(settings)),
        _in_time("Chrome", extras.machine_speakers(settings)),
    ]
    for check in checks:
        async for finding in check:
            yield finding


def rehearse(settings: Settings, channel: str) -> AsyncIterator[Finding]:
    return _in_time("The chat platform", platforms.owner_of(settings, channel).rehearse(channel))


async def _in_time(
    what: str, findings: AsyncIterator[Finding], seconds: float | None = PATIENCE
) -> AsyncIterator[Finding]:
    """The findings, ending in a failure if their check hangs or cannot go on."""
    try:
        while finding := await asyncio.wait_for(anext(findings, None), seconds):
            yield finding
    except TimeoutError:
        yield Finding("fail", f"{what} gave no answer in {seconds} seconds", "Check its address, and the network.")
    except (SettingsError, EmbeddedError) as error:
        yield Finding("fail", str(error))
    except RedisError as error:
        yield Finding("fail", f"Redis: {redact(str(error))[0]}", "Check REDIS_URL, or unset it for the embedded Redis.")


async def _platforms(settings: Settings) -> AsyncIterator[Finding]:
    chats = platforms.configured(settings)
    if not chats:
        neither = " nor ".join(platforms.TOKEN_VARIABLES)
        yield Finding("warn", f"Neither {neither} is set", "`moot run` works without them.")
        return
    for platform in chats.values():
        async for finding in platform.examine():
            yield finding
    platforms.require_servable(settings, chats)
