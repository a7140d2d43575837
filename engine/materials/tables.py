"""Loads, profiles and queries tables with DuckDB. This runs in the debate's child process."""

import csv
import os
import re
import threading
from typing import IO, Any

import duckdb

from engine.materials.child_process import Json
from engine.materials.column_types import READINGS, TEXT, choose_readings, shown

SAMPLE = 8
LISTED = 12  # a column with no more values than this has them all listed
MOST_THREADS = 4


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Tables:
    """A database that can read only the shared file, in which each table comes as CSV."""

    def __init__(self, file: IO[bytes], memory: int) -> None:
        settings: Json = {
            "threads": min(os.cpu_count() or 1, MOST_THREADS),
            "memory_limit": f"{memory * 3 // 4}B",
            "temp_directory": "",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
        }
        self._file = file
        self._path = f"/dev/fd/{file.fileno()}"
        self._database = duckdb.connect(config=settings)
        self._database.execute(
            "SET python_enable_replacements = false; SET enable_progress_bar = false;"
            f"SET allowed_paths = ['{self._path}']; SET enable_external_access = false; SET lock_configuration = true"
        )

    def answer(self, request: Json) -> Json:
        try:
            if request["do"] == "query":
                return self._query(request["query"], request["rows"] + 1, request["query_seconds"])
            names = self._load()
            if request["do"] == "profile":
                return self._profile(request["table"], names, request["numerals"], request["possible_totals"])
            self._convert(request["table"], request["columns"])
            return {}
        except ValueError as error:
            return {"error": str(error)}
        except duckdb.OutOfMemoryException:
            return {"stopped": "memory"}
        except (duckdb.FatalException, duckdb.InternalException):
            return {"stopped": "crash"}
        except (duckdb.Error, csv.Error) as error:
            return {"error": str(error).partition("\n")[0][:200]}

    def select(self, query: str, most_rows: int, seconds: float) -> tuple[list[str], list[tuple[Any, ...]]]:
        """Returns the query's column names and first rows. Raises ValueError for a query that is at fault."""
        timer = threading.Timer(seconds, self._database.interrupt)
        timer.start()
        try:
            statements = self._database.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise ValueError("Only one SELECT statement can be run.")
            cursor = self._database.execute(statements[0])
            return [column[0] for column in cursor.description], cursor.fetchmany(most_rows)
        except duckdb.InterruptException:
            raise ValueError(f"It took longer than {seconds:.0f} seconds.") from None
        except (duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.InternalException):
            raise  # another table may be at fault
        except duckdb.Error as error:
            raise ValueError(str(error)[:600]) from None
        finally:
            timer.cancel()

    def _rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._database.execute(query).fetchall()

    def _query(self, query: str, most_rows: int, seconds: float) -> Json:
        """Returns the query's rows as lines, and the names of the tables that it read."""
        names, rows = self.select(query, most_rows, seconds)
        lines = []
        for row in rows:
            lines.append(" | ".join(f"{shown(name, 60)}: {shown(cell)}" for name, cell in zip(names, row, strict=True)))
        ((tree,),) = self._database.execute("SELECT lower(json_serialize_sql(?))", [query]).fetchall()
        read = set(re.findall(r'"table_name":"(\w+)"', tree)) - set(re.findall(r'"key":"(\w+)"', tree))
        return {"rows": lines, "tables": list(read)}

    def _load(self) -> list[str]:
        """Loads the file as text into the table `raw`, with columns c0, c1 and so on. Returns their names."""
        with open(self._path, encoding="utf-8", newline="") as file:
            header = next(csv.reader(file), [])
            os.lseek(file.fileno(), 0, os.SEEK_SET)  # on macOS, all who open a path under /dev/fd share one position
        names: dict[str, str] = {}
        for number, cell in enumerate(header, 1):
            name = " ".join(cell.split())[:80] or f"column{number}"
            while name.lower() in names:
                name += f"_{number}"
            names[name.lower()] = name
        columns = {f"c{index}": "VARCHAR" for index in range(len(names))}
        cells = ", ".join(f"nullif(trim({column}), '') AS {column}" for column in columns)
        dialect = """header = true, auto_detect = false, delim = ',', quote = '"', escape = '"'"""
        source = f"read_csv('{self._path}', columns = {columns}, {dialect})"
        self._rows(f"CREATE OR REPLACE TEMP TABLE raw AS SELECT {cells} FROM {source}")
        self._file.truncate(0)
        return list(names.values())

    def _convert(self, name: str, columns: list[Json]) -> None:
        """Replaces `raw` with a table that has the columns' names and types."""
        values = [
            f"{READINGS.get(each['reading'], TEXT).value.replace('cell', f'raw.c{index}')} AS {quoted(each['name'])}"
            for index, each in enumerate(columns)
        ]
        self._rows(f"CREATE OR REPLACE TABLE {quoted(name)} AS SELECT {', '.join(values)} FROM raw; DROP TABLE raw")

    def _profile(self, name: str, names: list[str], numerals: list[str], possible_totals: str) -> Json:
        """Chooses a reading for each column, and describes the table with a sample of its rows."""
        ((rows,),) = self._rows("SELECT count(*) FROM raw")
        places = sorted({step * (rows - 1) // (SAMPLE - 1) for step in range(SAMPLE)})
        sample = self._rows(f"FROM raw WHERE rowid IN {(*places, -1)} ORDER BY rowid")
        chosen = choose_readings(self._database, sample, len(names), numerals)
        columns = [{"name": each, "reading": reading} for each, (reading, _) in zip(names, chosen, strict=True)]
        self._convert(name, columns)

        lines = [f"Table {name}: {rows:,} rows. Its columns:"]
        for column, (reading, note) in zip(map(quoted, names), chosen, strict=True):
            kind = READINGS.get(reading, TEXT).type
            summary = self._summary(quoted(name), column, kind, rows)
            lines.append(f"- {column} {kind}{f' ({note})' if note else ''}: {summary}")
        if possible_totals:
            lines.append(f"BEWARE: these rows look like totals, and every figure here includes them: {possible_totals}")
        written = [" | ".join(shown(cell or "", 60) for cell in row) for row in [names, *sample]]
        return {"text": "\n".join(lines), "sample": "\n".join(written), "columns": columns}

    def _summary(self, table: str, column: str, kind: str, rows: int) -> str:
        """Describes a column's values: how many, their range or the commonest, and their total."""
        values = f"(SELECT {column} AS value FROM {table} WHERE {column} IS NOT NULL)"
        if kind == "VARCHAR":
            counts = f"SELECT value, count(*) AS n FROM {values} GROUP BY 1"
            asked = f"sum(n), count(*), min({{'n': -n, 'value': value}}, {LISTED}) FROM ({counts})"
        else:
            sums = {"BIGINT": ", sum(value), avg(value)", "DOUBLE": ", fsum(value), avg(value)"}.get(kind, "")
            asked = f"count(*), count(DISTINCT value), min(value), max(value){sums} FROM {values}"
        ((filled, distinct, *found),) = self._rows(f"SELECT {asked}")
        if not distinct:
            return "all empty"
        facts = [f"{distinct:,} different values"]
        if kind == "VARCHAR":
            commonest = [f"{shown(each['value'], 60)} ({-each['n']:,})" for each in found[0]]
            facts.append(
                ", ".join(commonest) if distinct <= LISTED else f"the commonest are {', '.join(commonest[:3])}"
            )
        else:
            facts.append(f"from {shown(found[0])} to {shown(found[1])}")
        if found[2:]:
            facts += [f"total {shown(found[2])}", f"mean {shown(float(f'{found[3]:.6g}'))}"]
        if filled < rows:
            facts.append(f"{rows - filled:,} empty (NULL)")
        return "; ".join(facts)
