"""Rewrites a journal of an earlier format in place, the first time that it is opened."""

from collections.abc import Sequence

from engine.record.migration import upgraded
from jobs.storage import keys, texts
from jobs.storage.connection import Command


def commands(workspace: str, debate_id: str, lines: Sequence[str]) -> list[Command]:
    """Every event keeps its place and its key, so the indexes, duties and posts stay as they are."""
    events, aside = upgraded(lines)
    log = keys.of_debate(workspace, debate_id, "log")
    rewrites = [["LSET", log, str(place), event] for place, event in enumerate(events)]
    # At `maxmemory`, a script may go on if it begins with a removal. Otherwise the debate could not even be deleted.
    return [["DEL", keys.PROBE], *texts.keep(workspace, debate_id, aside), *rewrites]
