"""The tools that search and read a source that is too long to be shown whole."""

from pydantic import BaseModel, Field

from engine.materials import long_texts
from engine.prompts import prompt
from engine.record.sources import Material
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor
from engine.tools.tool import Tool


class Search(BaseModel):
    words: str
    source: str = Field("", description="A source's id, such as S1. Leave it out to search them all.")


class Read(BaseModel):
    source: str = Field(description="The source's id, such as S1.")
    pages: str | int = Field(description="The number of a page or part, such as 41, or a range such as 41-42.")


async def search(floor: Floor, arguments: Search) -> ToolResult:
    sources = _named(floor, arguments.source)
    return await long_texts.in_thread(sources, long_texts.search, sources, arguments.words, floor.result_room)


async def read(floor: Floor, arguments: Read) -> ToolResult:
    sources = _named(floor, arguments.source)
    if len(sources) > 1:
        raise ValueError(prompt("tools.which_source", sources=", ".join(floor.transcript.cut_short)))
    return await long_texts.in_thread(sources, long_texts.read, sources[0], str(arguments.pages), floor.result_room)


def _named(floor: Floor, name: str) -> list[Material]:
    """Returns the long sources with this id or title, or all of them if the name is empty."""
    long = floor.transcript.cut_short
    sources = [each for each in long.values() if name.lower() in ("", each.id.lower(), each.title.lower())]
    if not sources:
        raise ValueError(prompt("tools.which_source", sources=", ".join(long)))
    return sources


def has_a_long_source(floor: Floor) -> bool:
    return bool(floor.transcript.cut_short)


SEARCH = Tool(
    "search_documents",
    prompt("tools.search_documents"),
    Search,
    search,
    is_offered=has_a_long_source,
    reaches_web=False,
    citable=True,
)
READ = Tool(
    "read_document",
    prompt("tools.read_document"),
    Read,
    read,
    is_offered=has_a_long_source,
    reaches_web=False,
    citable=True,
)
