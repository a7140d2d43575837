"""Answers a question about a finished debate, from its record alone."""

from collections.abc import Sequence

from engine.prompts import fenced, joined, prompt
from engine.record import events as ev
from engine.record.decision_text import account
from engine.record.sections import Paragraph, Section
from engine.record.writer import Writer
from engine.replay.floor import Floor
from engine.replay.stage import DebateFailed
from engine.replay.transcript import Heard
from engine.speakers.schema import Answer, line
from engine.steps.seats import moderator
from engine.text.dates import weekday_of
from engine.text.markdown import markdown
from engine.text.words import notice


class FollowUp(Answer):
    kind_of_step = "answer"
    answer: str = line("The answer, in at most four sentences.", 600)
    in_record: bool = True


async def answer_follow_up(floor: Floor, asked: ev.FollowUpAsked) -> None:
    recall(floor)
    step, decided = f"follow-up:{asked.key}", fenced("team", account(floor.debate), kind="votes and outcome")
    task = joined(decided, fenced("question", asked.text), prompt("judge.follow_up"))
    phase = floor.debate.phase
    sections: list[Section]
    try:
        reply = await floor.require(step, moderator(floor), floor.transcript.blocks(task), FollowUp)
    except DebateFailed as failed:
        sections = [Paragraph(text=failed.failures[0].notice)]
    else:
        if floor.debate.phase != phase:  # the vote closed meanwhile, so the answer may be untrue already
            return await answer_follow_up(Floor(floor.journal, floor.stage, from_the_top=False), asked)
        sections = [Paragraph(text=reply.answer)]
        if not reply.in_record:
            sections.append(Paragraph(text=notice("after.not_in_record"), role="aside"))
    await floor.journal.append(ev.FollowUpAnswered(key=step, asked=asked.key, sections=sections))


def recall(floor: Floor, but_for: Sequence[ev.PersonSpoke] = ()) -> None:
    """Fills the transcript from the journal of a debate that has ended."""
    debate, transcript = floor.debate, floor.transcript
    transcript.brief = debate.brief or transcript.brief
    transcript.add_results(debate.tool_results)
    for closed in debate.rounds:
        transcript.entries.append(Heard(closed.number, [speech.model_copy(deep=True) for speech in closed.speeches]))
    transcript.restore(debate.claims.values())
    for each in debate.additions:
        if each not in but_for:
            transcript.entries.append(fenced("team", each.text, by=str(each.by), written=weekday_of(each.at)))
    if debate.verdict:
        transcript.entries.append(fenced("answer", debate.verdict.answer))
        transcript.entries.append(fenced("verdict", markdown(Writer(debate).verdict(debate.verdict))))
