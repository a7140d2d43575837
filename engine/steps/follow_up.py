"""Answering a question about a finished debate, from its record alone."""

from engine.prompts import prompt
from engine.record import show
from engine.record.events import FollowUpAnswered, FollowUpAsked, PersonSpoke
from engine.replay.floor import DebateFailed, Floor
from engine.replay.transcript import Heard, fenced
from engine.speakers.schema import Answer, line
from engine.steps.seating import moderator
from engine.text.markdown import markdown
from engine.text.parts import part, prose


class FollowUp(Answer):
    answer: str = line("The answer, in at most four sentences.", 600)
    in_record: bool = True


async def answer(floor: Floor, asked: FollowUpAsked) -> None:
    debate, record = floor.debate, floor.record
    record.brief = debate.brief or record.brief
    record.entries = [Heard(str(each.number), each.speeches) for each in debate.rounds]
    record.entries += [fenced("team", each.text) for each in debate.all(PersonSpoke)]
    if debate.verdict:
        record.entries.append(fenced("verdict", markdown(show.verdict(floor.say, debate.verdict))))
    step, task = f"follow-up:{asked.key}", f"{fenced('question', asked.text)}\n\n{prompt('judge.follow_up')}"
    try:
        reply = await floor.require(step, moderator(floor), record.blocks(task), FollowUp)
        parts = prose("text", reply.answer) + (
            [] if reply.in_record else [part("note", floor.say("after.not_in_record"))]
        )
    except DebateFailed as failed:
        parts = failed.failures[0].parts(floor.say)
    await floor.journal.append(FollowUpAnswered(key=step, asked=asked.key, parts=parts))
