"""The brief, and what the team adds to it. Only people's words reach the moderator who writes it."""

import re

from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.sections import Section, listing
from engine.record.turns import Brief
from engine.replay.floor import Floor
from engine.speakers.schema import Answer, Name, Sentence, line, several
from engine.steps.reading import read_materials
from engine.steps.seating import moderator
from engine.text.plain import clip, fold
from engine.text.words import notice

MOST_SIDES = 4
_EITHER = re.compile(
    r"((?:[^\s,]+, ){0,2}\S+),?\s+(?:or|vs\.?|versus|아니면|또는)\s+(?:an? |the )?(\S+)", re.IGNORECASE
)


class BriefDraft(Answer):
    decision: str = line("The decision to make, as one neutral question.")
    options: list[Name] = several("The positions to argue, each a name of one to five words.", 0, 4)
    context: list[Sentence] = several("Facts that the team stated.", 0, 4)
    constraints: list[Sentence] = several("Hard limits that the team stated.", 0, 3)
    out_of_scope: list[Sentence] = several("What the team ruled out.", 0, 2)
    criteria: list[Name] = several("What the choice should be judged by, most important first.", 1, 4)
    assumptions: list[Sentence] = several("A missing fact that would change the answer, as an assumption.", 0, 1)
    leaning: list[Sentence] = several("Which answer the asker seems to want, if they showed one.", 0, 1)


class Positions(Answer):
    options: list[Name] = several("Each a name of one to five words.", 2, 4)


async def write_brief(floor: Floor, *, positions: int = 2) -> Brief:
    """Writes and posts the brief, with at least this many positions to argue."""
    await read_materials(floor)
    early = await _unheard(floor, "brief")
    posted = floor.debate.last(ev.Briefed)  # it stands, whoever has the chair by now
    brief = posted.brief if posted else await _draft(floor, early, positions)
    await post_brief(floor, brief)
    return brief


async def post_brief(floor: Floor, brief: Brief) -> None:
    floor.transcript.brief = brief
    lineup = floor.plan.lineup
    if weak := next((each for each in [*lineup.models, *lineup.named] if each.weak), None):
        floor.notices.append(notice("brief.weak", model=str(weak)))
    await floor.post(ev.Briefed(step="brief", brief=brief))


async def listen(floor: Floor, step: str) -> None:
    """Brings in what the team added since the last round. A changed constraint changes the brief on record."""
    while news := await _unheard(floor, step):
        added = [fenced("team", each.text, kind=each.kind, test_of=each.claim) for each in news]
        floor.transcript.entries.append(joined(*added, prompt("brief.news"), by="\n"))
        floor.notices.append(notice("round.heard", names=list(dict.fromkeys(str(each.by) for each in news))))
        if not (changes := [each.text for each in news if each.kind == "constraint"]):
            return
        heard = floor.debate.all(ev.PersonSpoke)[: floor.transcript.heard]
        constraints = [*floor.transcript.brief.constraints, *(each.text for each in heard if each.kind == "constraint")]
        brief = floor.transcript.brief.model_copy(update={"constraints": list(dict.fromkeys(constraints))})
        sections: list[Section] = [listing(notice("brief.new_constraints"), *changes)]
        step += ":amended"  # the post fixes what was heard so far, so anything later needs a step of its own
        await floor.post(ev.Reported(step=step, title=notice("brief.amended"), sections=sections, brief=brief))


async def _unheard(floor: Floor, step: str) -> list[ev.PersonSpoke]:
    spoken, before = floor.debate.all(ev.PersonSpoke), floor.transcript.heard
    floor.transcript.heard = await floor.remember(f"{step}:heard", len(spoken))
    return spoken[before : floor.transcript.heard]


async def _draft(floor: Floor, early: list[ev.PersonSpoke], positions: int) -> Brief:
    transcript, chair = floor.transcript, moderator(floor)
    talk = [each.text[-6_000:] for each in transcript.library.sources if each.origin == "chat"]
    said = [fenced("team", text) for text in [*talk, *(each.text for each in early)]]
    attached = prompt("brief.attached") if transcript.material.text else Block()
    wanted = prompt("brief.three" if positions == 3 else "brief.two")
    task = prompt("brief.write", positions=wanted, attached=attached)
    draft = await floor.require("brief", chair, [fenced("question", transcript.question), *said, task], BriefDraft)
    brief = Brief.model_validate(draft.model_dump())
    if chair.speaker.weak:  # it invents constraints, which would then bind the debate
        options = _named_in(transcript.question) or draft.options
        brief = Brief(decision=transcript.question, options=options, criteria=draft.criteria)
    brief.options = await _options(floor, brief.options, positions)
    brief.constraints += [each.text for each in early if each.kind == "constraint"]
    return brief


async def _options(floor: Floor, drafted: list[str], positions: int) -> list[str]:
    transcript, given = floor.transcript, floor.options.choices
    options = _distinct(given or drafted)
    if len(options) < 2 and transcript.material.text:
        # Files and pages may suggest positions. They never reach the rest of the brief.
        blocks = [fenced("question", transcript.question), transcript.material, prompt("brief.positions")]
        if found := await floor.ask("positions", moderator(floor), blocks, Positions):
            options = _distinct(found.options)
    if len(options) < 2:
        options = _named_in(transcript.question) or [floor.say("brief.yes"), floor.say("brief.no")]
    if len(options) < positions and not given:
        options.append(floor.say("brief.third_way"))
    if spare := options[MOST_SIDES:]:
        floor.notices.append(notice("brief.not_argued", options=spare))
    return options[:MOST_SIDES]


def _distinct(options: list[str]) -> list[str]:
    # Quotation marks go, because an option becomes an enum value and strict schemas refuse them there.
    names = [clip(option.replace('"', "”").replace("\\", "/"), 80) for option in options]
    return list({fold(name): name for name in names if name}.values())


def _named_in(question: str) -> list[str]:
    """The words around an "or", for when the moderator could not name the options."""
    match = _EITHER.search(question)
    options = _distinct([word.strip("?!,.“”„\"'") for word in ", ".join(match.groups()).split(", ")]) if match else []
    return options if len(options) > 1 else []
