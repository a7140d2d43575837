"""Profiles and queries a debate's tables, and words the results for models."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from engine.materials.database import Database, Table
from engine.prompts import Prompts
from engine.record.sources import Material
from engine.record.tool_results import Profile, ToolResult
from engine.text.plain import clean, clip

QUERY_SECONDS = 20
MOST_ROWS = 100
_prompts = Prompts(__file__, "prompts.md")


async def profile(database: Database, source: Material, *, sample: bool) -> Profile:
    """Loads the table, works out how to read each column, and describes it for models."""
    request = {"do": "profile", "numerals": source.numerals, "possible_totals": source.possible_totals}
    found = await database.ask(request, brings=source)
    if "error" in found:
        return Profile(text=_prompts("unloaded", why=found["error"], start=source.text[:2_000]).text)
    text = _prompts("sampled", profile=found["text"], rows=found["sample"]).text if sample else found["text"]
    return Profile(text=clean(text), columns=found["columns"])


def with_bars(table: str) -> str:
    """Rewrites CSV with bars between cells, since commas could be taken for those within numbers."""
    return "\n".join(" | ".join(" ".join(cell.split()) for cell in row) for row in csv.reader(io.StringIO(table)))


def named_in(code: str, tables: Iterable[Table]) -> list[Table]:
    """The tables whose ids stand in the code."""
    words = set(re.findall(r"\w+", code.lower()))
    return [table for table in tables if table.source.id.lower() in words]


def titled(language: str, tables: Sequence[Table]) -> str:
    """The title of a result that was computed from the tables."""
    titles = ", ".join(table.source.title for table in tables)
    return clip(f"{language}: {titles}", 120) if titles else language


def failed(query: str, why: str) -> ToolResult:
    return ToolResult(query=query, remark=_prompts("failed", why=clean(why)).text, computed=True)


async def run_query(database: Database, tables: Sequence[Table], query: str, room: int) -> ToolResult:
    """Runs the query. Its result has at most `room` characters."""
    request = {"do": "query", "query": query, "rows": MOST_ROWS, "query_seconds": QUERY_SECONDS}
    answer = await database.ask(request, named_in(query, tables))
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
        title=titled("SQL", [table for table in tables if table.source.id.lower() in answer["tables"]]),
        result="\n".join(kept) if answer["rows"] else "(no rows)",
        remark=_prompts("rows_cut", count=len(kept)).text if cut else "",
        cut=cut,
        computed=True,
    )
