"""Finds the tables in a grid of cells: their headers, their rows, and the lines that stand around them."""

from collections.abc import Sequence
from itertools import compress, count, groupby, pairwise
from operator import contains, not_

from engine.materials.files.columns import Column, Exact, as_csv, columns_of
from engine.materials.files.found import Found, Row
from engine.materials.files.headers import MOST_TITLE_ROWS, has_figure, is_header, is_sure_header, with_one_header
from engine.materials.files.limits import MOST_TABLES
from engine.materials.files.numerals import is_number, may_count_days, plain_numbers, with_unit
from engine.materials.files.runs import SHORT_TABLE, narrowed, unpacked
from engine.materials.files.totals import find_totals, listed, named
from engine.record.sources import Material

_NO_VALUE = {"n/a", "n.a.", "na", "-", "–", "—"}  # a row with one is a record that lacks its figure


def add_tables(
    found: Found, grid: list[Row], part: str = "", delimiter: str = "", declared: Sequence[list[Row]] = ()
) -> bool:
    """Adds each table in a grid of equally wide rows. Returns False, and adds nothing, if it holds none.

    `delimiter` is that of a CSV file. The tables that a workbook has `declared` are no longer in the grid, and
    each begins with its header.
    """
    blocks = [block for band in _stacked(grid) for side in _side_by_side(band) for block in _stacked(side)]
    headers = {next((tuple(row) for row in block if _is_wide(row)), ()) for block in blocks[1:]}
    if len(blocks) > MOST_TABLES and len(headers) == 1:
        blocks = [grid]  # the pages of a printed report
    lines = []
    if declared:
        are_tables = [len(blocks) <= MOST_TABLES and _is_table(block) for block in blocks]
        lines = [row for block, kept in zip(blocks, are_tables, strict=True) if not kept for row in block if any(row)]
        blocks = [*declared, *compress(blocks, are_tables)]
    elif len(blocks) > MOST_TABLES or sum(map(any, grid)) < 2:
        return False
    if len(blocks) > 1:
        found.note("material.several_tables", part, count=len(blocks))
    for number, block in enumerate(blocks, 1):
        title = f"{part} · table {number}".removeprefix(" · ") if blocks[1:] else part
        _add_table(found, block, title, delimiter, number <= len(declared), [] if blocks[1:] else lines)
    if blocks[1:]:
        _add_lines(found, lines, len(lines), part)
    return True


def _is_table(block: list[Row]) -> bool:
    """Whether a block beside a declared table is a table too: two rows with figures follow one that is as wide."""
    return any(
        _filled(top) >= _filled(first) > 1 and has_figure(first) and has_figure(second)
        for top, first, second in zip(block, block[1:], block[2:], strict=False)
    )


def _add_lines(found: Found, rows: list[Row], around: int, part: str) -> None:
    if around:
        found.note("material.outside", part, count=around)
    found.text(as_lines(rows), f"{part} · other lines".removeprefix(" · "))


def as_lines(rows: list[Row]) -> str:
    return "\n".join(" | ".join(map(with_unit, row)).strip(" |") for row in rows)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _is_wide(row: Row) -> bool:
    return _filled(row) > 1


def _gaps(grid: list[Row]) -> list[int]:
    """The empty rows that have a filled one beneath them."""
    return [index for index in compress(count(), map(not_, map(any, grid[:-1]))) if any(grid[index + 1])]


def _stacked(grid: list[Row]) -> list[list[Row]]:
    """Splits tables that stand one above another: at each empty row with figures above it and a header below."""
    starts = [0]
    for gap in _gaps(grid):
        head = next((at for at in range(gap + 1, min(gap + 5, len(grid) - 1)) if _is_wide(grid[at])), gap)
        above = list(filter(_is_wide, grid[max(starts[-1], gap - MOST_TITLE_ROWS) : gap]))
        if len(above) < 2 or not all(map(_is_wide, grid[head : head + 2])) or not is_header(*grid[head : head + 2]):
            continue
        has_figures = any(is_number(cell) for row in above for cell in row)
        if has_figures and (is_sure_header(grid[head], [grid[head + 1], above[-1]]) or not is_header(grid[head + 1])):
            has_filter = not any(grid[gap - 2]) and _is_wide(grid[gap - 1]) and is_header(grid[gap - 1])
            starts.append(gap - 2 if has_filter and len(above) > 2 else gap)  # as a pivot table has above it
    return [grid[start:end] for start, end in pairwise([*starts, len(grid)])]


