"""Puts sources before the speakers: the asker's materials at the start, search results later."""

import asyncio
from collections.abc import Sequence

from engine.evidence.passages import select
from engine.record.events import SourcesRead
from engine.record.sources import Source
from engine.replay.floor import Floor
from engine.replay.transcript import fenced
from engine.text.words import Refusal


def room(floor: Floor) -> int:
    """Everyone reads the same passages, so the smallest context decides."""
    lineup = floor.plan.lineup
    return min(speaker.room for speaker in [*lineup.models, *lineup.named])


async def read_materials(floor: Floor) -> None:
    opened = floor.debate.opened
    floor.notices += opened.notes
    sources = list(opened.materials)
    if opened.links:
        if not (read := floor.debate.find(SourcesRead, "sources:links")):
            pages, notes = await fetch_all(floor, opened.links)
            read = await keep(floor, "links", pages, notes, after=len(sources))
        sources += read.sources
        floor.notices += read.notes
    if not sources:
        return
    floor.record.material, shown = await present(floor, sources, opened.question, room(floor))
    floor.notices.append(floor.say("material.read", names=", ".join(source.title for source in sources)))
    for source, text in zip(sources, shown, strict=True):
        if len(text) < len(source.text):
            share = max(1, 100 * len(text) // len(source.text))
            floor.notices.append(floor.say("material.excerpted", name=source.title, share=share))


async def fetch_all(floor: Floor, urls: Sequence[str]) -> tuple[list[Source], list[str]]:
    """The pages that could be read, and a note for each that could not."""

    async def fetch(url: str) -> Source | str:
        try:
            return await floor.stage.fetcher.page(url)
        except Refusal as refusal:
            return refusal.told(floor.say)

    results = await asyncio.gather(*map(fetch, urls))
    return [each for each in results if isinstance(each, Source)], [each for each in results if isinstance(each, str)]


async def keep(
    floor: Floor, step: str, sources: list[Source], notes: list[str], after: int, queries: Sequence[str] = ()
) -> SourcesRead:
    """Numbers the sources and journals them."""
    for number, source in enumerate(sources, after + 1):
        source.id = f"S{number}"
    read = SourcesRead(key=f"sources:{step}", step=step, sources=sources, notes=notes, queries=list(queries))
    await floor.journal.append(read)
    return read


async def present(floor: Floor, sources: Sequence[Source], query: str, characters: int) -> tuple[str, list[str]]:
    """Makes the sources quotable. Returns their block for a prompt, and how much of each is in it."""
    floor.record.library.sources += sources
    shown = await asyncio.to_thread(select, sources, query, characters)
    blocks = [fenced("source", text, id=each.id, title=each.title) for each, text in zip(sources, shown, strict=True)]
    return "\n".join(blocks), shown
