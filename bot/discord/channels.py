"""Who can read a Discord channel."""

import discord

from jobs.service import Channels


class DiscordChannels(Channels):
    def __init__(self, client: discord.Client) -> None:
        self._client = client

    async def name(self, channel: str) -> str:
        return f"#{getattr(self._client.get_channel(int(channel)), 'name', channel)}"

    async def is_public(self, channel: str) -> bool:
        """Everyone can view it, and no role or person is shut out."""
        found = await self._find(channel)
        if isinstance(found, discord.Thread):
            found = None if found.is_private() else found.parent
        if not isinstance(found, discord.abc.GuildChannel):
            return False
        if any(overwrite.view_channel is False for overwrite in found.overwrites.values()):
            return False
        return found.permissions_for(found.guild.default_role).view_channel

    async def has_only_members(self, channel: str) -> bool:
        """Discord lets guests into voice channels alone."""
        return isinstance(await self._find(channel), discord.TextChannel | discord.Thread)

    async def shows_replies(self, channel: str) -> bool:
        return self._client.intents.message_content

    async def _find(self, channel: str) -> object:
        try:
            return self._client.get_channel(int(channel)) or await self._client.fetch_channel(int(channel))
        except (discord.DiscordException, OSError):
            return None
