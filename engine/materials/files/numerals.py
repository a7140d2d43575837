"""Works out which decimal mark each column of a table uses, and rewrites its numbers plainly."""

from collections.abc import Sequence

from engine.record.sources import Numerals
from engine.text.numbers import AROUND_A_NUMBER, MARKS, plain_digits, value_of, with_plain_sign


class Exact(str):
    """A cell that a workbook holds as a number, so that its point is surely a decimal point."""

    __slots__ = ()
    before = after = ""  # the unit that is shown with it


def with_unit(cell: str) -> str:
    if not isinstance(cell, Exact):
        return cell
    return f"{cell.before}{cell} {cell.after}".replace(" %", "%").strip()


def is_number(cell: str) -> bool:
    return isinstance(cell, Exact) or any(value_of(cell, mark) is not None for mark in MARKS)


def plain_numbers(rows: Sequence[list[str]], delimiter: str) -> tuple[list[int], list[Numerals]]:
    """Rewrites the columns whose numbers have one reading. Returns those, and what is known of each column."""
    columns = [_survey(rows, index) for index in range(len(rows[0]))]
    in_use = {marks for marks, _, _ in columns if len(marks) == 1}
    # Between commas, "1,2" may be a list. Amounts may follow their currency's custom, and not the file's.
    commas_proven = delimiter != "," and any(marks == "," and not amounts for marks, _, amounts in columns)
    rewritten = []
    known: list[Numerals] = []
    for index, (marks, seen, amounts) in enumerate(columns):
        english = delimiter == "," or (amounts and delimiter != ";")
        if len(marks) == 2 and (not seen or in_use == {"."} or (not in_use and english and seen == {","})):
            marks = "."
        elif len(marks) == 2 and in_use == {","} and commas_proven and not amounts:
            marks = ","
        exact = (row[index] for row in rows if isinstance(row[index], Exact))
        # Amounts stay as written, so beside 1,5 € a query would take a workbook's own 1.234 for thousands.
        if len(marks) == 2 or (amounts and marks == "," and any("." in cell for cell in exact)):
            known.append("doubtful")
            continue
        if marks and not amounts and _rewrite(rows, index, marks):
            rewritten.append(index)
        known.append("number" if (seen and not amounts) or any(exact) else "unknown")  # bare digits may be a code
    return rewritten, known


def _survey(rows: Sequence[list[str]], index: int) -> tuple[str, set[str], bool]:
    """Returns the decimal marks that fit a column's typed numbers, the marks in them, and whether they have units."""
    typed = {cell for row in rows if type(cell := row[index]) is str}
    numerals = [with_plain_sign(cell) for cell in typed if any(map(str.isdigit, cell))]  # n/a is no evidence
    for around in ("", AROUND_A_NUMBER) if numerals else ():
        bare = [cell.strip(around) for cell in numerals]
        if marks := "".join(mark for mark in MARKS if all(plain_digits(cell, mark) for cell in bare)):
            return marks, set(MARKS).intersection("".join(bare)), bool(around)
    return "", set(), False


def _rewrite(rows: Sequence[list[str]], column: int, mark: str) -> bool:
    """Rewrites a column's numbers plainly. Returns whether any changed."""
    changed = False
    for row in rows:
        cell = row[column]
        if isinstance(cell, Exact) or (cell.isascii() and cell.isdigit()):
            continue
        plain = plain_digits(with_plain_sign(cell), mark)
        if plain and plain != cell:
            row[column] = plain
            changed = True
    return changed
