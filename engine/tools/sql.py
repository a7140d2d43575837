"""The `sql` tool: one SELECT over the debate's tables."""

from pydantic import BaseModel, Field

from engine.materials import sql
from engine.prompts import Prompts
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.tools.tool import Tool


class Query(BaseModel):
    query: str = Field(description="One DuckDB SELECT statement.")


async def run(floor: Floor, arguments: Query) -> ToolResult:
    tables = list(floor.transcript.tables.values())
    return await sql.run_query(floor.database, tables, arguments.query, floor.result_room)


SQL = Tool(
    "sql",
    Prompts(__file__, "sql.md")("description", rows=sql.MOST_ROWS),
    Query,
    run,
    is_offered=lambda floor: bool(floor.transcript.tables),
    reaches_web=False,
    citable=True,
)
