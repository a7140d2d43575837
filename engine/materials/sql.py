"""Profiles and queries tables. The work is done by DuckDB, in a child process."""

import asyncio
import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any

from engine.materials.children import Limits, run_child
from engine.prompts import Prompts
from engine.record.sources import Material
from engine.record.tool_results import Column, Profile, ToolResult
from engine.text.plain import clean, clip

AT_A_TIME = 2  # children with tables, and as many again without
QUERY_SECONDS = 20
PROCESS_SECONDS = 120  # with the loading of its tables
MEMORY = 2**30
MOST_ROWS = 100

Json = dict[str, Any]
_PIECE = 2**20
_WITH_TABLES = ThreadPoolExecutor(AT_A_TIME, "moot-tables")
_WITHOUT_TABLES = ThreadPoolExecutor(AT_A_TIME, "moot-sums")  # so that a sum waits for no large table
_prompts = Prompts(__file__, "prompts.md")


@dataclass(frozen=True)
class Table:
    source: Material  # its id is its name in SQL
    columns: Sequence[Column] = ()


async def profile(source: Material, *, sample: bool) -> Profile:
    """Works out how to read each column, and describes the table for models."""
    answers, trouble = await ask_child("sql_process", [Table(source)], {})
    if trouble:
        return Profile(text=_prompts("unloaded", why=trouble, start=source.text[:2_000]).text)
    (found,) = answers
    text = _prompts("sampled", profile=found["text"], rows=found["sample"]).text if sample else found["text"]
    return Profile(text=clean(text), columns=found["columns"])


def with_bars(table: str) -> str:
    """Rewrites CSV with bars between cells, since commas could be taken for those within numbers."""
    return "\n".join(" | ".join(" ".join(cell.split()) for cell in row) for row in csv.reader(io.StringIO(table)))


def named_in(code: str, tables: Iterable[Table]) -> list[Table]:
    """The tables whose ids stand in the code. Only those are loaded."""
    words = set(re.findall(r"\w+", code.lower()))
    return [table for table in tables if table.source.id.lower() in words]


def titled(language: str, tables: Sequence[Table]) -> str:
    """The title of a result that was computed from the tables."""
    titles = ", ".join(table.source.title for table in tables)
    return clip(f"{language}: {titles}", 120) if titles else language


def failed(query: str, why: str) -> ToolResult:
    return ToolResult(query=query, remark=_prompts("failed", why=clean(why)).text, computed=True)


async def run_queries(tables: Sequence[Table], queries: Sequence[str], room: int) -> list[ToolResult]:
    """Runs the queries in one child, which loads each table once. Each result has at most `room` characters."""
    job = {"queries": queries, "rows": MOST_ROWS}
    answers, trouble = await ask_child("sql_process", named_in(" ".join(queries), tables), job)
    results = [_result(query, answer, tables, room) for query, answer in zip(queries, answers, strict=False)]
    for query in queries[len(answers) :]:
        # Another query, or its table, may have stopped the child. A query fails only when it does so alone.
        results += await run_queries(tables, [query], room) if len(queries) > 1 else [failed(query, trouble)]
    return results


def _result(query: str, answer: Json, tables: Sequence[Table], room: int) -> ToolResult:
    if "error" in answer:
        return failed(query, answer["error"])
    kept: list[str] = []
    for row in answer["rows"][:MOST_ROWS]:
        if len(row) >= room:
            break
        kept.append(clean(row))
        room -= len(row) + 1
    cut = len(kept) < len(answer["rows"])
    return ToolResult(
        query=query,
        title=titled("SQL", [table for table in tables if table.source.id in answer["tables"]]),
        result="\n".join(kept) if answer["rows"] else "(no rows)",
        remark=_prompts("rows_cut", count=len(kept)).text if cut else "",
        cut=cut,
        computed=True,
    )


async def ask_child(module: str, tables: Sequence[Table], job: Json) -> tuple[list[Json], str]:
    """Has a module of this folder do the job over the tables. Returns its answers, and why it stopped early, if so."""
    threads = _WITH_TABLES if tables else _WITHOUT_TABLES
    return await asyncio.get_running_loop().run_in_executor(threads, _ask_child, module, tables, job)


def _ask_child(module: str, tables: Sequence[Table], job: Json) -> tuple[list[Json], str]:
    with ExitStack() as stack:
        files = [stack.enter_context(TemporaryFile()) for _ in tables]  # nameless, so none outlasts a crash
        written = [_written(table, file) for table, file in zip(tables, files, strict=True)]
        given = json.dumps(job | {"tables": written, "memory": MEMORY, "query_seconds": QUERY_SECONDS})
        limits = Limits(MEMORY, PROCESS_SECONDS)
        output, trouble = run_child(f"{__package__}.{module}", given.encode(), limits, [f.fileno() for f in files])
    answers = [json.loads(line) for line in output.split(b"\n")[:-1]]
    if answers and "stopped" in answers[-1]:
        return answers[:-1], clean(answers[-1]["stopped"])
    return answers, _prompts(f"stopped_by_{trouble}").text if trouble else ""


def _written(table: Table, file: IO[bytes]) -> Json:
    """Writes the table to the file, and describes it for the child."""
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
