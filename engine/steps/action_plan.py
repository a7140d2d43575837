"""Writes the steps, conditions and check date for an option that the team chose against the verdict."""

from pydantic import Field

from engine.prompts import fenced, joined, prompt
from engine.record import events as ev
from engine.record.action_plans import quotable
from engine.record.decision import course_of
from engine.record.decision_text import account
from engine.replay.floor import Floor
from engine.replay.stage import DebateFailed
from engine.speakers.schema import Answer, Sentence, several
from engine.steps.follow_up import recall
from engine.steps.seats import moderator


class NextSteps(Answer):
    kind_of_step = "answer"
    steps: list[Sentence] = several("The first things to do, in under 15 words each.", 1, 2)
    conditions: list[Sentence] = several("What must stay true, the deciding one first, in under 20 words each.", 1, 2)
    check_in_days: int = Field(30, description="When the first condition can be checked, from 7 to 365.")
    backing: list[int] = several("The numbers of the messages that give a reason for the team's choice.", 0, 2)


async def write_action_plan(floor: Floor, key: str) -> None:
    debate = floor.debate
    recall(floor)
    said = dict(enumerate(quotable(debate), 1))
    task = joined(
        *(fenced("team", each.text, message=str(number)) for number, each in said.items()),
        fenced("team", account(debate), kind="votes and outcome"),
        prompt("judge.action_plan", choice=fenced("passage", course_of(debate))),
    )
    seat = moderator(floor)
    try:
        reply = await floor.require(key, seat, floor.transcript.blocks(task), NextSteps)
    except DebateFailed as failed:
        await floor.journal.append(ev.ActionPlanned(key=key, failure=failed.failures[0]))
        return
    backing = [] if seat.speaker.weak else reply.backing
    planned = ev.ActionPlanned(
        key=key,
        steps=reply.steps[:2],
        conditions=reply.conditions[:2],
        check_in_days=min(max(reply.check_in_days, 7), 365),
        replies=[said[number].key for number in backing if number in said],
    )
    await floor.journal.append(planned)
