"""Makes a workspace's debates wait in line, so that a busy workspace cannot take every slot."""

from jobs.limits.policy import Policy
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.duties import Duty, LeaseLost


class Line:
    def __init__(self, connection: Connection, policy: Policy, workspace: str) -> None:
        self._connection = connection
        self._front = policy.debates_at_once
        self._workspace = workspace
        self._key = keys.of_workspace(workspace, "line")

    async def join(self, debate_id: str) -> bool:
        """Puts the debate in line, and returns whether it may run. Raises LeaseLost if it has just been deleted."""
        if self._workspace == keys.LOCAL:
            return True
        log = keys.of_debate(self._workspace, debate_id, "log")
        place: int | None = await self._connection.script("line", [self._key, log], debate_id)
        if place is None:
            raise LeaseLost
        return place < self._front

    async def leave(self, debate_id: str) -> list[Duty]:
        """Takes the debate out of the line, and returns the runs whose turn has come."""
        return await self._move_up(debate_id)

    async def drop_deleted(self) -> list[Duty]:
        """Frees places that are held by debates that no longer exist. Returns the runs whose turn has come."""
        return await self._move_up("")

    async def _move_up(self, leaving: str) -> list[Duty]:
        if self._workspace == keys.LOCAL:
            return []
        names = [self._key, keys.due(keys.RUN_QUEUE)]
        moved_up = await self._connection.script("move_up", names, self._workspace, leaving, self._front)
        return [Duty(keys.RUN_QUEUE, self._workspace, debate_id, "run") for debate_id in moved_up]
