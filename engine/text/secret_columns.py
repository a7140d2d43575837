"""Takes the values out of a table's columns that are headed "password" or the like."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, takewhile

from engine.text.plain import has_any
from engine.text.secret_names import REMOVED, STEMS, is_secret_heading, may_head_secrets

# What stands between two cells. A quoted cell is matched too, so that the commas in it are passed over.
_PARTINGS = {
    "\t": re.compile("(?P<parting>\t)"),
    "|": re.compile(r"(?<!\\)(?P<parting>\|)"),
    ";": re.compile(r'(?<![^; ])"(?:[^"]|"")*+"(?![^; ])|(?P<parting>;)'),
    ",": re.compile(r'(?<![^, ])"(?:[^"]|"")*+"(?![^, ])|(?P<parting>,)'),
    "  ": re.compile(r"(?<=\S)(?P<parting> {2,})"),
}
_PRICE = r"(?:US)?[$€£¥₩] ?\d[\d,.]*+[km]?(?: ?/[a-z/ ]++)?|\d[\d,.]*+ ?(?:[%€원]|USD|EUR)"
_AMOUNT = rf"{_PRICE}|\d{{1,3}}(?:,\d{{3}})*+(?:[.,]\d\d?)?"
_NUMBER = re.compile(rf"(?!20\d\d\Z)(?:\d+|{_AMOUNT})")  # a year may head a column
_NO_SECRET = re.compile(
    r"[-–—:=+✓✔✗✘✅❌?*• ]*|\"\"|y|n|yes|no|true|false|none|null|n/a|tbd|required|optional|예|아니요|있음|없음"
    rf"|pass(?:ed)?|fail(?:ed)?|free|included|supported|unlimited|{_AMOUNT}|\(merged\)|{re.escape(REMOVED)}",
    re.IGNORECASE,
)
_LETTERS_AND_DIGITS = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z]{3})\S{6,}")
_LIKE_A_SECRET = re.compile(r"[A-Za-z]{3}\d\d|\d[A-Za-z]++\d|[A-Za-z0-9]{20}")
_USER = re.compile(r"user[ _]?(?:name|id)?|(?:host ?)?name|host|아이디|사용자|이름", re.IGNORECASE)
_ACCOUNT = re.compile(r"user ?(?:name)?|login|e-?mail|account|host", re.IGNORECASE)
_CODE = re.compile(rf"{_LETTERS_AND_DIGITS.pattern}|[A-Za-z]{{20,}}|[^\s@]++@\S+")
_ROWS_ABOVE = 20  # that show whether a row among others is a header
_ROWS_BELOW = 5


def hide_in_rows(rows: list[list[str]]) -> int:
    """Hides the secrets in the rows, in place. Returns how many cells it hid."""
    return sum(hide_by_row(rows))


def hide_by_row(rows: Iterable[list[str]]) -> Iterator[int]:
    """Hides the secrets in each row in turn, and yields how many cells that hid. It reads a few rows ahead.

    A header is a row with more filled cells than any since the last gap, so titles may stand above it. Any other row
    has to show that it starts a table.
    """
    columns: dict[int, bool] = {}
    header: list[str] = []
    above: deque[list[str]] = deque([[]], _ROWS_ABOVE)
    widest = 0
    for row, below in _with_rows_below(rows):
        hidden = 0
        filled = len(row) - row.count("")
        if filled == 2 and (beside := _beside_its_name(row)):
            hidden = _hide(row, {**columns, beside: True}, 0)
        elif filled > widest and (filled > 1 or len(row) == 1) and (headed := _headed(row, above[-1])):
            columns = headed
            header = row
        elif row != header:  # a printed report repeats it
            headed = _headed_among(row, above, below) if 1 < filled <= widest else {}
            if columns:  # they still hold, since the row may be someone whose password is "password"
                hidden = _hide(row, columns, max(len(row) - len(header), 0))
            if headed:
                columns = headed | {column: sure or headed.get(column, False) for column, sure in columns.items()}
                header = row
        if filled > widest or not filled:
            widest = filled
            above.clear()
        above.append(row)
        yield hidden


def _with_rows_below(rows: Iterable[list[str]]) -> Iterator[tuple[list[str], deque[list[str]]]]:
    rest = iter(rows)
    below = deque(islice(rest, _ROWS_BELOW))
    for row in rest:
        below.append(row)
        yield below.popleft(), below
    while below:
        yield below.popleft(), below


def hide_in_text(text: str) -> tuple[str, int]:
    """Hides the columns of secrets in a text's tables. Returns the text, and how many cells it hid."""
    lines: list[str] = []
    hidden = 0
    for _, run in groupby(text.split("\n"), lambda line: bool(line.strip(" `"))):
        paragraph = list(run)
        if len(paragraph) > 1 and has_any("".join(paragraph), STEMS):
            for mark in _PARTINGS:
                hidden += _hide_in_lines(paragraph, mark)
        lines += paragraph
    return "\n".join(lines), hidden


