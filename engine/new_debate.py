"""The first two events of any debate: its question, and its mode with the seats and limits."""

from dataclasses import dataclass

from engine import clock
from engine.modes import find_mode, recommended, require
from engine.modes.options import checked_options
from engine.record.events import ArgumentRead, ModeChosen, Opened
from engine.record.options import LONGEST_QUESTION, Limits, Options
from engine.record.sources import MOST_LINKS, Materials, Texts, for_storage
from engine.record.speakers import Lineup
from engine.text.addresses import URL
from engine.text.plain import clean, language_of
from engine.text.secrets import redact
from engine.text.words import Refusal, notice


def checked_question(question: str) -> str:
    text = clean(question).strip()
    if len(text) > LONGEST_QUESTION:
        raise Refusal("refusal.long_question", length=f"{len(text):,}", limit=f"{LONGEST_QUESTION:,}")
    if not any(char.isalnum() for word in text.split() if word[0] not in "@#" for char in word):
        raise Refusal("refusal.no_question")
    return text


@dataclass(frozen=True)
class NewDebate:
    """A debate that is not stored yet."""

    opened: Opened
    texts: Texts
    argument: ArgumentRead | None = None  # if the debate that it reopens has read its conversation


def open_debate(question: str, options: Options, materials: Materials | None = None) -> NewDebate:
    """Checks the question and the options, and takes secrets out of them before anything is stored."""
    text, removed = redact(checked_question(question))
    materials = materials or Materials()
    notes = list(materials.notes)
    if removed:
        notes.append(notice("material.secrets", name=notice("material.question"), count=removed))
    links = list(dict.fromkeys([*materials.links, *URL.findall(text)]))
    if len(links) > MOST_LINKS:
        notes.append(notice("material.many_links", limit=MOST_LINKS))
    sources, texts = for_storage(materials.sources)
    opened = Opened(
        question=text,
        language=language_of(text),
        options=checked_options(options),
        materials=sources,
        links=links[:MOST_LINKS],
        notes=notes,
    )
    return NewDebate(opened, texts)


def plan(opened: Opened, lineup: Lineup, name: str | None, limits: Limits | None = None) -> ModeChosen:
    """Chooses the mode, seats and limits. Raises a Refusal that names what the mode lacks."""
    if not lineup.models:
        raise Refusal("refusal.no_models")
    mode, options = find_mode(name) if name else recommended(lineup), opened.options
    require(mode, lineup)
    if options.rounds and options.rounds > mode.most_rounds and not mode.fixed_rounds:
        raise Refusal("refusal.rounds", mode=mode.name, limit=mode.most_rounds)
    rounds = mode.rounds if mode.fixed_rounds else options.rounds or mode.rounds
    start_at = clock.now() + options.wait if options.wait else 0
    return ModeChosen(
        mode=mode.name,
        version=mode.version,
        rounds=rounds,
        lineup=lineup,
        limits=limits or Limits(),
        start_at=start_at,
        checks_back=mode.checks_back,
    )
