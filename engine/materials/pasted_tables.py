"""Finds the tables that people paste into what they type, with Markdown's bars or a spreadsheet's tabs."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from engine.materials.files.found import Row
from engine.materials.files.grids import column_names
from engine.materials.files.headers import has_figure, is_header
from engine.materials.files.totals import find_totals, named
from engine.record.sources import Material, digest_of
from engine.text.plain import clip
from engine.text.words import Text

LEAST_ROWS = 3  # with any header
MOST_TABLES = 10
_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*(?:[|+]\s*:?-+:?\s*)+\|?\s*")
_BAR = re.compile(r"(?<!\\)\|")
_MARKED = re.compile(r"(\*\*|`)(.+)\1")
_PROSE = re.compile(r"```|:(\s|$)|[?!]$|^.{61}|( \S+){3}\.$")
_NO_VALUE = ("", "-", "?", "n/a", "tbd")


def pasted_tables(texts: Iterable[str]) -> list[Material]:
    """Returns the tables in the texts. Each id is made from the content, so a table found again keeps its id."""
    tables = {}
    for text in texts:
        for mark, run in groupby(_with_trimmed_tabs(text.split("\n")), _parting_mark):
            if not mark:
                continue
            lines = list(run)
            rows = _by_tabs(lines) if mark == "\t" else _by_bars(lines)
            if len(rows) < LEAST_ROWS:
                continue
            title = clip(" | ".join(rows[0]), 60)
            if not is_header(rows[0], rows[1]) and not _is_rule(lines[1]):
                rows.insert(0, column_names([""] * max(map(len, rows))))
            if rows := _even(rows):
                table = _as_material(title, rows)
                tables[table.id] = table
    return list(tables.values())[:MOST_TABLES]


def without_totals(table: Material) -> tuple[Material, list[Text]]:
    """Takes the rows of totals out of a pasted table, and returns notes on them. The message still has them."""
    try:
        header, *rows = csv.reader(io.StringIO(table.text))
    except csv.Error:  # a cell of enormous length
        return table, []
    totals = find_totals([row for row in rows if any(row)])
    if totals.apart:
        table = replace(table, text=_as_csv([header, *totals.kept]))
    return replace(table, possible_totals=named(totals.doubtful)), totals.notes(table.title)


def _with_trimmed_tabs(lines: list[str]) -> Iterator[str]:
    """Gives a tab back to each row that had only its first cell, and that chat trimmed to a bare line."""
    runs = [list(run) for _, run in groupby(lines, lambda line: "\t" in line)]
    for index, run in enumerate(runs):
        between = 0 < index < len(runs) - 1 and "\t" not in run[0]
        if between and all(map(_may_be_a_cell, run)) and _goes_on(runs[index - 1], runs[index + 1][0]):
            yield from (f"{line}\t" for line in run)
        else:
            yield from run


def _may_be_a_cell(line: str) -> bool:
    return bool(line.strip()) and not _parting_mark(line) and not _PROSE.search(line.strip())


def _goes_on(above: list[str], below: str) -> bool:
    """Whether `below` continues the table above, and is neither indented code nor another table's header."""
    if below.startswith("\t") or all(line.startswith("\t") for line in above[-2:]):
        return False
    last = _cells(above[-1])
    row = _cells(below)
    names = is_header(row) and any(cell.lower() not in _NO_VALUE for cell in row[1:])
    return not names or (is_header(last) and (len(above) < LEAST_ROWS or len(row) <= len(_cells(above[0]))))


def _cells(line: str) -> Row:
    return [cell.strip() for cell in line.split("\t")]


def _parting_mark(line: str) -> str:
    if "|" in line and "\t" not in line.strip():
        return "|"
    if "\t" in line:
        return "\t"
    return "|" if _is_rule(line) else ""


def _is_rule(line: str) -> bool:
    """Whether the line is the one that Markdown puts under a header."""
    return bool(_RULE.fullmatch(line[:2_000]))


def _by_tabs(lines: Iterable[str]) -> list[list[str]]:
    rows = list(map(_cells, lines))
    return rows if any(row[0] for row in rows[1:]) else []  # or else it is indented code


def _by_bars(lines: list[str]) -> list[list[str]]:
    ruled = [index for index, line in enumerate(lines) if index and _is_rule(line)]
    kept = [line.strip() for index, line in enumerate(lines) if index not in ruled]
    rows = [_BAR.split(line.removeprefix("|").removesuffix("|")) for line in kept]
    rows = [[_MARKED.sub(r"\2", cell.strip()).replace("\\|", "|") for cell in row] for row in rows]
    # With no rule under the header, only figures tell a table from a shell's pipes.
    figures = all(map(has_figure, rows[1:]))
    return rows if ruled or figures else []


def _even(rows: list[list[str]]) -> list[list[str]]:
    """Pads the rows whose last cells chat trimmed. Returns no rows if any is wider than the header."""
    if len(rows[0]) < 2 or any(len(row) > len(rows[0]) for row in rows):
        return []
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


def _as_material(title: str, rows: list[Row]) -> Material:
    text = _as_csv(rows)
    return Material(title, "pasted", text, id=f"P{digest_of(text)[:6]}", table=True)


def _as_csv(rows: list[Row]) -> str:
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    return written.getvalue()
