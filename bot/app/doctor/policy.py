"""Names where the policy needs ids."""

from collections.abc import AsyncIterator

from bot.app import platforms
from bot.chat.findings import Finding
from bot.settings.ids import names_in
from bot.settings.settings import Settings

BY_HAND = {
    "admins": "Put the person's id in its place: Copy member ID in Slack, or Copy User ID in Discord's Developer Mode.",
    "channels": "Put the channel's id or its link in its place.",
    "discord_servers": "Put the server's id in its place, or the link of one of its channels.",
}


async def check(settings: Settings) -> AsyncIterator[Finding]:
    for name in names_in(settings.config.policy):
        found: dict[str, str] = {}
        for platform in platforms.configured(settings).values():
            found |= await platform.look_up(name)
        offered = " or ".join(f'"{id_}" ({known_as})' for id_, known_as in found.items())
        advice = f"Put {offered} in its place, once you have checked it: names can be changed."
        yield Finding("fail", f"Settings: {name}", advice if found else BY_HAND[name.setting])
