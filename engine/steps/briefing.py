"""The brief, and what the team adds to it. Only people's words reach the moderator who writes it."""

from collections.abc import Sequence

from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.sections import Section, listing
from engine.record.speakers import SpeakerRef
from engine.record.turns import Brief
from engine.replay.floor import Floor
from engine.replay.stage import both
from engine.speakers.schema import Answer, Name, Sentence, line, several
from engine.steps.first_answers import answer_blind, answering
from engine.steps.options import name_options, named_in
from engine.steps.reading import read_materials
from engine.steps.seating import moderator
from engine.text.words import notice


class BriefDraft(Answer):
    decision: str = line("The decision to make, as one short, neutral question.", 140)
    options: list[Name] = several("The options, each a name of one to five words.", 0, 4)
    context: list[Sentence] = several("Facts that the team stated.", 0, 4)
    constraints: list[Sentence] = several("Hard limits that the team stated.", 0, 3)
    out_of_scope: list[Sentence] = several("What the team ruled out.", 0, 2)
    criteria: list[Name] = several("What the choice should be judged by, most important first.", 1, 4)
    assumptions: list[Sentence] = several("A missing fact that would change the answer, as an assumption.", 0, 1)
    leaning: list[Sentence] = several("Any words that show which answer someone wants, copied exactly.", 0, 4)


async def write_brief(floor: Floor, first: Sequence[SpeakerRef] = (), *, positions: int = 2) -> Brief:
    """Posts a brief with at least this many positions. Meanwhile the models among `first` give their first answers."""
    await gather_input(floor)
    if not first:
        return await settle_brief(floor, await draft_brief(floor), positions)
    draft, _ = await both(draft_brief(floor), answer_blind(floor, answering(floor, first)))
    return await settle_brief(floor, draft, positions)


async def gather_input(floor: Floor) -> None:
    """Reads the material, and what the team added before the start."""
    await read_materials(floor)
    floor.transcript.early = [_added(each) for each in await _unheard(floor, "brief")]


async def draft_brief(floor: Floor) -> Brief:
    if posted := floor.debate.last(ev.Briefed):
        return posted.brief  # it stands, whoever has the chair by now
    transcript, chair = floor.transcript, moderator(floor)
    talk = [fenced("team", each.text[-6_000:]) for each in transcript.library.sources if each.origin == "chat"]
    task = prompt("brief.write", attached=prompt("brief.attached") if transcript.material.text else Block())
    blocks = [fenced("question", transcript.question), *talk, *transcript.early, task]
    draft = await floor.require("brief", chair, blocks, BriefDraft)
    brief = Brief.model_validate(draft.model_dump())
    if chair.speaker.weak:  # it invents constraints, which would then bind the debate
        options = named_in(transcript.question) or draft.options
        brief = Brief(decision=transcript.question, options=options, criteria=draft.criteria)
    early = floor.debate.all(ev.PersonSpoke)[: transcript.heard]
    brief.constraints += [each.text for each in early if each.kind == "constraint"]
    return brief


async def settle_brief(floor: Floor, brief: Brief, positions: int = 2) -> Brief:
    """Gives the draft its real options, and posts it."""
    if posted := floor.debate.last(ev.Briefed):
        floor.transcript.first_answers = list(posted.first_answers)
    else:
        brief.options = await name_options(floor, brief.options, positions)
    await post_brief(floor, brief)
    return brief


async def post_brief(floor: Floor, brief: Brief) -> None:
    floor.transcript.brief = brief
    lineup = floor.plan.lineup
    if weak := next((each for each in [*lineup.models, *lineup.named] if each.weak), None):
        floor.notices.append(notice("brief.weak", model=str(weak)))
    await floor.post(ev.Briefed(step="brief", brief=brief, first_answers=floor.transcript.first_answers))


async def listen(floor: Floor, step: str) -> None:
    """Brings in what the team added since the last round. A changed constraint changes the brief on record."""
    while news := await _unheard(floor, step):
        floor.transcript.entries.append(joined(*map(_added, news), prompt("brief.news"), by="\n"))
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


def _added(spoke: ev.PersonSpoke) -> Block:
    return fenced("team", spoke.text, kind=spoke.kind, test_of=spoke.claim)
