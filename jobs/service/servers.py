"""Who may spend the keys on Discord, where anyone can add a public bot to a server, or write to it."""

from collections.abc import Sequence
from typing import Protocol

from engine.text.words import Refusal
from jobs.runtime import Runtime


class Members(Protocol):
    """What only Discord knows."""

    def servers(self) -> Sequence[str]:
        """Those that the bot is in."""

    async def team(self) -> Sequence[str]:
        """The application's owner, or the members of the team that owns it."""

    async def is_in(self, server: str, user: str) -> bool: ...


class Servers:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def admit(self, server: str, members: Members) -> None:
        """For a request that is made in a server."""
        if not self._runtime.policy.allow_outsiders and not await self._is_allowed(server, members):
            raise Refusal("refusal.discord_server", server=server)

    async def admit_direct(self, user: str, members: Members) -> None:
        """For a request in a direct message."""
        if self._runtime.policy.allow_outsiders or user in await members.team():
            return
        for server in members.servers():
            if await self._is_allowed(server, members) and await members.is_in(server, user):
                return
        raise Refusal("refusal.discord_stranger")

    async def _is_allowed(self, server: str, members: Members) -> bool:
        if server in self._runtime.policy.discord_servers:
            return True
        if await self._runtime.indexes.has_any(f"discord:{server}"):
            return True
        for user in await members.team():
            if await members.is_in(server, user):
                return True
        return False
