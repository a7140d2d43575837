"""What every request passes before anything is paid for: who is asking, and whether the bot could hold the debate."""

import discord

from bot.chat.router import NEED_NO_ADMISSION
from bot.discord import access
from bot.discord.access import Members
from bot.views.actions import Action, Verb
from jobs.service import Actor, Service

PAID_FOR = {Verb.NEW, Verb.EDIT, Verb.CONFIRM, Verb.MODE, Verb.RETRY, Verb.GO_ON, Verb.ASK, Verb.REVISE}
OPENS_ANOTHER = {Verb.AGAIN, Verb.REOPEN, Verb.DEEPEN}  # where the first was opened, and not in its thread


class Entrance:
    """Its methods raise a Refusal that says why not."""

    def __init__(self, service: Service, client: discord.Client) -> None:
        self._service = service
        service.access.register_platform("discord", Members(client))

    async def admit(self, actor: Actor) -> None:
        await self._service.access.require_admitted(actor)

    async def admit_debate(self, interaction: discord.Interaction, actor: Actor) -> None:
        await self.admit(actor)
        _require_permissions(interaction)

    async def admit_click(self, interaction: discord.Interaction, actor: Actor, encoded: str) -> None:
        action = Action.decode(encoded)
        if action.verb not in NEED_NO_ADMISSION:
            await self.admit(actor)
        if action.verb in PAID_FOR:
            _require_permissions(interaction)
        elif action.verb in OPENS_ANOTHER and interaction.guild:
            debate = await self._service.debates.get(actor, action.target)
            if channel := interaction.guild.get_channel(int(debate.opened.channel)):
                access.require_for_a_debate(channel.permissions_for(interaction.guild.me), channel)
            else:  # it is held in place, in this thread
                _require_permissions(interaction)


def _require_permissions(interaction: discord.Interaction) -> None:
    if interaction.guild_id:
        access.require_for_a_debate(interaction.app_permissions, interaction.channel)
