"""Numbers in a table that were typed with a decimal comma, marks for thousands, or another sign for minus."""

import re
from collections.abc import Sequence

from engine.record.sources import Numerals

_SPACES = " \u00a0\u202f'’"
_FORMS = {
    ".": re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[,{_SPACES}]\d{{3}})+|\d+)(?:\.\d+)?"),
    ",": re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[.{_SPACES}]\d{{3}})+|\d+)(?:,\d+)?"),
}
_PLAIN = {".": str.maketrans("", "", f",{_SPACES}"), ",": str.maketrans(",", ".", f".{_SPACES}")}
_NARROW = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
# Without decimals or thousands, (1) and 65- are as likely to be labels.
_NEGATIVE = re.compile(r"\((\d+[.,][\d.,]+)\)|(\d+[.,][\d.,]+)-")


class Exact(str):
    """A number that a workbook holds as one, so that its point is no matter of reading."""

    __slots__ = ()


def is_number(cell: str) -> bool:
    return any(form.fullmatch(_signed(cell.strip("$€£₩% "))) for form in _FORMS.values())


def plain_numbers(rows: Sequence[list[str]], delimiter: str) -> tuple[list[int], list[Numerals]]:
    """Rewrites the columns whose numbers have one reading. Returns those, and what is known of each column."""
    marks = {column: _possible_marks(rows, column) for column in range(len(rows[0]))}
    proven = {possible[0] for possible in marks.values() if len(possible) == 1}
    if delimiter == ",":  # a cell such as "1,2" may be a list, so it casts doubt on other columns and proves nothing
        proven.add(".")
    rewritten = []
    known: list[Numerals] = []
    for column, possible in marks.items():
        marked = bool(possible) and any("," in cell or "." in cell for cell in map(_signed, _typed(rows, column)))
        if len(possible) == 2 and not marked:
            possible = ["."]
        elif len(possible) == 2 and len(proven) == 1:
            possible = list(proven)
        if len(possible) == 1 and _rewrite(rows, column, possible[0]):
            rewritten.append(column)
        if len(possible) == 2:
            known.append("doubtful")
        else:  # typed digits with no mark may be a code
            known.append("number" if marked or any(isinstance(row[column], Exact) for row in rows) else "unknown")
    return rewritten, known


def _typed(rows: Sequence[list[str]], column: int) -> set[str]:
    return {cell for row in rows if not isinstance(cell := row[column], Exact)}


def _possible_marks(rows: Sequence[list[str]], column: int) -> list[str]:
    """The decimal marks that fit all its numbers. None, if it holds other things."""
    numerals = [_signed(cell) for cell in _typed(rows, column) if any(map(str.isdigit, cell))]  # n/a is no evidence
    return [mark for mark, form in _FORMS.items() if numerals and all(map(form.fullmatch, numerals))]


def _signed(cell: str) -> str:
    if not cell.isascii():
        cell = cell.translate(_NARROW)
    negative = _NEGATIVE.fullmatch(cell) if cell.endswith((")", "-")) else None
    return f"-{negative[1] or negative[2]}" if negative else cell


def _rewrite(rows: Sequence[list[str]], column: int, mark: str) -> bool:
    changed = False
    for row in rows:
        cell = row[column]
        if isinstance(cell, Exact) or (cell.isascii() and cell.isdigit()):
            continue
        if (plain := _signed(cell).translate(_PLAIN[mark])) != cell and _FORMS[mark].fullmatch(_signed(cell)):
            row[column], changed = plain, True
    return changed
