"""The one list of chat platforms. A new one is a folder in `bot` with a `platform.py`, and a line here."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import NamedTuple

from bot.chat.platform import Platform
from bot.settings.settings import Settings, SettingsError


class Listing(NamedTuple):
    name: str  # of its folder, and the first part of its workspaces' names
    token_variable: str
    is_configured: Callable[[Settings], bool]


PLATFORMS = (
    Listing("slack", "SLACK_BOT_TOKEN", lambda settings: settings.slack),
    Listing("discord", "DISCORD_TOKEN", lambda settings: bool(settings.discord_token)),
)
TOKEN_VARIABLES = [listing.token_variable for listing in PLATFORMS]


def configured(settings: Settings) -> dict[str, Platform]:
    """Only these are imported, each with its SDK."""
    return {
        listing.name: import_module(f"bot.{listing.name}.platform").PLATFORM(settings)
        for listing in PLATFORMS
        if listing.is_configured(settings)
    }


def require_servable(settings: Settings, platforms: Mapping[str, Platform]) -> None:
    if not platforms:
        raise SettingsError(f"Set {' or '.join(TOKEN_VARIABLES)}. Settings came from {settings.origin}.")
    for platform in platforms.values():
        if missing := platform.missing_settings():
            raise SettingsError(missing)
