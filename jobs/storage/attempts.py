"""Counts a debate's failed attempts at a duty, so that it is not tried for ever."""

from engine import clock
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.duties import Duty
from jobs.storage.store import Store

_RUNS = "unended_runs"
_LENGTH = "unended_at_length"
_NEWER_SINCE = "newer_since"


def unended_runs(debate: Debate, meta: dict[str, str]) -> int:
    """How many runs were begun and never ended since the journal last grew."""
    if meta.get(_LENGTH) != str(len(debate.events)):
        return 0
    return int(meta[_RUNS])


async def begin_run(store: Store, debate: Debate, number: int) -> None:
    length = len(debate.events)
    meta = keys.of_debate(debate.workspace, debate.id, "meta")
    note = ["HSET", meta, _RUNS, str(number), _LENGTH, str(length)]
    await store.if_unchanged(debate.workspace, debate.id, length, [note])  # so as not to outlive a deletion


async def end_run(connection: Connection, debate: Debate) -> None:
    await connection.command("HDEL", keys.of_debate(debate.workspace, debate.id, "meta"), _RUNS, _LENGTH)


async def found_newer(connection: Connection, store: Store, duty: Duty) -> float:
    """Notes that this worker is too old to read the debate. Returns when that first happened."""
    now = clock.now()
    length = await connection.redis.llen(keys.of_debate(duty.workspace, duty.debate, "log"))
    if length:
        await store.if_unchanged(duty.workspace, duty.debate, length, [["HSETNX", duty.meta, _NEWER_SINCE, str(now)]])
    return float(await connection.redis.hget(duty.meta, _NEWER_SINCE) or now)
