"""The `sql` tool: one SELECT over the debate's tables."""

import asyncio
from dataclasses import dataclass

from pydantic import BaseModel, Field

from engine.materials import sql
from engine.prompts import Prompts
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.tools.tool import Tool

GATHER_SECONDS = 0.05  # queries that come this close together share a child, so that each table is loaded once


class Query(BaseModel):
    query: str = Field(description="One DuckDB SELECT statement.")


@dataclass(frozen=True)
class Batch:
    queries: list[str]
    results: asyncio.Task[list[ToolResult]]


_gathering: dict[Floor, Batch] = {}


async def run(floor: Floor, arguments: Query) -> ToolResult:
    """Adds the query to the debate's next batch, and waits for its result."""
    if floor not in _gathering:
        _gathering[floor] = Batch([], asyncio.create_task(_run_batch(floor)))
    batch = _gathering[floor]
    place = len(batch.queries)
    batch.queries.append(arguments.query)
    results = await asyncio.shield(batch.results)  # a call that is cancelled leaves the others running
    return results[place]


async def _run_batch(floor: Floor) -> list[ToolResult]:
    try:
        await asyncio.sleep(GATHER_SECONDS)
    finally:
        batch = _gathering.pop(floor)
    return await sql.run_queries(list(floor.transcript.tables.values()), batch.queries, floor.result_room)


SQL = Tool(
    "sql",
    Prompts(__file__, "sql.md")("description", rows=sql.MOST_ROWS),
    Query,
    run,
    is_offered=lambda floor: bool(floor.transcript.tables),
    reaches_web=False,
    citable=True,
)
