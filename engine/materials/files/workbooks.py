"""Reads workbooks, without what is hidden or struck out. Of ODS, XLS and XLSB it reads only values, and says so."""

import datetime
import io
from bisect import bisect_left
from itertools import compress, count, takewhile

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from engine.materials.files.binary import unseen_in_xls, unseen_in_xlsb
from engine.materials.files.found import Found, Row
from engine.materials.files.grids import add_tables, as_lines
from engine.materials.files.headers import COVERED, has_figure, is_header
from engine.materials.files.limits import LARGEST_TABLE, MOST_SHEETS, MOST_TABLES
from engine.materials.files.number_formats import duration, plain_number
from engine.materials.files.numerals import is_number
from engine.materials.files.opendocument import unseen_in_ods
from engine.materials.files.outlines import mark_summaries
from engine.materials.files.package import Package
from engine.materials.files.totals import listed
from engine.materials.files.xlsx import Declared, Sheet, Xlsx, letters
from engine.text.plain import clean, clip
from engine.text.secret_columns import hide_in_rows
from engine.text.words import Refusal


class ValuesOnly:
    """An ODS, XLS or XLSB workbook. Calamine reads its values, but does not tell which of them are seen."""

    def __init__(self, found: Found, data: bytes) -> None:
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise Refusal("material.locked", name=found.name) from error
        sheets = (each for each in self._book.sheets_metadata if each.typ != SheetTypeEnum.ChartSheet)
        self.visible = {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}
        self._has_merges = True
        found.note("material.values_only")
        if not data.startswith(b"PK"):
            try:
                self._unseen = unseen_in_xls(data)
            except Exception as error:  # xlrd fails, in many ways, on a few files that Calamine reads
                raise Refusal("material.unknown_formatting", name=found.name, form="XLSX") from error
        elif "content.xml" in (package := Package(data)):
            self._unseen = unseen_in_ods(package)
            self._has_merges = False  # Calamine raises if asked for them
        else:
            self._unseen = unseen_in_xlsb(found, package)

    def sheet(self, name: str) -> Sheet:
        cells = self._book.get_sheet_by_name(name, load_merged_cells=self._has_merges)
        values = enumerate(cells.to_python(skip_empty_area=False))
        rows = {number: list(map(_written, row)) for number, row in values if row.count("") < len(row)}
        unseen = self._unseen.get(name, Sheet())
        sheet = Sheet(rows, hidden_rows=unseen.hidden_rows, hidden_columns=unseen.hidden_columns, notes=unseen.notes)
        sheet.merges = cells.merged_cell_ranges if self._has_merges else []
        for (number, column), rest in unseen.struck.items():
            if any(rows.get(number, [])[column : column + 1]):
                sheet.struck[number, column] = rows[number][column] = rest
        sheet.rows |= {number: [] for number in sheet.hidden_rows - rows.keys()}
        return sheet


def add_workbook(found: Found, data: bytes) -> None:
    book = _open(found, data)
    names = [name for name, visible in book.visible.items() if visible]
    if hidden := [name for name in book.visible if name not in names]:
        found.note("material.unseen_sheets", sheets=listed(hidden))
    if len(names) > MOST_SHEETS:
        found.note("material.many_sheets", limit=MOST_SHEETS)
    comments = []
    for name in names[:MOST_SHEETS]:
        sheet = book.sheet(name)
        part = clip(clean(name), 60)
        comments += [f"{part} {comment}" for comment in sheet.comments]
        if unfilled := _fill_merges(sheet):
            found.note("material.merged_values", part, places=listed(unfilled))
        mark_summaries(sheet)
        grid, numbers, columns = _seen(found, sheet, part)
        for key, times in (+sheet.notes).items():
            found.note(key, part, count=times)
        found.note_secrets(hide_in_rows(grid), part)
        tables = sheet.tables if len(sheet.tables) <= MOST_TABLES else []
        declared = [cells for table in tables if (cells := _cut(table, sheet, grid, numbers, columns))]
        if grid and not add_tables(found, grid, part, declared=declared):
            found.note("material.not_a_table", part)
            found.text(as_lines(grid), part)
        if sum(len(source.text) for source in found.materials.sources) > LARGEST_TABLE:
            raise Refusal("material.too_long", name=found.name, limit=f"{LARGEST_TABLE:,}")
    found.text("\n".join(comments), "comments")


