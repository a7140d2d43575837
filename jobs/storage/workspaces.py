"""What a workspace keeps besides its debates: drafts, its installation and admission, and people's choices."""

import secrets
from itertools import chain
from typing import Literal

from pydantic import BaseModel

from engine.record.sources import Materials, from_pieces, in_pieces
from jobs.storage import keys
from jobs.storage.connection import Connection

DRAFT_SECONDS = 3_600
SEEN_SECONDS = 3_600
OAUTH_STATE_SECONDS = 600
Status = Literal["admitted", "waiting", "revoked"]
NOBODY = "-"  # in place of the first workspace to install, where that cannot be told


class WorkspaceStore:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis
        self._command = connection.command

    async def names(self) -> list[str]:
        return sorted(await self._redis.smembers(keys.WORKSPACES))

    async def set_suggestions(self, workspace: str, channel: str, wanted: bool) -> None:
        change = self._redis.sadd if wanted else self._redis.srem
        await change(keys.of_workspace(workspace, "suggest"), channel)
        await self._redis.sadd(keys.WORKSPACES, workspace)

    async def wants_suggestions(self, workspace: str, channel: str) -> bool:
        return bool(await self._redis.sismember(keys.of_workspace(workspace, "suggest"), channel))

    async def first_sight(self, workspace: str, request: str, seconds: int = SEEN_SECONDS) -> bool:
        """True for the first call that names this request, also if Redis's answer was lost and it was asked again."""
        key = keys.of_workspace(workspace, f"seen:{request}")
        token = secrets.token_hex(8)
        is_new = await self._command("SET", key, token, "NX", "EX", seconds)
        return bool(is_new or await self._redis.get(key) == token)

    async def keep_draft(self, workspace: str, draft: str) -> str:
        """Stores a draft for an hour, and returns its id."""
        draft_id = secrets.token_hex(8)
        await self._redis.set(keys.of_workspace(workspace, f"draft:{draft_id}"), draft, ex=DRAFT_SECONDS)
        return draft_id

    async def draft(self, workspace: str, draft_id: str) -> str | None:
        draft: str | None = await self._redis.get(keys.of_workspace(workspace, f"draft:{draft_id}"))
        return draft

    async def drop_draft(self, workspace: str, draft_id: str) -> None:
        draft = keys.of_workspace(workspace, f"draft:{draft_id}")
        await self._redis.delete(draft, _files_key(workspace, draft_id), f"{draft}:files")  # the last is format 2's

    async def keep_draft_files(self, workspace: str, draft_id: str, files: Materials) -> None:
        """Stores a draft's files under a key of their own, so that a form can load the draft quickly."""
        key = _files_key(workspace, draft_id)
        outline, pieces = in_pieces(files)
        for field, text in chain(enumerate(pieces), [("outline", outline)]):  # the last shows that all are there
            await self._redis.pipeline().hset(key, str(field), text).expire(key, DRAFT_SECONDS).execute()

    async def draft_files(self, workspace: str, draft_id: str) -> Materials | None:
        key = _files_key(workspace, draft_id)
        outline, count = await self._redis.pipeline().hget(key, "outline").hlen(key).execute()
        if not outline:
            return None
        pieces = [await self._redis.hget(key, str(number)) for number in range(count - 1)]
        return None if None in pieces else from_pieces(outline, iter(pieces))

    async def keep_installation(self, workspace: str, installation: str) -> None:
        await self._redis.set(keys.of_workspace(workspace, "installation"), installation)
        await self._redis.sadd(keys.WORKSPACES, workspace)

    async def installation(self, workspace: str) -> str | None:
        installation: str | None = await self._command("GET", keys.of_workspace(workspace, "installation"))
        return installation

    async def drop_installation(self, workspace: str) -> None:
        await self._redis.delete(keys.of_workspace(workspace, "installation"))

    async def keep_oauth_state(self, state: str) -> None:
        await self._redis.set(keys.oauth_state(state), 1, ex=OAUTH_STATE_SECONDS)

    async def take_oauth_state(self, state: str) -> bool:
        return bool(await self._redis.delete(keys.oauth_state(state)))


def _files_key(workspace: str, draft_id: str) -> str:
    return keys.of_workspace(workspace, f"draft:{draft_id}:materials")


class Applicant(BaseModel):
    status: Status
    name: str = ""  # as its platform gave it


class AdmissionStore:
    """Which workspaces the operator has admitted or shut out, and which are waiting."""

    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis
        self._command = connection.command

    async def find(self, workspace: str) -> Applicant | None:
        stored = await self._command("HGET", keys.ADMISSIONS, workspace)
        return Applicant.model_validate_json(stored) if stored else None

    async def all(self) -> dict[str, Applicant]:
        stored = await self._redis.hgetall(keys.ADMISSIONS)
        return {workspace: Applicant.model_validate_json(stored[workspace]) for workspace in sorted(stored)}

    async def keep(self, workspace: str, applicant: Applicant) -> None:
        await self._redis.sadd(keys.WORKSPACES, workspace)
        await self._redis.hset(keys.ADMISSIONS, workspace, applicant.model_dump_json())

    async def keep_if_new(self, workspace: str, applicant: Applicant) -> None:
        await self._redis.sadd(keys.WORKSPACES, workspace)
        await self._redis.hsetnx(keys.ADMISSIONS, workspace, applicant.model_dump_json())

    async def drop(self, workspace: str) -> None:
        await self._redis.hdel(keys.ADMISSIONS, workspace)

    async def first_to_install(self) -> str | None:
        first: str | None = await self._redis.get(keys.FIRST_INSTALL)
        return first

    async def keep_first_to_install(self, workspace: str) -> None:
        """Notes the first workspace to install Moot. Later calls change nothing."""
        await self._redis.set(keys.FIRST_INSTALL, workspace, nx=True)

    async def restore(self, workspace: str, applicant: Applicant | None) -> None:
        """Imports a workspace's admission, unless the operator has decided on it since the export.

        After an import, the next workspace to install does not count as the first.
        """
        if applicant is None:
            return
        present = await self.find(workspace)
        if present is None or present.status == "waiting":
            await self.keep(workspace, applicant)
        if keys.platform_of(workspace) == "slack":
            await self.keep_first_to_install(NOBODY)


async def set_muted(connection: Connection, workspace: str, person: str, *, muted: bool) -> None:
    """Turns a person's direct messages off or on."""
    change = connection.redis.sadd if muted else connection.redis.srem
    await change(keys.of_workspace(workspace, "muted"), person)


async def is_muted(connection: Connection, workspace: str, person: str) -> bool:
    return bool(await connection.command("SISMEMBER", keys.of_workspace(workspace, "muted"), person))
