"""The one list of chat platforms. A new one is a folder in `bot` with a `platform.py`, and a line here."""

import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from bot.settings.settings import Settings, SettingsError

if TYPE_CHECKING:
    from bot.chat.platform import Platform  # it loads aiohttp


class Listing(NamedTuple):
    name: str  # of its folder, and the first part of its workspaces' names
    token_variable: str
    is_configured: Callable[[Settings], bool]
    channel_id: str  # a pattern that no other platform's ids match


PLATFORMS = (
    Listing("slack", "SLACK_BOT_TOKEN", lambda settings: settings.slack, "[CG][A-Z0-9]+"),
    Listing("discord", "DISCORD_TOKEN", lambda settings: bool(settings.discord_token), "[0-9]+"),
)
TOKEN_VARIABLES = [listing.token_variable for listing in PLATFORMS]


def configured(settings: Settings) -> dict[str, "Platform"]:
    """Builds the platforms that have a token. The others' SDKs are never imported."""
    return {
        listing.name: import_module(f"bot.{listing.name}.platform").PLATFORM(settings)
        for listing in PLATFORMS
        if listing.is_configured(settings)
    }


def owner_of(settings: Settings, channel: str) -> "Platform":
    """Returns the platform that a channel id belongs to, going by the id's form."""
    listing = next((each for each in PLATFORMS if re.fullmatch(each.channel_id, channel)), None)
    if listing is None:
        raise SettingsError(
            f"{channel!r} is not a channel's id. Slack's are like C0123ABCD, at the foot of the channel's details."
            " Discord's are all digits, and end the channel's link."
        )
    if not listing.is_configured(settings):
        raise SettingsError(f"{channel} is a {listing.name.title()} channel, and {listing.token_variable} is not set.")
    return configured(settings)[listing.name]


def require_servable(settings: Settings, platforms: Mapping[str, "Platform"]) -> None:
    if not platforms:
        raise SettingsError(f"Set {' or '.join(TOKEN_VARIABLES)}. Settings came from {settings.origin}.")
    for platform in platforms.values():
        if missing := platform.missing_settings():
            raise SettingsError(missing)
