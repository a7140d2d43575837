"""The people in a workspace who have turned their direct messages off."""

from jobs.storage import keys
from jobs.storage.connection import Connection


async def switch(connection: Connection, workspace: str, person: str, *, muted: bool) -> None:
    change = connection.redis.sadd if muted else connection.redis.srem
    await change(keys.of_workspace(workspace, "muted"), person)


async def is_muted(connection: Connection, workspace: str, person: str) -> bool:
    return bool(await connection.redis.sismember(keys.of_workspace(workspace, "muted"), person))
