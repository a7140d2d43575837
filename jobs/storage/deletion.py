"""The commands that remove every trace of a debate. Usage totals stay."""

from typing import get_args

from engine.record import events as ev
from engine.record.options import Person
from engine.record.state import Debate
from jobs.storage import duties, indexes, keys, threads
from jobs.storage.connection import Command, Connection
from jobs.storage.duties import AT_ONCE, Duty, Purpose
from jobs.storage.indexes import IndexEntry, Indexes
from jobs.storage.journal_lines import Unreadable, read_journal

DELETED = "deleted"


async def commands(
    connection: Connection, workspace: str, debate_id: str, journal: list[str], *, posts_too: bool = False
) -> list[Command]:
    """The commands that delete a debate.

    With `posts_too` the delivery cursor stays, as the list of posts that a worker has yet to take down.
    """
    posted = await connection.redis.hgetall(keys.of_debate(workspace, debate_id, "posted"))
    names = keys.all_of_debate(workspace, debate_id)
    removals = [["ZREM", keys.of_workspace(workspace, "line"), debate_id]]
    try:
        debate = read_journal(debate_id, journal)
    except Unreadable:
        entry = await Indexes(connection).entry_of(workspace, debate_id)
        removals += await _search_for_traces(connection, workspace, debate_id, entry)
        debate = Debate(
            ev.Opened(id=debate_id, workspace=workspace, channel=entry.channel if entry else "", question="")
        )
    else:
        removals += _traces(debate) + threads.update(debate, threads.ids_in(posted), set())
    if not (posts_too and posted and debate.opened.channel):
        return [*removals, ["DEL", *names]]
    names.remove(keys.of_debate(workspace, debate_id, "posted"))
    return [*removals, ["DEL", *names], *left_for_its_posts(debate)]


def left_for_its_posts(debate: Debate) -> list[Command]:
    """The commands that keep where a deleted debate's posts are, without any of its words."""
    place = debate.opened.model_dump(include={"id", "workspace", "channel", "thread", "settles", "language"})
    bare = ev.Opened(**place, question="", asker=Person(id=debate.opened.asker.id))
    duty = duties.duty(debate, "deliver")
    return [["HSET", duty.meta, "phase", DELETED, DELETED, bare.model_dump_json()], *duties.mark({duty: AT_ONCE})]


def what_is_left(meta: dict[str, str]) -> Debate | None:
    """An empty debate in the same channel, if this one was deleted and its posts are still up."""
    return Debate(ev.Opened.model_validate_json(meta[DELETED])) if DELETED in meta else None


def _traces(debate: Debate) -> list[Command]:
    removals = indexes.removal(debate)
    for purpose in get_args(Purpose):
        if purpose != "run" or debate.mode:
            duty = duties.duty(debate, purpose)
            removals.append(["ZREM", keys.due(duty.queue), duty.member])
    return removals


async def _search_for_traces(
    connection: Connection, workspace: str, debate_id: str, entry: IndexEntry | None
) -> list[Command]:
    """Finds an unreadable debate in the queues and indexes by searching all of them."""
    redis = connection.redis
    owed = [Duty("", workspace, debate_id, purpose).member for purpose in get_args(Purpose)]
    removals = [["ZREM", key, *owed] async for key in redis.scan_iter(keys.due("*"), count=1_000)]

    if entry is None:
        return removals
    removals += indexes.removal_of_vectors(workspace, entry)
    candidates = [keys.of_workspace(workspace, name) for name in get_args(indexes.ListName)]
    for names in ("word:*", "thread:*", "drawing-on:*", "asked:*"):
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
