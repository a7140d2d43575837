"""`moot doctor`: tries each part for real."""

from collections.abc import AsyncIterator

from redis.exceptions import RedisError, ResponseError

from bot.app import bootstrap, platforms
from bot.chat.findings import Finding
from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError
from engine.replay.calls import Gate, call
from engine.speakers.base import Request, Speaker
from engine.speakers.devtools import DevToolsError, list_tabs
from engine.speakers.schema import Answer, read_reply, schema_for
from engine.text.secrets import redact
from engine.text.words import Words
from jobs.storage.embedded import OLDEST, EmbeddedError


class Ready(Answer):
    ready: bool = True


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    yield Finding("ok", f"Settings: {settings.origin}")
    for check in (_redis, _models, _platforms, _others):
        try:
            async for finding in check(settings):
                yield finding
        except (SettingsError, EmbeddedError) as error:
            yield Finding("fail", str(error))
        except RedisError as error:
            yield Finding(
                "fail", f"Redis: {redact(str(error))[0]}", "Check REDIS_URL, or unset it for the embedded Redis."
            )


async def _redis(settings: Settings) -> AsyncIterator[Finding]:
    async with bootstrap.runtime(settings) as runtime:
        try:
            info = await runtime.redis.info()
        except ResponseError:
            yield Finding(
                "warn", "Redis answers, but hides its settings", "Make sure that it persists and evicts nothing."
            )
            return
        where = "at REDIS_URL" if settings.redis_url else f"embedded, in {settings.moot_data_dir}"
        version = str(info["redis_version"])
        recent = tuple(map(int, version.split(".")[:2])) >= OLDEST
        yield Finding(
            "ok" if recent else "fail", f"Redis {version}, {where}", "" if recent else "Moot needs 6.2 or later."
        )
        if not info.get("aof_enabled"):
            yield Finding(
                "warn", "Redis has no append-only file, so a crash loses recent votes", "Set `appendonly yes`."
            )
        if info.get("maxmemory_policy", "noeviction") != "noeviction":
            yield Finding("warn", "Redis may evict debates when it is full", "Set `maxmemory-policy noeviction`.")
        if settings.redis_url and not await runtime.queues.served_models():
            yield Finding("warn", "No worker is running", "Start `moot worker`.")


async def _models(settings: Settings) -> AsyncIterator[Finding]:
    if speakers.model_names(settings) == ["local"] and not settings.moot_models:
        advice = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY; with both, every mode can run."
        yield Finding(
            "warn", "No model is configured, so the first debate downloads one and runs it on the CPU", advice
        )
        return
    said: list[str] = []
    models = speakers.models(settings, said.append)
    for line in said:
        yield Finding("warn", line)
    for model in models:
        yield await _try(settings, model)
        await model.close()
    if len({model.ref.family for model in models}) < 2:
        yield Finding(
            "warn",
            "One model family: cross-model, agent-teams and cross-check cannot run",
            "Add another maker's model.",
        )


async def _try(settings: Settings, model: Speaker) -> Finding:
    request = Request(
        "This is a connection test.", ('Reply with {"ready": true}.',), schema_for(Ready, {}), "Ready", max_tokens=2_000
    )
    attempt = await call(model, request, lambda text: read_reply(Ready, text, {}), Gate(), 30)
    if attempt.failure:
        return Finding("fail", attempt.failure.told(Words()))
    policy = settings.config.policy
    usage = attempt.calls[-1]
    if (policy.daily_usd or policy.monthly_usd) and usage.cost is None:
        return Finding(
            "warn",
            f"{model.ref} answers, but has no known price, so spend caps miss it",
            "Give it a price in moot.toml.",
        )
    if (policy.daily_tokens or policy.monthly_tokens) and usage.input_tokens is None:
        return Finding("warn", f"{model.ref} answers, but reports no tokens, so caps miss it")
    return Finding("ok", f"{model.ref} answers as {usage.model} (family {model.ref.family})")


async def _platforms(settings: Settings) -> AsyncIterator[Finding]:
    chats = platforms.configured(settings)
    if not chats:
        yield Finding(
            "warn", f"Neither {' nor '.join(platforms.TOKEN_VARIABLES)} is set", "`moot run` works without them."
        )
        return
    for platform in chats.values():
        async for finding in platform.examine():
            yield finding
    platforms.require_servable(settings, chats)


async def _others(settings: Settings) -> AsyncIterator[Finding]:
    yield Finding(
        "ok",
        f"Web search: {settings.moot_search} (not tried)" if speakers.search_provider(settings) else "Web search: off",
    )
    found = {speaker.ref.name for speaker in speakers.machine_speakers(settings, own_machine=False)}
    for name in settings.config.enabled_assistants:
        if f"cli:{name}" in found:
            yield Finding("ok", f"Assistant {name} is on PATH")
        else:
            yield Finding("fail", f"Assistant {name} is not on PATH")
    if address := settings.config.chrome_url:
        try:
            yield Finding("ok", f"Chrome has {len(await list_tabs(address))} tabs")
        except DevToolsError as error:
            yield Finding("warn", str(error), "Start it with --remote-debugging-port and --user-data-dir.")
