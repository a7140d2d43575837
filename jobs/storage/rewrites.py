"""Rewrites a journal for a migration or an erasure, and clears the old one off Redis's disk."""

import asyncio
import hashlib
import logging
from collections.abc import Sequence

from pydantic_core import to_json
from redis.exceptions import ResponseError

from engine.record.erasure.reach import Erasure
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command, Connection

OWED = "erase:"  # in a debate's meta, before the key of an erasure that has yet to be carried out
COMPACT_SECONDS = 10
log = logging.getLogger(__name__)


async def run(
    connection: Connection,
    workspace: str,
    debate_id: str,
    read: Sequence[str],
    commands: list[Command],
    onward: Erasure | None = None,
) -> list[str] | None:
    """Runs the commands in one step, unless the journal no longer is as it was `read`: then it returns None.

    In the same step, the debates that draw on the origin of `onward` come to owe it. Their ids are returned.
    """
    drawing = keys.drawing_on(workspace, onward.origins[0] if onward else "")
    names = [keys.of_debate(workspace, debate_id, "log"), drawing, keys.due(keys.TIMER_QUEUE)]
    owed = (OWED + onward.key, onward.model_dump_json()) if onward else ("", "")
    ends = read[0] + read[-1] if read else ""
    comparable = ends and "\ufffd" not in ends  # bytes that are no text were replaced in reading
    digest = hashlib.sha1(ends.encode(), usedforsecurity=False).hexdigest() if comparable else ""
    owing: list[str] | None = await connection.script(
        "rewrite", names, len(read), digest, to_json(commands).decode(), workspace, *owed
    )
    return owing


def journal(debate: Debate, lines: Sequence[str]) -> list[Command]:
    """The commands that replace the debate's journal with these lines. `debate` is the lines, parsed."""
    log = keys.of_debate(debate.workspace, debate.id, "log")
    seen = keys.of_debate(debate.workspace, debate.id, "keys")
    commands = [["DEL", log, seen], *(["RPUSH", log, line] for line in lines)]
    return commands + [["SADD", seen, event.key] for event in debate.events]


def owed_in(meta: dict[str, str]) -> list[Erasure]:
    """The erasures that a debate has yet to carry out."""
    return [Erasure.model_validate_json(each) for name, each in meta.items() if name.startswith(OWED)]


async def forget_owed(connection: Connection, workspace: str, debate_id: str, erasure: Erasure) -> None:
    """Removes the note of an owed erasure. It holds some of the erased words, so Redis's file is rewritten too."""
    meta = keys.of_debate(workspace, debate_id, "meta")
    await run(connection, workspace, "", [], [["HDEL", meta, OWED + erasure.key], ["SET", keys.COMPACT, "1"]])


async def compact(connection: Connection) -> None:
    """Has Redis rewrite its append-only file, if something was erased. One that takes long is left to finish."""
    redis = connection.redis
    try:
        async with asyncio.timeout(COMPACT_SECONDS):
            await _until_no_rewrite(connection)  # one that is under way may have begun before the erasure
            if await redis.delete(keys.COMPACT) and (await redis.info("persistence")).get("aof_enabled"):
                await redis.bgrewriteaof()
            await _until_no_rewrite(connection)
    except TimeoutError:
        pass  # if it was never begun, the mark is still there for a worker
    except ResponseError as error:
        if "in progress" in str(error):
            await redis.set(keys.COMPACT, 1)
        else:
            log.info("Redis would not rewrite its append-only file")


async def _until_no_rewrite(connection: Connection) -> None:
    while True:
        state = await connection.redis.info("persistence")
        if not (state.get("aof_rewrite_in_progress") or state.get("aof_rewrite_scheduled")):
            return
        await asyncio.sleep(0.05)
