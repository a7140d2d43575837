"""Runs a model's Python in Monty, an interpreter with no files, network or environment.

Monty has a process and limits of its own, but whatever the code hands out (a value, an error, a function's arguments)
is rebuilt in its caller, beyond those limits. So this runs in the debate's watched child, and never in a worker.
"""

import time
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from pydantic_monty import CollectString, Monty, MontyError, MontyRuntimeError, MontySyntaxError, ResourceLimits

Select = Callable[[str, int, float], tuple[list[str], list[tuple[Any, ...]]]]
MOST_PRINTED = 2**20  # bytes; more than this stops the code
LONGEST_ERROR = 800


class Queries:
    """The function `sql` that the code may call, with its limits."""

    def __init__(self, job: dict[str, Any], select: Select) -> None:
        self._select = select
        self._job = job
        self._calls = 0
        self._seconds_left: float = job["query_seconds"]

    def sql(self, query: str) -> list[dict[str, object]]:
        job = self._job
        self._calls += 1
        if self._calls > job["most_queries"]:
            raise RuntimeError(f"sql() can be called only {job['most_queries']} times. Fetch the rows once, and loop.")
        if self._seconds_left <= 0:
            raise RuntimeError(f"The queries took longer than {job['query_seconds']} seconds in all.")
        started = time.monotonic()
        try:
            names, rows = self._select(query, job["rows"] + 1, self._seconds_left)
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


def run(job: dict[str, Any], select: Select) -> dict[str, str]:
    """Runs the job's code. Returns what it printed with its last expression, or else its error."""
    printed = CollectString(MOST_PRINTED)
    limits: ResourceLimits = {"max_feed_duration_secs": job["code_seconds"], "max_memory": job["code_memory"]}
    try:
        with (
            Monty(max_processes=1) as pool,
            pool.checkout(limits=limits, os_policy={"sleep": "zero", "random_start": {"seed": 0}}) as session,
        ):
            functions = {"sql": Queries(job, select).sql}
            value = session.feed_run(job["code"], external_lookup=functions, print_callback=printed)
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
