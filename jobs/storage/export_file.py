"""The lines of an export: a header, each workspace followed by its debates, and an end line."""

import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from engine.record import events as ev
from engine.record.sources import Texts
from engine.record.state import Debate
from jobs.storage.channels import ChannelSettings, Facts
from jobs.storage.journal_lines import Unreadable, fields_of, read_journal
from jobs.storage.workspaces import Applicant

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
    admission: Applicant | None = None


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
class _UnreadDebate:
    number: int  # of its line
    raw: str


@dataclass(frozen=True)
class ExportedDebate:
    debate: Debate
    journal: list[str]  # as the file has it, with any fields that this version does not know
    posted: dict[str, str]
    texts: Texts


Entry = WorkspaceLine | ExportedDebate | Unreadable


class BadExport(ValueError):
    pass


def debate_line(journal: list[str], posted: dict[str, str], texts: Texts) -> str:
    events = ",".join(journal).replace("\n", " ")  # in JSON, a line break can only be white space
    return f'{{"kind":"debate","events":[{events}],{_beside(posted, texts)}}}'


def unreadable_line(debate_id: str, journal: list[str], posted: dict[str, str], texts: Texts) -> str:
    """The line for an unreadable debate. An entry that is no JSON object is kept as a string, so nothing is lost."""
    events = [line if fields_of(line) and "\n" not in line else json.dumps(line) for line in journal]
    named = f'"kind":"debate","id":{json.dumps(debate_id)}'
    return f'{{{named},"events":[{",".join(events)}],{_beside(posted, texts)}}}'


def _beside(posted: dict[str, str], texts: Texts) -> str:
    return f'"posted":{json.dumps(posted)},"texts":{json.dumps(texts, ensure_ascii=False)}'


def checked_export(file: IO[bytes]) -> Iterator[Entry]:
    """Checks the whole file, raising BadExport, and then returns its entries. It reads a line at a time."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    lines = io.TextIOWrapper(file, encoding)
    try:
        for _ in _body(lines):
            pass
    except UnicodeDecodeError as error:
        raise BadExport("It is not in UTF-8, as `moot export` writes it, or in UTF-16.") from error
    lines.seek(0)
    return read_export(lines)


def read_export(lines: Iterable[str]) -> Iterator[Entry]:
    """Yields an export's entries. Raises BadExport if it is no export or is cut short, but not for a bad debate."""
    for line in _body(lines):
        yield _read_debate(line) if isinstance(line, _UnreadDebate) else line


def _body(lines: Iterable[str]) -> Iterator[WorkspaceLine | _UnreadDebate]:
    read = (_read_line(number, raw) for number, raw in enumerate(lines, 1) if raw.strip())
    last = first = next(read, None)
    if not isinstance(first, Header):
        raise BadExport("This is not a Moot export: it lacks the first line that `moot export` writes.")
    for last in itertools.chain([first], read):
        if isinstance(last, Header) and last.format > ev.FORMAT:
            raise BadExport(f"This export has format {last.format}. Upgrade Moot to import it.")
        if not isinstance(last, Header | Footer):
            yield last
    if not isinstance(last, Footer):
        raise BadExport("This export was cut short: its last line is missing.")


def _read_line(number: int, raw: str) -> _OtherLine | _UnreadDebate:
    if _DEBATE_LINE.match(raw) or fields_of(raw).get("kind") == "debate":
        return _UnreadDebate(number, raw)
    try:
        return _OTHER_LINE.validate_json(raw)
    except ValidationError as error:
        why = error.errors()[0]["msg"].partition(" at line ")[0]  # the parser saw this line alone
        raise BadExport(f"Line {number} is not part of a file that `moot export` wrote: {why}.") from error


def _read_debate(unread: _UnreadDebate) -> ExportedDebate | Unreadable:
    named = _FIRST_ID.search(unread.raw)
    likely_name = named[1] if named else f"on line {unread.number}"
    try:
        line = _DebateLine.model_validate(fields_of(unread.raw))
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
