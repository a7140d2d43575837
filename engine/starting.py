"""The first two events of any debate: its question, and its mode with the seats and limits."""

import time

from engine.modes import find_mode, recommended
from engine.record.events import Lineup, ModeChosen, Opened
from engine.record.options import LONGEST_QUESTION, Limits, Options
from engine.record.sources import Materials
from engine.text.parts import URL
from engine.text.plain import clean, language_of
from engine.text.secrets import redact
from engine.text.words import Refusal, Words

MOST_LINKS = 8


def checked_question(question: str) -> str:
    text = clean(question).strip()
    if len(text) > LONGEST_QUESTION:
        raise Refusal("refusal.long_question", length=f"{len(text):,}", limit=f"{LONGEST_QUESTION:,}")
    if not any(char.isalnum() for word in text.split() if word[0] not in "@#" for char in word):
        raise Refusal("refusal.no_question")
    return text


def open_debate(question: str, options: Options, materials: Materials | None = None) -> Opened:
    """Checks the question, and takes secrets out of it before anything is stored."""
    text, removed = redact(checked_question(question))
    materials, language = materials or Materials(), language_of(text)
    say, notes = Words(language), list(materials.notes)
    notes += [say("material.secrets", name=say("material.question"), count=removed)] if removed else []
    if options.voters and options.quorum and options.quorum > len(options.voters):
        raise Refusal("refusal.quorum", quorum=options.quorum, voters=len(options.voters))
    if options.mode:
        options = options.model_copy(update={"mode": find_mode(options.mode).name})
    options = options.model_copy(update={"arguments": redact(clean(options.arguments))[0]})
    links = list(dict.fromkeys([*materials.links, *URL.findall(text)]))
    notes += [say("material.many_links", limit=MOST_LINKS)] if len(links) > MOST_LINKS else []
    sources = [each.model_copy(update={"id": f"S{number}"}) for number, each in enumerate(materials.sources, 1)]
    return Opened(
        question=text, language=language, options=options, materials=sources, links=links[:MOST_LINKS], notes=notes
    )


def plan(opened: Opened, lineup: Lineup, name: str | None, limits: Limits | None = None) -> ModeChosen:
    """Raises a Refusal that names what the mode lacks."""
    if not lineup.models:
        raise Refusal("refusal.no_models")
    mode, options = find_mode(name) if name else recommended(lineup), opened.options
    mode.require(lineup)
    if options.rounds and options.rounds > mode.most_rounds and not mode.fixed_rounds:
        raise Refusal("refusal.rounds", mode=mode.name, limit=mode.most_rounds)
    rounds = mode.rounds if mode.fixed_rounds else options.rounds or mode.rounds
    start_at = time.time() + options.wait if options.wait else 0
    return ModeChosen(
        mode=mode.name, version=mode.version, rounds=rounds, lineup=lineup, limits=limits or Limits(), start_at=start_at
    )
