"""Reads CSV, and works out its delimiter."""

import csv
import io
import re
from _csv import Reader
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, repeat, tee

from engine.materials.files.found import Found, Row
from engine.materials.files.grids import add_tables
from engine.materials.files.headers import MOST_TITLE_ROWS, is_header
from engine.materials.files.limits import LONGEST_TEXT
from engine.materials.files.runs import APART, BATCH, SHORT_TABLE, Run, as_run, batches, has_empty, packed, unpacked
from engine.text.plain import has_any
from engine.text.secret_columns import hide_by_row, hide_in_csv, quoted_cell
from engine.text.secret_names import STEMS, may_head_secrets
from engine.text.secrets import redact
from engine.text.words import Refusal

_DELIMITERS = ",;\t|"
_STATED = re.compile(r"\A\"?sep=(.)\"?\n")
_LINES = re.compile(rf"(?:.*+\n){{{BATCH}}}|(?s:.+)")  # a batch of them, or the rest
_BARE_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_FIGURES = re.compile(f"[0-9.,:/ {APART}-]++")
_DIGITS = re.compile(r"\d{2,}")  # cells that differ only in these are tried once
SAMPLE_ROWS = 500


def add_csv(found: Found, text: str) -> None:
    """Adds the text as a table if only one reading fits, and otherwise as plain text."""
    if len(text) <= LONGEST_TEXT:  # a longer one is a table, whose cells are tried one by one, or it is refused
        text = _without_secrets_in_cells(found, text)
    body, delimiters = _body_and_delimiters(text)
    delimiter = _certain_delimiter(body) if len(delimiters) > 1 else delimiters
    if grid := _grid(body, delimiter) if delimiter else []:
        grid, hidden = _without_secret_columns(grid)
        found.note_secrets(hidden)
        if add_tables(found, grid, delimiter=delimiter):
            return
        if hidden:
            csv.writer(written := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(unpacked(grid))
            text = written.getvalue()
    if len(text) > LONGEST_TEXT:
        raise Refusal("material.long_and_uneven", name=found.name, limit=f"{LONGEST_TEXT:,}")
    found.note("material.not_a_table")
    text, hidden = hide_in_csv(text, delimiter or delimiters)
    found.note_secrets(hidden)
    found.text(text)


def _without_secrets_in_cells(found: Found, text: str) -> str:
    """Takes the secrets out of each quoted cell that has lines or quotations, since it may hold a table of its own."""

    def redacted(match: re.Match[str]) -> str:
        cell = match["cell"].replace('""', '"')
        if not (("\n" in cell or '"' in cell) and has_any(cell, STEMS)):
            return match[0]
        cell, count = redact(cell)
        found.note_secrets(count)
        return match["indent"] + '"' + cell.replace('"', '""') + '"'

    return re.sub(quoted_cell(_body_and_delimiters(text)[1]), redacted, text)


def _without_secret_columns(grid: list[Row]) -> tuple[list[Row], int]:
    """Also counts the cells that were hidden."""
    cells = chain.from_iterable(unpacked(grid, _may_name_secrets))
    if not any(has_any(" ".join(batch), STEMS) and any(map(may_head_secrets, set(batch))) for batch in batches(cells)):
        return grid, 0
    counts = []

    def hidden() -> Iterator[Row]:
        rows, copies = tee(unpacked(grid))
        for row, count in zip(rows, hide_by_row(copies), strict=True):
            counts.append(count)
            yield row

    return list(packed(batches(hidden()))), sum(counts)


def _may_name_secrets(run: Run) -> bool:
    """Whether a packed row may be a header, or else a name beside its value.

    Neither is among rows that all have a figure and two more cells, unless it is fuller than the run's own row.
    """
    full = [cells for cells in run.packed if not has_empty(cells)]
    if all(run) and len(full) > 2 and any(map(_FIGURES.fullmatch, full)):
        return False
    named = (cells for cells in run.packed if has_any(cells, STEMS))
    return any(any(map(may_head_secrets, set(_DIGITS.sub("0", cells).split(APART)))) for cells in named)


def rows_with_header(text: str, is_wanted: Callable[[Row], bool]) -> tuple[list[Row], str]:
    """Reads CSV whose header is known. Returns the filled rows from that header on, and the delimiter that shows it.

    There are no rows if no delimiter does. Raises csv.Error for a cell of enormous length.
    """
    body, delimiters = _body_and_delimiters(text)
    for delimiter in delimiters:
        start = islice(filter(any, _rows(body[:20_000], delimiter)), MOST_TITLE_ROWS)
        for titles, row in enumerate(start):
            if is_wanted(row):
                return list(filter(any, _rows(body, delimiter)))[titles:], delimiter
    return [], ""


def _body_and_delimiters(text: str) -> tuple[str, str]:
    """The text without any `sep=` line, and the delimiters that it may have."""
    stated = _STATED.match(text)
    return (text[stated.end() :], stated[1]) if stated else (text, _DELIMITERS)


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    return _stripped(_reader(_LINES.finditer(text), delimiter, strict))


def _reader(pieces: Iterable[re.Match[str]], delimiter: str, strict: bool) -> Reader:
    lines = chain.from_iterable(io.StringIO(piece[0]) for piece in pieces)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _stripped(rows: Iterable[Row]) -> Iterator[Row]:
    return map(list, map(partial(map, str.strip), rows))


def _batches(text: str, delimiter: str) -> Iterator[list[Row]]:
    """Yields the rows in batches, of which the plain ones come packed."""
    pieces = _LINES.finditer(text)
    for piece in pieces:
        if plain := _plain_batch(piece, delimiter):
            yield plain
            continue
        reader = _reader(chain([piece], pieces), delimiter, True)
        for batch in batches(_stripped(reader)):
            yield batch
            if reader.line_num % BATCH == 0:  # it stands between two pieces, and within no cell
                break


def _plain_batch(piece: re.Match[str], delimiter: str) -> list[Row]:
    """Packs a full batch of lines that are filled, even and without quotation marks. Empty for any other."""
    if '"' in (text := piece[0]) or delimiter == " ":
        return []
    *lines, rest = text.split("\n")
    if rest or len(lines) < BATCH or max(map(len, lines)) > csv.field_size_limit():
        return []
    width = lines[0].count(delimiter) + 1
    if set(map(str.count, lines, repeat(delimiter))) != {width - 1}:
        return []
    typed = delimiter.join(lines).split(delimiter)
    cells = list(map(str.strip, typed))
    if not all(cells[::width]) and not all(map(any, zip(*[iter(cells)] * width, strict=True))):
        return []
    run, last = as_run(cells, width)
    if cells == typed and (delimiter == "," or "," not in text):
        middle = slice(piece.start() + len(lines[0]) + 1, piece.end() - len(lines[-1]) - 2)
        run.written = lambda: piece.string[middle].replace(delimiter, ",")
    return [run, last]


def _certain_delimiter(text: str) -> str:
    """The delimiter that splits more rows evenly than any other does, or "" if that is in doubt."""
    if not any(delimiter in text for delimiter in _DELIMITERS):
        return ","  # one column
    parted = {each: [row for row in _grid(text, each, SAMPLE_ROWS) if any(row[1:])] for each in _DELIMITERS}
    most = max(map(len, parted.values()))
    best = [each for each, rows in parted.items() if len(rows) == most > 1]
    if "\t" in best:  # nobody types one into a cell
        return "\t"
    if best == [",", ";"] and not _BARE_COMMA.search(text[:20_000]):  # as in a bank's export with no header
        return ";"
    if len(best) != 1 or (best == [","] and _commas_may_be_in_numbers(text, parted[","][0])):
        return ""
    return best[0]


def _grid(text: str, delimiter: str, most: int | None = None) -> list[Row]:
    """Splits the text into rows. Empty unless all are equally wide, apart from titles above and notes below."""
    try:
        rows = list(islice(_rows(text, delimiter, strict=True), most) if most else packed(_batches(text, delimiter)))
    except csv.Error:
        return []
    widths = Counter(len(row) for row in rows if any(row))
    if widths.total() - max(widths.values(), default=0) > SHORT_TABLE:  # the packed rows may decide
        rows = list(unpacked(rows))
        widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=lambda each: (each > 1, widths[each], each), default=0)
    even = [index for index, row in enumerate(rows) if len(row) == width and any(row)]
    if not even or sum(map(any, rows[: even[0]])) > MOST_TITLE_ROWS:
        return []
    first = even[0]
    end = even[-1] + 1
    if first and any(rows[first - 1][1:]) and not is_header(rows[first]):
        return []  # the header has more or fewer cells than the rows
    if sum(map(any, rows[first:end])) > len(even) or (any(any(row[1:]) for row in rows[end:]) and any(rows[end])):
        return []
    rows.insert(end, [])  # sets the notes apart
    for row in rows:
        if len(row) != width:
            row[:] = [delimiter.join(row) if any(row) else "", *[""] * (width - 1)]
    return rows


def _commas_may_be_in_numbers(text: str, first: Row) -> bool:
    """Whether the text may be one column of numbers such as 1,200, and not two columns."""
    lines = [line for line in text[:20_000].split("\n") if "," in line]
    between_digits = not any(map(_BARE_COMMA.search, lines[1:]))
    return len(first) == 2 and between_digits and (", " in "".join(lines[:1]) or not is_header(first))
