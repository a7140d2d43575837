"""Decides which workspaces and people may use Moot, and keeps the tokens of OAuth installs.

Anyone may be able to install a Slack app or add a bot to a Discord server, so a workspace must be admitted before it
spends the operator's keys.
"""

import asyncio
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import BaseModel
from redis.exceptions import RedisError, ResponseError

from engine.text.plain import clean, clip
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage import keys
from jobs.storage.workspaces import NOBODY, AdmissionStore, Applicant, Status

ASKED_AT_ONCE = 10  # workspaces, whether someone is in them
_IDS = {"slack": r"T[A-Z0-9]+", "discord": r"[0-9]+"}


class Ownership:
    """Asks a platform who runs a workspace and who is in it. Each platform overrides what it can tell."""

    async def operator_runs(self, workspace: str) -> bool:
        return False

    async def is_operator(self, person: str) -> bool:
        return False

    async def is_in(self, workspace: str, person: str) -> bool:
        return False

    def workspaces(self) -> Sequence[str]:
        """The workspaces that the bot is in."""
        return ()

    def name(self, workspace: str) -> str:
        return ""


@dataclass(frozen=True)
class Decided:
    workspace: str
    is_known: bool  # False may mean a typing mistake


class Access:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._stored = AdmissionStore(runtime.connection)
        self._platforms: dict[str, Ownership] = {}
        self.installations = Installations(runtime, self)

    def register_platform(self, platform: str, ownership: Ownership) -> None:
        """Lets admission ask this platform who owns a workspace. A front end calls it as it starts."""
        self._platforms[platform] = ownership

    async def require_admitted(self, actor: Actor) -> None:
        """Raises a Refusal unless the actor's workspace is admitted. An unknown one goes on the waiting list."""
        workspace = actor.workspace
        if actor.operator or workspace == keys.LOCAL:
            return
        if keys.budget_of(workspace) != workspace:  # a direct message that belongs to no server
            await self._require_a_member(actor)
        elif not await self._is_admitted(workspace):
            await self._add_to_waiting(workspace, self._ownership(workspace).name(workspace))
            raise Refusal("refusal.not_admitted", workspace=workspace)

    def require_insider(self, actor: Actor) -> None:
        """Refuses people from other organisations, unless the policy allows them.

        Call it before anything that could cost money, or that shows what was spent.
        """
        if actor.outsider and not self._runtime.policy.allow_outsiders:
            raise Refusal("refusal.other_organisation")

    async def first_sight(self, actor: Actor) -> bool:
        """Records the actor's request, and returns False if the platform has sent it before."""
        return await self._runtime.workspaces.first_sight(actor.workspace, actor.request)

    async def other_workspaces(self, actor: Actor, holding: str | None = None) -> list[str]:
        """Lists the other workspaces that have debates, or that hold the debate `holding`.

        The list is empty for anyone but an operator.
        """
        indexes = self._runtime.indexes
        found = []
        for name in await self._runtime.workspaces.names() if actor.operator else ():
            if await (indexes.has_any(name) if holding is None else indexes.entry_of(name, holding)):
                found.append(name)
        return [name for name in found if name != actor.workspace]

    async def admit_or_queue(self, workspace: str, name: str) -> None:
        """Admits an installing workspace, or puts it on the waiting list. Call it before storing its token."""
        if await self._first_to_install(workspace) == workspace:
            await self._stored.keep_if_new(workspace, Applicant(status="admitted"))
        elif not await self._is_admitted(workspace):
            await self._add_to_waiting(workspace, name)

    async def stop_waiting(self, workspace: str) -> None:
        """Takes a workspace off the waiting list. One that the operator admitted or revoked stays so."""
        applicant = await self._stored.find(workspace)
        if applicant and applicant.status == "waiting":
            await self._stored.drop(workspace)

    async def waiting(self) -> dict[str, str]:
        """The workspaces on the waiting list, each with its name."""
        found = {}
        for workspace, applicant in (await self._stored.all()).items():
            if applicant.status == "waiting" and not self._policy_admits(workspace):
                found[workspace] = applicant.name
        return found

    async def set_status(self, typed: Sequence[str], status: Status) -> list[Decided]:
        """Admits or revokes workspaces, for the operator. Changes nothing if any of `typed` is malformed."""
        workspaces = [_read_workspace(each) for each in typed]
        known = await self._runtime.workspaces.names()
        for workspace in workspaces:
            await self._stored.keep(workspace, Applicant(status=status))
        return [Decided(workspace, workspace in known) for workspace in workspaces]

    async def _is_admitted(self, workspace: str) -> bool:
        applicant = await self._stored.find(workspace)
        if applicant and applicant.status != "waiting":
            return applicant.status == "admitted"
        if await self._runtime.indexes.has_any(workspace) or await self._was_first(workspace):
            # Stored, so that it outlasts the workspace's debates. A full Redis must still let people delete some.
            with suppress(ResponseError):
                await self.stop_waiting(workspace)
                await self._stored.keep_if_new(workspace, Applicant(status="admitted"))
            return True
        if self._policy_admits(workspace) or await self._ownership(workspace).operator_runs(workspace):
            if applicant:
                await self.stop_waiting(workspace)
            return True
        return False

    async def _require_a_member(self, actor: Actor) -> None:
        """Refuses a direct message from someone who is in no admitted workspace."""
        ownership = self._ownership(actor.workspace)
        if self._runtime.policy.allow_outsiders or await ownership.is_operator(actor.person.id):
            return

        async def admits(workspace: str) -> bool:
            return await self._is_admitted(workspace) and await ownership.is_in(workspace, actor.person.id)

        workspaces = ownership.workspaces()
        for start in range(0, len(workspaces), ASKED_AT_ONCE):
            answers = await asyncio.gather(*map(admits, workspaces[start:][:ASKED_AT_ONCE]), return_exceptions=True)
            if True in answers:
                return
            for answer in answers:
                if isinstance(answer, BaseException):
                    raise answer
        raise Refusal("refusal.discord_stranger")

    def _policy_admits(self, workspace: str) -> bool:
        policy = self._runtime.policy
        platform, _, server = workspace.partition(":")
        return platform == "discord" and (policy.allow_outsiders or server in policy.discord_servers)

    async def _was_first(self, workspace: str) -> bool:
        if not await self._runtime.workspaces.installation(workspace):
            return False
        return await self._first_to_install(workspace) == workspace

    async def _first_to_install(self, newcomer: str) -> str | None:
        """Returns the workspace that installed Moot first, and records it if that is not yet known.

        Earlier releases kept no order, so one of their installations counts as the first only if it is the only one.
        """
        if first := await self._stored.first_to_install():
            return first
        stored = self._runtime.workspaces
        installed = [each for each in await stored.names() if await stored.installation(each)] or [newcomer]
        await self._stored.keep_first_to_install(installed[0] if len(installed) == 1 else NOBODY)
        return await self._stored.first_to_install()

    async def _add_to_waiting(self, workspace: str, name: str) -> None:
        one_line = " ".join(clean(name).split())  # a stranger chose it, and the operator's terminal shows it
        await self._stored.keep_if_new(workspace, Applicant(status="waiting", name=clip(one_line, 80)))

    def _ownership(self, workspace: str) -> Ownership:
        return self._platforms.get(keys.platform_of(workspace), Ownership())