def _side_by_side(grid: list[Row]) -> list[list[Row]]:
    """Splits tables that stand side by side: at each empty column that is followed by a table of its own."""
    filled = [any(row[column] for row in grid) for column in range(len(grid[0]))] if len(grid) <= SHORT_TABLE else []
    runs = [list(run) for has_cells, run in groupby(range(len(filled)), filled.__getitem__) if has_cells]
    starts = [0]
    for left, *_, right in [run for run in runs if len(run) > 1][1:]:
        rows = [row for row in grid if _is_wide(row[left : right + 1])]
        cells = [row[left : right + 1] for row in rows]
        if not cells[1:] or not is_header(cells[0], cells[1]):
            continue
        before = [row[starts[-1] : left] for row in rows]
        has_labels = any(row[0] and not is_number(row[0]) for row in cells[1:])
        has_own_rows = not is_header(before[0]) or not all(map(any, before[1:]))
        if has_own_rows or (has_labels and any(is_number(cell) for row in cells[1:] for cell in row)):
            starts.append(left)
    if not starts[1:]:
        return [grid]
    return [[row[start:end] for row in grid] for start, end in pairwise([*starts, len(grid[0])])]


def _add_table(found: Found, cells: list[Row], part: str, delimiter: str, is_declared: bool, lines: list[Row]) -> None:
    """Adds one table as CSV with a single header, and the lines around it as text. Notes every change."""
    grid = cells if is_declared else with_one_header(cells)
    if grid is not cells:
        found.note("material.joined_header", part)
    start, end = (0, len(grid)) if is_declared else _extent(grid)
    header, *body = filter(any, grid[start:end])
    if not is_declared:
        header, body = _checked_header(found, part, header, body)
    body = list(unpacked(body, lambda run: run == header or all(map(contains, run.packed, header))))
    if 0 < (repeats := body.count(header)) < len(body):  # as in a printed report
        body = [row for row in body if row != header]
        found.note("material.repeated_header", part, count=repeats)
    after_gaps = [grid[gap + 1] for gap in _gaps(grid) if start <= gap < end - 1 and grid[gap + 1] != header]
    columns = columns_of(body)
    used = [index for index, name in enumerate(header) if name or any(columns[index])]
    beside = [at for at in range(1, len(used)) if used[at] - used[at - 1] > 1]
    if len(used) < len(header):
        header, *body = (narrowed(row, used) for row in [header, *body])
        columns = [columns[index] for index in used]
    totals = find_totals(body, columns)
    if totals.apart:
        columns = columns_of(totals.kept)
    found.materials.notes += totals.notes(found.title(part))
    table = Material(found.title(part), "file", "", table=True, possible_totals=named(totals.doubtful))

    names = column_names(list(map(with_unit, header)))
    if not is_declared:
        parted = [[names[at]] for at in beside] + [row for row in after_gaps if _is_wide(row) and is_header(row)]
        for key, rows in (("gaps", parted), ("stray_rows", _strays(totals.kept))):
            if rows:
                found.note(f"material.{key}", part, rows=named(rows))
    rewritten, table.numerals = plain_numbers(columns, delimiter)
    doubtful = [column for column, known in enumerate(table.numerals) if known == "doubtful"]
    mixed = _keep_units(names, columns)
    days = [at for at, column in enumerate(columns) if may_count_days(names[at], column)]
    noted = {"numbers": rewritten, "doubtful_numbers": doubtful, "mixed_units": mixed, "serial_dates": days}
    for key, places in noted.items():
        if places:
            found.note(f"material.{key}", part, columns=listed([names[column] for column in places]))
    table.text, removed = _as_csv(column_names(names), columns, totals.kept)
    found.materials.sources.append(table)
    found.note_secrets(removed, part)
    outside = list(filter(any, [*lines, *grid[:start], *totals.apart, *grid[end:]]))
    _add_lines(found, outside, len(outside) - len(totals.apart), part)


