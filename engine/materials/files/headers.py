"""Recognises a table's header, and joins one that takes several rows."""

import re

from engine.materials.files.found import Row
from engine.materials.files.numerals import is_number

MOST_TITLE_ROWS = 20
COVERED: str = type("Covered", (str,), {})()  # an empty cell, told by `is`, that is merged with an earlier one
_YEAR = re.compile(r"(19|20)\d\d")
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}\b")


def is_header(row: Row, below: Row | None = None) -> bool:
    """Whether the row may be a header: it has no number but years, and no date above another."""
    if any(_DATE.match(cell) and _DATE.match(other) for cell, other in zip(row, below or (), strict=False)):
        return False
    return not any(is_number(cell) and not _YEAR.fullmatch(cell) for cell in row)


def has_figure(row: Row) -> bool:
    return any(is_number(cell) or _DATE.match(cell) for cell in row if cell)


def is_sure_header(row: Row, body: list[Row]) -> bool:
    """Whether the row is surely a header: it has successive years, or a name above a number or a date."""
    if years := {int(cell) for cell in row if _YEAR.fullmatch(cell)}:
        return any(year + 1 in years for year in years)
    pairs = (pair for below in body[:MOST_TITLE_ROWS] for pair in zip(row, below, strict=True))
    return any(name and (is_number(cell) or _DATE.match(cell)) for name, cell in pairs)


def with_one_header(grid: list[Row]) -> list[Row]:
    """Joins a header's rows: 2025 over H1 and H2 gives "2025 H1" and "2025 H2". Or else returns the same list."""
    top = grid[: MOST_TITLE_ROWS + 2]
    for data in range(2, len(top)):
        if is_header(top[data]) or not is_header(top[data - 1]):
            continue
        start = data - 1
        header = top[data - 1]
        while start and (joined := _joined(top[start - 1], header)):
            start = start - 1
            header = joined
        if start < data - 1:
            return [*grid[:start], header, *grid[data:]]
        if sum(map(bool, header)) > 2:
            break
    return grid


def _joined(above: Row, header: Row) -> Row:
    """Joins the row above to the header. Empty if that row is no part of the header."""
    names = list(filter(None, header))
    if len(names) < 2 or not is_header(above) or not any(above[header.index(names[0]) + 1 :]):
        return []  # a title, or no part of the header
    merged = any(cell is COVERED for cell in above)
    groups = list(above)
    for column in range(1, len(groups)):
        if header[column] and not groups[column] and (above[column] is COVERED or not merged):
            groups[column] = groups[column - 1]
    joined = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(groups, header, strict=True)]
    if merged:
        belongs = above[1] is COVERED or not header[0] or above[0] in ("", header[0])  # not "Prepared by | Finance"
    else:  # only names that repeat, and then no longer do, show that the row belongs to them
        distinct = list(filter(None, joined))
        belongs = len(set(names)) < len(names) and len(set(distinct)) == len(distinct)
    return joined if belongs and groups != above else []
