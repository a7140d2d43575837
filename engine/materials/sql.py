"""Profiles and queries over tables, each batch in a locked child process of its own."""

import asyncio
import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import psutil

from engine.prompts import prompt
from engine.record.sources import Material
from engine.record.tool_results import Column, Profile, ToolResult
from engine.text.plain import clean, clip

AT_A_TIME = 2
QUERY_SECONDS = 20
PROCESS_SECONDS = 120  # with the loading of its tables
MEMORY = 2**30
MOST_ROWS = 100
_PIECE = 2**20
_INHERITED = ("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "HOME", "LD_LIBRARY_PATH")  # and so no key
_watchers = ThreadPoolExecutor(AT_A_TIME, "sql")


@dataclass(frozen=True)
class Table:
    source: Material  # its id is its name in SQL
    columns: Sequence[Column] = ()


async def profile(source: Material, *, sample: bool) -> Profile:
    (found,) = await _ask([Table(source)], [])
    if "error" in found:
        return Profile(text=prompt("lookups.unloaded", why=clean(found["error"]), start=source.text[:2_000]).text)
    text = prompt("lookups.sampled", profile=found["text"], rows=found["sample"]).text if sample else found["text"]
    return Profile(text=clean(text), columns=found["columns"])


def with_bars(table: str) -> str:
    """Commas between cells could be taken for those within numbers."""
    return "\n".join(" | ".join(" ".join(cell.split()) for cell in row) for row in csv.reader(io.StringIO(table)))


async def run_queries(tables: Sequence[Table], queries: Sequence[str], room: int) -> list[ToolResult]:
    """Each result has at most `room` characters."""
    if not queries:
        return []
    words = set(re.findall(r"\w+", " ".join(queries).lower()))
    named = [table for table in tables if table.source.id.lower() in words]
    answers = await _ask(named, queries)
    return [_as_look_up(query, answer, named, room) for query, answer in zip(queries, answers, strict=True)]


def _as_look_up(query: str, answer: dict[str, Any], tables: Sequence[Table], room: int) -> ToolResult:
    if "error" in answer:
        return ToolResult(tool="sql", query=query, remark=prompt("lookups.failed", why=clean(answer["error"])).text)
    kept: list[str] = []
    for row in answer["rows"][:MOST_ROWS]:
        if len(row) >= room:
            break
        kept.append(clean(row))
        room -= len(row) + 1
    titles = [table.source.title for table in tables if table.source.id in answer["tables"]]
    cut, remarks = len(kept) < len(answer["rows"]), []
    if cut:
        remarks.append(prompt("lookups.rows_cut", count=len(kept)).text)
    if not titles:
        remarks.append(prompt("lookups.constants").text)
    return ToolResult(
        tool="sql",
        query=query,
        title=clip(f"SQL: {', '.join(titles)}", 120),
        result="\n".join(kept) if answer["rows"] else "(no rows)",
        remark=" ".join(remarks),
        cut=cut,
        citable=bool(titles),
    )


async def _ask(tables: Sequence[Table], queries: Sequence[str]) -> list[dict[str, Any]]:
    return await asyncio.get_running_loop().run_in_executor(_watchers, _in_a_child, tables, queries)


def _in_a_child(tables: Sequence[Table], queries: Sequence[str]) -> list[dict[str, Any]]:
    """An answer for each query or, with no queries, a profile. Its files have no names, so none outlasts a crash."""
    with ExitStack() as stack:
        given, written, *copies = (stack.enter_context(TemporaryFile()) for _ in range(len(tables) + 2))
        job = {
            "tables": [_written(table, copy) for table, copy in zip(tables, copies, strict=True)],
            "queries": queries,
            "rows": MOST_ROWS,
            "memory": MEMORY,
            "query_seconds": QUERY_SECONDS,
            "seconds": PROCESS_SECONDS,
        }
        given.write(json.dumps(job).encode())
        given.seek(0)
        child = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("sql_process.py"))],
            stdin=given,
            stdout=written,
            stderr=subprocess.DEVNULL,
            pass_fds=[copy.fileno() for copy in copies],
            env={key: os.environ[key] for key in _INHERITED if key in os.environ},
        )
        trouble = _watch(child)
        written.seek(0)
        answers = [json.loads(line) for line in written.read().split(b"\n")[:-1]]
    # A child that ends by itself with answers missing has said why in its last line.
    unanswered = answers[-1] if answers and not child.returncode else {"error": trouble}
    return answers + [unanswered] * ((len(queries) or 1) - len(answers))


def _written(table: Table, file: IO[bytes]) -> dict[str, Any]:
    text = table.source.text
    for start in range(0, len(text), _PIECE):  # encoding it all at once would hold up the event loop
        file.write(text[start : start + _PIECE].encode())
    file.seek(0)
    return {
        "name": table.source.id,
        "path": f"/dev/fd/{file.fileno()}",
        "columns": [each.model_dump() for each in table.columns],
        "numerals": table.source.numerals,
        "possible_totals": table.source.possible_totals,
    }


def _watch(child: subprocess.Popen[bytes]) -> str:
    """Waits for its end, and says what may have caused it. Memory is watched because macOS enforces no limit on it."""
    while child.poll() is None:
        with suppress(psutil.Error, subprocess.TimeoutExpired):
            if psutil.Process(child.pid).memory_info().rss > MEMORY:
                child.kill()
                child.wait()
                return "The batch needed too much memory."
            child.wait(0.02)
    return "The batch took too long." if child.returncode == -signal.SIGALRM else "The database stopped."