def quoted_cell(delimiters: str) -> str:
    """The pattern of a CSV file's quoted cell, which may run over several lines."""
    other = f"[^{re.escape(delimiters)}\n]"
    return f'(?<!{other})(?P<indent>(?<! ) ++|)"(?P<cell>(?:[^"]|"")*+)"(?= *+(?!{other}))'


def hide_in_csv(text: str, delimiters: str) -> tuple[str, int]:
    """Hides secrets as in a table, in a CSV file that is too uneven to be one. Also counts the cells that it hid.

    It tries each delimiter that the file may have.
    """
    hidden = 0
    quoted = quoted_cell(delimiters)
    lines = _split(text, re.compile(f"{quoted}|(?P<parting>\n)"))[::2]
    for mark in delimiters:
        parting = re.compile(f"{quoted}|(?P<parting>{re.escape(mark)})")
        split = enumerate(_split(line, parting) for line in lines)
        table = {number: pieces for number, pieces in split if pieces[1:] or not pieces[0].strip()}
        hidden += _hide_in_table(lines, table, ' "')
    return "\n".join(lines), hidden


def _hide_in_lines(lines: list[str], mark: str) -> int:
    table = {}
    for number, line in enumerate(lines):
        if mark in line.strip(" "):
            table[number] = _split(line, _PARTINGS[mark])
    if mark in (";", ",", "  "):  # prose and code have these too
        table = _without_prose(table)
    return _hide_in_table(lines, table) if len(table) > 1 else 0


def _hide_in_table(lines: list[str], table: dict[int, list[str]], padding: str | None = None) -> int:
    """`table` holds some of the lines, split, by their numbers."""
    rows = [[cell.strip(padding) for cell in pieces[::2]] for pieces in table.values()]
    hidden = hide_in_rows(rows)
    for (number, pieces), row in zip(table.items(), rows, strict=True):
        for column, cell in enumerate(row):
            if cell == REMOVED:
                pieces[2 * column] = pieces[2 * column].replace(pieces[2 * column].strip(), REMOVED)
        lines[number] = "".join(pieces)
    return hidden


def _split(line: str, parting: re.Pattern[str]) -> list[str]:
    """Splits a line into its cells, with the separators between them."""
    pieces = []
    start = 0
    for match in parting.finditer(line):
        if match["parting"]:
            pieces += [line[start : match.start()], match["parting"]]
            start = match.end()
    return [*pieces, line[start:]]


def _without_prose(table: dict[int, list[str]]) -> dict[int, list[str]]:
    """Keeps each line that is plainly a header of secrets, with the rows above it and the lines split like it."""
    kept: dict[int, list[str]] = {}
    header: list[str] = []
    for number, pieces in table.items():
        cells = pieces[::2]
        if header and _fits(cells, header):
            kept[number] = pieces
        elif _is_plain_header(cells) and number + 1 in table and _fits(table[number + 1][::2], cells):
            header = cells
            kept |= {each: table[each] for each in range(_top_of(table, number), number + 1)}
    return kept


def _top_of(table: dict[int, list[str]], number: int) -> int:
    """The first of the lines that are split like this one and lead up to it, as far as they bear on it."""
    cells = table[number][::2]
    top = number
    while number - top < _ROWS_ABOVE:
        above = table.get(top - 1, [])[::2]
        if len(above) != len(cells) or not all(above) or _is_spaced(above) != _is_spaced(cells):
            break
        top -= 1
    may_be_a_greeting = number - top == 1 and _is_spaced(cells) and 0 not in _secret_columns(cells)  # "Hi, all"
    return number if may_be_a_greeting else top


