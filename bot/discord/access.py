"""Which servers the operator runs, who is in them, and what the bot may do in a channel."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

import discord

from bot.discord.errors import UNANSWERED
from engine.text.words import Refusal
from jobs.service import Ownership

T = TypeVar("T")
REMEMBER_SECONDS = 60
BESIDES_POSTING = ["create_public_threads", "send_messages_in_threads", "read_message_history", "attach_files"]
INVITED_WITH = discord.Permissions(
    view_channel=True, send_messages=True, add_reactions=True, **dict.fromkeys(BESIDES_POSTING, True)
)


class Members(Ownership):
    """Asks Discord who the operator is and who is in a server. Raises a Refusal if Discord does not answer.

    The operator is the application's owner, or any member of the team that owns it.
    Asking for one member at a time needs no privileged intent.
    """

    def __init__(self, client: discord.Client, remember: float = REMEMBER_SECONDS) -> None:
        self._client = client
        self._remember = remember
        self._teams: dict[str, asyncio.Future[list[str]]] = {}
        self._members: dict[str, asyncio.Future[discord.Member | None]] = {}

    async def operator_runs(self, workspace: str) -> bool:
        for person in await self._team():
            member = await self._member(workspace, person)
            if member and member.guild_permissions.manage_guild:  # as its owner and its administrators may
                return True
        return False

    async def is_operator(self, person: str) -> bool:
        return person in await self._team()

    async def is_in(self, workspace: str, person: str) -> bool:
        return await self._member(workspace, person) is not None

    def workspaces(self) -> list[str]:
        return [f"discord:{guild.id}" for guild in self._client.guilds]

    def name(self, workspace: str) -> str:
        guild = self._client.get_guild(_server_of(workspace))
        return guild.name if guild else ""

    async def _team(self) -> list[str]:
        return await self._recall(self._teams, "", self._fetch_team)

    async def _member(self, workspace: str, person: str) -> discord.Member | None:
        fetch = partial(self._fetch_member, _server_of(workspace), int(person))
        return await self._recall(self._members, f"{workspace}:{person}", fetch)

    async def _fetch_team(self) -> list[str]:
        application = await self._client.application_info()
        if application.team is None:
            return [str(application.owner.id)]
        accepted = discord.TeamMembershipState.accepted
        return [str(each.id) for each in application.team.members if each.membership_state is accepted]

    async def _fetch_member(self, server: int, user: int) -> discord.Member | None:
        try:
            guild = self._client.get_guild(server) or await self._client.fetch_guild(server, with_counts=False)
            return await guild.fetch_member(user)
        except discord.NotFound:
            return None

    async def _recall(self, answers: dict[str, asyncio.Future[T]], key: str, ask: Callable[[], Awaitable[T]]) -> T:
        """Returns a remembered answer, or asks. Callers share one request, and a failure is not remembered."""

        def expire(answer: asyncio.Future[T]) -> None:
            if answer.cancelled() or answer.exception():
                del answers[key]
            else:
                asyncio.get_running_loop().call_later(self._remember, answers.pop, key)

        if key not in answers:
            answers[key] = asyncio.ensure_future(ask())
            answers[key].add_done_callback(expire)
        try:
            return await asyncio.shield(answers[key])
        except UNANSWERED as error:
            raise Refusal("refusal.discord_busy") from error


def _server_of(workspace: str) -> int:
    return int(workspace.removeprefix("discord:"))


def _needed_in(channel: object) -> list[str]:
    """The permissions that a debate needs in this kind of channel."""
    if isinstance(channel, discord.Thread):
        return ["view_channel", "send_messages_in_threads"]
    if isinstance(channel, discord.TextChannel):
        return ["view_channel", "send_messages", "create_public_threads", "send_messages_in_threads"]
    return ["view_channel", "send_messages"]


def missing(granted: discord.Permissions, needed: list[str]) -> str:
    """Lists the needed permissions that are not granted, as Discord's settings name them."""
    lacking = [name for name in needed if not getattr(granted, name)]
    return ", ".join(name.replace("_", " ").title().replace(" In ", " in ") for name in lacking)


def _require(granted: discord.Permissions, channel: object) -> None:
    if lacking := missing(granted, _needed_in(channel)):
        raise Refusal("blocked.discord", permissions=lacking)


async def fetch_lacking(client: discord.Client, channel_id: int, also: list[str]) -> str:
    """Lists what the bot lacks to send in a channel, and of `also`. It asks Discord, and needs no cache."""
    try:
        channel = await client.fetch_channel(channel_id)
    except discord.Forbidden:
        return missing(discord.Permissions.none(), ["view_channel"])
    if isinstance(channel, discord.abc.PrivateChannel) or not client.user:
        return ""
    guild = await client.fetch_guild(channel.guild.id)
    room = await guild.fetch_channel(channel.parent_id if isinstance(channel, discord.Thread) else channel.id)
    # Not the channel's own method, which takes Attach Files away from whoever may write only in its threads.
    granted = discord.abc.GuildChannel.permissions_for(room, await guild.fetch_member(client.user.id))  # type: ignore[arg-type]
    send = "send_messages_in_threads" if isinstance(channel, discord.Thread) else "send_messages"
    return missing(granted, [send, *also])


def require_here(interaction: discord.Interaction) -> None:
    """Raises a Refusal if the bot could not hold a debate where the interaction came from."""
    if interaction.guild_id:
        _require(interaction.app_permissions, interaction.channel)


def require_in(channel: Any) -> None:
    """Raises a Refusal if the bot could not hold a debate in this channel."""
    if guild := getattr(channel, "guild", None):
        _require(channel.permissions_for(guild.me), channel)
