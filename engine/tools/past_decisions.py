"""The tool that searches the team's earlier decisions."""

from pydantic import BaseModel

from engine.materials import long_texts
from engine.prompts import prompt
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.tools.tool import Tool


class Search(BaseModel):
    words: str


async def search(floor: Floor, arguments: Search) -> ToolResult:
    """Searches the decisions that this debate's readers may see, and notes which of them the result holds."""
    decisions = await floor.stage.past_decisions(arguments.words)
    hits = [(each.title, each.text[: floor.result_room]) for each in decisions]
    result = long_texts.first_that_fit(arguments.words, hits, floor.result_room)
    found = [each for each in decisions if each.text[: floor.result_room] in result.result]
    result.debates = [each.id for each in found]
    result.places = sorted({place for each in found for place in each.places})
    return result


TOOL = Tool(
    "past_decisions",
    prompt("tools.past_decisions"),
    Search,
    search,
    is_offered=lambda floor: floor.debate.recalled.can_search,
    reaches_web=False,
    citable=True,
)
