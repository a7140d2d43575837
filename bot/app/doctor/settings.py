"""Finds settings that load but can never take effect: misspelt names, and names where the policy needs ids."""

import io
from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from difflib import get_close_matches

from dotenv.parser import parse_stream

from bot.app import platforms
from bot.chat.findings import Finding
from bot.settings import environment, speakers
from bot.settings.ids import names_in
from bot.settings.settings import Settings

VARIABLES = [*map(str.upper, Settings.model_fields), "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE"]
NEAR = 0.8  # `.env` may serve other programs too, so only a close likeness counts

BY_HAND = {
    "admins": "Put the person's id in its place: Copy member ID in Slack, or Copy User ID in Discord's Developer Mode.",
    "channels": "Put the channel's id or its link in its place.",
    "discord_servers": "Put the server's id in its place, or the link of one of its channels.",
}


async def check_spelling(settings: Settings) -> AsyncIterator[Finding]:
    for finding in (*_of_dotenv(settings), *_of_config(settings)):
        yield finding


def _of_dotenv(settings: Settings) -> Iterator[Finding]:
    """Warns of unreadable lines and misspelt names in `.env`. No line is quoted, since it may hold a secret."""
    known = [*VARIABLES, *(each.api_key_env.upper() for each in settings.config.endpoints.values())]
    for number, words in environment.unreadable_lines(settings.dotenv_text):
        name = next((word for word in map(str.upper, words) if word in known), "NAME")
        yield Finding("warn", f".env: line {number} cannot be read, and is ignored", f"Write it as {name}=value.")
    for line in parse_stream(io.StringIO(settings.dotenv_text)):
        if line.key and line.value is not None and line.key.upper() not in known:
            for nearest in get_close_matches(line.key.upper(), known, 1, NEAR):
                if not settings.variable(nearest):
                    yield Finding("warn", f".env: {line.key} is not a setting", f"Did you mean {nearest}?")


def _of_config(settings: Settings) -> Iterator[Finding]:
    config = settings.config
    names = speakers.model_names(settings)
    seated = [_as_seated(name) for name in names]
    yield from _unmatched("[policy] models", config.policy.models, "model", seated)
    yield from _unmatched("[models]", config.models, "model", names)
    providers = {*map(_provider_of, seated), *speakers.endpoints(settings)}
    providers |= {each.provider for each in speakers.machine_speakers(settings, own_machine=False)}
    yield from _unmatched("[policy] requests_per_minute", config.policy.requests_per_minute, "provider", providers)


def _as_seated(name: str) -> str:
    """Returns the name that a model of MOOT_MODELS has in a debate."""
    if name.lower() in ("local", "local:tiny"):
        return "local"
    provider, _, model = name.partition(":")
    return f"{provider.lower()}:{model}"


def _provider_of(seated: str) -> str:
    if seated != "local":
        return seated.partition(":")[0]
    from engine.speakers.local.speaker import LocalSpeaker

    return LocalSpeaker.provider


def _unmatched(where: str, given: Iterable[str], kind: str, known: Collection[str]) -> Iterator[Finding]:
    for name in given:
        if name not in known:
            (nearest,) = get_close_matches(name, known, 1, 0)
            unmatched = f'moot.toml: "{name}" in {where} matches no {kind} in use'
            yield Finding("warn", unmatched, f'The nearest is "{nearest}".')


async def check_policy(settings: Settings) -> AsyncIterator[Finding]:
    """Fails on each name in the policy's lists of ids, and offers the id that the platform has for it."""
    for name in names_in(settings.config.policy):
        found: dict[str, str] = {}
        for platform in platforms.configured(settings).values():
            found |= await platform.look_up(name)
        offered = " or ".join(f'"{id_}" ({known_as})' for id_, known_as in found.items())
        advice = f"Put {offered} in its place, once you have checked it: names can be changed."
        yield Finding("fail", f"Settings: {name}", advice if found else BY_HAND[name.setting])
