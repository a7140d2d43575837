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
CLOCK_SLACK = 120  # seconds by which a platform's clock may be behind Moot's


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

    async def has_unconfirmed(self, workspace: str, channel: str, posted_at: float) -> bool:
        """Whether a message that was posted there at that time may be a channel message whose id is not stored yet."""
        key = keys.of_thread(workspace, UNCONFIRMED)
        members = await self._redis.zrangebyscore(key, clock.now() - UNCONFIRMED_SECONDS, posted_at + CLOCK_SLACK)
        return any(IndexEntry.read(each).channel == channel for each in members)
