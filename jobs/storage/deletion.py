"""The commands that remove every trace of a debate. Usage totals stay."""

from typing import get_args

from engine.record.state import Debate
from jobs.storage import duties, indexes, keys, threads
from jobs.storage.connection import Command, Connection
from jobs.storage.duties import Duty, Purpose
from jobs.storage.indexes import IndexEntry, Indexes
from jobs.storage.parsing import Unreadable, read_journal


async def commands(connection: Connection, workspace: str, debate_id: str, journal: list[str]) -> list[Command]:
    removals = [
        ["ZREM", keys.of_workspace(workspace, "line"), debate_id],
        ["DEL", *keys.all_of_debate(workspace, debate_id)],
    ]
    try:
        debate = read_journal(debate_id, journal)
    except Unreadable:
        return removals + await _search_for_traces(connection, workspace, debate_id)
    posted = await connection.redis.hgetall(keys.of_debate(workspace, debate_id, "posted"))
    return removals + _traces(debate) + threads.update(debate, threads.ids_in(posted), set())


def _traces(debate: Debate) -> list[Command]:
    joined = {key for event in debate.events for key in indexes.joined(debate, event)}
    removals = [["ZREM", key, IndexEntry.of(debate).member] for key in joined]
    for purpose in get_args(Purpose):
        if purpose != "run" or debate.mode:
            duty = duties.duty(debate, purpose)
            removals.append(["ZREM", keys.due(duty.queue), duty.member])
    return removals


async def _search_for_traces(connection: Connection, workspace: str, debate_id: str) -> list[Command]:
    """With no journal to say which queues and indexes hold the debate, all of them are looked at."""
    redis = connection.redis
    owed = [Duty("", workspace, debate_id, purpose).member for purpose in get_args(Purpose)]
    removals = [["ZREM", key, *owed] async for key in redis.scan_iter(keys.due("*"), count=1_000)]

    entry = await Indexes(connection).entry_of(workspace, debate_id)
    if entry is None:
        return removals
    candidates = [keys.of_workspace(workspace, name) for name in get_args(indexes.ListName)]
    for names in ("term:*", "thread:*"):
        pattern = keys.of_workspace(keys.escaped(workspace), names)
        candidates += [key async for key in redis.scan_iter(pattern, count=1_000)]
    async with redis.pipeline(transaction=False) as pipe:
        for key in candidates:
            pipe.zscore(key, entry.member)
        scores = await pipe.execute()
    for key, score in zip(candidates, scores, strict=True):
        if score is not None:
            removals.append(["ZREM", key, entry.member])
    return removals
