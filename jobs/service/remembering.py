"""What a new debate is told that nobody typed for it: standing facts, and past decisions."""

import asyncio
import logging

from engine.record import ballots
from engine.record.account import account
from engine.record.events import Opened
from engine.record.sources import Material, for_storage
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.starting import NewDebate
from engine.text.parts import moment
from engine.text.plain import clip
from engine.text.words import notice
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.service.audience import Audience
from jobs.service.decisions import headline
from jobs.service.standing import facts_here
from jobs.service.subjects import named_in, topic
from jobs.storage.parsing import Unreadable

MOST_PAST = 3
MOST_COMPARED = 20
MOST_SEARCHABLE = 30
LEAST_SHARED = 2  # words
log = logging.getLogger(__name__)


async def remember(runtime: Runtime, actor: Actor, new: NewDebate) -> None:
    """Gives the debate copies, which stay as they are whatever becomes of the originals."""
    opened, audience = new.opened, Audience(actor)
    facts = await facts_here(runtime, actor, audience)
    opened.standing = facts.all
    if facts.withheld:
        opened.notes.append(notice("material.facts_withheld"))

    past = await _past_decisions(runtime, opened, audience)
    materials = [_as_material(debate, await runtime.link(debate)) for debate in past]
    sources, texts = for_storage(materials, after=len(opened.materials))
    opened.materials += sources
    new.texts.update(texts)

    others = await _searchable(runtime, opened, audience, shown={debate.id for debate in past})
    opened.archive, texts = for_storage(_as_material(debate, "") for debate in others)
    new.texts.update(texts)


async def _searchable(runtime: Runtime, opened: Opened, audience: Audience, shown: set[str]) -> list[Debate]:
    """Other decisions for speakers to search: first those that share a word with the question, then the newest."""
    indexes, workspace = runtime.indexes, opened.workspace
    near = await indexes.search(workspace, " ".join(topic(opened.question)), at_least=1)
    entries = list(dict.fromkeys([*near[:MOST_COMPARED], *await indexes.newest(workspace, "all", MOST_SEARCHABLE)]))
    decided = [each for each in await indexes.in_phase(workspace, entries, "decided") if each.debate not in shown]
    visible = [each for each in decided[: 2 * MOST_SEARCHABLE] if await audience.sees(each.channel)]
    found = await asyncio.gather(*(_find(runtime, workspace, each.debate) for each in visible[:MOST_SEARCHABLE]))
    return [debate for debate in found if debate and (outcome := ballots.outcome(debate)) and outcome.choice]


async def _past_decisions(runtime: Runtime, opened: Opened, audience: Audience) -> list[Debate]:
    reopened = await _reopened(runtime, opened)
    past = {reopened.id: reopened} if reopened else {}
    words = topic(opened.question)
    entries = await runtime.indexes.search(opened.workspace, " ".join(words), at_least=LEAST_SHARED)
    for entry in (await runtime.indexes.in_phase(opened.workspace, entries, "decided"))[:MOST_COMPARED]:
        if len(past) == MOST_PAST:
            break
        debate = await _find(runtime, opened.workspace, entry.debate)
        if debate and _is_related(words, debate) and await audience.sees(debate.opened.channel):
            past[debate.id] = debate
    return list(past.values())


async def _reopened(runtime: Runtime, opened: Opened) -> Debate | None:
    """The debate that this one reopens, past any that stopped before a verdict."""
    while opened.parent and (parent := await _find(runtime, opened.workspace, opened.parent)):
        if parent.verdict:
            return parent
        opened = parent.opened
    return None


async def _find(runtime: Runtime, workspace: str, debate_id: str) -> Debate | None:
    try:
        return await runtime.store.find(workspace, debate_id)
    except Unreadable as unreadable:
        log.warning("not compared with a new question: %s", unreadable, extra={"debate": debate_id})
        return None


def _is_related(words: list[str], debate: Debate) -> bool:
    """The team chose something, and the two share at least half the topic of the shorter question."""
    outcome = ballots.outcome(debate)
    if not outcome or not outcome.choice:
        return False
    shared = len(named_in(words, headline(debate)))
    return shared >= LEAST_SHARED and 2 * shared >= min(len(words), len(topic(debate.question)))


def _as_material(debate: Debate, url: str) -> Material:
    verdict = debate.verdict
    assert verdict
    lines = [
        f"An earlier debate of this team, opened {moment(debate.opened.at).text}. Things may have changed since.",
        f"Question: {clip(debate.corrected_question, 500)}",
        f"The models recommended {Writer(debate).recommendation(verdict)}",
        *(f"Reason: {reason}" for reason in verdict.reasons),
        *(f"Condition: {condition}" for condition in verdict.conditions),
        account(debate),
    ]
    return Material(clip(debate.corrected_question, 80), "decision", "\n".join(lines), url)
