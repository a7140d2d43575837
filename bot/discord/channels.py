"""Who can read a Discord channel."""

import discord

from bot.discord import permissions
from bot.discord.refusals import UNANSWERED
from engine.record.options import Person
from engine.text.words import Refusal
from jobs.service import Channels, Uncertain

PAGE = 1_000
MOST_MEMBERS = 10_000  # Discord cannot list a role, so the whole server is looked through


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

    async def readers_among(self, group: Person, channel: str) -> list[Person]:
        found = await self._find(channel)
        if not isinstance(found, discord.abc.GuildChannel | discord.Thread):
            raise Refusal("refusal.group_unlisted", group=str(group))
        try:
            return [
                Person(id=str(member.id), name=member.display_name)
                for member in await self._holders(found.guild, group)
                if not member.bot and await permissions.sees(self._client, member, channel)
            ]
        except discord.Forbidden as error:
            raise Refusal("refusal.group_intent", group=str(group)) from error
        except (*UNANSWERED, Uncertain) as error:
            raise Refusal("refusal.group_unlisted", group=str(group)) from error

    async def _holders(self, guild: discord.Guild, role: Person) -> list[discord.Member]:
        """Not by `fetch_members`, which wants the intent on the gateway too. Discord wants it only on the Bot page."""
        holders = []
        after = None
        for _ in range(MOST_MEMBERS // PAGE + 1):
            page = await self._client.http.get_members(guild.id, PAGE, after)
            for each in page:
                if role.group in each["roles"]:
                    holders.append(discord.Member(data=each, guild=guild, state=guild._state))
            if len(page) < PAGE:
                return holders
            after = page[-1]["user"]["id"]
        raise Refusal("refusal.group_server", group=str(role), most=f"{MOST_MEMBERS:,}")

    async def _find(self, channel: str) -> object:
        try:
            return self._client.get_channel(int(channel)) or await self._client.fetch_channel(int(channel))
        except (*UNANSWERED, discord.InvalidData):
            return None
