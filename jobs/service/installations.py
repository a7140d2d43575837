"""The workspaces that installed Moot through OAuth, and the state of installs under way."""

import asyncio
import secrets
from contextlib import suppress

from pydantic import BaseModel
from redis.exceptions import RedisError

from jobs.runtime import Runtime
from jobs.service.admission import Admission

PATIENCE_SECONDS = 0.5  # a command has to be acknowledged within three


class Installed(BaseModel):
    token: str
    bot_id: str = ""
    bot_user_id: str = ""


class Installations:
    def __init__(self, runtime: Runtime, admission: Admission) -> None:
        self._stored = runtime.workspaces
        self._admission = admission
        self._last_read: dict[str, str | None] = {}

    async def find(self, workspace: str) -> Installed | None:
        """While Redis is away, the one that was last read, so that people can still be answered."""
        if workspace in self._last_read:
            with suppress(RedisError, TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    self._last_read[workspace] = await self._stored.installation(workspace)
        else:
            self._last_read[workspace] = await self._stored.installation(workspace)
        stored = self._last_read[workspace]
        return Installed.model_validate_json(stored) if stored else None

    async def save(self, workspace: str, installed: Installed, name: str = "") -> None:
        await self._admission.installing(workspace, name)
        await self._stored.keep_installation(workspace, installed.model_dump_json())

    async def remove(self, workspace: str) -> None:
        """Forgets its token. All else is kept, since mending an app often takes a reinstall."""
        await self._stored.drop_installation(workspace)
        await self._admission.stop_waiting(workspace)

    async def issue_state(self) -> str:
        state = secrets.token_urlsafe(24)
        await self._stored.keep_oauth_state(state)
        return state

    async def consume_state(self, state: str) -> bool:
        """True once, for a state that was issued and has not expired."""
        return await self._stored.take_oauth_state(state)
