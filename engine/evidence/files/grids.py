"""Finds the table in a grid of cells: its header, its rows, and the lines that stand around it."""

import csv
import io
from itertools import groupby, pairwise

from engine.evidence.files.found import Found, Row
from engine.evidence.files.headers import MOST_TITLE_ROWS, Spans, is_header, with_one_header
from engine.evidence.files.looks import unit_of, with_unit
from engine.evidence.files.numerals import Exact, is_number, plain_numbers
from engine.evidence.files.totals import SHORT_TABLE, find_totals, named
from engine.record.sources import Material, Numerals
from engine.text.plain import clean, clip
from engine.text.secrets import redact

FEW_GAPS = 10  # empty rows; more are a table's spacing, and begin no second table
SHORT_CELL = 7  # characters, too few to be searched for a secret


def add_table(found: Found, cells: list[Row], part: str = "", delimiter: str = "", spans: Spans | None = None) -> bool:
    """False, with nothing added, unless the rows, all equally wide, hold one table. Saved text has a `delimiter`."""
    grid = with_one_header(cells, spans or {})
    rows = [row for row in grid if any(row)]
    if len(rows) < 2:
        return False
    after_gaps = [row for before, row in pairwise(grid) if any(row) and not any(before)]
    start, end = _extent(rows, after_gaps)
    header, body = rows[start], rows[start + 1 : end]
    if not body or _has_second_table(header, body, after_gaps) or _has_table_beside(rows[start:end]):
        return False
    if grid is not cells:
        found.note("material.joined_header", part)
    if not is_header(header):
        header, body = [""] * len(header), [header, *body]
        found.note("material.no_header", part)
    elif len(body) > 1 and len(header) > 1 and _holds_units(body[0], body[1]):
        units, body = body[0], body[1:]
        header = [name if unit in ("", "-") else f"{name} ({unit})" for name, unit in zip(header, units, strict=True)]
        found.note("material.units", part)
    totals = find_totals([row for row in body if row != header] or body)  # a printed report repeats its header
    found.materials.notes += totals.notes(found.title(part))
    kept = totals.kept
    outside = [*rows[:start], *totals.apart, *rows[end:]]
    possible_totals = named(totals.doubtful)  # as written, before any number is rewritten

    used = [column for column, name in enumerate(header) if name or any(row[column] for row in kept)]
    names = column_names([header[column] for column in used])
    if len(used) < len(header):
        kept = [[row[column] for column in used] for row in kept]
    rewritten, numerals = plain_numbers(kept, delimiter)
    doubtful = [name for name, known in zip(names, numerals, strict=True) if known == "doubtful"]
    _note_columns(found, "material.numbers", part, [names[column] for column in rewritten])
    _note_columns(found, "material.doubtful_numbers", part, doubtful)
    mixed = _keep_currencies(names, kept)
    _note_columns(found, "material.currencies", part, mixed)
    _add(found, [column_names(names), *kept], part, numerals, possible_totals)
    if around := len(outside) - len(totals.apart):
        found.note("material.outside", part, count=around)
    if outside:
        lines = (" | ".join(map(with_unit, row)).strip(" |") for row in outside)
        found.text("\n".join(lines), f"{part} · other lines" if part else "other lines")
    return True


def _note_columns(found: Found, key: str, part: str, names: list[str]) -> None:
    if names:
        found.note(key, part, columns=clip(redact(", ".join(names))[0], 120))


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


def _has_table_beside(rows: list[Row]) -> bool:
    """Whether what follows an empty column has labels or a length of its own. If not, the column is only a spacer."""
    if len(rows) > SHORT_TABLE:
        return False
    columns = zip(*rows, strict=True)
    blocks = [list(block) for filled, block in groupby(columns, any) if filled]
    blocks = [block for block in blocks if len(block) > 1]
    lengths = [max(index for column in block for index, cell in enumerate(column) if cell) for block in blocks]
    for block, length in zip(blocks[1:], lengths[1:], strict=True):
        has_numbers = [any(map(is_number, column[1:])) for column in block]
        if any(has_numbers) and (length != lengths[0] or not has_numbers[0]):
            return True
    return False


def _holds_units(row: Row, first: Row) -> bool:
    """Whether it has only short words, and only above numbers. A row of data would have a name or a figure."""
    pairs = [(cell, below) for cell, below in zip(row, first, strict=True) if cell not in ("", "-")]
    return bool(pairs) and all(len(cell) <= 12 and not is_number(cell) and is_number(below) for cell, below in pairs)


def _keep_currencies(names: Row, rows: list[Row]) -> list[str]:
    """A column's one currency joins its name. Otherwise each cell gets its own, and the column is returned."""
    mixed = []
    for column, name in enumerate(names):
        units = {unit_of(row[column]) for row in rows if isinstance(row[column], Exact)}
        if len(units) > 1:
            mixed.append(name)
            for row in rows:
                row[column] = with_unit(row[column])
        elif units and (unit := units.pop()) not in name:
            names[column] = f"{name} ({unit})"
    return mixed


def column_names(header: Row) -> Row:
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name.casefold() in names:
            name += f" ({number})"
        names[name.casefold()] = name
    return list(names.values())


def _add(found: Found, rows: list[Row], part: str, numerals: list[Numerals], possible_totals: str) -> None:
    """Secrets go cell by cell, so that no removal takes a comma or a quotation mark with it."""
    text, removed = io.StringIO(), 0
    writer = csv.writer(text, lineterminator="\n")
    for start in range(0, len(rows), 1_000):
        batch = rows[start : start + 1_000]
        long_cells = "\n".join({cell for row in batch for cell in row if len(cell) > SHORT_CELL})
        if redact(cleaned := clean(long_cells))[1] or cleaned != long_cells:
            for row in batch:
                for column, cell in enumerate(row):
                    row[column], count = redact(clean(cell))
                    removed += count
        writer.writerows(batch)
    table = Material(
        found.title(part),
        "file",
        clean(text.getvalue())[:-1],
        table=True,
        numerals=numerals,
        possible_totals=possible_totals,
    )
    found.materials.sources.append(table)
    found.note_secrets(removed, part)
