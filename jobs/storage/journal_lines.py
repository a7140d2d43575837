"""Parses a journal's stored lines into a debate, or says why they cannot be read."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from engine.record import events as ev
from engine.record.migration import Originals, upgraded
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.words import Refusal

Parsed = dict[str, ev.Event]
"""Lines that need not be parsed again, with their events."""


class Unreadable(Refusal):
    """A journal that is damaged, or that a `newer` Moot stored. `asker` is None if not even that can be read."""

    def __init__(self, debate_id: str, *, newer: bool = False, asker: Person | None = None) -> None:
        super().__init__("unreadable.newer" if newer else "unreadable.damaged", id=debate_id)
        self.id = debate_id
        self.newer = newer
        self.asker = asker


def read_journal(debate_id: str, lines: Sequence[str]) -> Debate:
    """Parses a journal. Raises Unreadable, whatever is wrong with the lines."""
    try:
        if is_outdated(lines):
            lines, _ = upgraded(lines, Originals())
        opened = ev.EVENT.validate_json(lines[0])
        if isinstance(opened, ev.Opened) and opened.format <= ev.FORMAT and opened.id == debate_id:
            return Debate(opened, map(ev.EVENT.validate_json, lines[1:]))
    except Exception as error:
        raise _unreadable(debate_id, lines, error) from error
    raise _unreadable(debate_id, lines)


def is_outdated(lines: Sequence[str]) -> bool:
    """Whether the journal is stored in an earlier format."""
    return fields_of(lines[0]).get("format") in (1, 2)


def read_more(debate: Debate, lines: Sequence[str], parsed: Parsed) -> None:
    """Applies the events that were appended since the debate was read."""
    try:
        for line in lines:
            debate.apply(parsed.get(line) or ev.EVENT.validate_json(line))
    except Exception as error:
        raise Unreadable(debate.id, newer=_names_an_unknown_event(error), asker=debate.opened.asker) from error


def fields_of(line: str) -> dict[str, Any]:
    """The line as plain data. Empty if it is no JSON object."""
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _unreadable(debate_id: str, lines: Sequence[str], error: Exception | None = None) -> Unreadable:
    first = fields_of(lines[0]) if lines else {}
    stored_format = first.get("format")
    later_format = isinstance(stored_format, int) and stored_format > ev.FORMAT
    try:
        asker = Person.model_validate(first.get("asker"))
    except ValidationError:
        asker = None
    return Unreadable(debate_id, newer=later_format or _names_an_unknown_event(error), asker=asker)


def _names_an_unknown_event(error: Exception | None) -> bool:
    if not isinstance(error, ValidationError):
        return False
    return any(problem["type"] == "union_tag_invalid" and not problem["loc"] for problem in error.errors())
