"""Writes and posts the brief. The moderator who writes it sees only people's words, and no file or page."""

from collections.abc import Mapping, Sequence

from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.brief_changes import author_of, lines_of
from engine.record.speakers import SpeakerRef
from engine.record.turns import Brief
from engine.replay.floor import Floor
from engine.replay.stage import both
from engine.speakers.schema import Answer, Name, Sentence, line, several
from engine.steps.first_answers import answer_blind, who_answers
from engine.steps.materials import read_materials
from engine.steps.options import listed_as, name_options, named_in, same_as
from engine.steps.reply_meanings import Sorted, sort
from engine.steps.research import research_if_asked
from engine.steps.seats import moderator
from engine.steps.team_input import amended, as_said, hear, read_brought, sift, unheard
from engine.text.words import notice
from engine.tools.loop import searches_records


class BriefDraft(Answer):
    decision: str = line("The decision to make, as one short, neutral question.", 140)
    options: list[Name] = several("The options, each a name of one to five words.", 0, 4)
    context: list[Sentence] = several("Facts that the team stated.", 0, 4)
    constraints: list[Sentence] = several("Hard limits that the team stated.", 0, 3)
    out_of_scope: list[Sentence] = several("What the team ruled out.", 0, 2)
    criteria: list[Name] = several("What the choice should be judged by, most important first.", 1, 4)
    assumptions: list[Sentence] = several("A missing fact that would change the answer, as an assumption.", 0, 1)
    leaning: list[Sentence] = several("Any words that show which answer someone wants, copied exactly.", 0, 4)
    topics: list[Name] = several("Other words for the subject, in English, to find this decision by later.", 0, 5)


async def write_brief(
    floor: Floor, first: Sequence[SpeakerRef] = (), *, positions: int = 2, own_research: bool = False
) -> Brief:
    """Posts a brief with at least this many options, while the models in `first` give their first answers.

    Then it searches the web if the asker wanted that, unless the mode does its `own_research`.
    """
    await gather_input(floor)
    if first:
        draft, _ = await both(draft_brief(floor), answer_blind(floor, who_answers(floor, first)))
    else:
        draft = await draft_brief(floor)
    brief = await settle_brief(floor, draft, positions)
    if not own_research:
        await research_if_asked(floor)
    return brief


async def gather_input(floor: Floor, step: str = "brief") -> None:
    """Reads the material, and what the team added before the start. Chatter reaches no speaker."""
    await read_materials(floor)
    transcript, inherited = floor.transcript, floor.debate.recalled.brief or Brief(decision="")
    news = await unheard(floor, step)
    sorting = "early" if step == "brief" else step
    replies = await sort(floor, sorting, [each for each in news if each.message], Brief(decision=""))
    kept = {each.spoke.key: each for each in await sift(floor, sorting, replies)}
    heard = [kept.get(each.key, Sorted(each)) for each in news if each.key in kept or not each.message]
    entered = {change.said for change in inherited.changes}
    floor.early = [each.spoke for each in heard if each.spoke.key not in entered]
    transcript.question = inherited.question or transcript.question
    transcript.early = [*_inherited_lines(floor), *map(as_said, floor.early)]
    transcript.material = joined(transcript.material, await read_brought(floor, step, heard), by="\n")


def _inherited_lines(floor: Floor) -> list[Block]:
    """Returns what the team had added to the debate that this one reopens, as far as it still held."""
    brief = floor.debate.recalled.brief
    if brief is None:
        return []
    return [fenced("team", line, kind=kind) for kind, line in lines_of(brief) if author_of(brief, line)]


def _inherit(draft: Brief, earlier: Brief) -> Brief:
    """Gives the draft the facts as the team had corrected them, so that no old figure comes back."""
    facts = earlier.model_dump(include={"question", "context", "constraints", "assumptions", "disputes"})
    brief = Brief.model_validate(draft.model_dump() | facts)
    brief.changes = [change.model_copy(update={"inherited": True}) for change in earlier.changes]
    brief.options = [option for option in draft.options if not same_as(option, earlier.withdrawn)]
    proposed = [option for option in earlier.choices if author_of(earlier, option)]
    brief.proposed = [option for option in proposed if not same_as(option, brief.options)]
    return brief


async def draft_brief(floor: Floor) -> Brief:
    if posted := floor.debate.last(ev.Briefed):
        return posted.brief  # it stands, whoever has the chair by now
    transcript, chair = floor.transcript, moderator(floor)
    talk = [fenced("team", each.text[-floor.room :]) for each in transcript.library.sources if each.origin == "chat"]
    task = prompt("brief.write", attached=prompt("brief.attached") if transcript.material.text else Block())
    blocks = [joined(transcript.standing, fenced("question", transcript.question)), *talk, *transcript.early, task]
    if transcript.early:
        blocks.append(prompt("team.early"))
    draft = await floor.require("brief", chair, blocks, BriefDraft)
    brief = Brief.model_validate(draft.model_dump())
    if searches_records(floor):  # it was written before anyone had looked, and the records may say otherwise
        brief.assumptions = []
    if chair.speaker.weak:  # it invents constraints, which would then bind the debate
        options = named_in(transcript.question) or draft.options
        brief = Brief(decision=transcript.question, options=options, criteria=draft.criteria)
    earlier = floor.debate.recalled.brief
    return _inherit(brief, earlier) if earlier else brief


async def settle_brief(floor: Floor, draft: Brief, positions: int = 2) -> Brief:
    """Gives the draft what the team said before the start and its real options, and posts it."""
    brief = await amend_draft(floor, draft)
    await name_and_post(floor, brief, positions)
    return brief


async def amend_draft(floor: Floor, draft: Brief) -> Brief:
    """Gives the draft what the team said before the start. A brief that has been posted has that already."""
    heard = await hear(floor, "brief", floor.early, draft)
    floor.transcript.early = [as_said(each.spoke) for each in heard]
    if posted := floor.debate.last(ev.Briefed):
        floor.transcript.first_answers = list(posted.first_answers)
        return draft
    return amended(floor, draft, heard)


async def name_and_post(floor: Floor, brief: Brief, positions: int = 2) -> None:
    """Has the moderator name the options, and posts the brief."""
    if not floor.debate.last(ev.Briefed):
        set_options(brief, await name_options(floor, brief.choices, positions))
    await post_brief(floor, brief)


def set_options(brief: Brief, options: list[str]) -> None:
    """Puts these in place of the draft's options. A person's proposal that is not among them stays listed."""
    standing = [option for option in brief.proposed if option not in brief.withdrawn]
    brief.options = options
    brief.proposed = [option for option in standing if not listed_as(option, options)]
    brief.withdrawn = []


async def post_brief(floor: Floor, brief: Brief, not_argued: Mapping[str, str] | None = None) -> None:
    floor.transcript.brief = brief
    if weak := floor.debate.weak_model:
        floor.notices.append(notice("brief.weak", model=str(weak)))
    briefed = ev.Briefed(step="brief", brief=brief, first_answers=floor.transcript.first_answers)
    briefed.not_argued = dict(not_argued or {})
    await floor.post(briefed)
