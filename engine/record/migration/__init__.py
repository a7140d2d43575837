"""Migrates journals of earlier formats. Every event keeps its key, so that nothing is posted again."""

import json
from collections.abc import Sequence

from pydantic_core import to_json

from engine.record.migration.format_1 import from_format_1
from engine.record.migration.format_2 import Originals, from_format_2
from engine.record.sources import Texts

__all__ = ["Originals", "upgraded"]


def upgraded(journal: Sequence[str], originals: Originals) -> tuple[list[str], Texts]:
    """Returns the journal in today's format, and texts to store beside it. Raises ValueError if it is damaged."""
    texts: Texts = {}
    try:
        events = [json.loads(line) for line in journal]
        if events[0]["format"] == 1:
            events, texts = from_format_1(events)
        events = from_format_2(events, originals)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError("not a journal of an earlier format") from error
    return [to_json(event).decode() for event in events], texts
