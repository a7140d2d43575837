"""Finds the table in a grid of cells: its header, its rows, and the lines that stand around it."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import pairwise

from engine.evidence.files.found import Found
from engine.evidence.files.numerals import is_number, plain_numbers
from engine.record.sources import Material, Numerals
from engine.text.plain import clean, clip
from engine.text.secrets import redact

Row = list[str]
MOST_TITLE_ROWS = 20
FEW_GAPS = 10
_TOTAL = re.compile(r"((sub|grand)[ -]?)?totals?:?|sum:?|summe|gesamt|합계|총계|소계", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")


def add_table(found: Found, grid: Sequence[Row], part: str = "", delimiter: str = "") -> bool:
    """False, with nothing added, unless the rows, all equally wide, hold one table. Saved text has a `delimiter`."""
    rows = [row for row in grid if any(row)]
    if len(rows) < 2:
        return False
    after_gaps = [row for before, row in pairwise(grid) if any(row) and not any(before)]
    start, end = _extent(rows, after_gaps)
    header, body = rows[start], rows[start + 1 : end]
    if not body or _has_second_table(header, body, after_gaps):
        return False
    if not is_header(header):
        header, body = [""] * len(header), [header, *body]
        found.note("material.no_header", part)
    elif len(body) > 1 and len(header) > 1 and _holds_units(body[0], body[1]):
        units, body = body[0], body[1:]
        header = [name if unit in ("", "-") else f"{name} ({unit})" for name, unit in zip(header, units, strict=True)]
        found.note("material.units", part)
    outside, kept = rows[:start], []
    for row in body:
        if _is_total(row):
            outside.append(row)
        elif row != header:  # a printed report repeats it
            kept.append(row)
    outside += rows[end:]
    kept = kept or body

    used = [column for column, name in enumerate(header) if name or any(row[column] for row in kept)]
    names = column_names([header[column] for column in used])
    if len(used) < len(header):
        kept = [[row[column] for column in used] for row in kept]
    rewritten, numerals = plain_numbers(kept, delimiter)
    doubtful = [column for column, known in enumerate(numerals) if known == "doubtful"]
    for key, columns in (("material.numbers", rewritten), ("material.doubtful_numbers", doubtful)):
        if columns:
            found.note(key, part, columns=clip(redact(", ".join(names[each] for each in columns))[0], 120))
    _add(found, [names, *kept], part, numerals)
    if outside:
        found.note("material.outside", part, count=len(outside))
        lines = (" | ".join(row).strip(" |") for row in outside)
        found.text("\n".join(lines), f"{part} · other lines" if part else "other lines")
    return True


def is_header(row: Row) -> bool:
    return not any(is_number(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _extent(rows: list[Row], after_gaps: list[Row]) -> tuple[int, int]:
    """Where the header is, and where the notes under the table begin."""
    apart = set(map(id, after_gaps))
    width = max(map(_filled, rows[: 5 * MOST_TITLE_ROWS]))
    start = next(index for index, row in enumerate(rows) if 2 * _filled(row) > width)
    # Lines such as "Exported | today" may be half as wide as the table, and an empty row sets them apart.
    for index in range(start + 1, min(len(rows) - 1, MOST_TITLE_ROWS)):
        if _filled(rows[index - 1]) == width:
            break
        if id(rows[index]) in apart and _filled(rows[index]) == width and is_header(rows[index]):
            start = index
            break
    end = len(rows)
    for index in range(len(rows) - 1, start + 1, -1):
        if width == 1 or _filled(rows[index]) > 1:
            break
        if id(rows[index]) in apart:
            end = index
    return start, end


def _has_second_table(header: Row, body: list[Row], after_gaps: list[Row]) -> bool:
    """Whether, after an empty row, there are words wherever the table has numbers."""
    numeric = [column for column, cell in enumerate(body[0]) if is_number(cell)]
    if not numeric or len(after_gaps) > FEW_GAPS:
        return False
    apart = set(map(id, after_gaps))
    for index, row in enumerate(body):
        if id(row) in apart:
            head = body[index + 1] if _filled(row) == 1 and index + 1 < len(body) else row
            if head != header and _filled(head) > 1 and is_header(head) and any(head[each] for each in numeric):
                return not any(is_number(head[each]) for each in numeric)
    return False


def _holds_units(row: Row, first: Row) -> bool:
    """Whether it has only short words, and only above numbers. A row of data would have a name or a figure."""
    pairs = [(cell, below) for cell, below in zip(row, first, strict=True) if cell not in ("", "-")]
    return bool(pairs) and all(len(cell) <= 12 and not is_number(cell) and is_number(below) for cell, below in pairs)


def _is_total(row: Row) -> bool:
    """It would be counted twice. A row with other words in it is about something called Total."""
    cells = filter(None, row)
    return bool(_TOTAL.fullmatch(next(cells))) and all(map(is_number, cells))


def column_names(header: Row) -> Row:
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name.casefold() in names:
            name += f" ({number})"
        names[name.casefold()] = name
    return list(names.values())


def _add(found: Found, rows: list[Row], part: str, numerals: list[Numerals]) -> None:
    """Secrets go cell by cell, so that no removal takes a comma or a quotation mark with it."""
    writer, removed = csv.writer(text := io.StringIO(), lineterminator="\n"), 0
    for start in range(0, len(rows), 1_000):
        batch = rows[start : start + 1_000]
        long_cells = "\n".join({cell for row in batch for cell in row if len(cell) > 7})
        if redact(cleaned := clean(long_cells))[1] or cleaned != long_cells:
            for row in batch:
                for column, cell in enumerate(row):
                    row[column], count = redact(clean(cell))
                    removed += count
        writer.writerows(batch)
    table = Material(found.title(part), "file", clean(text.getvalue())[:-1], table=True, numerals=numerals)
    found.materials.sources.append(table)
    if removed:
        found.note("material.secrets", part, count=removed)