def _is_plain_header(cells: list[str]) -> bool:
    if not cells[0].strip() or not _secret_columns(cells) or not cells[-1].strip():
        return False
    if _is_spaced(cells) and any(len(cell.partition(" for ")[0].split()) > 2 or "(" in cell for cell in cells):
        return False
    return not re.search(r"[=:{}\[\]]|[.?!]$|\w\(|\w\.\w", " ".join(cells))


def _fits(cells: list[str], header: list[str]) -> bool:
    """Whether the cells may be a row under the header. A file's rows may be uneven, but typed ones must match."""
    if not _is_spaced(header):
        return not _is_spaced(cells)
    if len(cells) != len(header):
        return False
    return all(len(cells[column].split()) == 1 or REMOVED in cells[column] for column in _secret_columns(header))


def _is_spaced(cells: list[str]) -> bool:
    return all(cell.startswith(" ") for cell in cells[1:])


def _headed(row: list[str], above: list[str]) -> dict[int, bool]:
    """The columns of secrets that this row heads. Under an empty corner, its first cell only labels the row."""
    columns = _secret_columns(row)
    first = row.index(next(filter(None, row)))
    if any(above[first:]) and not above[first]:
        columns.pop(first, None)
    return columns


def _headed_among(row: list[str], above: Iterable[list[str]], below: Iterable[list[str]]) -> dict[int, bool]:
    """The columns of secrets that a row heads directly under other rows. None if it is only one more of those.

    "login, password" may be a topic of support. It is a header only if its columns hold other things from there on.
    """
    if any(map(str.isdigit, row)) or not has_any(" ".join(row), STEMS):
        return {}
    top, *body = above
    names = set(row) - {""}
    if any(len(names.intersection(each)) > 1 for each in reversed(body)) or not (columns := _secret_columns(row)):
        return {}  # values come again, and headings do not
    rows_below = list(takewhile(any, below))
    of_accounts = any(map(_ACCOUNT.fullmatch, row))
    for column, name in enumerate(row):
        before = _cells_in(body, column)
        after = _cells_in(rows_below, column)
        if _USER.fullmatch(name) and name not in before + after[:1]:
            return columns
        if column in columns or _ACCOUNT.fullmatch(name):
            known = set(map(_kind, before or _cells_in([top], column)))
            new = [kind for kind in map(_kind, after) if kind not in known and (of_accounts or kind == "code")]
            if (new and 2 * len(new) >= len(after)) or (known == {"number"} and (of_accounts or before[2:])):
                return columns
    return {}


def _cells_in(rows: list[list[str]], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column]]


def _kind(cell: str) -> str:
    if _NUMBER.fullmatch(cell):
        return "number"
    return "code" if _CODE.fullmatch(cell) else "words"


def _secret_columns(row: list[str]) -> dict[int, bool]:
    """The columns that may hold secrets, and whether each surely does. A row with a number is data, and heads none."""
    cells = [cell.strip() for cell in row]
    columns = {column: is_secret_heading(cell) for column, cell in enumerate(cells) if may_head_secrets(cell)}
    if not columns or any(map(_NUMBER.fullmatch, cells)):
        return {}
    of_accounts = any(map(_ACCOUNT.fullmatch, cells))
    return {column: sure or (of_accounts and cells[column].lower() == "pass") for column, sure in columns.items()}


def _beside_its_name(row: list[str]) -> int:
    """The column of the value in a row such as "Password | hunter22", or else 0."""
    name, value = filter(None, row)
    if not (value == REMOVED or _LETTERS_AND_DIGITS.fullmatch(value)):
        return 0
    if has_any(name, STEMS) and is_secret_heading(name):
        return row.index(value)
    return 0


def _hide(row: list[str], columns: dict[int, bool], extra: int) -> int:
    """In a row with `extra` cells, a secret may have been split or pushed to the right."""
    hidden = 0
    for first, sure in columns.items():
        for column in range(first, min(first + extra + 1, len(row))):
            if not _NO_SECRET.fullmatch(row[column]) and (sure or _LIKE_A_SECRET.search(row[column])):
                row[column] = REMOVED
                hidden += 1
    return hidden
