"""Reaching Discord, and what the bot and its users may do there."""

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.settings.settings import Settings
from engine.network import Connector

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    attach_files=True,
    read_message_history=True,
    create_public_threads=True,
    send_messages_in_threads=True,
)


def point_at(settings: Settings) -> None:
    """discord.py keeps both addresses on classes."""
    Route.BASE = settings.discord_api_url.rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url)


def rest_client() -> discord.Client:
    """For `login()` without `connect()`: it opens no gateway connection."""
    return discord.Client(
        intents=discord.Intents.none(),
        allowed_mentions=discord.AllowedMentions.none(),
        max_ratelimit_timeout=30,
        connector=Connector(),
    )


def named(*permissions: str) -> str:
    return ", ".join(name.replace("_", " ").title().replace(" In ", " in ") for name in permissions)


def missing_permissions(granted: discord.Permissions, channel: object) -> str:
    """What a debate in this channel would lack, as Discord's settings name it."""
    if isinstance(channel, discord.Thread):
        needed = ["send_messages_in_threads"]
    elif isinstance(channel, discord.TextChannel):
        needed = ["send_messages", "create_public_threads", "send_messages_in_threads"]
    else:
        needed = ["send_messages"]
    return named(*(name for name in ["view_channel", *needed] if not getattr(granted, name)))


async def sees(client: discord.Client, member: discord.User | discord.Member, channel_id: str) -> bool:
    """When in doubt, no."""
    if not isinstance(member, discord.Member):
        return False
    try:
        channel = member.guild.get_channel_or_thread(int(channel_id)) or await client.fetch_channel(int(channel_id))
        if isinstance(channel, discord.abc.PrivateChannel):
            return False
        granted = channel.permissions_for(member)
        if isinstance(channel, discord.Thread) and channel.is_private() and not granted.manage_threads:
            await channel.fetch_member(member.id)
        return granted.view_channel
    except discord.DiscordException:
        return False
