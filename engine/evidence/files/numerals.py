"""Numbers in a table that were saved with a decimal comma, or with their thousands marked."""

import re
from collections.abc import Sequence

_SPACES = " \u00a0\u202f'’"
_FORMS = {
    ".": re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[,{_SPACES}]\d{{3}})+|\d+)(?:\.\d+)?"),
    ",": re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[.{_SPACES}]\d{{3}})+|\d+)(?:,\d+)?"),
}
_PLAIN = {".": str.maketrans("", "", f",{_SPACES}"), ",": str.maketrans(",", ".", f".{_SPACES}")}


def is_number(cell: str) -> bool:
    return any(form.fullmatch(cell.strip("$€£₩% ")) for form in _FORMS.values())


def plain_numbers(rows: Sequence[list[str]], delimiter: str) -> tuple[list[int], list[int]]:
    """Rewrites the columns whose numbers have one reading. Returns those, and the columns that have two."""
    marks = {}
    for column in range(len(rows[0])):
        cells = {row[column] for row in rows}
        numerals = [cell for cell in cells if any(map(str.isdigit, cell))]  # n/a is no evidence
        if not all(map(str.isdigit, numerals)):
            marks[column] = [mark for mark, form in _FORMS.items() if all(map(form.fullmatch, numerals))]
    proven = {possible[0] for possible in marks.values() if len(possible) == 1}
    if not proven and delimiter != ";":
        proven = {"."} if delimiter == "," else set()
    rewritten, doubtful = [], []
    for column, possible in marks.items():
        if len(possible) == 2 and not any("," in row[column] or "." in row[column] for row in rows):
            possible = ["."]
        elif len(possible) == 2 and len(proven) == 1:
            possible = list(proven)
        if len(possible) == 2:
            doubtful.append(column)
        elif possible and _rewrite(rows, column, possible[0]):
            rewritten.append(column)
    return rewritten, doubtful


def _rewrite(rows: Sequence[list[str]], column: int, mark: str) -> bool:
    changed = False
    for row in rows:
        cell = row[column]
        if (plain := cell.translate(_PLAIN[mark])) != cell and _FORMS[mark].fullmatch(cell):
            row[column], changed = plain, True
    return changed