def _read_workspace(typed: str) -> str:
    """Reads `slack:T0123` or `discord:456`, or the id alone."""
    named, _, id_ = typed.strip().rpartition(":")
    for platform, form in _IDS.items():
        if named.lower() in ("", platform) and re.fullmatch(form, id_):
            return f"{platform}:{id_}"
    raise Refusal("refusal.workspace", value=clip(typed, 60))


PATIENCE_SECONDS = 0.5  # a command has to be acknowledged within three


class Installed(BaseModel):
    token: str
    bot_id: str = ""
    bot_user_id: str = ""


class Installations:
    """The workspaces that installed Moot through OAuth, and the installs under way."""

    def __init__(self, runtime: Runtime, access: "Access") -> None:
        self._stored = runtime.workspaces
        self._access = access
        self._last_read: dict[str, str | None] = {}

    async def find(self, workspace: str) -> Installed | None:
        """Returns a workspace's installation. While Redis is away, returns the one that was last read."""
        if workspace in self._last_read:
            with suppress(RedisError, TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    self._last_read[workspace] = await self._stored.installation(workspace)
        else:
            self._last_read[workspace] = await self._stored.installation(workspace)
        stored = self._last_read[workspace]
        return Installed.model_validate_json(stored) if stored else None

    async def save(self, workspace: str, installed: Installed, name: str = "") -> None:
        await self._access.admit_or_queue(workspace, name)
        await self._stored.keep_installation(workspace, installed.model_dump_json())

    async def remove(self, workspace: str) -> None:
        """Forgets a workspace's token. Its data is kept, since mending an app often takes a reinstall."""
        await self._stored.drop_installation(workspace)
        await self._access.stop_waiting(workspace)

    async def issue_state(self) -> str:
        """Makes the one-time `state` of an OAuth install."""
        state = secrets.token_urlsafe(24)
        await self._stored.keep_oauth_state(state)
        return state

    async def consume_state(self, state: str) -> bool:
        """Uses up an OAuth `state`, and returns whether it was issued and had not expired."""
        return await self._stored.take_oauth_state(state)
