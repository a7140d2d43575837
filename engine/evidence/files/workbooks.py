"""Workbooks, a table a sheet. Calamine gives the values, and what it passes over is looked for in the XML."""

import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.evidence.files.found import Found
from engine.evidence.files.grids import Row, add_table
from engine.evidence.files.limits import LARGEST_TABLE, MIB, MOST_SHEETS
from engine.evidence.files.numerals import Exact
from engine.evidence.files.office_parts import attribute, related, words_in, xml
from engine.text.plain import clean, clip
from engine.text.words import Refusal

_PASSED_OVER = {
    "material.hidden_cells": re.compile(
        rb"""hidden=["'](?:1|true)["']|table:visibility=["'](?:collapse|filter)"""  # rows and columns alike
    ),
    "material.no_values": re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>|<f\b[^<>]*/>(?:<v ?/>)?</c>"),
    "material.error_cells": re.compile(rb""" t=["']e["']|value-type=["']error"""),
}
_EMPTY_TEXT = re.compile(rb' t="str"[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)</c>')


def add_workbook(found: Found, data: bytes) -> None:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise Refusal("material.locked", name=found.name) from error
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    for sheet in sheets[:MOST_SHEETS]:
        part = _title(sheet.name)
        if sheet.visible != SheetVisibleEnum.Visible:
            found.note("material.hidden_sheet", part)
        rows = _rows(found, workbook.get_sheet_by_name(sheet.name), part)
        if not add_table(found, rows, part) and any(map(any, rows)):
            found.note("material.not_a_table", part)
            found.text("\n".join(" | ".join(row) for row in rows), part)
        if sum(len(source.text) for source in found.materials.sources) > LARGEST_TABLE:
            raise Refusal("material.too_long", name=found.name, limit=f"{LARGEST_TABLE:,}")
    if len(sheets) > MOST_SHEETS:
        found.note("material.many_sheets", limit=MOST_SHEETS)
    _add_the_rest(found, data)


def _title(sheet: str) -> str:
    return clip(clean(sheet), 60)


def _rows(found: Found, sheet: CalamineSheet, part: str) -> list[Row]:
    rows = sheet.to_python(skip_empty_area=False)
    cells = []
    while rows:  # from the end, so that only one copy is held
        cells.append([_written(value) for value in rows.pop()])
    cells.reverse()
    filled = 0
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        label = cells[top][left] if top < len(cells) and left < len(cells[top]) else ""
        if any(map(str.isalpha, label)):  # a number that was repeated would be added up twice
            for row in filter(any, cells[top + 1 : bottom + 1]):
                row[left] = label
                filled += 1
    if filled:
        found.note("material.merged", part)
    return cells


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


def _add_the_rest(found: Found, data: bytes) -> None:
    if not data.startswith(b"PK"):
        found.note("material.old_format")
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    names, comments = archive.namelist(), []
    if "xl/workbook.xml" in names:
        parts = related(archive, "xl/workbook.xml")
        for sheet in xml(archive.read("xl/workbook.xml")).iter("{*}sheet"):
            title, part = _title(sheet.get("name")), parts[attribute(sheet, "id")]
            _note_passed_over(found, archive, part, title)
            for other in related(archive, part).values():
                if re.search(r"/comments[^.]*\.xml$", other):
                    each_comment = list(xml(archive.read(other)).iter("{*}comment"))
                    comments += [f"{title} {each.get('ref')}: {words_in(each)}" for each in each_comment]
    elif "content.xml" in names:
        _note_passed_over(found, archive, "content.xml", "")
        for piece in _pieces(archive, "content.xml"):
            for annotation in re.findall(rb"<office:annotation[ >].*?</office:annotation>", piece, re.DOTALL):
                comments.append(" ".join(xml(annotation).itertext()))
    else:
        found.note("material.old_format")
    found.text("\n".join(comments), "comments")
    if drawings := sum(bool(re.fullmatch(r"xl/drawings/drawing\d+\.xml|Pictures/.+", name)) for name in names):
        found.note("material.pictures", count=drawings)


def _note_passed_over(found: Found, archive: zipfile.ZipFile, part: str, title: str) -> None:
    counts: Counter[str] = Counter()
    for piece in _pieces(archive, part):
        counts.update({key: len(pattern.findall(piece)) for key, pattern in _PASSED_OVER.items()})
        counts["material.no_values"] -= len(_EMPTY_TEXT.findall(piece))
    for key, count in (+counts).items():
        found.note(key, title, count=count)


def _pieces(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Whole rows at a time: a tree of a million rows would not fit in memory."""
    rest = b""
    with archive.open(part) as stream:
        while more := stream.read(4 * MIB):
            whole, end, rest = (rest + more).rpartition(b"row>")
            yield whole + end
    yield rest
