"""Migrates a journal from an earlier format, and finds the debates and facts of which it holds copies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from engine.record import events as ev
from engine.record.migration import Originals, upgraded
from engine.record.sources import Texts
from engine.record.standing_facts import EVERYWHERE
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.plain import clip
from jobs.storage import deletion, indexes, keys, rewrites, texts, threads
from jobs.storage.channels import ChannelStore
from jobs.storage.connection import Command, Connection
from jobs.storage.indexes import Indexes
from jobs.storage.journal_lines import Unreadable, fields_of, read_journal

BEGUN = "begun"  # in place of its format, for a workspace that has had some journals migrated
_NEW_INDEXES = (":drawing-on:", ":word:", ":thread:", ":unembedded")
_OPENED = re.compile(r"An earlier debate of this team, opened (.{16}) UTC")


@dataclass(frozen=True)
class Upgrade:
    debate: Debate
    lines: list[str]
    added: Texts  # beside the journal
    copies: list[str]  # the digests of the texts that go


async def upgrade(connection: Connection, debate: Debate, lines: Sequence[str], beside: Texts | None = None) -> Upgrade:
    """Works out the journal in the current format. Its texts are read from Redis unless they are given `beside` it."""
    opened = fields_of(lines[0])
    copies = [each for each in [*opened["materials"], *opened.get("archive", ())] if each["origin"] == "decision"]
    digests = [each["digest"] for each in copies]
    originals = Originals(beside or await texts.load(connection, debate.workspace, debate.id, digests))
    if opened.get("standing"):
        facts = await ChannelStore(connection).facts(debate.workspace, [EVERYWHERE])
        originals.workspace_facts = {fact.id for fact in facts[EVERYWHERE]}
    used = copies if debate.all(ev.ToolRan) else [each for each in copies if each in opened["materials"]]
    for copy in used:
        await _trace(connection, debate.workspace, copy, originals)
    upgraded_lines, added = upgraded(lines, originals)
    return Upgrade(read_journal(debate.id, upgraded_lines), upgraded_lines, added, digests)


async def commands(connection: Connection, debate: Debate, lines: Sequence[str]) -> list[Command]:
    """The commands that migrate a journal. Every event keeps its key, so the duties and posts stay as they are.

    A debate that an earlier version had begun to delete is deleted instead.
    """
    workspace = debate.workspace
    if await _is_half_deleted(connection, debate):
        return [*await deletion.commands(connection, workspace, debate.id, list(lines)), ["SET", keys.COMPACT, "1"]]
    new = await upgrade(connection, debate, lines)
    posted = await connection.redis.hgetall(keys.of_debate(workspace, debate.id, "posted"))
    return [
        *rewrites.journal(new.debate, new.lines),
        *(each for each in indexes.rebuilt(new.debate) if any(name in each[1] for name in _NEW_INDEXES)),
        *threads.update(new.debate, set(), threads.ids_in(posted)),
        ["HSET", keys.UPGRADED, workspace, BEGUN],
        *texts.keep(workspace, debate.id, new.added),
        *await texts.removal(connection, workspace, debate.id, new.copies),
    ]


async def _is_half_deleted(connection: Connection, debate: Debate) -> bool:
    """Whether a deletion by an earlier version closed the journal to appends, and died before it removed it."""
    phase = await connection.redis.hget(keys.of_debate(debate.workspace, debate.id, "meta"), "phase")
    return bool(phase == "cancelled" and debate.phase != "cancelled")


async def drop_the_old_index(connection: Connection, workspace: str) -> None:
    """Deletes the search index of formats 1 and 2, which split words differently and used other keys."""
    pattern = keys.of_workspace(keys.escaped(workspace), "term:*")
    if old := [key async for key in connection.redis.scan_iter(pattern, count=10_000)]:
        await connection.redis.unlink(*old)


async def _trace(connection: Connection, workspace: str, copy: dict[str, Any], originals: Originals) -> None:
    """Finds the debate that a copy was made from, by its question and the minute in which it was opened."""
    found = _OPENED.match(originals.copies.get(copy["digest"], ""))
    if not found:
        return
    minute = datetime.fromisoformat(found[1]).replace(tzinfo=UTC).timestamp()
    for entry in await Indexes(connection).opened_between(workspace, minute, minute + 60):
        lines = await connection.script("read", [keys.of_debate(workspace, entry.debate, "log")], 0)
        try:
            other = read_journal(entry.debate, lines)
        except Unreadable:
            continue
        briefs = filter(None, (getattr(event, "brief", None) for event in other.events))
        questions = [other.question, *(brief.question for brief in briefs)]
        if other.verdict and copy["title"] in [clip(question, 80) for question in questions]:
            is_the_same = Writer(other).recommendation(other.verdict) in originals.copies[copy["digest"]]
            if is_the_same or copy["digest"] not in originals.debates:
                originals.debates[copy["digest"]] = other.id
                originals.places[copy["digest"]] = sorted({other.opened.channel, *other.places})
