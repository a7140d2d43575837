"""Web research. Seats that see only words that may leave call the web's tools, and the pages found become sources."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

from engine.materials.long_texts import in_thread
from engine.materials.passages import select
from engine.prompts import fenced, joined, prompt
from engine.record import events as ev
from engine.record.sections import References
from engine.record.sources import Material, Materials
from engine.record.tool_results import ToolResult
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.replay.task import Task
from engine.speakers.base import ToolCall, ToolRequest
from engine.speakers.schema import Prose
from engine.steps.materials import present
from engine.steps.seats import moderator
from engine.text.words import Refusal, Text, notice
from engine.tools.loop import run_calls, tools_for_research

PAGES = 6
KEPT_OF_A_PAGE = 30_000
CALLS_A_SEAT = 2
HIDDEN = "…"
_WORD = re.compile(r"[가-힣]+|[^\W가-힣]+")


class NoSearch(Prose):
    """The reply of a seat that calls no tool."""

    kind_of_step = "chore"


async def research_if_asked(floor: Floor) -> None:
    """Searches the web for a mode that does not do so by itself."""
    if floor.debate.opened.wants_search:
        await research(floor, "asked", [moderator(floor)])


async def research(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str] = ()) -> None:
    """Lets each seat search, all at once, and shows everyone what they find."""
    if floor.options.search is False:
        return
    if not await floor.remember("search", floor.stage.search is not None):
        if not open_points:
            floor.notices.append(notice("material.search_off"))
        return
    results = await _call_tools(floor, step, seats, open_points)
    if not results:
        if not open_points:
            floor.notices.append(notice("material.no_queries"))
        return
    floor.transcript.add_results(results)
    queries = [each.query for each in results]
    found = await floor.read(step, queries, lambda: _read_pages(floor, results), search=True)
    floor.notices += found.notes
    if found.sources:
        blocks, _ = await present(floor, found.sources, " ".join(queries), floor.room // 4)
        floor.transcript.entries.append(joined(*blocks, by="\n"))


def references(floor: Floor) -> References:
    """Lists the sources that were really quoted."""
    claims = floor.transcript.claims.values()
    quoted = {citing.source for claim in claims for citing in claim.citations if citing.found}
    return References(sources=[each.id for each in floor.transcript.library.sources if each.id in quoted][:8])


async def _call_tools(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str]) -> list[ToolResult]:
    """Asks each seat once, with a prompt that may leave, and runs its calls. A call that two made is run once."""
    transcript = floor.transcript
    tools = tools_for_research(floor)
    question = _may_leave(floor, transcript.brief.decision) if transcript.brief.leaning else transcript.question
    blocks = [fenced("question", question), *(fenced("claim", _may_leave(floor, each)) for each in open_points)]

    async def ask(name: str, seat: Seat) -> list[ToolCall]:
        angle = _may_leave(floor, seat.option).strip(f"{HIDDEN} ") or "a fair answer"
        if seat.speaker.kind != "model":  # a chat tab remembers its earlier prompts, and an assistant can read files
            seat = replace(seat, speaker=moderator(floor).speaker)
        wanted = prompt("evidence.more_queries" if open_points else "evidence.queries", angle=angle)
        task = Task([*blocks, wanted], NoSearch, tools=tuple(tool.spec for tool in tools.values()))
        reply = await floor.take(name, replace(seat, manner=prompt("evidence.researcher").text), task)
        return reply.tool_calls[:CALLS_A_SEAT] if isinstance(reply, ToolRequest) else []

    by_step = {f"{step}:queries:{seat.letter}": seat for seat in seats if seat.speaker.kind != "person"}
    asked_for = await at_once(ask(name, seat) for name, seat in by_step.items())
    seen = set()
    runs = []
    for name, calls in zip(by_step, asked_for, strict=True):
        fresh = {}
        for place, call in enumerate(calls):
            if (call.tool, call.arguments) not in seen:
                seen.add((call.tool, call.arguments))
                fresh[place] = call
        runs.append(run_calls(floor, floor.debate.steps[name], fresh, tools))
    return list(chain.from_iterable(await at_once(runs)))


def _may_leave(floor: Floor, text: str) -> str:
    """Returns what a speaker wrote, less the words that the question lacks if the speaker has seen anything private.

    Hiding only the words that stand in a file would not do, since a speaker can translate them or spell them anew.
    """
    if not _has_anything_private(floor):
        return text
    asked = {word.casefold(): word for word in _WORD.findall(floor.transcript.question)}
    kept = " ".join(asked.get(word.casefold(), HIDDEN) for word in _WORD.findall(text))
    return re.sub(f"{HIDDEN}( {HIDDEN})+", HIDDEN, kept)


def _has_anything_private(floor: Floor) -> bool:
    """Whether a speaker has seen more than the question and the pages that a search found."""
    debate = floor.debate
    return bool(
        floor.transcript.has_private_results
        or any(source.origin not in ("search", "lookup") for source in floor.transcript.library.sources)
        or floor.transcript.heard
        or debate.recalled.facts
        or debate.recalled.connector_tools
        or (debate.options.model_extra or {}).get("arguments")
        or debate.all(ev.PersonAsked)
        or any(speaker.kind != "model" for speaker in floor.plan.lineup.named)
    )


async def _read_pages(floor: Floor, results: Sequence[ToolResult]) -> Materials:
    known = floor.transcript.library.sources
    already_read = {each.url for each in known}
    # Each search's first hit, then each one's second, and so on.
    best_first = dict.fromkeys(chain(*zip_longest(*(each.links for each in results))))
    urls = [url for url in best_first if url and url not in already_read]
    fetched = await asyncio.gather(*(_page(floor, url) for url in urls[:PAGES]))

    notes: list[Text] = []
    for note in chain.from_iterable(each.notes for each in results):
        if note not in notes:
            notes.append(note)
    if failed := sum(not (each.links or each.result) for each in results):
        notes.append(notice("material.search_failed", count=failed, of=len(results)))
    if None in fetched:
        notes.append(notice("material.pages_unread", count=fetched.count(None)))

    pages = [page for page in fetched if page]
    for page in pages:
        page.origin = "search"
        (page.text,) = await in_thread([page], select, [page], " ".join(each.query for each in results), KEPT_OF_A_PAGE)
    texts = {each.text for each in known}
    fresh = {page.text: page for page in pages if page.text not in texts}  # a mirror is no second source
    return Materials(list(fresh.values()), notes=notes)


async def _page(floor: Floor, url: str) -> Material | None:
    """Fetches a page as anyone sees it. What a search finds is never read with GitHub's token."""
    with suppress(Refusal):
        return await floor.stage.fetcher.page(url)
    return None
