"""Web research. Whoever writes a query has seen no attachment, so no query can carry one away."""

import asyncio
import re
from collections.abc import Sequence
from itertools import chain, zip_longest

from engine.evidence.passages import select
from engine.prompts import prompt
from engine.record.events import SourcesRead
from engine.record.turns import Sentence
from engine.replay.floor import Floor, Seat, at_once
from engine.replay.transcript import fenced
from engine.speakers.schema import Answer, several
from engine.steps.reading import fetch_all, keep, present, room
from engine.text.parts import Part, bold, link, part
from engine.text.plain import clip, terms
from engine.text.secrets import redact

PAGES = 6
KEPT_OF_A_PAGE = 30_000


class Queries(Answer):
    queries: list[Sentence] = several("Web searches of three to eight words.", 0, 2)


async def research(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str] = ()) -> None:
    """Each seat may search, all at once. What they find goes on the record for everyone."""
    if not await floor.remember("search", floor.stage.search is not None):
        floor.notices += [] if open_points else [floor.say("material.search_off")]
        return
    record = floor.record
    neutral, *points = await asyncio.to_thread(
        _without_private_words, floor, [record.brief.decision, *(seat.option for seat in seats), *open_points]
    )
    question = neutral if record.brief.leaning else record.question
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
    if not (queries := list(dict.fromkeys(queries or ([] if open_points else [clip(question, 200)])))):
        return
    read = floor.debate.find(SourcesRead, f"sources:{step}") or await _search(floor, step, queries)
    floor.notices += read.notes
    if read.sources:
        block, _ = await present(floor, read.sources, " ".join(read.queries), room(floor) // 4)
        floor.record.entries.append(block)


async def _search(floor: Floor, step: str, queries: list[str]) -> SourcesRead:
    async def ask(query: str) -> list[str]:
        try:
            async with asyncio.timeout(30):
                return await floor.stage.search(query) if floor.stage.search else []
        except Exception:  # any provider's failure is disclosed below, and the debate goes on
            return []

    hits, known = await asyncio.gather(*map(ask, queries)), floor.record.library.sources
    urls = [url for url in dict.fromkeys(chain(*zip_longest(*hits))) if url and url not in {each.url for each in known}]
    pages, unread = await fetch_all(floor, urls[:PAGES])
    notes = [floor.say("material.search_failed", count=hits.count([]), of=len(hits))] if [] in hits else []
    notes += [floor.say("material.pages_unread", count=len(unread))] if unread else []
    for page in pages:
        page.origin = "search"
        (page.text,) = await asyncio.to_thread(select, [page], " ".join(queries), KEPT_OF_A_PAGE)
    texts = {each.text for each in known}
    fresh = list({page.text: page for page in pages if page.text not in texts}.values())  # a mirror is no second source
    return await keep(floor, step, fresh, notes, len(known), queries)


def _without_private_words(floor: Floor, texts: list[str]) -> list[str]:
    """Speakers have read the attachments, so their words lose whatever stands there and not in the question."""
    attached = " ".join(each.text for each in floor.record.library.sources if each.origin != "search")
    private = set(terms(attached)) - set(terms(floor.debate.question))
    return [re.sub(r"\S+", lambda word: "…" if private & set(terms(word[0])) else word[0], text) for text in texts]


def references(floor: Floor) -> list[Part]:
    """The sources that were really quoted, on one line."""
    citations = (citing for speech in floor.record.speeches for claim in speech.claims for citing in claim.citations)
    quoted = {citing.source for citing in citations if citing.found}
    links = [link(clip(each.title, 40), each.url) for each in floor.record.library.sources if each.id in quoted][:8]
    spaced = [bit for index, each in enumerate(links) for bit in (" · " if index else " ", each)]
    return [part("text", bold(f"{floor.say('verdict.references')}:"), *spaced)] if links else []
