"""Tables that people paste into what they type: with Markdown's bars, or with the tabs of a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import groupby

from engine.record.sources import Material, digest_of
from engine.text.plain import clip

LEAST_ROWS = 3  # with the header
MOST_TABLES = 10
_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*(?:[|+]\s*:?-+:?\s*)+\|?\s*")
_BAR = re.compile(r"(?<!\\)\|")
_MARKED = re.compile(r"(\*\*|`)(.+)\1")


def pasted_tables(texts: Iterable[str]) -> list[Material]:
    """Each is named by its content, so it is the same source wherever it is found again."""
    tables = {}
    for text in texts:
        for mark, run in groupby(text.split("\n"), _parting_mark):
            lines = list(run)
            if mark and (rows := _even(_by_tabs(lines) if mark == "\t" else _by_bars(lines))):
                table = _as_material(rows)
                tables[table.id] = table
    return list(tables.values())[:MOST_TABLES]


def _parting_mark(line: str) -> str:
    if "|" in line and "\t" not in line.strip():
        return "|"
    return "\t" if "\t" in line else "|" if _RULE.fullmatch(line[:2_000]) else ""


def _by_tabs(lines: Iterable[str]) -> list[list[str]]:
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    return rows if any(row[0] for row in rows[1:]) else []  # or else it is indented code


def _by_bars(lines: list[str]) -> list[list[str]]:
    ruled = [index for index, line in enumerate(lines) if index and _RULE.fullmatch(line[:2_000])]
    kept = [line.strip() for index, line in enumerate(lines) if index not in ruled]
    rows = [_BAR.split(line.removeprefix("|").removesuffix("|")) for line in kept]
    rows = [[_MARKED.sub(r"\2", cell.strip()).replace("\\|", "|") for cell in row] for row in rows]
    # With no rule under the header, only figures tell a table from a shell's pipes.
    figures = all(any(re.fullmatch(r"\W{0,2}\d[\d.,]*\W?", cell) for cell in row) for row in rows[1:])
    return rows if ruled or figures else []


def _even(rows: list[list[str]]) -> list[list[str]]:
    """A row may lack its last cells, which chat trims. None may have more than the header."""
    if len(rows) < LEAST_ROWS or len(rows[0]) < 2 or any(len(row) > len(rows[0]) for row in rows):
        return []
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


def _as_material(rows: list[list[str]]) -> Material:
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    text = written.getvalue()
    return Material(clip(" | ".join(rows[0]), 60), "pasted", text, id=f"P{digest_of(text)[:6]}", table=True)
