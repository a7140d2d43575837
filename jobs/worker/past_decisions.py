"""The standing facts and past decisions that a debate draws on, as far as its readers may see them now."""

import asyncio
import logging

from engine.record import ballots
from engine.record import events as ev
from engine.record.decision_text import summary
from engine.record.events import Opened
from engine.record.sources import REFERENCE, Material, Source
from engine.record.standing_facts import EVERYWHERE, FactRef
from engine.record.state import Debate, headline
from engine.text.plain import clip
from engine.text.subjects import named_in, topic
from engine.text.words import notice
from jobs.audience import Audience
from jobs.runtime import Runtime
from jobs.storage.indexes import IndexEntry
from jobs.storage.journal_lines import Unreadable
from jobs.worker.standing_facts import facts_for

MOST_PAST = 3
MOST_COMPARED = 20
MOST_SEARCHABLE = 30
LEAST_SHARED = 2  # words
log = logging.getLogger(__name__)


async def recall(runtime: Runtime, debate: Debate) -> ev.Recalled | None:
    """Finds the standing facts and past decisions for a debate that is about to begin. None if there are none."""
    await runtime.store.upgrade(debate.workspace)
    recalled = ev.Recalled()
    audience = runtime.readers_of(debate)
    opened = debate.opened
    facts, past, can_search = await asyncio.gather(
        facts_for(runtime, debate.workspace, opened.room, audience),
        _past_decisions(runtime, debate, audience),
        _can_search(runtime, debate, audience),
    )
    recalled.facts = [FactRef(id=fact.id, revision=fact.revision) for fact in facts.all]
    recalled.notes = [notice("material.facts_withheld")] if facts.withheld else []
    recalled.can_search = bool(can_search - {each.id for each in past})
    places = {EVERYWHERE} if facts.of_workspace else set()
    for number, other in enumerate(past, 1):
        places |= _places_of(other)
        source = Source(id=f"D{number}", title=_title_of(other), origin="decision", digest=REFERENCE + other.id)
        source.url = await runtime.link(other)
        source.characters = len(summary(other))
        recalled.decisions.append(source)
        is_reopened = other.id == opened.parent and other.question == debate.question
        if is_reopened and other.brief and other.brief.changes:
            recalled.brief = other.brief
    recalled.places = sorted(places)
    return recalled if recalled.facts or recalled.notes or past or recalled.can_search else None


async def searchable(runtime: Runtime, debate: Debate) -> list[Material]:
    """The past decisions that speakers may search, besides those that they are shown."""
    audience = runtime.readers_of(debate)
    found = []
    shown = {source.debate for source in debate.recalled.decisions}
    entries = [each for each in await _candidates(runtime, debate) if each.debate not in shown]
    for other in await asyncio.gather(*(_drawable(runtime, debate, each, audience) for each in entries)):
        if other and _is_decided(other):
            places = sorted(_places_of(other))
            found.append(Material(_title_of(other), "decision", summary(other), id=other.id, places=places))
    return found[:MOST_SEARCHABLE]


async def text_of(runtime: Runtime, debate: Debate, source: Source) -> str:
    """A past decision as it stands now."""
    other = await find_readable(runtime, debate.workspace, source.debate) if source.debate else None
    return summary(other) if other else "This debate has been deleted."


async def find_readable(runtime: Runtime, workspace: str, debate_id: str) -> Debate | None:
    """The debate, or None if it is gone or cannot be read."""
    try:
        return await runtime.store.find(workspace, debate_id)
    except Unreadable as unreadable:
        log.warning("passed over: %s", unreadable, extra={"debate": debate_id})
        return None


async def _candidates(runtime: Runtime, debate: Debate) -> list[IndexEntry]:
    """Decided debates: first those that share a word with the question, then the newest."""
    indexes = runtime.indexes
    workspace = debate.workspace
    near = await indexes.search(workspace, " ".join(topic(debate.question)), at_least=1)
    entries = list(dict.fromkeys([*near[:MOST_COMPARED], *await indexes.newest(workspace, "all", MOST_SEARCHABLE)]))
    return (await indexes.in_phase(workspace, entries, "decided"))[: 2 * MOST_SEARCHABLE]


async def _can_search(runtime: Runtime, debate: Debate, audience: Audience) -> set[str]:
    """The ids of a few decisions that the readers may see: enough to tell whether there are more than are shown."""
    found: set[str] = set()
    for entry in sorted(await _candidates(runtime, debate), key=lambda entry: entry.channel != debate.opened.channel):
        if len(found) <= MOST_PAST and await audience.surely_sees(entry.channel):
            found.add(entry.debate)
    return found


async def _past_decisions(runtime: Runtime, debate: Debate, audience: Audience) -> list[Debate]:
    past = {}
    reopened = await _reopened(runtime, debate.opened)
    if reopened and await _may_draw_on(reopened, audience):
        past[reopened.id] = reopened
    words = topic(debate.question)
    entries = await runtime.indexes.search(debate.workspace, " ".join(words), at_least=LEAST_SHARED)
    for entry in (await runtime.indexes.in_phase(debate.workspace, entries, "decided"))[:MOST_COMPARED]:
        if len(past) == MOST_PAST:
            break
        other = await find_readable(runtime, debate.workspace, entry.debate)
        if other and _is_related(words, other) and await _may_draw_on(other, audience):
            past[other.id] = other
    return list(past.values())


async def _drawable(runtime: Runtime, debate: Debate, entry: IndexEntry, audience: Audience) -> Debate | None:
    if entry.debate == debate.id or not await audience.surely_sees(entry.channel):
        return None
    other = await find_readable(runtime, debate.workspace, entry.debate)
    return other if other and await _may_draw_on(other, audience) else None


async def _may_draw_on(other: Debate, audience: Audience) -> bool:
    return not other.weak_model and await audience.surely_sees(*_places_of(other))


async def _reopened(runtime: Runtime, opened: Opened) -> Debate | None:
    """The debate that this one reopens, past any that stopped before a verdict."""
    while opened.parent and (parent := await find_readable(runtime, opened.workspace, opened.parent)):
        if parent.verdict:
            return parent
        opened = parent.opened
    return None


def _is_decided(debate: Debate) -> bool:
    outcome = ballots.outcome(debate)
    return bool(outcome and outcome.choice)


def _is_related(words: list[str], debate: Debate) -> bool:
    """Whether the debate reached a decision, and shares at least half the topic of the shorter question."""
    shared = len(named_in(words, headline(debate)))
    is_near = shared >= LEAST_SHARED and 2 * shared >= min(len(words), len(topic(debate.question)))
    return is_near and _is_decided(debate)


def _places_of(debate: Debate) -> set[str]:
    return {debate.opened.channel, *debate.places}


def _title_of(debate: Debate) -> str:
    return clip(debate.corrected_question, 80)
