"""Web research. Whoever writes a query has seen no attachment, so no query can carry one away."""

import asyncio
import logging
import re
from collections.abc import Sequence
from itertools import chain, zip_longest

from engine.evidence.passages import select
from engine.evidence.search import why_search_failed
from engine.prompts import fenced, joined, prompt
from engine.record.sections import References
from engine.record.sources import Materials
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.speakers.schema import Answer, Sentence, several
from engine.steps.reading import fetch_all, present, room
from engine.text.plain import clip, terms
from engine.text.secrets import redact
from engine.text.words import Text, notice

PAGES = 6
KEPT_OF_A_PAGE = 30_000
log = logging.getLogger(__name__)


class Queries(Answer):
    queries: list[Sentence] = several("Web searches of three to eight words.", 0, 2)


async def research(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str] = ()) -> None:
    """Each seat may search, all at once. What they find goes on the record for everyone."""
    if not await floor.remember("search", floor.stage.search is not None):
        if not open_points:
            floor.notices.append(notice("material.search_off"))
        return
    if not (queries := await _write_queries(floor, step, seats, open_points)):
        return
    found = await floor.read(step, queries, lambda: _search(floor, queries), search=True)
    floor.notices += found.notes
    if found.sources:
        blocks, _ = await present(floor, found.sources, " ".join(queries), room(floor) // 4)
        floor.transcript.entries.append(joined(*blocks, by="\n"))


async def _write_queries(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str]) -> list[str]:
    transcript = floor.transcript
    neutral, *points = await asyncio.to_thread(
        _without_private_words, floor, [transcript.brief.decision, *(seat.option for seat in seats), *open_points]
    )
    question = neutral if transcript.brief.leaning else transcript.question  # as it was asked, with no corrections
    blocks = [fenced("question", question), *(fenced("claim", each) for each in points[len(seats) :])]
    task = "evidence.more_queries" if open_points else "evidence.queries"
    written = await at_once(
        floor.ask(
            f"{step}:queries:{seat.letter}", seat, [*blocks, prompt(task, angle=angle or "a fair answer")], Queries
        )
        for seat, angle in zip(seats, points, strict=False)
        if seat.speaker.kind != "person"
    )
    queries = [clip(redact(query)[0], 200) for each in written if each for query in each.queries[:2] if query]
    if not queries and not open_points:
        return [clip(question, 200)]
    return list(dict.fromkeys(queries))


async def _search(floor: Floor, queries: list[str]) -> Materials:
    async def ask(query: str) -> list[str]:
        try:
            async with asyncio.timeout(30):
                return await floor.stage.search(query) if floor.stage.search else []
        except Exception as error:  # any provider's failure is disclosed below, and the debate goes on
            log.warning("a web search failed: %s", why_search_failed(error), extra={"debate": floor.debate.id})
            return []

    hits, known = await asyncio.gather(*map(ask, queries)), floor.transcript.library.sources
    urls = [url for url in dict.fromkeys(chain(*zip_longest(*hits))) if url and url not in {each.url for each in known}]
    fetched = await fetch_all(floor, urls[:PAGES])
    pages, notes = fetched.sources, list[Text]()
    if [] in hits:
        notes.append(notice("material.search_failed", count=hits.count([]), of=len(hits)))
    if fetched.notes:
        notes.append(notice("material.pages_unread", count=len(fetched.notes)))
    for page in pages:
        page.origin = "search"
        (page.text,) = await asyncio.to_thread(select, [page], " ".join(queries), KEPT_OF_A_PAGE)
    texts = {each.text for each in known}
    fresh = list({page.text: page for page in pages if page.text not in texts}.values())  # a mirror is no second source
    return Materials(fresh, notes=notes)


def _without_private_words(floor: Floor, texts: list[str]) -> list[str]:
    """Speakers' words lose whatever they could have from the team's files, replies or standing facts."""
    attached = " ".join(each.text for each in floor.transcript.library.sources if each.origin != "search")
    said = " ".join(each.text for each in floor.debate.spoken[: floor.transcript.heard])
    standing = " ".join(fact.text for fact in floor.debate.opened.standing)
    private = set(terms(f"{attached} {said} {standing}")) - set(terms(floor.debate.question))
    return [re.sub(r"\S+", lambda word: "…" if private & set(terms(word[0])) else word[0], text) for text in texts]


def references(floor: Floor) -> References:
    """The sources that were really quoted."""
    claims = floor.transcript.claims.values()
    quoted = {citing.source for claim in claims for citing in claim.citations if citing.found}
    return References(sources=[each.id for each in floor.transcript.library.sources if each.id in quoted][:8])
