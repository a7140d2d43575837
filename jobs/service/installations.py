"""The workspaces that installed Moot through OAuth, and the state of installs under way."""

import secrets

from pydantic import BaseModel

from jobs.runtime import Runtime
from jobs.service.admission import Admission


class Installed(BaseModel):
    token: str
    bot_id: str = ""
    bot_user_id: str = ""


class Installations:
    def __init__(self, runtime: Runtime, admission: Admission) -> None:
        self._stored = runtime.workspaces
        self._admission = admission

    async def find(self, workspace: str) -> Installed | None:
        stored = await self._stored.installation(workspace)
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
