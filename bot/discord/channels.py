"""Asks who can read a Discord channel: from the gateway's cache if there is one, and otherwise over REST."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

import discord
from discord.abc import GuildChannel

from bot.discord.errors import UNANSWERED
from engine.record.options import Person
from engine.text.words import Notice, Refusal, notice
from jobs.service import Blocked, Channels, Throttled, Unanswered, Uncertain

T = TypeVar("T")
PAGE = 1_000
MOST_QUERIED = 100  # members, in one request to the gateway
MOST_MEMBERS = 10_000  # Discord cannot list a role, so the whole server is looked through


class DiscordChannels(Channels):
    """Says who can read the channels of one server. `known` is a member whom Discord has just described."""

    def __init__(
        self,
        client: discord.Client,
        workspace: str,
        known: discord.User | discord.Member | None = None,
        sign_in: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        super().__init__()
        self._client = client
        self._server = workspace.partition(":")[2]
        self._known = known
        self._sign_in = sign_in
        self._others: dict[str, Channels] = {}

    def of(self, workspace: str) -> Channels:
        return self._others.setdefault(workspace, DiscordChannels(self._client, workspace, sign_in=self._sign_in))

    async def name(self, channel: str) -> str:
        return f"#{getattr(self._client.get_channel(int(channel)), 'name', channel)}"

    async def room_of(self, channel: str) -> str:
        found = await self.find(channel)
        return str(found.parent_id) if isinstance(found, discord.Thread) and not found.is_private() else channel

    async def is_public(self, channel: str) -> bool:
        """Whether everyone can read its history, and no role or person is shut out."""
        found = await self.find(await self.room_of(channel))
        if not isinstance(found, GuildChannel) or getattr(found, "nsfw", False) or _shuts_anyone_out(found):
            return False
        granted = found.permissions_for(found.guild.default_role)
        return granted.view_channel and granted.read_message_history

    async def has_only_members(self, channel: str) -> bool:
        """Whether no guest can be there. Discord lets guests into voice channels alone."""
        found = await self.find(channel)
        if found is None and self._server.isdigit():
            raise Unanswered
        return isinstance(found, discord.TextChannel | discord.Thread)

    async def is_reader(self, person: str, channel: str, *, likely: bool = False) -> bool:
        if not self._server.isdigit():  # a direct message, which is a workspace of its own
            return self._server == f"dm-{channel}" and await self._is_their_own(person, channel)
        member, _ = await asyncio.gather(self._member(person), self.find(channel))
        return member is not None and await self._sees(member, channel)

    async def is_guest(self, person: str) -> bool:
        if not self._server.isdigit():
            return False
        member = await self._member(person)
        return member is None or member.flags.guest

    async def shows_replies(self, channel: str) -> bool:
        return self._client.intents.message_content

    async def joined(self) -> dict[str, str]:
        channels = await self._listed()
        written_in = discord.TextChannel | discord.ForumChannel
        return {str(each.id): f"#{each.name}" for each in channels if isinstance(each, written_in)}

    def why_no_history(self, channel: str) -> Notice | None:
        if not self._server.isdigit():
            return notice("history.direct")
        return None if self._client.intents.message_content else notice("history.intent")

    async def human_reader(self, person: str, channel: str) -> Person | None:
        member = await self._member(person)
        if member is None or member.bot or not await self._sees(member, channel):
            return None
        return Person(id=person)

    async def readers_among(self, group: Person, channel: str) -> list[Person]:
        try:
            found = await self.find(channel)
            if found is None:
                raise Unanswered
            return [
                Person(id=str(member.id), name=member.display_name)
                for member in await self._holders(found.guild, group)
                if not member.bot and await self._sees(member, channel)
            ]
        except discord.Forbidden as error:
            raise Refusal("refusal.group_intent", group=str(group)) from error
        except (*UNANSWERED, Unanswered) as error:
            raise Refusal("refusal.group_unlisted", group=str(group)) from error

    async def _sees(self, member: discord.Member, channel: str) -> bool:
        found = await self.find(channel)
        room = await self.find(str(found.parent_id)) if isinstance(found, discord.Thread) else found
        if not isinstance(room, GuildChannel):
            return False
        granted = room.permissions_for(member)
        if isinstance(found, discord.Thread) and found.is_private() and not granted.manage_threads:
            inside = await self._ask(("inside", channel, member.id), partial(found.fetch_member, member.id))
            return granted.view_channel and inside is not None
        return granted.view_channel

    async def _holders(self, guild: discord.Guild, role: Person) -> list[discord.Member]:
        """Lists the members who have a role. `fetch_members` would need the intent on the gateway too."""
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

    async def _is_their_own(self, person: str, channel: str) -> bool:
        direct = await self._ask(("direct", person), partial(self._client.create_dm, discord.Object(int(person))))
        return direct is not None and str(direct.id) == channel

    async def _member(self, person: str) -> discord.Member | None:
        known = self._known
        if isinstance(known, discord.Member) and (str(known.id), str(known.guild.id)) == (person, self._server):
            return known
        guild = await self._guild()
        if guild is None:
            return None
        people = await self._many("person", person)
        if 0 < len(people) <= MOST_QUERIED and self._client.is_ready():  # REST gives only a few a second
            query = partial(guild.query_members, user_ids=list(map(int, people)), limit=MOST_QUERIED, cache=False)
            return discord.utils.get(await self._ask(people, query) or (), id=int(person))
        return await self._ask(("member", person), partial(guild.fetch_member, int(person)))

    async def _guild(self) -> discord.Guild | None:
        if not self._server.isdigit():
            return None
        number = int(self._server)
        return self._client.get_guild(number) or await self._ask("server", partial(self._client.fetch_guild, number))

    async def find(self, channel: str) -> GuildChannel | discord.Thread | None:
        """Finds a channel or thread of this server, or returns None if the bot cannot see it."""
        if not self._server.isdigit():
            return None
        guild = self._client.get_guild(int(self._server))
        if guild and (cached := guild.get_channel_or_thread(int(channel))):
            return cached
        in_bulk = guild is None and await self._many("channel", channel)
        if in_bulk and (listed := discord.utils.get(await self._listed(), id=int(channel))):  # no thread is listed
            return listed
        fetch = partial(self._client.fetch_channel, int(channel))
        guild, found = await asyncio.gather(self._guild(), self._ask(("channel", channel), fetch))
        if not (guild and isinstance(found, GuildChannel | discord.Thread) and found.guild.id == guild.id):
            return None
        found.guild = guild  # which has the roles
        return found

    async def _listed(self) -> Sequence[GuildChannel]:
        if not self._server.isdigit():
            return ()
        if cached := self._client.get_guild(int(self._server)):
            return cached.channels
        bare = self._client._connection._get_or_create_unavailable_guild(int(self._server))
        guild, channels = await asyncio.gather(self._guild(), self._ask("channels", bare.fetch_channels))
        if not (guild and channels):
            return ()
        for each in channels:
            each.guild = guild  # which has the roles
        return channels

    async def _ask(self, question: Hashable, request: Callable[[], Awaitable[T]]) -> T | None:
        """Makes a request once. Returns None if the thing does not exist, or the bot may not see it."""
        try:
            if self._sign_in:
                await self._sign_in()
            return await self._once(question, request)
        except (discord.Forbidden, discord.NotFound, discord.InvalidData):
            return None
        except (*UNANSWERED, discord.ConnectionClosed, Blocked, Throttled, Uncertain) as error:
            raise Unanswered from error


def _shuts_anyone_out(channel: GuildChannel) -> bool:
    overwrites = channel.overwrites.values()
    return any(each.view_channel is False or each.read_message_history is False for each in overwrites)
