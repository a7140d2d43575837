"""The child process that profiles and queries tables. It is run as a script, so it imports nothing of Moot's.

Its job comes on standard input, and it writes one line of JSON for each answer.
"""

import csv
import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import zip_longest
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection
Json = dict[str, Any]
SAMPLE = 8
LISTED = 12  # a column with no more values than this has them all listed
LONGEST_CELL = 300
_UNITS = "[$€£¥₩원%]"


@dataclass(frozen=True)
class Reading:
    """One way to read a column. It holds only if every filled cell fits `pattern` and gives a value."""

    pattern: str
    value: str  # SQL, in which `cell` is the text
    type: str
    note: str = ""


def _amount(digits: str, bare: str, note: str = "") -> Reading:
    unit = rf"[$€£¥₩] ?{digits}|{digits}(?: ?{_UNITS})?"
    pattern = rf"(?:[-−+] ?)?(?:{unit})|[$€£¥₩] ?[-−+]{digits}|\((?:{unit})\)|[$€£¥₩] ?\({digits}\)"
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
        rf"(?:(?:{_WHOLE}|[1-9]\d{{0,2}}(?:,\d{{3}}){{1,4}})(?:\.\d+)?|\.\d+)",
        "regexp_replace(cell, '[^0-9.]', '', 'g')",
        "any commas part thousands, and brackets mean minus",
    ),
    "comma": _amount(
        rf"(?:{_WHOLE}|[1-9]\d{{0,2}}(?:[. \x{{a0}}\x{{202f}}]\d{{3}}){{1,4}})(?:,\d+)?",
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
    """A name for each column, none empty and none twice."""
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
    """As text, in columns c0, c1 and so on."""
    columns = {f"c{index}": "VARCHAR" for index in range(width)}
    cells = ", ".join(f"nullif(trim({column}), '') AS {column}" for column in columns)
    dialect = """header = true, auto_detect = false, delim = ',', quote = '"', escape = '"'"""
    source = f"read_csv(?, columns = {columns}, {dialect}, null_padding = true, parallel = false)"
    database.execute(f"CREATE TABLE {quoted('raw ' + name)} AS SELECT {cells} FROM {source}", [path])


def lock(database: Connection) -> None:
    database.execute("SET enable_external_access = false; SET lock_configuration = true")


def convert(database: Connection, name: str, columns: list[Json]) -> None:
    values = [
        f"{READINGS.get(column['reading'], TEXT).value.replace('cell', f'raw.c{index}')} AS {quoted(column['name'])}"
        for index, column in enumerate(columns)
    ]
    raw = quoted("raw " + name)
    database.execute(f"CREATE TABLE {quoted(name)} AS SELECT {', '.join(values)} FROM {raw} raw; DROP TABLE {raw}")


def choose_reading(database: Connection, cells: str, known: str, decimal_commas: bool) -> tuple[str, str]:
    """How to read the cells, and what a reader must know of that.

    `known`: what the file's reader found them to be. `decimal_commas`: another column has them.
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
    """A column that is left as text, for an n/a or for mixed units, may have them too."""

    def all_fit(name: str) -> bool:
        unfit = f"regexp_matches(cell, '[0-9]') AND NOT regexp_full_match(cell, '{READINGS[name].pattern}')"
        return not database.execute(f"SELECT cell FROM {cells} WHERE {unfit} LIMIT 1").fetchall()

    return reading == "comma" or (reading == "text" and all_fit("comma") and not all_fit("point"))


def profile(database: Connection, name: str, names: list[str], numerals: list[str], possible_totals: str) -> Json:
    raw, table = quoted("raw " + name), quoted(name)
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
    if isinstance(value, float):  # without the noise that adding floats leaves in the last digits
        value = Decimal(f"{value:.11g}" if abs(value) < 1e9 else f"{value:.2f}")
    if isinstance(value, Decimal):
        value = f"{value.normalize():f}"
    text = "NULL" if value is None else " ".join(str(value).split())
    return text if len(text) <= longest else f"{text[:longest]}… (cut)"


def answer(database: Connection, query: str, job: Json) -> Json:
    timer = threading.Timer(job["query_seconds"], database.interrupt)
    timer.start()
    try:
        statements = database.extract_statements(query)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            return {"error": "Only one SELECT statement can be run."}
        cursor = database.execute(statements[0])
        names = [shown(column[0], 60) for column in cursor.description]
        rows = cursor.fetchmany(job["rows"] + 1)
        ((tree,),) = database.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    except duckdb.InterruptException:
        return {"error": f"It took longer than {job['query_seconds']} seconds."}
    except duckdb.Error as error:
        return {"error": str(error)[:600]}
    finally:
        timer.cancel()
    named, shadowed = (set(re.findall(rf'"{key}":"(\w+)"', tree.lower())) for key in ("table_name", "key"))
    return {
        "rows": [" | ".join(f"{name}: {shown(cell)}" for name, cell in zip(names, row, strict=True)) for row in rows],
        "tables": [table["name"] for table in job["tables"] if table["name"].lower() in named - shadowed],
    }


def work(job: Json) -> Iterator[Json]:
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
    lock(database)
    for table in job["tables"]:
        if table["columns"]:
            convert(database, table["name"], table["columns"])
        else:
            yield profile(database, table["name"], headers[table["name"]], table["numerals"], table["possible_totals"])
    for query in job["queries"]:
        yield answer(database, query, job)


def main() -> None:
    job = json.load(sys.stdin)
    signal.alarm(job["seconds"])  # it ends even if its parent has died
    try:
        for line in work(job):
            print(json.dumps(line), flush=True)
    except (duckdb.Error, csv.Error) as error:
        print(json.dumps({"error": str(error).partition("\n")[0][:200]}))


if __name__ == "__main__":
    main()
