"""The standing facts and past decisions that a debate draws on, as far as its readers may see them now."""

import asyncio
import logging
from itertools import compress

from engine.record import ballots
from engine.record import events as ev
from engine.record.decision_text import summary
from engine.record.erasure import erased
from engine.record.events import Opened
from engine.record.sources import REFERENCE, Material, Source
from engine.record.standing_facts import EVERYWHERE, FactRef
from engine.record.state import Debate, headline
from engine.text.plain import clip
from engine.text.subjects import named_in, topic
from engine.text.words import notice
from jobs.audience import Audience
from jobs.runtime import Runtime
from jobs.storage import keys, rewrites
from jobs.storage.journal_lines import Unreadable
from jobs.worker.lists import Found
from jobs.worker.recall import COMPARED, RELATED, Query, rank
from jobs.worker.recall import search as search_record
from jobs.worker.standing_facts import facts_for

MOST_PAST = 3
MOST_FOUND = 5
FEW_CHANNELS = 5
MOST_CHANNELS = 30  # that are asked about, to tell whether there is anything to search
LEAST_SHARED = 2  # words
WAIT_SECONDS = 3  # by which loading the embedding model may delay a debate
log = logging.getLogger(__name__)


async def recall(runtime: Runtime, debate: Debate) -> ev.Recalled | None:
    """Finds the standing facts and past decisions for a debate that is about to begin. None if there are none."""
    await runtime.store.upgrade(debate.workspace)
    recalled = ev.Recalled()
    audience = runtime.readers_of(debate)
    opened = debate.opened
    facts, (past, near), can_search = await asyncio.gather(
        facts_for(runtime, debate.workspace, opened.room, audience),
        _past_decisions(runtime, debate, audience),
        _can_search(runtime, debate, audience),
    )
    recalled.facts = [FactRef(id=fact.id, revision=fact.revision) for fact in facts.all]
    recalled.notes = [notice("material.facts_withheld")] if facts.withheld else []
    recalled.can_search = bool(can_search.union(each.id for each in near) - {each.id for each in past})
    places = {EVERYWHERE} if facts.of_workspace else set()
    for number, other in enumerate(past, 1):
        places |= _places_of(other)
        source = Source(id=f"D{number}", title=_title_of(other), origin="decision", digest=REFERENCE + other.id)
        source.url = await runtime.link(other)
        source.characters = len(summary(other))
        recalled.decisions.append(source)
        is_reopened = other.id == opened.parent and other.question == debate.question
        parent = await _as_erased(runtime, debate.workspace, other.id) if is_reopened else None
        if parent and parent.brief and parent.brief.changes:
            recalled.brief = parent.brief
    recalled.places = sorted(places)
    return recalled if recalled.facts or recalled.notes or past or recalled.can_search else None


async def search(runtime: Runtime, debate: Debate, words: str) -> list[Material]:
    """Finds past decisions for a speaker, besides those that it is shown."""
    audience = runtime.readers_of(debate)
    query = Query(words, ("decided",), least_terms=1)
    found = await search_record(runtime, debate.workspace, audience, query, COMPARED)
    shown = {debate.id, *(source.debate for source in debate.recalled.decisions)}
    others = [other for other in _drawable(found) if other.id not in shown][:MOST_FOUND]
    current = await asyncio.gather(*(_as_erased(runtime, debate.workspace, other.id) for other in others))
    return [
        Material(_title_of(other), "decision", summary(other), id=other.id, places=sorted(_places_of(other)))
        for other in filter(None, current)
    ]


async def text_of(runtime: Runtime, debate: Debate, source: Source) -> str:
    """A past decision as it stands now."""
    other = await _as_erased(runtime, debate.workspace, source.debate) if source.debate else None
    return summary(other) if other else "This debate has been deleted."


async def _as_erased(runtime: Runtime, workspace: str, debate_id: str) -> Debate | None:
    """The debate as it will be once the erasures that it owes are carried out, which happens one debate at a time."""
    owed = rewrites.owed_in(await runtime.store.meta(workspace, debate_id))  # first, as each is forgotten when done
    debate = await find_readable(runtime, workspace, debate_id)
    for erasure in owed:
        if debate and not debate.find(ev.Erased, erasure.key):
            debate = erased(debate, erasure) or debate
    return debate


async def find_readable(runtime: Runtime, workspace: str, debate_id: str) -> Debate | None:
    """The debate, or None if it is gone or cannot be read."""
    try:
        return await runtime.store.find(workspace, debate_id)
    except Unreadable as unreadable:
        log.warning("passed over: %s", unreadable, extra={"debate": debate_id})
        return None


async def _can_search(runtime: Runtime, debate: Debate, audience: Audience) -> set[str]:
    """The ids of some decisions that the readers may see: enough to tell whether there are more than are shown."""
    here = debate.opened.channel
    newest = await runtime.indexes.newest(debate.workspace, "all", 0)
    newest.sort(key=lambda entry: entry.channel != here)
    decided = await runtime.indexes.in_phase(debate.workspace, newest, "decided")
    channels = list(dict.fromkeys(entry.channel for entry in decided))
    found: set[str] = set()
    for batch in (channels[:1] if here in channels else [], channels[:FEW_CHANNELS], channels[:MOST_CHANNELS]):
        if len(found) <= MOST_PAST:
            seen = set(compress(batch, await asyncio.gather(*map(audience.surely_sees, batch))))
            found = {entry.debate for entry in decided if entry.channel in seen}
    return found


async def _past_decisions(runtime: Runtime, debate: Debate, audience: Audience) -> tuple[list[Debate], list[Debate]]:
    """The decisions that the debate is shown, and all that a search for its question finds.

    It waits a moment for the embedding model, which a debate in the terminal does not start.
    """
    past = {}
    reopened = await _reopened(runtime, debate.opened)
    if reopened and await _may_draw_on(reopened, audience):
        past[reopened.id] = reopened
    if debate.workspace != keys.LOCAL:
        await runtime.meanings.prepare(debate.workspace, WAIT_SECONDS)
    words = topic(debate.question)
    query = Query(debate.question, ("decided",), RELATED, words, LEAST_SHARED)
    found = await rank(runtime, debate.workspace, audience, query, COMPARED)
    near = _drawable(found)
    for other in near:
        if other.id in (found.closeness or ()) or _shares_the_topic(words, other):
            past[other.id] = other
    return list(past.values())[:MOST_PAST], near


def _drawable(found: Found) -> list[Debate]:
    return [each for each in found.debates if each.id not in found.cut and not each.weak_model and _is_decided(each)]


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


def _shares_the_topic(words: list[str], debate: Debate) -> bool:
    """Whether the debate shares at least half the topic of the shorter question."""
    shared = len(named_in(words, headline(debate)))
    return shared >= LEAST_SHARED and 2 * shared >= min(len(words), len(topic(debate.question)))


def _places_of(debate: Debate) -> set[str]:
    return {debate.opened.channel, *debate.places}


def _title_of(debate: Debate) -> str:
    return clip(debate.title, 80)
