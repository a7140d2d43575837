"""The child process that profiles and queries tables with DuckDB.

Its job comes on standard input, and it writes one line of JSON for each answer.
"""

import csv
import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import zip_longest
from typing import Any

import duckdb

from engine.text.numbers import CURRENCIES, SPACES, in_thousands

Connection = duckdb.DuckDBPyConnection
Json = dict[str, Any]
SAMPLE = 8
LISTED = 12  # a column with no more values than this has them all listed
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


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def header(path: str) -> list[str]:
    """Reads the file's column names, and makes sure that none is empty or repeated."""
    with open(path, encoding="utf-8", newline="") as file:
        cells = next(csv.reader(file), [])
        os.lseek(file.fileno(), 0, os.SEEK_SET)  # on macOS, all who open a path under /dev/fd share one position
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.split())[:80] or f"column{number}"
        while name.lower() in map(str.lower, names):
            name += f"_{number}"
        names.append(name)
    return names


def load(database: Connection, name: str, path: str, width: int) -> None:
    """Loads a CSV file as text, into columns c0, c1 and so on."""
    columns = {f"c{index}": "VARCHAR" for index in range(width)}
    cells = ", ".join(f"nullif(trim({column}), '') AS {column}" for column in columns)
    dialect = """header = true, auto_detect = false, delim = ',', quote = '"', escape = '"'"""
    source = f"read_csv(?, columns = {columns}, {dialect}, null_padding = true, parallel = false)"
    database.execute(f"CREATE TABLE {quoted('raw ' + name)} AS SELECT {cells} FROM {source}", [path])


def convert(database: Connection, name: str, columns: list[Json]) -> None:
    """Replaces a loaded table with one that has the columns' names and types."""
    values = [
        f"{READINGS.get(column['reading'], TEXT).value.replace('cell', f'raw.c{index}')} AS {quoted(column['name'])}"
        for index, column in enumerate(columns)
    ]
    raw = quoted("raw " + name)
    database.execute(f"CREATE TABLE {quoted(name)} AS SELECT {', '.join(values)} FROM {raw} raw; DROP TABLE {raw}")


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


