"""Discord's checks for `moot doctor`."""

from collections.abc import AsyncIterator

import aiohttp
import discord

from bot.chat.findings import Finding
from bot.discord import access
from bot.settings.settings import Settings


async def check(settings: Settings) -> AsyncIterator[Finding]:
    access.point_at(settings)
    async with access.rest_client() as client:
        try:
            await client.login(settings.discord_token)
        except discord.LoginFailure:
            yield Finding(
                "fail", "Discord refuses DISCORD_TOKEN", "Reset the token on the Bot page of the Developer Portal."
            )
            return
        except (discord.HTTPException, aiohttp.ClientError, OSError):
            yield Finding(
                "fail",
                f"Discord does not answer at {settings.discord_api_url}",
                "Check the network and DISCORD_API_URL.",
            )
            return
        invite = discord.utils.oauth_url(client.application_id or 0, permissions=access.PERMISSIONS)
        yield Finding("ok", f"Discord: signed in as {client.user}", f"Invite it: {invite}")
        flags = client.application_flags
        if settings.config.discord_message_content and not (
            flags.gateway_message_content or flags.gateway_message_content_limited
        ):
            yield Finding(
                "fail",
                "Discord: the Message Content intent is off",
                "Turn it on on the Bot page, or unset discord_message_content.",
            )
