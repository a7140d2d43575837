"""The child process that runs a model's Python in Monty, an interpreter with no files, network or environment.

Monty has a process and limits of its own, but whatever the code hands out (a value, an error, a function's arguments)
is rebuilt in its caller, beyond those limits. So its caller is this watched child, and never a worker.
"""

import json
import sys
import time
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic_monty import CollectString, Monty, MontyError, MontyRuntimeError, MontySyntaxError, ResourceLimits

if TYPE_CHECKING:
    from engine.materials.sql_process import Database

MOST_PRINTED = 2**20  # bytes; more than this stops the code
LONGEST_ERROR = 800


class Queries:
    """The function `sql` that the code may call, with its limits. The tables are loaded at its first call."""

    def __init__(self, job: dict[str, Any]) -> None:
        self._job = job
        self._calls = 0
        self._seconds_left: float = job["query_seconds"]

    @cached_property
    def _database(self) -> "Database":
        from engine.materials.sql_process import Database  # most code has no use for DuckDB

        return Database(self._job)

    def sql(self, query: str) -> list[dict[str, object]]:
        job = self._job
        self._calls += 1
        if self._calls > job["most_queries"]:
            raise RuntimeError(f"sql() can be called only {job['most_queries']} times. Fetch the rows once, and loop.")
        if self._seconds_left <= 0:
            raise RuntimeError(f"The queries took longer than {job['query_seconds']} seconds in all.")
        database = self._database
        started = time.monotonic()
        try:
            names, rows = database.select(query, job["rows"] + 1, self._seconds_left)
        finally:
            self._seconds_left -= time.monotonic() - started
        if len(rows) > job["rows"]:
            raise ValueError(f"The query has more than {job['rows']:,} rows. Aggregate, or narrow it.")
        if len(set(names)) < len(names):
            raise ValueError("Two of the query's columns have the same name. Rename one with AS.")
        return [dict(zip(names, map(plain, row), strict=True)) for row in rows]


def plain(value: object) -> object:
    """Turns a cell into a value that Monty knows, and that mixes with floats."""
    if value is None or isinstance(value, str | int | float | date | timedelta):
        return value
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, dict):
        return {plain(key): plain(each) for key, each in value.items()}
    return str(value)


def run(job: dict[str, Any]) -> dict[str, str]:
    """Runs the job's code. Returns what it printed with its last expression, or else its error."""
    printed = CollectString(MOST_PRINTED)
    limits: ResourceLimits = {"max_feed_duration_secs": job["code_seconds"], "max_memory": job["code_memory"]}
    try:
        with (
            Monty(max_processes=1) as pool,
            pool.checkout(limits=limits, os_policy={"sleep": "zero", "random_start": {"seed": 0}}) as session,
        ):
            value = session.feed_run(job["code"], external_lookup={"sql": Queries(job).sql}, print_callback=printed)
        output = printed.output if value is None else f"{printed.output}{value}"
    except (MontyRuntimeError, MontySyntaxError) as error:
        return {"error": shortened(error.display())}
    except (MontyError, RecursionError, ValueError) as error:  # Monty crashed, or the value cannot be written out
        return {"error": shortened(f"{type(error).__name__}: {error}")}
    return {"output": output[:MOST_PRINTED]}


def shortened(error: str) -> str:
    """Cuts the middle out of a long traceback."""
    half = LONGEST_ERROR // 2
    return error if len(error) <= LONGEST_ERROR else f"{error[:half]}\n[…]\n{error[-half:]}"


def main() -> None:
    print(json.dumps(run(json.load(sys.stdin))))
