"""The brief, and what the team adds to it. Only people's words reach the moderator who writes it."""

import re

from engine.prompts import prompt
from engine.record import show
from engine.record.events import PersonSpoke, RoundClosed
from engine.record.turns import Brief, Name
from engine.replay.floor import Floor
from engine.replay.transcript import fenced
from engine.speakers.schema import Answer, several
from engine.steps.reading import read_materials
from engine.steps.seating import moderator
from engine.text.parts import section
from engine.text.plain import clip, fold

MOST_SIDES = 4
_EITHER = re.compile(
    r"((?:[^\s,]+, ){0,2}\S+),?\s+(?:or|vs\.?|versus|아니면|또는)\s+(?:an? |the )?(\S+)", re.IGNORECASE
)


class Positions(Answer):
    options: list[Name] = several("Each a name of one to five words.", 2, 4)


async def write_brief(floor: Floor, *, positions: int = 2) -> Brief:
    """Writes and posts the brief, with at least this many positions to argue."""
    record, given = floor.record, floor.options.choices
    await read_materials(floor)
    early = await _unheard(floor, "brief")
    talk = [fenced("team", each.text[-6_000:]) for each in floor.debate.opened.materials if each.origin == "chat"]
    attached = prompt("brief.attached") if record.material else ""
    wanted = prompt("brief.three" if positions == 3 else "brief.two")
    task = prompt("brief.write", positions=wanted, attached=attached)
    blocks = [fenced("question", record.question), *talk, *(fenced("team", each.text) for each in early), task]
    brief = await floor.require("brief", moderator(floor), blocks, Brief)
    if moderator(floor).speaker.weak:  # it invents constraints, which would then bind the debate
        brief = Brief(
            decision=record.question, options=_named_in(record.question) or brief.options, criteria=brief.criteria
        )
    options = _distinct(given or brief.options)
    if len(options) < 2 and record.material:
        # Files and pages may suggest positions. They never reach the rest of the brief.
        blocks = [fenced("question", record.question), record.material, prompt("brief.positions")]
        found = await floor.ask("positions", moderator(floor), blocks, Positions)
        options = _distinct(found.options) if found else options
    if len(options) < 2:
        options = _named_in(record.question) or [floor.say("brief.yes"), floor.say("brief.no")]
    if len(options) < positions and not given:
        options.append(floor.say("brief.third_way"))
    if spare := options[MOST_SIDES:]:
        floor.notices.append(floor.say("brief.not_argued", options=", ".join(spare)))
    brief.options = options[:MOST_SIDES]
    brief.constraints += [each.text for each in early if each.kind == "constraint"]
    await post_brief(floor, brief)
    return brief


async def post_brief(floor: Floor, brief: Brief) -> None:
    floor.record.brief = brief
    lineup = floor.plan.lineup
    if weak := next((each for each in [*lineup.models, *lineup.named] if each.weak), None):
        floor.notices.append(floor.say("brief.weak", model=str(weak)))
    parts = show.brief(floor.say, brief)
    await floor.post(RoundClosed(step="brief", title=floor.say("brief.title"), parts=parts, brief=brief))


async def listen(floor: Floor, step: str) -> None:
    """Brings in what the team added since the last round. A changed constraint changes the brief on record."""
    if not (news := await _unheard(floor, step)):
        return
    lines = [f"({each.kind}{f' of the test for {each.claim}' if each.claim else ''}) {each.text}" for each in news]
    floor.record.entries.append("\n".join([*(fenced("team", line) for line in lines), prompt("brief.news")]))
    floor.notices.append(floor.say("round.heard", names=", ".join(dict.fromkeys(str(each.by) for each in news))))
    if changes := [each.text for each in news if each.kind == "constraint"]:
        heard = floor.debate.all(PersonSpoke)[: floor.record.heard]
        constraints = [*floor.record.brief.constraints, *(each.text for each in heard if each.kind == "constraint")]
        brief = floor.record.brief.model_copy(update={"constraints": list(dict.fromkeys(constraints))})
        parts = section(floor.say("brief.new_constraints"), changes)
        await floor.post(
            RoundClosed(step=f"{step}:amended", title=floor.say("brief.amended"), parts=parts, brief=brief)
        )


async def _unheard(floor: Floor, step: str) -> list[PersonSpoke]:
    spoken, before = floor.debate.all(PersonSpoke), floor.record.heard
    floor.record.heard = await floor.remember(f"{step}:heard", len(spoken))
    return spoken[before : floor.record.heard]


def _distinct(options: list[str]) -> list[str]:
    # Quotation marks go, because an option becomes an enum value and strict schemas refuse them there.
    names = [clip(option.replace('"', "”").replace("\\", "/"), 80) for option in options]
    return list({fold(name): name for name in names if name}.values())


def _named_in(question: str) -> list[str]:
    """The words around an "or", for when the moderator could not name the options."""
    match = _EITHER.search(question)
    options = _distinct([word.strip("?!,.“”„\"'") for word in ", ".join(match.groups()).split(", ")]) if match else []
    return options if len(options) > 1 else []
