"""Works out which decimal mark each column of a table uses, and rewrites its numbers plainly."""

import re
from functools import partial
from itertools import islice

from engine.materials.files.columns import Column, Exact
from engine.record.sources import Numerals
from engine.text.numbers import AROUND_A_NUMBER, MARKS, plain_digits, value_of, with_plain_sign

_OF_A_DATE = re.compile(r"(?i:(?<![a-z])(dates?|day|month|fecha|data)(?![a-z])|datum)|Date|날짜|일자|日付|日期")
_SERIAL_DATE = re.compile(r"[345]\d{4}([.,]\d+)?")  # from 1982 to 2064


def may_count_days(name: str, column: Column) -> bool:
    """Whether a column seems to hold dates that lost their format, such as 45292 for 1 January 2024."""
    first = list(islice(filter(None, column), 100)) if _OF_A_DATE.search(name) else []
    return bool(first) and all(map(_SERIAL_DATE.fullmatch, first))


def with_unit(cell: str) -> str:
    if not isinstance(cell, Exact):
        return cell
    return f"{cell.before}{cell} {cell.after}".replace(" %", "%").strip()


def is_number(cell: str) -> bool:
    return isinstance(cell, Exact) or any(value_of(cell, mark) is not None for mark in MARKS)


def plain_numbers(table: list[Column], delimiter: str) -> tuple[list[int], list[Numerals]]:
    """Rewrites the columns whose numbers have one reading. Returns those, and what is known of each column."""
    columns = list(map(_survey, table))
    in_use = {marks for marks, _, _ in columns if len(marks) == 1}
    # Between commas, "1,2" may be a list. Amounts may follow their currency's custom, and not the file's.
    commas_proven = delimiter != "," and any(marks == "," and not amounts for marks, _, amounts in columns)
    rewritten = []
    known: list[Numerals] = []
    for index, (marks, shapes, amounts) in enumerate(columns):
        seen = set(MARKS).intersection("".join(map(with_plain_sign, shapes)))
        english = delimiter == "," or (amounts and delimiter != ";")
        if len(marks) == 2 and (not seen or in_use == {"."} or (not in_use and english and seen == {","})):
            marks = "."
        elif len(marks) == 2 and in_use == {","} and commas_proven and not amounts:
            marks = ","
        column = table[index]
        exact = (cell for cell in column if isinstance(cell, Exact)) if column.kinds != {str} else iter(())
        # Amounts stay as written, so beside 1,5 € a query would take a workbook's own 1.234 for thousands.
        if len(marks) == 2 or (amounts and marks == "," and any("." in cell for cell in exact)):
            known.append("doubtful")
            continue
        if marks and not amounts and any(_plain(marks, shape) != shape for shape in shapes):
            table[index] = column.rewritten(partial(_plain, marks))
            rewritten.append(index)
        known.append("number" if (seen and not amounts) or any(exact) else "unknown")  # bare digits may be a code
    return rewritten, known


def _survey(column: Column) -> tuple[str, list[str], bool]:
    """Returns the decimal marks that fit a column's typed numbers, their shapes, and whether they have units."""
    fitting = dict.fromkeys(("", AROUND_A_NUMBER), MARKS)
    numerals = []
    for shape in column.shapes():
        if any(map(str.isdigit, shape)):  # n/a is no evidence
            numerals.append(shape)
            signed = with_plain_sign(shape)
            for around, marks in fitting.items():
                fitting[around] = "".join(mark for mark in marks if plain_digits(signed.strip(around), mark))
            if not any(fitting.values()):
                break
    for around, marks in fitting.items():
        if marks and numerals:
            return marks, numerals, bool(around)
    return "", [], False


def _plain(mark: str, cell: str) -> str:
    return cell if isinstance(cell, Exact) else plain_digits(with_plain_sign(cell), mark) or cell
