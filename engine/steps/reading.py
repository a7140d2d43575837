"""Puts sources before the speakers: the asker's materials at the start, search results later."""

import asyncio
from collections.abc import Sequence

from engine.evidence.links import read_link
from engine.evidence.passages import select
from engine.prompts import Block, fenced, joined
from engine.record.sources import Material, Materials, with_texts
from engine.replay.floor import Floor
from engine.steps.transcribing import transcribed
from engine.text.words import notice


def room(floor: Floor) -> int:
    """Everyone reads the same passages, so the smallest context decides."""
    lineup = floor.plan.lineup
    return min(speaker.room for speaker in [*lineup.models, *lineup.named])


async def read_materials(floor: Floor) -> None:
    opened = floor.debate.opened
    floor.notices += opened.notes
    sources = await transcribed(floor, with_texts(opened.materials, await floor.journal.texts(opened.materials)))
    if opened.links:
        pages = await floor.read("links", opened.links, lambda: fetch_all(floor, opened.links))
        sources += pages.sources
        floor.notices += pages.notes
    if sources:
        name_what_was_read(floor, sources, await lay_out(floor, sources))


def name_what_was_read(floor: Floor, sources: Sequence[Material], shown: Sequence[str]) -> None:
    if brought := [source.title for source in sources if source.origin != "decision"]:
        floor.notices.append(notice("material.read", names=brought))
    for source, text in zip(sources, shown, strict=True):
        if len(text) < len(source.text):
            share = max(1, 100 * len(text) // len(source.text))
            floor.notices.append(notice("material.excerpted", name=source.title, share=share))


async def lay_out(floor: Floor, sources: Sequence[Material]) -> list[str]:
    """Puts these at the head of every prompt. Returns how much of each is shown."""
    transcript = floor.transcript
    blocks, shown = await present(floor, sources, transcript.question, room(floor))
    talk = [block for block, source in zip(blocks, sources, strict=True) if source.origin == "chat"]
    transcript.conversation = joined(*talk, by="\n")
    transcript.material = joined(*(block for block in blocks if block not in talk), by="\n")
    return shown


async def fetch_all(floor: Floor, urls: Sequence[str]) -> Materials:
    """The pages that could be read, and a note for each that could not."""
    read = await asyncio.gather(*(read_link(floor.stage.fetcher, floor.stage.github, url) for url in urls))
    pages = [page for each in read for page in each.sources]
    return Materials(pages, notes=[note for each in read for note in each.notes])


async def present(
    floor: Floor, sources: Sequence[Material], query: str, characters: int
) -> tuple[list[Block], list[str]]:
    """Makes the sources quotable. Returns their blocks for a prompt, and how much of each is in them."""
    floor.transcript.library.sources += sources
    shown = await asyncio.to_thread(select, sources, query, characters)
    blocks = [fenced("source", text, id=each.id, title=each.title) for each, text in zip(sources, shown, strict=True)]
    return blocks, shown
