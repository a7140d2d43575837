"""Stores the texts of a debate's sources, beside its journal.

A long one is written and read in pieces, so that Redis serves others in between.
"""

from collections.abc import Collection, Sequence

from engine.record.sources import PIECE, Texts, pieces_of
from jobs.storage import keys
from jobs.storage.connection import Command, Connection

UNCLAIMED_SECONDS = 3_600


def keep(workspace: str, debate_id: str, texts: Texts) -> list[Command]:
    key = keys.of_debate(workspace, debate_id, "texts")
    return [["HSETNX", key, digest, text] for digest, text in texts.items()]


async def send_ahead(connection: Connection, workspace: str, debate_id: str, texts: Texts) -> list[Command]:
    """Writes the pieces of long texts. Returns the commands that keep all the texts, to be run with their event."""
    key = keys.of_debate(workspace, debate_id, "texts")
    log = keys.of_debate(workspace, debate_id, "log")
    fields = {}
    for digest, text in texts.items():
        if len(text) <= PIECE:
            fields[digest] = text
            continue
        for number, piece in enumerate(pieces_of(text)):
            await connection.script("piece", [key, log], f"{digest}:{number}", piece, UNCLAIMED_SECONDS)
        fields[f"{digest}:pieces"] = str(number + 1)
    return [*keep(workspace, debate_id, fields), ["PERSIST", key]] if fields else []


async def load(connection: Connection, workspace: str, debate_id: str, digests: Sequence[str]) -> Texts:
    if not digests:
        return {}
    key = keys.of_debate(workspace, debate_id, "texts")
    texts = {}
    found = await connection.redis.hmget(key, [field for each in digests for field in (each, f"{each}:pieces")])
    for digest, whole, count in zip(digests, found[::2], found[1::2], strict=True):
        if whole is not None:
            texts[digest] = whole
        elif count:
            pieces = [await connection.redis.hget(key, f"{digest}:{number}") for number in range(int(count))]
            if None not in pieces:  # or it was deleted meanwhile
                texts[digest] = "".join(pieces)
    return texts


def digests_in(fields: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(each.partition(":")[0] for each in fields))


async def removal(connection: Connection, workspace: str, debate_id: str, digests: Collection[str]) -> list[Command]:
    if not digests:
        return []
    key = keys.of_debate(workspace, debate_id, "texts")
    return [["HDEL", key, field] for field in await connection.redis.hkeys(key) if field.partition(":")[0] in digests]
