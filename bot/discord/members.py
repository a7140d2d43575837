"""Who owns the application, and who is in which server. Asking for one member at a time needs no privileged intent."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import discord

T = TypeVar("T")
REMEMBER_SECONDS = 60


class Members:
    def __init__(self, client: discord.Client, remember: float = REMEMBER_SECONDS) -> None:
        self._client = client
        self._remember = remember
        self._teams: dict[str, asyncio.Future[list[str]]] = {}
        self._memberships: dict[str, asyncio.Future[bool]] = {}

    def servers(self) -> list[str]:
        return [str(guild.id) for guild in self._client.guilds]

    async def team(self) -> list[str]:
        return await self._recall(self._teams, "", self._fetch_team)

    async def is_in(self, server: str, user: str) -> bool:
        return await self._recall(self._memberships, f"{server}:{user}", partial(self._fetch_member, server, user))

    async def _fetch_team(self) -> list[str]:
        application = await self._client.application_info()
        if application.team is None:
            return [str(application.owner.id)]
        accepted = discord.TeamMembershipState.accepted
        return [str(each.id) for each in application.team.members if each.membership_state is accepted]

    async def _fetch_member(self, server: str, user: str) -> bool:
        try:
            await self._client.http.get_member(server, user)
        except discord.NotFound:
            return False
        return True

    async def _recall(self, answers: dict[str, asyncio.Future[T]], key: str, ask: Callable[[], Awaitable[T]]) -> T:
        """Those who ask together share one request. A failure is not remembered."""

        def expire(answer: asyncio.Future[T]) -> None:
            if answer.cancelled() or answer.exception():
                del answers[key]
            else:
                asyncio.get_running_loop().call_later(self._remember, answers.pop, key)

        if key not in answers:
            answers[key] = asyncio.ensure_future(ask())
            answers[key].add_done_callback(expire)
        return await asyncio.shield(answers[key])
