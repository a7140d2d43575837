"""Web research: queries are written and searched, and the pages found become sources."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from engine.materials.passages import select
from engine.materials.text_thread import aside
from engine.prompts import joined
from engine.record.sections import References
from engine.record.sources import Material, Materials
from engine.replay.floor import Floor, Seat
from engine.steps.materials import present, room
from engine.steps.queries import write_queries
from engine.steps.searching import find_addresses
from engine.steps.seats import moderator
from engine.text.words import Refusal, notice

PAGES = 6
KEPT_OF_A_PAGE = 30_000


async def research_if_asked(floor: Floor) -> None:
    """For a mode that does not search by itself."""
    if floor.debate.opened.wants_search:
        await research(floor, "asked", [moderator(floor)])


async def research(floor: Floor, step: str, seats: Sequence[Seat], open_points: Sequence[str] = ()) -> None:
    """Each seat may search, all at once. What they find goes on the record for everyone."""
    if floor.options.search is False:
        return
    if not await floor.remember("search", floor.stage.search is not None):
        if not open_points:
            floor.notices.append(notice("material.search_off"))
        return
    if not (queries := await write_queries(floor, step, seats, open_points)):
        if not open_points:
            floor.notices.append(notice("material.no_queries"))
        return
    found = await floor.read(step, queries, lambda: _search(floor, step, queries), search=True)
    floor.notices += found.notes
    if found.sources:
        blocks, _ = await present(floor, found.sources, " ".join(queries), room(floor) // 4)
        floor.transcript.entries.append(joined(*blocks, by="\n"))


async def _search(floor: Floor, step: str, queries: list[str]) -> Materials:
    hits, notes = await find_addresses(floor, step, queries)
    known = floor.transcript.library.sources
    read = {each.url for each in known}
    best_first = dict.fromkeys(chain(*zip_longest(*hits)))  # each query's first hit, then each one's second
    urls = [url for url in best_first if url and url not in read]
    fetched = await asyncio.gather(*(_page(floor, url) for url in urls[:PAGES]))
    pages = [page for page in fetched if page]
    if [] in hits:
        notes.append(notice("material.search_failed", count=hits.count([]), of=len(hits)))
    if None in fetched:
        notes.append(notice("material.pages_unread", count=fetched.count(None)))
    for page in pages:
        page.origin = "search"
        (page.text,) = await aside([page], select, [page], " ".join(queries), KEPT_OF_A_PAGE)
    texts = {each.text for each in known}
    fresh = list({page.text: page for page in pages if page.text not in texts}.values())  # a mirror is no second source
    return Materials(fresh, notes=notes)


async def _page(floor: Floor, url: str) -> Material | None:
    """As anyone sees it: what a search finds is never read with GitHub's token."""
    with suppress(Refusal):
        return await floor.stage.fetcher.page(url)
    return None


def references(floor: Floor) -> References:
    """The sources that were really quoted."""
    claims = floor.transcript.claims.values()
    quoted = {citing.source for claim in claims for citing in claim.citations if citing.found}
    return References(sources=[each.id for each in floor.transcript.library.sources if each.id in quoted][:8])
