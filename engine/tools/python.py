"""The `python` tool: a model's code, run in a sandbox that reaches only the debate's tables."""

from pydantic import BaseModel, Field

from engine.materials import sql
from engine.prompts import Prompts
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.text.plain import clean
from engine.tools.tool import Tool

SECONDS = 10  # of the code itself; its queries have `sql.QUERY_SECONDS` in all
MEMORY = 256 * 2**20
MOST_QUERIES = 100
MOST_ROWS = 100_000  # from one query
_prompts = Prompts(__file__, "python.md")


class Code(BaseModel):
    code: str = Field(description="A whole program, which prints its results.")


async def run(floor: Floor, arguments: Code) -> ToolResult:
    """Runs the code. The result is what it prints, and then its last expression."""
    code = arguments.code
    tables = sql.named_in(code, floor.transcript.tables.values()) if "sql" in code else []
    job = {
        "do": "code",
        "code": code,
        "query_seconds": sql.QUERY_SECONDS,
        "code_seconds": SECONDS,
        "code_memory": MEMORY,
        "most_queries": MOST_QUERIES,
        "rows": MOST_ROWS,
    }
    answer = await floor.database.ask(job, tables)
    if "error" in answer:
        return sql.failed(code, answer["error"])
    output = clean(answer["output"]).rstrip()
    if not output:
        return sql.failed(code, _prompts("no_output").text)
    kept = _start_of(output, floor.result_room)
    cut = kept != output
    return ToolResult(
        query=code,
        title=sql.titled("Python", tables),
        result=kept,
        remark=_prompts("cut", characters=floor.result_room).text if cut else "",
        cut=cut,
        computed=True,
    )


def _start_of(output: str, room: int) -> str:
    """As many whole lines as fit, or else whole words: half of a number would read as another number."""
    if len(output) <= room:
        return output
    start = output[: room + 1]
    return start.rpartition("\n")[0] or start.rpartition(" ")[0]


PYTHON = Tool(
    "python",
    _prompts(
        "description",
        seconds=SECONDS,
        megabytes=MEMORY // 2**20,
        queries=MOST_QUERIES,
        query_seconds=sql.QUERY_SECONDS,
        rows=f"{MOST_ROWS:,}",
    ),
    Code,
    run,
    reaches_web=False,
    citable=True,
)
