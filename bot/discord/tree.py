"""The tree of application commands, each of which is answered before the process stops."""

import discord
from discord import app_commands

from bot.chat import shutdown


class CommandTree(app_commands.CommandTree[discord.Client]):
    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        """discord.py calls this in the command's own task, before the command is acknowledged."""
        shutdown.hold()
        return True
