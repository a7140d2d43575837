"""Discord's checks for `moot doctor`."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

import discord
from discord.http import Route
from yarl import URL

from bot.chat.findings import Finding, why_no_greeting
from bot.discord import api
from bot.discord.access import INVITED_WITH, missing
from bot.discord.errors import UNANSWERED
from bot.settings.ids import Name
from bot.settings.settings import Settings
from engine.text.plain import clip

WOULD_ADD = {
    "read_message_history": "reading threads, and finding a post whose answer was lost",
    "attach_files": "the plain-text fallback for a long post that Discord refuses",
    "add_reactions": "a reaction on each reply that a debate takes in",
}
MOST_SERVERS = 200  # one page

HELLO = 10  # the gateway's first opcode


async def check(settings: Settings) -> AsyncIterator[Finding]:
    api.point_at(settings)
    async with api.rest_client() as client:
        if failure := await sign_in(client, settings):
            yield failure
            return
        assert client.application
        invite = discord.utils.oauth_url(client.application.id, permissions=INVITED_WITH)
        yield Finding("ok", f"Discord: signed in as {client.user}", f"Invite it: {invite}")
        for finding in _of_application(client.application, settings):
            yield finding
        async for finding in _of_permissions(client):
            yield finding
    yield await _gateway(settings)


async def _gateway(settings: Settings) -> Finding:
    """It does not identify, so it starts no session and is sent no events."""
    address = URL(settings.discord_gateway_url).with_query(v=10, encoding="json")
    if why := await why_no_greeting(str(address), {"op": HELLO}):
        advice = f"Let WebSockets through to {address.host}: check DISCORD_GATEWAY_URL, the firewall and HTTPS_PROXY."
        return Finding("fail", f"Discord: the gateway cannot be opened: {why}", advice)
    return Finding("ok", "Discord: the gateway answers")


async def sign_in(client: discord.Client, settings: Settings) -> Finding | None:
    """Why it failed, if it did."""
    try:
        await client.login(settings.discord_token)
    except discord.LoginFailure:
        return Finding(
            "fail", "Discord refuses DISCORD_TOKEN", "Reset the token on the Bot page of the Developer Portal."
        )
    except (discord.NotFound, TypeError, LookupError, ValueError):  # discord.py takes any body for the JSON it wants
        what = f"What answers at {settings.discord_api_url} is not Discord's API"
        return Finding("fail", what, "Check DISCORD_API_URL, which ends in /api/v10, and HTTPS_PROXY.")
    except UNANSWERED:
        return Finding(
            "fail", f"Discord does not answer at {settings.discord_api_url}", "Check the network and DISCORD_API_URL."
        )
    return None


def _of_application(application: discord.AppInfo, settings: Settings) -> Iterator[Finding]:
    if application.bot_public and settings.config.policy.allow_outsiders:
        yield Finding(
            "warn",
            "Discord: the bot is public and allow_outsiders is on, so anyone can add it and spend your keys",
            "Turn allow_outsiders off, and let each server in with `moot admit`.",
        )
    if application.interactions_endpoint_url:
        yield Finding(
            "warn",
            "Discord: an Interactions Endpoint URL is set, so no command or click reaches Moot",
            "Clear it on the General Information page.",
        )
    flags = application.flags
    has_intent = flags.gateway_message_content or flags.gateway_message_content_limited
    if settings.config.discord_message_content and not has_intent:
        yield Finding(
            "fail",
            "Discord: the Message Content intent is off",
            "Turn it on on the Bot page, or unset discord_message_content.",
        )
    if not settings.config.discord_message_content:
        turn_on = "" if has_intent else "Turn it on on the Bot page. "
        yield Finding(
            "warn",
            "Discord: the optional Message Content intent would add reading threads, and offers to debate",
            f"{turn_on}Set discord_message_content = true in moot.toml.",
        )
    if not (flags.gateway_guild_members or flags.gateway_guild_members_limited):
        yield Finding(
            "warn",
            "Discord: the optional Server Members intent would add roles in --voters",
            "Turn it on on the Bot page.",
        )


async def _of_permissions(client: discord.Client) -> AsyncIterator[Finding]:
    try:
        servers: list[Any] = await client.http.get_guilds(MOST_SERVERS, with_counts=False)
    except UNANSWERED:
        yield Finding("warn", "Discord: the bot's permissions could not be read", "Run this again in a minute.")
        return
    for permission, gain in WOULD_ADD.items():
        if lacking := [each["name"] for each in servers if not _grants(each, permission)]:
            name = missing(discord.Permissions.none(), [permission])
            yield Finding(
                "warn",
                f"Discord: the optional permission {name} would add {gain}, in {clip(', '.join(lacking), 200)}",
                "Open the invitation above again, unless the channels that Moot uses grant it themselves.",
            )


def _grants(server: Any, permission: str) -> bool:
    granted = discord.Permissions(int(server["permissions"]))
    return granted.administrator or bool(getattr(granted, permission))


async def look_up(settings: Settings, name: Name) -> dict[str, str]:
    api.point_at(settings)
    found: dict[str, str] = {}
    async with api.rest_client() as client:
        with suppress(discord.LoginFailure, *UNANSWERED):
            await client.login(settings.discord_token)
            async for guild in client.fetch_guilds(with_counts=False):
                found |= await _in_server(client, guild, name)
    return found


async def _in_server(client: discord.Client, guild: discord.Guild, name: Name) -> dict[str, str]:
    server = f"the Discord server {guild.name}"
    if name.setting == "discord_servers":
        return {str(guild.id): server} if name.is_one_of(guild.name) else {}
    if name.setting == "channels":
        channels = await guild.fetch_channels()
        return {str(each.id): f"#{each.name} in {server}" for each in channels if name.is_one_of(each.name)}
    search = Route("GET", "/guilds/{guild_id}/members/search", guild_id=guild.id)
    found = {}
    for member in await client.http.request(search, params={"query": name.bare, "limit": 100}):
        user = member["user"]
        if name.is_one_of(user["username"], user.get("global_name"), member.get("nick")) and not user.get("bot"):
            found[user["id"]] = f"{user['username']} in {server}"
    return found
