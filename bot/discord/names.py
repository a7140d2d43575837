"""Finds the id behind a name in the policy, for `moot doctor`. Searching members needs no privileged intent."""

from contextlib import suppress

import discord
from discord.http import Route

from bot.discord import access
from bot.discord.refusals import UNANSWERED
from bot.settings.ids import Name
from bot.settings.settings import Settings


async def look_up(settings: Settings, name: Name) -> dict[str, str]:
    access.point_at(settings)
    found: dict[str, str] = {}
    async with access.rest_client() as client:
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
