"""The `history` tool: the earlier messages of the team's chat."""

from pydantic import BaseModel, Field

from engine.prompts import Prompts
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.tools.tool import Tool

MOST_PHRASINGS = 8
ROOMS = 2  # of an ordinary result, since each message takes a link and a byline
prompts = Prompts(__file__, "history.md")


class Search(BaseModel):
    search: list[str] | str = Field([], description=prompts("search").text)
    read: str = Field("", description=prompts("read").text)


async def run(floor: Floor, arguments: Search) -> ToolResult:
    """Searches or reads. Until a result has been shared, a search brings the channel's newest messages too."""
    history = floor.stage.history
    assert history
    room = ROOMS * floor.result_room
    given = [arguments.search] if isinstance(arguments.search, str) else arguments.search
    phrasings = [each.strip() for each in given if each.strip()][:MOST_PHRASINGS]
    if arguments.read.strip():
        return await history.read(arguments.read.strip(), " ".join([*phrasings, floor.transcript.question]), room)
    if not phrasings:
        raise ValueError(prompts("nothing_asked").text)
    is_first = all(each.tool != HISTORY.name or not each.result for each in floor.transcript.results.values())
    return await history.search(phrasings, room, with_newest=is_first)


HISTORY = Tool(
    "history",
    prompts("description"),
    Search,
    run,
    is_offered=lambda floor: floor.stage.history is not None,
    reaches_web=False,
    citable=True,
)
