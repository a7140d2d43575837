"""Decides whether a table's column holds numbers, dates or text, and how its cells become values for SQL.

`$1,200.50` is read as 1200.5. A column that can be read in two ways stays text. This runs in the child that has DuckDB.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Any

import duckdb

from engine.text.numbers import CURRENCIES, SPACES, in_thousands

Connection = duckdb.DuckDBPyConnection
LONGEST_CELL = 300
_CURRENCY = f"[{CURRENCIES}]"
_UNITS = f"[{CURRENCIES}%]"


@dataclass(frozen=True)
class Reading:
    """One way to read a column. It holds only if every filled cell fits `pattern` and gives a value."""

    pattern: str
    value: str  # SQL, in which `cell` is the text
    type: str
    note: str = ""

    def may_fit(self, cell: str) -> bool:
        """Tries the pattern alone, without a query."""
        return bool(re.fullmatch(self.pattern.replace(r"\pL", r"\w"), cell))


def _amount(digits: str, bare: str, note: str = "") -> Reading:
    unit = rf"{_CURRENCY} ?{digits}|{digits}(?: ?{_UNITS})?"
    pattern = rf"(?:[-−+] ?)?(?:{unit})|{_CURRENCY} ?[-−+]{digits}|\((?:{unit})\)|{_CURRENCY} ?\({digits}\)"
    value = f"(CASE WHEN regexp_matches(cell, '[-−(]') THEN -1 ELSE 1 END) * TRY_CAST({bare} AS DOUBLE)"
    return Reading(pattern, value, "DOUBLE", note)


def _date(pattern: str, *formats: str, note: str = "") -> Reading:
    return Reading(
        pattern, f"try_strptime(regexp_replace(cell, '[./]', '-', 'g'), {list(formats)})::DATE", "DATE", note
    )


_WHOLE = r"(?:0|[1-9]\d{0,14})"
_SHORT_DATE = r"\d\d?[-./]\d\d?[-./]\d{4}"
_YEAR_FIRST = _date(r"\d{4}[-./]\d\d?[-./]\d\d?", "%Y-%m-%d")
READINGS = {
    "whole": Reading(rf"-?{_WHOLE}", "TRY_CAST(cell AS BIGINT)", "BIGINT"),
    "plain": Reading(rf"-?{_WHOLE}(?:\.\d+)?(?:[eE][-+]\d\d?)?", "TRY_CAST(cell AS DOUBLE)", "DOUBLE"),
    "point": _amount(
        rf"(?:(?:{_WHOLE}|{in_thousands(',')})(?:\.\d+)?|\.\d+)",
        "regexp_replace(cell, '[^0-9.]', '', 'g')",
        "any commas part thousands, and brackets mean minus",
    ),
    "comma": _amount(
        rf"(?:{_WHOLE}|{in_thousands('.' + SPACES)})(?:,\d+)?",
        "replace(regexp_replace(cell, '[^0-9,]', '', 'g'), ',', '.')",
        "written with decimal commas",
    ),
    "date": replace(_YEAR_FIRST, value=f"coalesce(TRY_CAST(cell AS DATE), {_YEAR_FIRST.value})"),  # a cast is quicker
    "day first": _date(_SHORT_DATE, "%d-%m-%Y", note="written day first"),
    "month first": _date(_SHORT_DATE, "%m-%d-%Y", note="written month first"),
    "month named": _date(r"\d\d? \pL+ \d{4}|\pL+ \d\d?, \d{4}", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
    "time": Reading(
        r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", "TRY_CAST(cell AS TIMESTAMP)", "TIMESTAMP"
    ),
}
TEXT = Reading(".*", "cell", "VARCHAR")
NUMBER = Reading(r"[-+]?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]\d+)?", "TRY_CAST(cell AS DOUBLE)", "DOUBLE")
_TWO_READINGS = "LEFT AS TEXT: the mark before three digits may part thousands or decimals"


def choose_readings(
    database: Connection, sample: Sequence[Sequence[str | None]], width: int, numerals: Sequence[str]
) -> list[tuple[str, str]]:
    """Chooses how to read each column of the table `raw`. Returns each reading's name, and a note on it for models.

    `sample` holds some of its rows, and `numerals` is what the file's reader found the columns to be.
    """
    columns = [Cells(database, index, [row[index] for row in sample]) for index in range(width)]
    described = list(zip(columns, numerals or ["unknown"] * width, strict=True))
    chosen = [_choose(cells, known, False) for cells, known in described]
    readings = [reading for reading, _ in chosen]
    if "point" in readings and any(map(_has_decimal_commas, columns, readings)):
        for index, reading in enumerate(readings):
            if reading == "point":
                chosen[index] = _choose(*described[index], True)
    return chosen


class Cells:
    """The filled cells of one column."""

    def __init__(self, database: Connection, index: int, sample: Sequence[str | None]) -> None:
        self._database = database
        self._cells = f"(SELECT c{index} AS cell FROM raw WHERE c{index} IS NOT NULL)"
        self.fits = cache(self._fits)
        self.some = list(filter(None, sample)) if sample and sample[0] else self.first("true")

    def ask(self, value: str, rest: str = "", among: str = "") -> list[Any]:
        rows = self._database.execute(f"SELECT {value} FROM (FROM {self._cells} {among}) {rest}").fetchall()
        return [row[0] for row in rows]

    def first(self, condition: str) -> list[str]:
        return self.ask("cell", f"WHERE {condition} LIMIT 3")

    def _fits(self, reading: Reading) -> bool:
        """Whether every cell fits. Most readings fail on the sample, which spares a query."""
        return all(map(reading.may_fit, self.some)) and not self.first(_unfit(reading))


def _unfit(reading: Reading) -> str:
    return f"NOT regexp_full_match(cell, '{reading.pattern}') OR ({reading.value}) IS NULL"


def _choose(cells: Cells, known: str, decimal_commas: bool) -> tuple[str, str]:
    """`decimal_commas` says that another column has those."""

    def fits(*names: str) -> bool:
        return all(cells.fits(READINGS[name]) for name in names)

    if not cells.some:
        return "text", ""
    if known == "doubtful":
        return "text", _TWO_READINGS
    if fits("whole"):
        return "whole", ""
    if known == "number" and cells.fits(NUMBER):
        return "plain", ""
    name = next(filter(fits, READINGS), "")
    if not name:
        return "text", _why_text(cells)
    if fits("day first", "month first"):
        return "text", "LEFT AS TEXT: the day or the month may come first"
    if name not in ("plain", "point", "comma"):
        return name, READINGS[name].note
    if fits("comma", "point") and cells.first(f"regexp_matches(cell, '{'[.,]' if decimal_commas else '[.]'}')"):
        return "text", _TWO_READINGS
    found = [] if name == "plain" else cells.ask(f"DISTINCT regexp_extract(cell, '{_UNITS}')", "ORDER BY 1")
    units = list(filter(None, found))
    if len(units) > 1 or (units == ["%"] and len(found) > 1):
        return "text", f"LEFT AS TEXT: its cells are not all in one unit ({' '.join(units)})"
    notes = ["in percent, so 12% is 12" if unit == "%" else f"in {unit}" for unit in units]
    return name, "; ".join(filter(None, [*notes, READINGS[name].note]))


def _why_text(cells: Cells) -> str:
    """Names the cells that keep a column from being numbers or dates, if most of it is."""
    start = cells.ask("cell", among="LIMIT 5000")
    for reading in (READINGS["point"], READINGS["date"]):
        if (
            any(map(reading.may_fit, start))
            and cells.ask(f"avg(({_unfit(reading)})::INT)", among="LIMIT 5000")[0] <= 0.5
        ):
            odd = ", ".join(shown(cell, 40) for cell in dict.fromkeys(cells.first(_unfit(reading))))
            return f"LEFT AS TEXT, because of cells such as: {odd}"
    return "LEFT AS TEXT: not plainly numbers or dates" if re.match(r"\W?\d", cells.some[0]) else ""


def _has_decimal_commas(cells: Cells, reading: str) -> bool:
    """Whether a column has decimal commas, even one that is left as text for an n/a or for mixed units."""

    def all_fit(name: str) -> bool:
        return not cells.first(
            f"regexp_matches(cell, '[0-9]') AND NOT regexp_full_match(cell, '{READINGS[name].pattern}')"
        )

    return reading == "comma" or (reading == "text" and all_fit("comma") and not all_fit("point"))


def shown(value: object, longest: int = LONGEST_CELL) -> str:
    """Writes a value on one line, for a model to read."""
    if isinstance(value, float):  # without the noise that adding floats leaves in the last digits
        value = Decimal(f"{value:.11g}" if abs(value) < 1e9 else f"{value:.2f}")
    if isinstance(value, Decimal):
        value = f"{value.normalize():f}"
    text = "NULL" if value is None else " ".join(str(value).split())
    return text if len(text) <= longest else f"{text[:longest]}… (cut)"
