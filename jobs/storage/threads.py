"""Which debate a thread belongs to. The index follows the ids in the delivery cursor."""

from collections.abc import Iterable, Mapping

from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command, Connection
from jobs.storage.indexes import IndexEntry
from jobs.storage.journal_lines import fields_of

POSTS = ("card/0", "thread")  # the cursor's entries whose id is a thread's: one takes its channel message's id


def ids_in(posted: Mapping[str, str | None]) -> set[str]:
    """`posted` is a cursor as it is stored."""
    return {str(fields_of(posted.get(key) or "{}").get("id", "")) for key in POSTS}


def update(debate: Debate, before: set[str], after: set[str]) -> list[Command]:
    member = IndexEntry.of(debate).member
    commands = [["ZREM", key, member] for key in _keys(debate, before - after)]
    return commands + [["ZADD", key, str(debate.opened.at), member] for key in _keys(debate, after - before)]


def _keys(debate: Debate, threads: Iterable[str]) -> list[str]:
    """Where a thread is refused, the cursor names the channel. What is said there is not the debate's."""
    return [keys.of_thread(debate.workspace, each) for each in threads if each not in ("", debate.opened.channel)]


class Threads:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def held_in(self, workspace: str, channel: str, thread: str) -> list[IndexEntry]:
        """The newest first. `channel` may be empty where a thread's id is unique without it."""
        entries = map(IndexEntry.read, await self._redis.zrevrange(keys.of_thread(workspace, thread), 0, -1))
        return [each for each in entries if not channel or each.channel in (channel, thread)]

    async def index(self, workspace: str, channel: str, thread: str) -> None:
        """For a thread from before the index. It reads the workspace's whole list, and the channel's cursors."""
        listed = await self._redis.zrange(keys.of_workspace(workspace, "all"), 0, -1, withscores=True)
        opened_at = {IndexEntry.read(member): at for member, at in listed}
        near = [each for each in opened_at if each.channel in (channel, thread)]
        async with self._redis.pipeline(transaction=False) as pipe:
            for entry in near:
                pipe.hmget(keys.of_debate(workspace, entry.debate, "posted"), POSTS)
            cursors = await pipe.execute()
        for entry, posts in zip(near, cursors, strict=True):
            if entry.channel == thread or thread in ids_in(dict(zip(POSTS, posts, strict=True))):
                await self._redis.zadd(keys.of_thread(workspace, thread), {entry.member: opened_at[entry]})