def _open(found: Found, data: bytes) -> Xlsx | ValuesOnly:
    if data.startswith(b"PK"):
        package = Package(data)
        for part in package.related("", "officeDocument"):
            if part in package and part.lower().endswith(".xml"):
                return Xlsx(package, part)
    return ValuesOnly(found, data)


def _cut(table: Declared, sheet: Sheet, grid: list[Row], numbers: list[int], columns: list[int]) -> list[Row]:
    """Takes a declared table out of the grid, with one row as its header. Leaves one that has no header or no rows."""
    top, data, end = (bisect_left(numbers, table.rows.start + at) for at in (0, table.headers, len(table.rows)))
    left = bisect_left(columns, table.columns.start)
    right = bisect_left(columns, table.columns.stop)
    if not all(any(any(row[left:right]) for row in rows) for rows in (grid[top:data], grid[data:end])):
        return []
    if not table.is_closed:
        others = [each for each in sheet.tables if each is not table]
        taken = {column for each in others if numbers[top] in each.rows for column in each.columns}
        while right < len(columns) and grid[top][right] and columns[right] not in taken:
            right += 1
        while left and grid[top][left - 1] and columns[left - 1] not in taken:
            left -= 1
        starts = {each.rows.start for each in others if each.columns.start in table.columns}
        while end < len(grid) and has_figure(grid[end][left:right]) and numbers[end] not in starts:
            end += 1
    cells = [row[left:right] for row in grid[top:end]]
    for row in grid[top:end]:
        row[left:right] = [""] * (right - left)
    *groups, header = cells[: data - top]
    for group in reversed(groups):
        for at in range(1, len(header)):
            group[at] = group[at] or (group[at - 1] if header[at] else "")
        header = [f"{above} {name}".strip() for above, name in zip(group, header, strict=True)]
    return [header, *cells[data - top :]]


def _fill_merges(sheet: Sheet) -> list[str]:
    """Copies a merged label to each of its rows. Returns the merges in the data whose value stays in one cell."""
    unfilled = []
    data = next((number for number, row in sheet.rows.items() if not is_header(row)), 0) if sheet.merges else 0
    for (top, left), (bottom, right) in sorted(sheet.merges):
        first = next(iter(sheet.rows.get(top, [])[left : left + 1]), "")
        label = COVERED if is_number(first) else first  # a number that was repeated would be added up twice
        if first and (top >= data or not is_header([first])) and (right > left or not label):
            unfilled.append(f"{letters(left)}{top + 1}:{letters(right)}{bottom + 1}")
        for number in range(top, bottom + 1):
            if row := sheet.rows.get(number):
                row += [""] * (left - len(row))
                row[left : right + 1] = [first if number == top else label, *[COVERED] * (right - left)]
                sheet.notes["material.merged"] += bool(label) and number > top
    return unfilled


def _seen(found: Found, sheet: Sheet, part: str) -> tuple[list[Row], list[int], list[int]]:
    """Returns the visible cells, and the numbers of their rows and columns. A run of empty ones becomes one."""
    used: set[int] = set()
    longest = max(map(len, sheet.rows.values()), default=0)
    for row in takewhile(lambda _: len(used) < longest, sheet.rows.values()):
        used.update(compress(count(), row))
    unseen = {
        "material.unseen_rows": [str(number + 1) for number in sorted(sheet.hidden_rows) if any(sheet.rows[number])],
        "material.unseen_columns": [letters(column) for column in sorted(sheet.hidden_columns & used)],
        "material.unseen_cells": [f"{letters(column)}{number + 1}" for number, column in sheet.struck],
    }
    for key, places in unseen.items():
        if places:
            found.note(key, part, count=len(places), places=clip(", ".join(places), 80))
    columns = sorted((used | {column + 1 for column in used}) - sheet.hidden_columns - {max(used, default=0) + 1})
    width = max(columns, default=0) + 1
    grid: list[Row] = []
    numbers = []
    for number in sorted(sheet.rows):
        if grid and number - 1 not in sheet.rows:
            grid.append([""] * len(columns))
            numbers.append(number - 1)
        row = sheet.rows[number]
        sheet.rows[number] = []  # so that only one copy is held
        cells = row if len(row) == len(columns) == width else [row[at] if at < len(row) else "" for at in columns]
        if any(cells) and number not in sheet.hidden_rows:
            grid.append(cells)
            numbers.append(number)
    return grid, numbers, columns


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return plain_number(value)
    return duration(value.total_seconds()) if isinstance(value, datetime.timedelta) else str(value).strip()
