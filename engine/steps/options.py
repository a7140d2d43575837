"""Names the options of a debate, and matches what models call them."""

import re
from collections.abc import Iterable, Sequence

from engine.prompts import Block, fenced, joined, prompt
from engine.record.brief_changes import wanted_options
from engine.replay.floor import Floor
from engine.speakers.schema import Answer, Name, several
from engine.steps.seats import moderator
from engine.text.plain import clip, fold
from engine.text.words import notice

MOST_SIDES = 4
_EITHER = re.compile(
    r"((?:[^\s,]+, ){0,2}\S+),?\s+(?:or|vs\.?|versus|아니면|또는)\s+(?:an? |the )?(\S+)", re.IGNORECASE
)


class Positions(Answer):
    options: list[Name] = several("Each a name of one to six words.", 2, 4)
    picks: list[Name] = several(
        "For each numbered answer, in order: the exact name of the option that it recommends.", 0, 8
    )


async def name_options(floor: Floor, drafted: list[str], positions: int) -> list[str]:
    """Returns at least `positions` options, from the asker's and the first answers'. Notes each answer's choice."""
    transcript = floor.transcript
    brought = joined(transcript.conversation, transcript.material)
    found = Positions()
    if transcript.first_answers or (len(distinct(floor.options.choices or drafted)) < 2 and brought.text):
        # Answers, files and pages may suggest options. They never reach the rest of the brief.
        read = transcript.first_answer_blocks() if transcript.first_answers else brought
        blocks = [fenced("question", transcript.question), read, naming_task(floor, drafted, positions)]
        found = await floor.require("positions", moderator(floor), blocks, Positions)
    return settle_options(floor, drafted, found, positions)


def naming_task(floor: Floor, drafted: list[str], positions: int = 2) -> Block:
    """Builds the task that `Positions` answers."""
    given = distinct(floor.options.choices)
    wanted = prompt("brief.fixed") if given else prompt("brief.three" if positions == 3 else "brief.two")
    return prompt("brief.positions", named=fenced("passage", "\n".join(given or distinct(drafted))), wanted=wanted)


def settle_options(floor: Floor, drafted: list[str], found: Positions, positions: int = 2) -> list[str]:
    """Returns the options that a model named, made up to `positions` if need be. Notes each first answer's choice."""
    transcript = floor.transcript
    given = distinct(floor.options.choices)
    options = given or distinct(drafted)
    if not given and len(distinct(found.options)) > 1 and not (moderator(floor).speaker.weak and len(options) > 1):
        options = distinct(found.options)
    if len(options) < 2:
        options = named_in(transcript.question) or [floor.say("brief.yes"), floor.say("brief.no")]
    if len(options) < positions and not given:
        options.append(floor.say("brief.third_way"))
    if spare := options[MOST_SIDES:]:
        floor.notices.append(notice("brief.not_argued", options=spare))
    for answer, pick in zip(transcript.first_answers, found.picks, strict=False):
        answer.choice = same_as(pick, options[:MOST_SIDES])
    return options[:MOST_SIDES]


def listed_as(proposed: str, options: Sequence[str]) -> str:
    """Returns the option that a person's proposal stands under, perhaps with a longer name, or an empty string."""
    words = set(fold(proposed).split())
    longer = (option for option in options if words <= set(fold(option).split()))
    return same_as(proposed, options) or next(longer, "")


def course(floor: Floor, name: str, known: Sequence[str]) -> str:
    """Returns the known option that a model means, or else a new one. If the options were fixed, no new one is made."""
    if floor.options.choices:
        return same_as(name, known)
    return same_as(name, known) or "".join(distinct([name]))


def same_as(name: str, options: Iterable[str]) -> str:
    """Returns the option with this name, ignoring case and quotation marks, or an empty string."""
    return next((option for option in options if _bare(option) == _bare(name)), "")


def twins_among(floor: Floor, options: Sequence[str], pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Maps each option that only renames another to the first of its names in `options`.

    `pairs` are names that a model calls one course. Two options that the debate began with are never merged.
    """
    brief = floor.transcript.brief
    fixed = {*brief.options} - {*wanted_options(brief)} | {*floor.options.choices}
    names = {option: {option} for option in options}
    for pair in pairs:
        one, other = (same_as(name, options) for name in pair)
        if one and other and len((merged := names[one] | names[other]) & fixed) < 2:
            names |= dict.fromkeys(merged, merged)
    first = {option: min(names[option], key=options.index) for option in options}
    return {option: kept for option, kept in first.items() if option != kept}


def distinct(options: Iterable[str]) -> list[str]:
    names = [clip(option, 80) for option in options]
    return list({fold(name): name for name in names if name}.values())


def named_in(question: str) -> list[str]:
    """Returns the words around an "or". It serves when the moderator could not name the options."""
    match = _EITHER.search(question)
    options = distinct([word.strip("?!,.“”„\"'") for word in ", ".join(match.groups()).split(", ")]) if match else []
    return options if len(options) > 1 else []


def _bare(name: str) -> str:
    return fold(name).strip(" .*\"'“”")
