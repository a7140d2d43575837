"""Marks the rows that a sheet's pivot tables, outline levels and indents show to sum up others."""

from itertools import takewhile

from engine.materials.files.columns import Exact
from engine.materials.files.found import Row
from engine.materials.files.numerals import is_number
from engine.materials.files.totals import PossibleSummary, Summary, equal
from engine.materials.files.xlsx import Declared, Sheet
from engine.text.numbers import value_of


def mark_summaries(sheet: Sheet) -> None:
    for table in sheet.tables:
        _mark_declared(sheet, table)
    if not sheet.levels:
        return
    skipped = sheet.hidden_rows.union(*(table.rows for table in sheet.tables if table.depths))
    rows = [(sheet.levels.get(number, 0), row) for number, row in sorted(sheet.rows.items()) if number not in skipped]
    for index in reversed(range(len(rows))):  # inner groups first, so that a member's label ends with its own name
        row = rows[index][1]
        column = next((at for at, cell in enumerate(row) if cell and at not in sheet.hidden_columns), 0)
        if not any(isinstance(cell, Exact) for cell in row) or not row[column] or is_number(row[column]):
            continue
        below = _members(rows, index, range(index + 1, len(rows)))
        above = _members(rows, index, range(index)[::-1])
        if _adds_up(row, below):
            _name_group(row[column], column, [member for _, member in below])
            row[column] = Summary(row[column])
        elif _adds_up(row, above):
            row[column] = Summary(row[column])
        elif any(isinstance(cell, Exact) for _, member in below for cell in member):
            row[column] = PossibleSummary(row[column])


def _mark_declared(sheet: Sheet, table: Declared) -> None:
    left = table.columns.start
    marked = sorted((table.depths.keys() | table.totals) - sheet.hidden_rows)
    rows = {number: sheet.rows[number] for number in marked if number in sheet.rows}
    groups = set()
    for number in sorted(table.depths.keys() & rows.keys(), reverse=True):
        members: list[Row] = []
        while table.depths.get(number + len(members) + 1, -1) > table.depths[number]:
            members.append(rows.get(number + len(members) + 1, []))
        if members:
            groups.add(number)
            _name_group("".join(rows[number][left : left + 1]), left, members)
    above: Row = []
    for number, row in rows.items():
        first = next((at for at in table.columns if any(row[at : at + 1]) and at not in sheet.hidden_columns), None)
        if first is None:
            continue
        if number in table.depths and len(above) > first and first < left + table.labels:
            row[left:first] = map(str, above[left:first])  # a pivot table shows a group's name once
        above = list(row)
        if number in groups or number in table.totals:
            row[first] = Summary(row[first])


def _members(rows: list[tuple[int, Row]], index: int, order: range) -> list[tuple[int, Row]]:
    """The rows next to the one at `index`, in the given order, that are deeper than it."""
    return list(takewhile(lambda each: each[0] > rows[index][0], map(rows.__getitem__, order)))


def _adds_up(row: Row, members: list[tuple[int, Row]]) -> bool:
    """Whether some figure in the row is the sum of its outermost members. Its other figures may be averages."""
    outermost = min((level for level, _ in members), default=0)
    added = [member for level, member in members if level == outermost]
    matches = [
        equal(figure, sum(value_of(each[at], ".") or 0 for each in added if at < len(each)))
        for at, cell in enumerate(row)
        if isinstance(cell, Exact) and (figure := value_of(cell, "."))
    ]
    return any(matches) and (len(added) > 1 or all(matches))


def _name_group(name: str, column: int, members: list[Row]) -> None:
    """Puts the group's name before its members' labels, since the group's own row leaves the table."""
    for member in members:
        if name and any(member[column : column + 1]):
            kind = str if isinstance(member[column], Exact) else type(member[column])
            member[column] = kind(f"{name} > {member[column]}")
