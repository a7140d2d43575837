"""The workspaces that installed Moot through OAuth, and the state of installs under way."""

import secrets
from typing import Any

from pydantic import BaseModel
from slack_sdk.oauth.installation_store import Installation
from slack_sdk.oauth.installation_store.async_installation_store import AsyncInstallationStore
from slack_sdk.oauth.state_store.async_state_store import AsyncOAuthStateStore

from jobs.storage import keys
from jobs.storage.connection import Connection

STATE_SECONDS = 600


def workspace_of(team_id: str | None) -> str:
    return f"slack:{team_id}"


class Installed(BaseModel):
    token: str
    bot_id: str = ""
    bot_user_id: str = ""


class Installations(AsyncInstallationStore, AsyncOAuthStateStore):
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def find(self, workspace: str) -> Installed | None:
        stored = await self._redis.get(keys.of_workspace(workspace, "installation"))
        return Installed.model_validate_json(stored) if stored else None

    async def remove(self, workspace: str) -> None:
        await self._redis.delete(keys.of_workspace(workspace, "installation"))

    async def async_save(self, installation: Installation) -> None:
        workspace = workspace_of(installation.team_id)
        installed = Installed(
            token=installation.bot_token or "",
            bot_id=installation.bot_id or "",
            bot_user_id=installation.bot_user_id or "",
        )
        await self._redis.set(keys.of_workspace(workspace, "installation"), installed.model_dump_json())
        await self._redis.sadd(keys.WORKSPACES, workspace)

    async def async_issue(self, *args: Any, **kwargs: Any) -> str:
        state = secrets.token_urlsafe(24)
        await self._redis.set(f"moot:oauth:{state}", 1, ex=STATE_SECONDS)
        return state

    async def async_consume(self, state: str) -> bool:
        return bool(await self._redis.delete(f"moot:oauth:{state}"))