def profile(database: Connection, name: str, names: list[str], numerals: list[str], possible_totals: str) -> Json:
    """Chooses a reading for each column, and describes the table with a sample of its rows."""
    raw = quoted("raw " + name)
    table = quoted(name)
    cells = [f"(SELECT c{index} AS cell FROM {raw} WHERE c{index} IS NOT NULL)" for index in range(len(names))]
    described = list(zip_longest(cells, numerals, fillvalue="unknown"))
    chosen = [choose_reading(database, each, known, False) for each, known in described]
    readings = [reading for reading, _ in chosen]
    if "point" in readings and any(map(partial(has_decimal_commas, database), cells, readings)):
        for index, reading in enumerate(readings):
            if reading == "point":
                chosen[index] = choose_reading(database, *described[index], True)
    ((rows,),) = database.execute(f"SELECT count(*) FROM {raw}").fetchall()
    places = sorted({step * (rows - 1) // (SAMPLE - 1) for step in range(SAMPLE)})
    sample = database.execute(f"FROM {raw} WHERE rowid IN {(*places, -1)} ORDER BY rowid").fetchall()
    columns = [{"name": each, "reading": reading} for each, (reading, _) in zip(names, chosen, strict=True)]
    convert(database, name, columns)

    lines = [f"Table {name}: {rows:,} rows. Its columns:"]
    for column, (reading, note) in zip(map(quoted, names), chosen, strict=True):
        kind = READINGS.get(reading, TEXT).type
        lines.append(f"- {column} {kind}{f' ({note})' if note else ''}: {summary(database, table, column, kind)}")
    if possible_totals:
        lines.append(f"BEWARE: these rows look like totals, and every figure here includes them: {possible_totals}")
    written = [" | ".join(shown(cell or "", 60) for cell in row) for row in [names, *sample]]
    return {"text": "\n".join(lines), "sample": "\n".join(written), "columns": columns}


def summary(database: Connection, table: str, column: str, kind: str) -> str:
    """Describes a column's values: how many, their range or the commonest, and their total."""

    def ask(values: str) -> tuple[Any, ...]:
        return database.execute(f"SELECT {values} FROM {table}").fetchall()[0]

    empty, distinct, least, most = ask(
        f"count(*) - count({column}), count(DISTINCT {column}), min({column}), max({column})"
    )
    if not distinct:
        return "all empty"
    facts = [f"{distinct:,} different values"]
    if kind == "VARCHAR":
        counts = f"SELECT {column}, count(*) FROM {table} WHERE {column} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        commonest = database.execute(f"{counts} LIMIT {LISTED if distinct <= LISTED else 3}").fetchall()
        listed = ", ".join(f"{shown(value, 60)} ({count:,})" for value, count in commonest)
        facts.append(listed if distinct <= LISTED else f"the commonest are {listed}")
    else:
        facts.append(f"from {shown(least)} to {shown(most)}")
    if kind in ("BIGINT", "DOUBLE"):
        total, mean = ask(f"{'fsum' if kind == 'DOUBLE' else 'sum'}({column}), avg({column})")
        facts += [f"total {shown(total)}", f"mean {shown(float(f'{mean:.6g}'))}"]
    if empty:
        facts.append(f"{empty:,} empty (NULL)")
    return "; ".join(facts)


def shown(value: object, longest: int = LONGEST_CELL) -> str:
    """Writes a value on one line, for a model to read."""
    if isinstance(value, float):  # without the noise that adding floats leaves in the last digits
        value = Decimal(f"{value:.11g}" if abs(value) < 1e9 else f"{value:.2f}")
    if isinstance(value, Decimal):
        value = f"{value.normalize():f}"
    text = "NULL" if value is None else " ".join(str(value).split())
    return text if len(text) <= longest else f"{text[:longest]}… (cut)"


def open_tables(job: Json) -> tuple[Connection, dict[str, list[str]]]:
    """Loads the job's tables as text, and shuts the database off from files. Also returns each table's header."""
    settings: Json = {
        "threads": 1,
        "memory_limit": f"{job['memory'] * 3 // 4}B",
        "temp_directory": "",
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "allow_community_extensions": False,
    }
    database = duckdb.connect(config=settings)
    database.execute("SET python_enable_replacements = false; SET enable_progress_bar = false")
    headers = {table["name"]: header(table["path"]) for table in job["tables"]}
    for table in job["tables"]:
        load(database, table["name"], table["path"], len(headers[table["name"]]))
    database.execute("SET enable_external_access = false; SET lock_configuration = true")
    return database, headers


class Database:
    """The job's tables, ready to be queried."""

    def __init__(self, job: Json) -> None:
        self._connection, _ = open_tables(job)
        self._names = [table["name"] for table in job["tables"]]
        for table in job["tables"]:
            convert(self._connection, table["name"], table["columns"])

    def select(self, query: str, most_rows: int, seconds: float) -> tuple[list[str], list[tuple[Any, ...]]]:
        """Returns the query's column names and first rows. Raises ValueError for a query that is at fault."""
        timer = threading.Timer(seconds, self._connection.interrupt)
        timer.start()
        try:
            statements = self._connection.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise ValueError("Only one SELECT statement can be run.")
            cursor = self._connection.execute(statements[0])
            return [column[0] for column in cursor.description], cursor.fetchmany(most_rows)
        except duckdb.InterruptException:
            raise ValueError(f"It took longer than {seconds:.0f} seconds.") from None
        except (duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.InternalException):
            raise  # another query may be at fault
        except duckdb.Error as error:
            raise ValueError(str(error)[:600]) from None
        finally:
            timer.cancel()

    def tables_in(self, query: str) -> list[str]:
        """The names of the tables that the query reads."""
        ((tree,),) = self._connection.execute("SELECT lower(json_serialize_sql(?))", [query]).fetchall()
        read = set(re.findall(r'"table_name":"(\w+)"', tree)) - set(re.findall(r'"key":"(\w+)"', tree))
        return [name for name in self._names if name.lower() in read]


def answer(database: Database, query: str, job: Json) -> Json:
    try:
        names, rows = database.select(query, job["rows"] + 1, job["query_seconds"])
    except ValueError as error:
        return {"error": str(error)}
    lines = []
    for row in rows:
        lines.append(" | ".join(f"{shown(name, 60)}: {shown(cell)}" for name, cell in zip(names, row, strict=True)))
    return {"rows": lines, "tables": database.tables_in(query)}


def answers(job: Json) -> Iterator[Json]:
    """An answer for each of the job's queries or, if it has none, a profile of each table."""
    if "queries" in job:
        database = Database(job)
        for query in job["queries"]:
            yield answer(database, query, job)
        return
    connection, headers = open_tables(job)
    for table in job["tables"]:
        yield profile(connection, table["name"], headers[table["name"]], table["numerals"], table["possible_totals"])


def main() -> None:
    try:
        for line in answers(json.load(sys.stdin)):
            print(json.dumps(line), flush=True)
    except (duckdb.Error, csv.Error) as error:
        print(json.dumps({"stopped": str(error).partition("\n")[0][:200]}))