def _checked_header(found: Found, part: str, header: Row, body: list[Row]) -> tuple[Row, list[Row]]:
    """Returns the header and the rows, after moving a header that is data down, or a row of units up."""
    if not body or not is_header(header, body[0]):
        found.note("material.no_header", part)
        return [""] * len(header), [header, *body]
    if not is_sure_header(header, body):
        found.note("material.doubtful_header", part, row=named([header]))
    elif len(body) > 1 and len(header) > 1 and _holds_units(body[0], body[1]):
        units = body[0]
        body = body[1:]
        header = [name if unit in ("", "-") else f"{name} ({unit})" for name, unit in zip(header, units, strict=True)]
        found.note("material.units", part)
    return header, body


def _strays(rows: list[Row]) -> list[Row]:
    """The rows with no figure, in a table where most have one. Of a long table, only the ends are tried."""
    tried = rows if len(rows) <= SHORT_TABLE else rows[:MOST_TITLE_ROWS] + rows[-MOST_TITLE_ROWS:]
    strays = [row for row in tried if not has_figure(row) and _NO_VALUE.isdisjoint(map(str.lower, row))]
    return strays if 2 * len(strays) <= len(tried) and len(rows[0]) > 1 else []


def _extent(grid: list[Row]) -> tuple[int, int]:
    """Finds the row of the header, and the row at which the notes under the table begin."""
    width = max(map(_filled, grid[: 10 * MOST_TITLE_ROWS]))
    start = next(index for index, row in enumerate(grid) if 2 * _filled(row) > width)
    # An empty row sets apart lines such as "Exported | today", or a pivot table's filters.
    for index in range(start + 2, min(len(grid) - 1, start + MOST_TITLE_ROWS)):
        row = grid[index]
        above = grid[:index]
        is_better = all(map(is_header, above)) and is_sure_header(row, [grid[index + 1]])
        is_wider = max(map(_filled, above)) < width
        is_apart = not any(above[-1]) and (is_better or is_wider)
        is_under_prose = is_better and is_wider and len(set(row) - {""}) == _filled(row)
        if _filled(row) >= width and is_header(row) and (is_apart or is_under_prose):
            start = index
            break
    end = len(grid)
    for index in range(len(grid) - 1, start + 1, -1):
        if width == 1 or _is_wide(grid[index]):
            break
        if not any(grid[index]):
            end = index
    return start, end


def _holds_units(row: Row, first: Row) -> bool:
    """Whether the row gives the columns' units: it has only short words, and only above numbers."""
    pairs = [(cell, below) for cell, below in zip(row, first, strict=True) if cell not in ("", "-")]
    return bool(pairs) and all(len(cell) <= 12 and not is_number(cell) and is_number(below) for cell, below in pairs)


def _keep_units(names: Row, columns: list[Column]) -> list[int]:
    """Adds each column's unit to its name or, if it has several, to each cell. Returns the columns with several."""
    mixed = []
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        units = {f"{kind.before} {kind.after}".strip() for kind in column.kinds if issubclass(kind, Exact)}
        has_typed = any(units) and any(map(is_number, column.shapes()))
        if len(units) > 1 or has_typed:
            mixed.append(index)
            columns[index] = column.rewritten(with_unit)
        elif any(units) and (unit := units.pop()) not in name.replace("(", " ").replace(")", " ").split():
            names[index] = f"{name} ({unit})"
    return mixed


def column_names(header: Row) -> Row:
    """Names the columns after the header, so that no name is empty or repeated."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name.casefold() in names:
            name += f" ({number})"
        names[name.casefold()] = name
    return list(names.values())


def _as_csv(names: Row, columns: list[Column], rows: list[Row]) -> tuple[str, int]:
    """Writes the table as CSV without secrets, and counts those."""
    text = ""
    removed = 0
    for part in (columns_of([names]), columns):
        safe, counts = zip(*map(Column.without_secrets, part), strict=True)
        for lines in as_csv(safe, rows):
            text += f"\n{lines}" if text else lines  # grows in place, where a join would hold it twice
        removed += sum(counts)
    return text, removed
