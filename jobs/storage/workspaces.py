"""What a workspace keeps besides its debates: channels that want suggestions, drafts, and its installation."""

import secrets

from jobs.storage import keys
from jobs.storage.connection import Connection

DRAFT_SECONDS = 3_600
SEEN_SECONDS = 3_600
OAUTH_STATE_SECONDS = 600


class WorkspaceStore:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def names(self) -> list[str]:
        return sorted(await self._redis.smembers(keys.WORKSPACES))

    async def set_suggestions(self, workspace: str, channel: str, wanted: bool) -> None:
        change = self._redis.sadd if wanted else self._redis.srem
        await change(keys.of_workspace(workspace, "suggest"), channel)
        await self._redis.sadd(keys.WORKSPACES, workspace)

    async def wants_suggestions(self, workspace: str, channel: str) -> bool:
        return bool(await self._redis.sismember(keys.of_workspace(workspace, "suggest"), channel))

    async def first_sight(self, workspace: str, request: str, seconds: int = SEEN_SECONDS) -> bool:
        return bool(await self._redis.set(keys.of_workspace(workspace, f"seen:{request}"), 1, nx=True, ex=seconds))

    async def keep_draft(self, workspace: str, draft: str) -> str:
        """Returns its id."""
        draft_id = secrets.token_hex(8)
        await self._redis.set(keys.of_workspace(workspace, f"draft:{draft_id}"), draft, ex=DRAFT_SECONDS)
        return draft_id

    async def draft(self, workspace: str, draft_id: str) -> str | None:
        draft: str | None = await self._redis.get(keys.of_workspace(workspace, f"draft:{draft_id}"))
        return draft

    async def drop_draft(self, workspace: str, draft_id: str) -> None:
        draft = keys.of_workspace(workspace, f"draft:{draft_id}")
        await self._redis.delete(draft, f"{draft}:files")

    async def keep_draft_files(self, workspace: str, draft_id: str, files: bytes) -> None:
        """Apart from the draft, which a form needs at once."""
        await self._redis.set(keys.of_workspace(workspace, f"draft:{draft_id}:files"), files, ex=DRAFT_SECONDS)

    async def draft_files(self, workspace: str, draft_id: str) -> str | None:
        files: str | None = await self._redis.get(keys.of_workspace(workspace, f"draft:{draft_id}:files"))
        return files

    async def keep_installation(self, workspace: str, installation: str) -> None:
        await self._redis.set(keys.of_workspace(workspace, "installation"), installation)
        await self._redis.sadd(keys.WORKSPACES, workspace)

    async def installation(self, workspace: str) -> str | None:
        installation: str | None = await self._redis.get(keys.of_workspace(workspace, "installation"))
        return installation

    async def drop_installation(self, workspace: str) -> None:
        await self._redis.delete(keys.of_workspace(workspace, "installation"))

    async def keep_oauth_state(self, state: str) -> None:
        await self._redis.set(keys.oauth_state(state), 1, ex=OAUTH_STATE_SECONDS)

    async def take_oauth_state(self, state: str) -> bool:
        return bool(await self._redis.delete(keys.oauth_state(state)))
