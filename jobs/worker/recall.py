"""Finds past debates by their meaning and their words. People and models both search through it."""

import asyncio
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from engine.record import events as ev
from engine.record.decision_text import findable_texts
from engine.record.state import headline
from engine.text.subjects import share_in, subject
from jobs.audience import Audience
from jobs.runtime import Runtime
from jobs.worker.lists import Found, read_visible

COMPARED = 20  # candidates that are read and ranked
LOADING_SECONDS = 8  # that a search waits for the model, which in a quiet team has usually been ended
# The model's cosines. Unrelated texts get about 0.74.
NEAR = 0.79
SURE = 0.84
RELATED = 0.87
WORDS_WORTH = 0.04  # for having all the words, and as much again for having them in the question or options
BEHIND = 0.05  # the best, beyond which a match by meaning alone is dropped


@dataclass(frozen=True)
class Query:
    text: str
    phases: tuple[ev.Phase, ...] = ()  # none: any
    least_closeness: float = NEAR
    words: list[str] | None = None  # by default, the text's subject
    least_terms: int | None = None  # by default, half of those in the words
    topics: tuple[str, ...] = ()  # other words for the subject, which count towards its meaning


async def search(runtime: Runtime, workspace: str, audience: Audience, query: Query, most: int) -> Found:
    """Like `rank`, but first waits a moment for the model."""
    await runtime.store.upgrade(workspace)
    await runtime.meanings.prepare(workspace, LOADING_SECONDS)
    found = await rank(runtime, workspace, audience, query, most)
    if runtime.meanings.embedder and found.closeness is None:
        found.by_words = await runtime.meanings.has_any(workspace)
    return found


async def rank(runtime: Runtime, workspace: str, audience: Audience, query: Query, most: int) -> Found:
    """The `most` best matches that the audience may see. By words alone, unless the model is running.

    The indexes only propose. A debate is ranked on what this audience may read of it, so a match gives nothing away.
    """
    words = " ".join(subject(query.text) if query.words is None else query.words) or query.text
    meant = f"{query.text} {', '.join(query.topics)}".strip()
    by_words, by_meaning = await asyncio.gather(
        runtime.indexes.search(workspace, words, query.least_terms),
        runtime.meanings.closeness(workspace, meant, query.least_closeness),
    )
    entries = list(dict.fromkeys(filter(None, chain(*zip_longest(by_words, by_meaning or ())))))
    if query.phases:
        entries = await runtime.indexes.in_phase(workspace, entries, *query.phases)
    found = await read_visible(runtime, workspace, audience, entries, max(most, COMPARED))

    closeness = {entry.debate: cosine for entry, cosine in (by_meaning or {}).items() if entry.debate not in found.cut}
    best = max((closeness.get(debate.id, 0) for debate in found.debates), default=0)
    has_words = {entry.debate for entry in by_words}
    scores = {}
    sure = set()
    for debate in found.debates:
        cosine = closeness.get(debate.id, 0)
        share = share_in(words, " ".join(findable_texts(debate))) if debate.id in has_words else 0
        if share >= 0.5 or (share and query.least_terms) or (cosine and cosine >= best - BEHIND):
            in_headline = share and share_in(words, headline(debate))
            # Some of the words prove little once the meaning is known, so only all of them count for much.
            scores[debate.id] = max(cosine, NEAR) + WORDS_WORTH * (share**4 + in_headline**4)
        if share == 1 or cosine >= SURE:
            sure.add(debate.id)
    listed = sorted(
        (each for each in found.listed if each.debate.id in scores), key=lambda each: -scores[each.debate.id]
    )
    in_part = bool(listed) and listed[0].debate.id not in sure
    return replace(found, listed=listed[:most], in_part=in_part, closeness=None if by_meaning is None else closeness)
