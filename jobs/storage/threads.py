"""The index from a thread to its debate. It follows the ids in the delivery cursor."""

from collections.abc import Mapping

from engine import clock
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command, Connection
from jobs.storage.indexes import IndexEntry
from jobs.storage.journal_lines import fields_of

POSTS = ("card/0", "thread")  # the cursor's entries whose id is a thread's: one takes its channel message's id
UNCONFIRMED = "unconfirmed"  # in place of the id of a channel message that was sent, until the platform has given it
UNCONFIRMED_SECONDS = 3_600  # after which such a message is taken for lost


def ids_in(posted: Mapping[str, str | None]) -> set[str]:
    """The ids under which a stored cursor puts its debate in the index."""
    entries = [fields_of(posted.get(key) or "{}") for key in POSTS]
    return {UNCONFIRMED if entry.get("since") else str(entry.get("id", "")) for entry in entries}


def update(debate: Debate, before: set[str], after: set[str]) -> list[Command]:
    """The commands that move a debate in the index from the threads `before` to those `after`."""
    member = IndexEntry.of(debate).member
    # Where a thread is refused, the cursor names the channel. What is said there is not the debate's.
    no_threads = {"", debate.opened.channel}
    commands = [["ZREM", keys.of_thread(debate.workspace, each), member] for each in before - after - no_threads]
    for thread in after - before - no_threads:
        at = clock.now() if thread == UNCONFIRMED else debate.opened.at
        commands.append(["ZADD", keys.of_thread(debate.workspace, thread), str(at), member])
    return commands


class Threads:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.redis

    async def held_in(self, workspace: str, channel: str, thread: str) -> list[IndexEntry]:
        """The debates in a thread, the newest first. `channel` may be empty if the thread's id is unique."""
        entries = map(IndexEntry.read, await self._redis.zrevrange(keys.of_thread(workspace, thread), 0, -1))
        return [each for each in entries if not channel or each.channel in (channel, thread)]

    async def has_unconfirmed(self, workspace: str, channel: str) -> bool:
        """Whether a channel message may be up there whose id is not stored yet. An empty `channel` means any."""
        since = clock.now() - UNCONFIRMED_SECONDS
        members = await self._redis.zrangebyscore(keys.of_thread(workspace, UNCONFIRMED), since, "+inf")
        return any(not channel or IndexEntry.read(each).channel == channel for each in members)

    async def index(self, workspace: str, channel: str, thread: str) -> None:
        """Indexes a thread that is older than the index. It reads the workspace's list and the channel's cursors."""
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
