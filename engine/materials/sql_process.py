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
from functools import partial
from itertools import zip_longest
from typing import Any

import duckdb

from engine.materials.column_types import READINGS, TEXT, Connection, choose_reading, has_decimal_commas, shown

Json = dict[str, Any]
SAMPLE = 8
LISTED = 12  # a column with no more values than this has them all listed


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
