"""Which workspaces the operator has admitted or shut out, and which of them wait."""

from typing import Literal

from pydantic import BaseModel

from jobs.storage import keys
from jobs.storage.connection import Connection

Status = Literal["admitted", "waiting", "revoked"]
NOBODY = "-"  # in place of the first workspace to install, where that cannot be told


class Applicant(BaseModel):
    status: Status
    name: str = ""  # as its platform gave it


class AdmissionStore:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def find(self, workspace: str) -> Applicant | None:
        stored = await self._redis.hget(keys.ADMISSIONS, workspace)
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
        """Only the first call counts."""
        await self._redis.set(keys.FIRST_INSTALL, workspace, nx=True)

    async def restore(self, workspace: str, applicant: Applicant | None) -> None:
        """Keeps what the operator has decided since the export. The next workspace to install is not the first."""
        if applicant is None:
            return
        present = await self.find(workspace)
        if present is None or present.status == "waiting":
            await self.keep(workspace, applicant)
        if keys.platform_of(workspace) == "slack":
            await self.keep_first_to_install(NOBODY)
