"""The tool that searches the web: by a provider's own search where there is one, or else by the search engine."""

import asyncio
import logging

from pydantic import BaseModel, Field

from engine.materials.search_engines import RESULTS, why_search_failed
from engine.prompts import fenced, prompt
from engine.record.sources import digest_of
from engine.record.speakers import Failure
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor, Seat
from engine.replay.task import Task
from engine.speakers.schema import Addresses
from engine.text.plain import clip
from engine.text.secrets import redact
from engine.text.words import Text, notice
from engine.tools.tool import Tool

# What a server answers that lacks the tool, or will not let this organisation use it.
REFUSALS = ("rejected", "forbidden", "no_model", "not_for_chat", "not_an_api", "no_search")
log = logging.getLogger(__name__)


class Search(BaseModel):
    query: str = Field(min_length=1, description="Three to eight words.")


async def search(floor: Floor, arguments: Search) -> ToolResult:
    """Returns the addresses that a search finds. The research step reads their pages."""
    query = clip(redact(arguments.query)[0], 200)
    seat = _searcher(floor)
    if seat is None:
        return ToolResult(query=query, links=await _by_engine(floor, query))
    step = f"web:search-tool:{digest_of(query)}"
    if found := await floor.answer(step, seat, Task([fenced("question", query)], Addresses, repair=False)):
        return ToolResult(query=query, links=found.urls[:RESULTS])
    failure = floor.failure(step)
    if failure.kind not in REFUSALS:
        log.warning("a web search failed: %s, %s", failure.speaker, failure.kind, extra={"debate": floor.debate.id})
        return ToolResult(query=query)
    log.warning("%s refused its search tool: %s", failure.speaker, failure.kind, extra={"debate": floor.debate.id})
    note = notice("material.search_refused", speaker=failure.speaker, why=why_refused(failure))
    return ToolResult(query=query, links=await _by_engine(floor, query), notes=[note])


def why_refused(failure: Failure) -> Text:
    return failure.detail or notice("material.no_search_tool")


def _searcher(floor: Floor) -> Seat | None:
    """Returns a seat for the first model with a search tool, unless it has refused in this debate."""
    speakers = floor.stage.speakers
    able = [each for each in floor.plan.lineup.models if each.name in speakers and speakers[each.name].may_search]
    failures = [taken.failure for name, taken in floor.debate.steps.items() if ":search-tool:" in name]
    if not floor.stage.search_tool or not able or any(each and each.kind in REFUSALS for each in failures):
        return None
    return Seat(notice("seat.search"), able[0], manner=prompt("evidence.search").text)


async def _by_engine(floor: Floor, query: str) -> list[str]:
    try:
        async with asyncio.timeout(30):
            return await floor.stage.search(query) if floor.stage.search else []
    except Exception as error:  # any engine's failure is disclosed, and the debate goes on
        log.warning("a web search failed: %s", why_search_failed(error), extra={"debate": floor.debate.id})
        return []


TOOL = Tool("web_search", prompt("tools.web_search"), Search, search, private=False, reaches_web=True)
