"""The lines of an export: a header, each workspace followed by its debates, and an end line."""

import json
import re
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from engine.record import events as ev
from engine.record.sources import Texts
from engine.record.state import Debate
from jobs.storage.channels import ChannelSettings, Facts
from jobs.storage.parsing import Unreadable, fields_of, read_journal

_DEBATE_LINE = re.compile(r'\s*\{\s*"kind":\s*"debate"')
_FIRST_ID = re.compile(r'"id":\s*"(\w+)"')


class Header(BaseModel):
    kind: Literal["moot-export"] = "moot-export"
    format: int = ev.FORMAT


class WorkspaceLine(BaseModel):
    kind: Literal["workspace"] = "workspace"
    workspace: str
    settings: dict[str, ChannelSettings] = {}
    facts: Facts = {}
    counters: dict[Annotated[str, Field(pattern=r"^(spent|usage:\d{4}-\d\d)$")], dict[str, int]] = {}
    suggest: list[str] = []
    muted: list[str] = []
    installation: str | None = None


class Footer(BaseModel):
    kind: Literal["end"] = "end"


class _DebateLine(BaseModel):
    id: str = ""  # given for a journal that cannot say so itself
    events: list[Any] = Field(min_length=1)
    posted: dict[str, str] = {}
    texts: Texts = {}


_OtherLine = Header | WorkspaceLine | Footer
_OTHER_LINE: TypeAdapter[_OtherLine] = TypeAdapter(Annotated[_OtherLine, Field(discriminator="kind")])


@dataclass(frozen=True)
class ExportedDebate:
    debate: Debate
    journal: list[str]  # as the file has it, with any fields that this version does not know
    posted: dict[str, str]
    texts: Texts


@dataclass
class Export:
    workspaces: list[WorkspaceLine] = field(default_factory=list)
    debates: list[ExportedDebate] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)


class BadExport(ValueError):
    pass


def debate_line(journal: list[str], posted: dict[str, str], texts: Texts) -> str:
    events = ",".join(journal).replace("\n", " ")  # in JSON, a line break can only be white space
    return f'{{"kind":"debate","events":[{events}],{_beside(posted, texts)}}}'


def unreadable_line(debate_id: str, journal: list[str], posted: dict[str, str], texts: Texts) -> str:
    """Nothing is lost: an entry that is no JSON object is kept as a string."""
    events = [line if fields_of(line) and "\n" not in line else json.dumps(line) for line in journal]
    named = f'"kind":"debate","id":{json.dumps(debate_id)}'
    return f'{{{named},"events":[{",".join(events)}],{_beside(posted, texts)}}}'


def _beside(posted: dict[str, str], texts: Texts) -> str:
    return f'"posted":{json.dumps(posted)},"texts":{json.dumps(texts, ensure_ascii=False)}'


def read_export(text: str) -> Export:
    """Checks the whole file first. Raises BadExport if it is no export or is cut short, but not for a bad debate."""
    export = Export()
    lines: list[_OtherLine | ExportedDebate | Unreadable] = []
    for number, raw in enumerate(text.split("\n"), 1):
        if not raw.strip():
            continue
        line = _read_line(number, raw)
        lines.append(line)
        match line:
            case Header() if line.format > ev.FORMAT:
                raise BadExport(f"This export has format {line.format}. Upgrade Moot to import it.")
            case WorkspaceLine():
                export.workspaces.append(line)
            case ExportedDebate():
                export.debates.append(line)
            case Unreadable():
                export.unreadable.append(line)
    if not lines or not isinstance(lines[0], Header):
        raise BadExport("This is not a Moot export: it lacks the first line that `moot export` writes.")
    if not isinstance(lines[-1], Footer):
        raise BadExport("This export was cut short: its last line is missing.")
    return export


def _read_line(number: int, raw: str) -> _OtherLine | ExportedDebate | Unreadable:
    fields = fields_of(raw)
    if fields.get("kind") == "debate" or _DEBATE_LINE.match(raw):
        named = _FIRST_ID.search(raw)
        return _read_debate(fields, named[1] if named else f"on line {number}")
    try:
        return _OTHER_LINE.validate_json(raw)
    except ValidationError as error:
        raise BadExport(f"Line {number} is not part of a Moot export: {error.errors()[0]['msg']}.") from error


def _read_debate(fields: dict[str, Any], likely_name: str) -> ExportedDebate | Unreadable:
    try:
        line = _DebateLine.model_validate(fields)
    except ValidationError:
        return Unreadable(likely_name)
    first = line.events[0]
    debate_id = line.id or (first.get("id") if isinstance(first, dict) else None)
    if not isinstance(debate_id, str) or not re.fullmatch(r"\w+", debate_id):
        return Unreadable(likely_name)
    journal = [json.dumps(event, ensure_ascii=False, separators=(",", ":")) for event in line.events]
    try:
        return ExportedDebate(read_journal(debate_id, journal), journal, line.posted, line.texts)
    except Unreadable as unreadable:
        return unreadable
