"""Workbooks, a table a sheet. Calamine gives the values, and what it passes over is looked for in the XML."""

import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.evidence.files.found import Found, Row
from engine.evidence.files.grids import add_table
from engine.evidence.files.headers import Spans
from engine.evidence.files.limits import LARGEST_TABLE, MIB, MOST_SHEETS
from engine.evidence.files.looks import Look, cells_with, telling_looks, with_unit
from engine.evidence.files.numerals import Exact
from engine.evidence.files.office_parts import attribute, related, words_in, xml
from engine.evidence.files.totals import named
from engine.text.plain import clean, clip
from engine.text.secret_columns import hide_in_rows
from engine.text.words import Refusal

Merges = list[tuple[tuple[int, int], tuple[int, int]]]  # the row and column of each one's first and last cell
MOST_STRUCK = 1_000
_PASSED_OVER = {
    "material.hidden_cells": re.compile(
        rb"""hidden=["'](?:1|true)["']|table:visibility=["'](?:collapse|filter)"""  # rows and columns alike
    ),
    "material.no_values": re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>|<f\b[^<>]*/>(?:<v ?/>)?</c>"),
    "material.error_cells": re.compile(rb""" t=["']e["']|value-type=["']error"""),
    "material.lost_merges": re.compile(rb"""table:number-(?:rows|columns)-spanned=["'](?!1["'])"""),
    "material.some_struck": re.compile(rb"""text-line-through-style=["'](?!none)|<strike(?: val="(?:1|true)")? ?/>"""),
}
_EMPTY_TEXT = re.compile(rb' t="str"[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)</c>')


def add_workbook(found: Found, data: bytes) -> None:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise Refusal("material.locked", name=found.name) from error
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    paths, looks = (_sheet_paths(archive), telling_looks(archive)) if archive else ({}, {})
    gives_merges = not (archive and "content.xml" in archive.namelist())  # Calamine raises if asked for those of ODS
    for sheet in sheets[:MOST_SHEETS]:
        part = _title(sheet.name)
        if sheet.visible != SheetVisibleEnum.Visible:
            found.note("material.hidden_sheet", part)
        cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=gives_merges)
        merges = cells.merged_cell_ranges if gives_merges else []
        rows, struck = _rows(found, cells, merges, part), []
        found.note_secrets(hide_in_rows(rows), part)
        if archive and sheet.name in paths:
            struck = _apply(rows, cells_with(looks, _pieces(archive, paths[sheet.name])))
        if not add_table(found, rows, part, spans=_spans(merges)) and any(map(any, rows)):
            found.note("material.not_a_table", part)
            found.text("\n".join(" | ".join(map(with_unit, row)) for row in rows), part)
        if struck:
            found.note("material.struck_cells", part, cells=named([[each] for each in struck]))
            found.text("\n".join(struck[:MOST_STRUCK]), f"{part} · struck-out cells")
        if sum(len(source.text) for source in found.materials.sources) > LARGEST_TABLE:
            raise Refusal("material.too_long", name=found.name, limit=f"{LARGEST_TABLE:,}")
    if len(sheets) > MOST_SHEETS:
        found.note("material.many_sheets", limit=MOST_SHEETS)
    if archive:
        _add_the_rest(found, archive, paths)
    else:
        found.note("material.old_format")


def _title(sheet: str) -> str:
    return clip(clean(sheet), 60)


def _rows(found: Found, sheet: CalamineSheet, merges: Merges, part: str) -> list[Row]:
    rows = sheet.to_python(skip_empty_area=False)
    cells = []
    while rows:  # from the end, so that only one copy is held
        cells.append([_written(value) for value in rows.pop()])
    cells.reverse()
    filled = 0
    for (top, left), (bottom, _) in merges:
        label = cells[top][left] if top < len(cells) and left < len(cells[top]) else ""
        if any(map(str.isalpha, label)):  # a number that was repeated would be added up twice
            for row in filter(any, cells[top + 1 : bottom + 1]):
                row[left] = label
                filled += 1
    if filled:
        found.note("material.merged", part)
    return cells


def _spans(merges: Merges) -> Spans:
    spans: dict[int, dict[int, int]] = {}
    for (top, left), (_, right) in merges:
        if right > left:
            spans.setdefault(top, {})[left] = right
    return spans


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    parts, sheets = related(archive, "xl/workbook.xml"), xml(archive.read("xl/workbook.xml")).iter("{*}sheet")
    return {sheet.get("name"): parts[attribute(sheet, "id")] for sheet in sheets}


def _apply(rows: list[Row], looks: Iterator[tuple[int, int, str, Look]]) -> list[str]:
    """Gives amounts their currencies. Returns the cells that are struck out."""
    struck = []
    for row, column, address, look in looks:
        if 0 <= row < len(rows) and column < len(rows[row]) and (cell := rows[row][column]):
            if look.amount and isinstance(cell, Exact):
                rows[row][column] = look.amount(cell)
            if look.struck:
                struck.append(f"{address}: {cell[:200]}")
    return struck


def _written(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return Exact(value)
    if isinstance(value, float):
        return Exact(f"{value:.0f}" if value.is_integer() else f"{value:.15g}")  # the digits that a spreadsheet shows
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _add_the_rest(found: Found, archive: zipfile.ZipFile, paths: dict[str, str]) -> None:
    names, comments = archive.namelist(), []
    if paths:
        if "xl/sharedStrings.xml" in names:
            _note_passed_over(found, archive, "xl/sharedStrings.xml", "", b"si>")
        for name, part in paths.items():
            title = _title(name)
            _note_passed_over(found, archive, part, title)
            for other in related(archive, part).values():
                if re.search(r"/comments[^.]*\.xml$", other):
                    each_comment = list(xml(archive.read(other)).iter("{*}comment"))
                    comments += [f"{title} {each.get('ref')}: {words_in(each)}" for each in each_comment]
    elif "content.xml" in names:
        _note_passed_over(found, archive, "content.xml", "")
        currencies: set[bytes] = set()
        for piece in _pieces(archive, "content.xml"):
            currencies.update(re.findall(rb'office:currency="([A-Z]{3})"', piece))
            for annotation in re.findall(rb"<office:annotation[ >].*?</office:annotation>", piece, re.DOTALL):
                comments.append(" ".join(xml(annotation).itertext()))
        if listed := b", ".join(sorted(currencies)).decode():
            found.note("material.lost_currencies", currencies=listed)
            found.text(listed, "currencies, which its cells were read without")
    else:
        found.note("material.old_format")
    found.text("\n".join(comments), "comments")
    if drawings := sum(bool(re.fullmatch(r"xl/drawings/drawing\d+\.xml|Pictures/.+", name)) for name in names):
        found.note("material.pictures", count=drawings)


def _note_passed_over(found: Found, archive: zipfile.ZipFile, part: str, title: str, end: bytes = b"row>") -> None:
    counts: Counter[str] = Counter()
    for piece in _pieces(archive, part, end):
        counts.update({key: len(pattern.findall(piece)) for key, pattern in _PASSED_OVER.items()})
        counts["material.no_values"] -= len(_EMPTY_TEXT.findall(piece))
    for key, count in (+counts).items():
        found.note(key, title, count=count)


def _pieces(archive: zipfile.ZipFile, part: str, ending: bytes = b"row>") -> Iterator[bytes]:
    """Whole rows at a time: a tree of a million rows would not fit in memory."""
    rest = b""
    with archive.open(part) as stream:
        while more := stream.read(4 * MIB):
            whole, end, rest = (rest + more).rpartition(ending)
            yield whole + end
    yield rest
