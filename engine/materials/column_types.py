"""Decides whether a table's column holds numbers, dates or text, and how its cells become values for SQL.

`$1,200.50` is read as 1200.5. A column that can be read in two ways stays text. This runs in the child that has DuckDB.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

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
    "date": _date(r"\d{4}[-./]\d\d?[-./]\d\d?", "%Y-%m-%d"),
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


def choose_reading(database: Connection, cells: str, known: str, decimal_commas: bool) -> tuple[str, str]:
    """Chooses how to read a column's cells. Returns the reading's name, and a note on it for models.

    `known` is what the file's reader found them to be. `decimal_commas` says that another column has those.
    """

    def first(condition: str) -> list[str]:
        return [row[0] for row in database.execute(f"SELECT cell FROM {cells} WHERE {condition} LIMIT 3").fetchall()]

    def unfit(reading: Reading) -> str:
        return f"NOT regexp_full_match(cell, '{reading.pattern}') OR ({reading.value}) IS NULL"

    if not (some := first("true")):
        return "text", ""
    if known == "doubtful":
        return "text", _TWO_READINGS
    if known == "number" and not first(unfit(NUMBER)):
        return "plain" if first(unfit(READINGS["whole"])) else "whole", ""
    fitting = [name for name, reading in READINGS.items() if not first(unfit(reading))]
    if not fitting:
        for reading in (READINGS["point"], READINGS["date"]):
            counted = f"SELECT avg(({unfit(reading)})::INT) FROM (FROM {cells} LIMIT 5000)"
            if database.execute(counted).fetchall()[0][0] <= 0.5:
                odd = ", ".join(shown(cell, 40) for cell in dict.fromkeys(first(unfit(reading))))
                return "text", f"LEFT AS TEXT, because of cells such as: {odd}"
        return "text", "LEFT AS TEXT: not plainly numbers or dates" if re.match(r"\W?\d", some[0]) else ""
    if fitting == ["day first", "month first"]:
        return "text", "LEFT AS TEXT: the day or the month may come first"
    if "whole" in fitting or not {"plain", "point", "comma"} & set(fitting):
        return fitting[0], READINGS[fitting[0]].note
    if {"point", "comma"} <= set(fitting) and first(f"regexp_matches(cell, '{'[.,]' if decimal_commas else '[.]'}')"):
        return "text", _TWO_READINGS
    found = database.execute(f"SELECT DISTINCT regexp_extract(cell, '{_UNITS}') FROM {cells} ORDER BY 1").fetchall()
    units = [unit for (unit,) in found if unit]
    if len(units) > 1 or (units == ["%"] and len(found) > 1):
        return "text", f"LEFT AS TEXT: its cells are not all in one unit ({' '.join(units)})"
    notes = ["in percent, so 12% is 12" if unit == "%" else f"in {unit}" for unit in units]
    return fitting[0], "; ".join(filter(None, [*notes, READINGS[fitting[0]].note]))


def has_decimal_commas(database: Connection, cells: str, reading: str) -> bool:
    """Whether a column has decimal commas, even one that is left as text for an n/a or for mixed units."""

    def all_fit(name: str) -> bool:
        unfit = f"regexp_matches(cell, '[0-9]') AND NOT regexp_full_match(cell, '{READINGS[name].pattern}')"
        return not database.execute(f"SELECT cell FROM {cells} WHERE {unfit} LIMIT 1").fetchall()

    return reading == "comma" or (reading == "text" and all_fit("comma") and not all_fit("point"))


def shown(value: object, longest: int = LONGEST_CELL) -> str:
    """Writes a value on one line, for a model to read."""
    if isinstance(value, float):  # without the noise that adding floats leaves in the last digits
        value = Decimal(f"{value:.11g}" if abs(value) < 1e9 else f"{value:.2f}")
    if isinstance(value, Decimal):
        value = f"{value.normalize():f}"
    text = "NULL" if value is None else " ".join(str(value).split())
    return text if len(text) <= longest else f"{text[:longest]}… (cut)"
