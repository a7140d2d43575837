"""Puts sources before the speakers: the asker's materials at the start, search results later."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from engine.materials import sql
from engine.materials.database import Table
from engine.materials.links import read_link
from engine.materials.long_texts import in_thread, outline
from engine.materials.passages import select
from engine.materials.pasted_tables import pasted_tables, without_totals
from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.sources import Material, Materials, for_storage, with_texts
from engine.replay.floor import Floor
from engine.steps.images import transcribed
from engine.text.words import notice

LONGEST_WHOLE_TABLE = 20_000  # characters
OUTLINES_IN_THE_ROOM = 12


async def read_materials(floor: Floor) -> None:
    debate, opened = floor.debate, floor.debate.opened
    floor.notices += [*opened.notes, *debate.recalled.notes]
    sources = await transcribed(floor, with_texts(debate.materials, await floor.journal.texts(debate.materials)))
    if opened.links:
        pages = await floor.read("links", opened.links, lambda: fetch_all(floor, opened.links))
        sources += pages.sources
        floor.notices += pages.notes
    sources += pasted_in(floor, [floor.debate.question], sources)
    if sources:
        name_what_was_read(floor, sources, await lay_out(floor, sources))


def pasted_in(
    floor: Floor, typed: Sequence[str], sources: Sequence[Material] = (), *, tell: bool = True
) -> list[Material]:
    """Returns the new tables in what people typed, and in the conversations among these sources."""
    texts = [*typed, *(source.text for source in sources if source.origin in ("chat", "quoted"))]
    known = {source.id for source in floor.transcript.library.sources}
    tables = [table for table in pasted_tables(texts) if table.id not in known]
    if floor.playback.behind_thread:  # a release that did not look for them may have begun the debate
        tables = [table for table in tables if table.id in floor.debate.citable]
    read = [without_totals(table) for table in tables]
    if tell:
        floor.notices += [note for _, notes in read for note in notes]
    return [table for table, _ in read]


def name_what_was_read(floor: Floor, sources: Sequence[Material], shown: Sequence[str]) -> None:
    if brought := [source.title for source in sources if source.origin not in ("decision", "pasted")]:
        floor.notices.append(notice("material.read", names=brought))
    able = any(not each.weak for each in floor.plan.lineup.models)
    for source, text in zip(sources, shown, strict=True):
        if source.table and source.id not in floor.transcript.tables:
            floor.notices.append(notice("material.not_queried", name=source.title))
        elif source.table and not able and not _has_every_row(text, source):
            floor.notices.append(notice("material.sampled", name=source.title))
        elif not source.table and len(text) < len(source.text):
            key = "material.searchable" if able else "material.excerpted"
            floor.notices.append(notice(key, name=source.title, share=_share(text, source)))


def _has_every_row(shown: str, table: Material) -> bool:
    return len(table.text) <= LONGEST_WHOLE_TABLE and sql.with_bars(table.text).strip() in shown


def _share(shown: str, source: Material) -> int:
    return max(1, 100 * len(shown) // len(source.text))


async def lay_out(floor: Floor, sources: Sequence[Material]) -> list[str]:
    """Puts these sources at the head of every prompt. Returns the part of each that is shown."""
    transcript = floor.transcript
    blocks, shown = await present(floor, sources, transcript.question, floor.room)
    talk = [block for block, source in zip(blocks, sources, strict=True) if source.origin == "chat"]
    transcript.conversation = joined(*talk, by="\n")
    transcript.material = joined(*(block for block in blocks if block not in talk), by="\n")
    return shown


async def fetch_all(floor: Floor, urls: Sequence[str]) -> Materials:
    """Reads these links. Each that cannot be read leaves a note."""
    read = await asyncio.gather(*(read_link(floor.stage.fetcher, floor.stage.github, url) for url in urls))
    pages = [page for each in read for page in each.sources]
    return Materials(pages, notes=[note for each in read for note in each.notes])


async def present(
    floor: Floor, sources: Sequence[Material], query: str, characters: int
) -> tuple[list[Block], list[str]]:
    """Makes the sources quotable. Returns their blocks for a prompt, and how much of each is in them."""
    longest = min(LONGEST_WHOLE_TABLE, characters // max(2, len(sources)))
    quotable = [await _described(floor, each, longest) if each.table else each for each in sources]
    floor.transcript.library.sources += quotable
    shown = await in_thread(quotable, select, quotable, query, characters)
    blocks = []
    for source, text in zip(quotable, shown, strict=True):
        block = fenced("source", text, id=source.id, title=source.title)
        if len(text) < len(source.text):
            floor.transcript.cut_short[source.id] = source
            headings = await in_thread([source], outline, source.text, len(text) // OUTLINES_IN_THE_ROOM)
            unseen = prompt("evidence.unseen", id=source.id, share=_share(text, source))
            block = joined(unseen, fenced("passage", headings, outline_of=source.id), block, by="\n")
        blocks.append(block)
    return blocks, shown


async def _described(floor: Floor, table: Material, longest: int) -> Material:
    """Makes the table available to SQL, and returns it with its profile as its text."""
    small = len(table.text) <= longest
    source = floor.debate.citable.get(table.id) or for_storage([table])[0][0].model_copy(update={"id": table.id})
    key = f"table:{table.id}:{source.digest}:{'whole' if small else 'sampled'}"
    if not (profiled := floor.debate.find(ev.TableProfiled, key)):
        profile = await sql.profile(floor.database, table, sample=not small)
        profiled = ev.TableProfiled(key=key, source=source, profile=profile)
        await floor.journal.append(profiled)
    text = profiled.profile.text
    if profiled.profile.columns:
        floor.transcript.tables[table.id] = Table(table, profiled.profile.columns)
        floor.database.load_ahead(floor.transcript.tables[table.id])
        if small:
            text = prompt("evidence.whole", profile=text, rows=sql.with_bars(table.text)).text
    return replace(table, text=text)
