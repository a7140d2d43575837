"""From queries to addresses: by a provider's search tool where there is one, and otherwise by the search engine."""

import asyncio
import logging
from collections.abc import Sequence

from engine.materials.search_engines import RESULTS, why_search_failed
from engine.prompts import fenced, prompt
from engine.record.speakers import Failure
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.speakers.schema import Addresses
from engine.text.words import Text, notice

# What a server answers that lacks the tool, or will not let this organisation use it.
REFUSALS = ("rejected", "forbidden", "no_model", "not_for_chat", "not_an_api", "no_search")
log = logging.getLogger(__name__)


async def find_addresses(floor: Floor, step: str, queries: Sequence[str]) -> tuple[list[list[str]], list[Text]]:
    """Each query's addresses, and a note if the tool was refused."""
    seat = _searcher(floor)
    if seat is None:
        return await at_once(_by_engine(floor, query) for query in queries), []
    refusals: list[Failure] = []

    async def by_tool(name: str, query: str) -> list[str]:
        if found := await floor.ask(name, seat, [fenced("question", query)], Addresses, repair=False):
            return found.urls[:RESULTS]
        failure = floor.failure(name)
        if failure.kind not in REFUSALS:
            log.warning("a web search failed: %s, %s", failure.speaker, failure.kind, extra={"debate": floor.debate.id})
            return []
        refusals.append(failure)
        return await _by_engine(floor, query)

    hits = await at_once(by_tool(f"{step}:search-tool:{number}", query) for number, query in enumerate(queries))
    if not refusals:
        return hits, []
    refusal = refusals[0]
    log.warning("%s refused its search tool: %s", refusal.speaker, refusal.kind, extra={"debate": floor.debate.id})
    return hits, [notice("material.search_refused", speaker=refusal.speaker, why=why_refused(refusal))]


def why_refused(failure: Failure) -> Text:
    return failure.detail or notice("material.no_search_tool")


def _searcher(floor: Floor) -> Seat | None:
    """The first model with a search tool, unless it has refused in this debate."""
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
