"""Numbers in a table that were typed with a decimal comma, marks for thousands, or another sign for minus."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.record.sources import Numerals

_SPACES = " \u00a0\u202f'’"
_AROUND_A_NUMBER = "$€£¥₩원% \u00a0\u202f"  # units, and the spaces that part them from it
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


@dataclass(frozen=True)
class _Column:
    """What was typed into a column."""

    marks: list[str]  # the decimal marks that fit all its numbers; none, if it holds other things
    marked: bool  # some number has a point or a comma
    amounts: bool  # they fit only without their units or brackets, and so stay as written


def is_number(cell: str) -> bool:
    """With any unit, which may stand after a minus sign: -$5."""
    bare = _signed(cell.lstrip("-−").strip(_AROUND_A_NUMBER))
    return any(form.fullmatch(bare) for form in _FORMS.values())


def plain_numbers(rows: Sequence[list[str]], delimiter: str) -> tuple[list[int], list[Numerals]]:
    """Rewrites the columns whose numbers have one reading. Returns those, and what is known of each column."""
    columns = [_survey(rows, index) for index in range(len(rows[0]))]
    proven = {column.marks[0] for column in columns if len(column.marks) == 1 and not column.amounts}
    if delimiter == ",":  # a cell such as "1,2" may be a list, so it casts doubt on other columns and proves nothing
        proven.add(".")
    # So do amounts, which may follow their currency's custom and not the file's.
    in_use = proven | {column.marks[0] for column in columns if len(column.marks) == 1}
    settled = list(proven) if len(proven) == len(in_use) == 1 else list(_FORMS)
    commas_may_be_decimal = "," in in_use or (delimiter == ";" and not in_use)

    rewritten = []
    known: list[Numerals] = []
    for index, column in enumerate(columns):
        if column.amounts:
            doubtful = _amounts_are_doubtful(rows, index, column, commas_may_be_decimal)
        else:
            marks = column.marks
            if len(marks) == 2:
                marks = settled if column.marked else ["."]
            doubtful = len(marks) == 2
            if len(marks) == 1 and _rewrite(rows, index, marks[0]):
                rewritten.append(index)
        if doubtful:
            known.append("doubtful")
        elif (column.marked and not column.amounts) or any(isinstance(row[index], Exact) for row in rows):
            known.append("number")
        else:  # typed digits with no mark may be a code
            known.append("unknown")
    return rewritten, known


def _survey(rows: Sequence[list[str]], index: int) -> _Column:
    typed = {cell for row in rows if not isinstance(cell := row[index], Exact)}
    numerals = [cell for cell in typed if any(map(str.isdigit, cell))]  # n/a is no evidence
    for bare in (_signed, _without_unit):
        if marks := _fitting_marks(numerals, bare):
            marked = any("," in cell or "." in cell for cell in map(bare, numerals))
            return _Column(marks, marked, amounts=bare is _without_unit)
    return _Column([], marked=False, amounts=False)


def _fitting_marks(numerals: list[str], bare: Callable[[str], str]) -> list[str]:
    return [mark for mark, form in _FORMS.items() if numerals and all(map(form.fullmatch, map(bare, numerals)))]


def _amounts_are_doubtful(rows: Sequence[list[str]], index: int, column: _Column, commas_may_be_decimal: bool) -> bool:
    """Whether a query would misread them: it sees the table as it is stored, with its other decimal commas gone."""
    if column.marks == [","]:  # beside 1,5 €, a workbook's own 1.234 would be taken for thousands
        return any(isinstance(cell := row[index], Exact) and "." in cell for row in rows)
    return len(column.marks) == 2 and column.marked and commas_may_be_decimal


def _without_unit(cell: str) -> str:
    return _signed(cell).strip(f"{_AROUND_A_NUMBER}()-+")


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
