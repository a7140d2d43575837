"""Workbooks, without what is hidden or struck out. Of ODS, XLS and XLSB only values are read, and a note says so."""

import datetime
import io
import zipfile
from itertools import compress, count

from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from engine.evidence.files.found import Found, Row
from engine.evidence.files.grids import add_tables, as_lines
from engine.evidence.files.headers import COVERED
from engine.evidence.files.limits import LARGEST_TABLE, MOST_SHEETS
from engine.evidence.files.number_formats import duration, plain_number
from engine.evidence.files.xlsx import Sheet, Xlsx, letters
from engine.text.plain import clean, clip
from engine.text.secret_columns import hide_in_rows
from engine.text.words import Refusal


class ValuesOnly:
    def __init__(self, found: Found, data: bytes) -> None:
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise Refusal("material.locked", name=found.name) from error
        self.visible = {each.name: each.visible == SheetVisibleEnum.Visible for each in self._book.sheets_metadata}
        self._has_merges = b"opendocument" not in data[:100]  # Calamine raises if asked for those of ODS
        found.note("material.values_only")

    def sheet(self, name: str) -> Sheet:
        cells = self._book.get_sheet_by_name(name, load_merged_cells=self._has_merges)
        values = enumerate(cells.to_python(skip_empty_area=False))
        rows = {number: list(map(_written, row)) for number, row in values if row.count("") < len(row)}
        return Sheet(rows, cells.merged_cell_ranges if self._has_merges else [])


def add_workbook(found: Found, data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    book = Xlsx(archive) if archive and "xl/workbook.xml" in archive.namelist() else ValuesOnly(found, data)
    names = [name for name, visible in book.visible.items() if visible]
    if hidden := [name for name in book.visible if name not in names]:
        found.note("material.unseen_sheets", sheets=clip(clean(", ".join(hidden)), 200))
    if len(names) > MOST_SHEETS:
        found.note("material.many_sheets", limit=MOST_SHEETS)
    comments = []
    for name in names[:MOST_SHEETS]:
        sheet, part = book.sheet(name), clip(clean(name), 60)
        comments += [f"{part} {comment}" for comment in sheet.comments]
        _fill_merges(sheet)
        grid = _seen(found, sheet, part)
        for key, times in (+sheet.notes).items():
            found.note(key, part, count=times)
        found.note_secrets(hide_in_rows(grid), part)
        if grid and not add_tables(found, grid, part):
            found.note("material.not_a_table", part)
            found.text(as_lines(grid), part)
        if sum(len(source.text) for source in found.materials.sources) > LARGEST_TABLE:
            raise Refusal("material.too_long", name=found.name, limit=f"{LARGEST_TABLE:,}")
    found.text("\n".join(comments), "comments")


def _fill_merges(sheet: Sheet) -> None:
    """Gives a label to each of its rows. A number that was repeated would be added up twice."""
    for (top, left), (bottom, right) in sheet.merges:
        first = next(iter(sheet.rows.get(top, [])[left : left + 1]), "")
        label = first if any(map(str.isalpha, first)) else ""
        for number in range(top, bottom + 1):
            if row := sheet.rows.get(number):
                row += [""] * (left - len(row))
                row[left : right + 1] = [first if number == top else label, *[COVERED] * (right - left)]
                sheet.notes["material.merged"] += bool(label) and number > top


def _seen(found: Found, sheet: Sheet, part: str) -> list[Row]:
    """The visible cells, with one empty row or column for any run of them. Notes where the others are."""
    used = {column for row in sheet.rows.values() for column in compress(count(), row)}
    unseen = {
        "material.unseen_rows": [str(number + 1) for number in sorted(sheet.hidden_rows) if any(sheet.rows[number])],
        "material.unseen_columns": [letters(column) for column in sorted(sheet.hidden_columns & used)],
        "material.unseen_cells": sheet.struck,
    }
    for key, places in unseen.items():
        if places:
            found.note(key, part, count=len(places), places=clip(", ".join(places), 80))
    columns = sorted((used | {column + 1 for column in used}) - sheet.hidden_columns - {max(used, default=0) + 1})
    width = max(columns, default=0) + 1
    grid: list[Row] = []
    for number in sorted(sheet.rows):
        if grid and number - 1 not in sheet.rows:
            grid.append([""] * len(columns))
        row, sheet.rows[number] = sheet.rows[number], []  # so that only one copy is held
        cells = row if len(row) == len(columns) == width else [row[at] if at < len(row) else "" for at in columns]
        if any(cells) and number not in sheet.hidden_rows:
            grid.append(cells)
    return grid


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return plain_number(value)
    return duration(value.total_seconds()) if isinstance(value, datetime.timedelta) else str(value).strip()
