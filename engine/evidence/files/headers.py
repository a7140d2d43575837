"""Headers, and those that take more than one row."""

import re
from collections.abc import Mapping

from engine.evidence.files.found import Row
from engine.evidence.files.numerals import is_number

Spans = Mapping[int, Mapping[int, int]]
"""Cells that are merged across: by row, the last column for each first one."""
MOST_TITLE_ROWS = 20
_YEAR = re.compile(r"(19|20)\d\d")


def is_header(row: Row) -> bool:
    return not any(is_number(cell) and not _YEAR.fullmatch(cell) for cell in row)


def with_one_header(grid: list[Row], spans: Spans) -> list[Row]:
    """2025 over H1 and H2 gives "2025 H1" and "2025 H2". The same list, if there is nothing to join."""
    top = grid[: MOST_TITLE_ROWS + 2]
    for data in range(2, len(top)):
        if is_header(top[data]) or not is_header(top[data - 1]):
            continue
        start, header = data - 1, top[data - 1]
        while start and (joined := _joined(top[start - 1], header, spans.get(start - 1, {}))):
            start, header = start - 1, joined
        if start < data - 1:
            return [*grid[:start], header, *grid[data:]]
        if sum(map(bool, header)) > 2:
            break
    return grid


def _joined(above: Row, header: Row, spans: Mapping[int, int]) -> Row:
    names = list(filter(None, header))
    if len(names) < 2 or not any(above) or not is_header(above):
        return []
    first = header.index(names[0])
    if sum(map(bool, above)) == 1 and any(above[: first + 1]):
        return []  # a title
    groups = list(above)
    if spans:
        if above[0] and header[0] and above[0] != header[0] and 0 not in spans:
            return []  # as in "Prepared by | Finance"
        for left, right in spans.items():
            for column in range(left + 1, min(right + 1, len(groups))):
                groups[column] = above[left] if header[column] else ""
    else:
        for column in range(1, len(groups)):
            if header[column] and not groups[column]:
                groups[column] = groups[column - 1]
    joined = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(groups, header, strict=True)]
    if spans:
        return joined if groups != above else []
    # With no merges to go by, only names that repeat, and then no longer do, show that the row belongs to them.
    distinct = list(filter(None, joined))
    repeats = len(set(names)) < len(names) and all(any(map(str.isalnum, name)) for name in names)
    return joined if repeats and groups != above and len(set(distinct)) == len(distinct) else []
