"""Asks the people who were named what only they know, and holds the debate back until they have answered."""

from engine import clock
from engine.prompts import prompt
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.working_hours import after_working
from engine.replay.floor import Floor
from engine.replay.stage import Waiting
from engine.speakers.schema import Answer, Sentence, line, several
from engine.steps.brief import gather_input
from engine.steps.seats import moderator
from engine.tools.loop import require_with_tools

MOST_QUESTIONS = 2
HOURS_TO_ANSWER = 6  # of each person's working time


class Inquiry(Answer):
    kind_of_step = "first"
    take: str = line("What you would advise on what is known now, and what that hangs on, in two sentences.", 300)
    questions: list[Sentence] = several("For the team. Empty if they could not change the choice.", 0, MOST_QUESTIONS)


async def inquire(floor: Floor) -> None:
    """Returns once the debate may begin. Until then it raises Waiting."""
    debate = floor.debate
    if not debate.opened.informants or debate.all(ev.InquiryClosed):
        return
    if not debate.open_inquiry and not moderator(floor).speaker.weak:
        await _ask(floor)
    if (asked := debate.open_inquiry) and clock.now() < asked.deadline:
        raise Waiting(asked.deadline)
    floor.playback.require_free()
    await floor.journal.append(ev.InquiryClosed())


def deadline_for(debate: Debate, asked_at: float) -> float:
    """Returns the time by which everyone who is asked has had some working hours to answer."""
    return max(after_working(asked_at, HOURS_TO_ANSWER, person.zone) for person in debate.opened.informants)


async def _ask(floor: Floor) -> None:
    await gather_input(floor, "inquiry")
    blocks = floor.transcript.as_asked(prompt("inquiry.ask"))
    found = await require_with_tools(floor, "inquiry", moderator(floor), blocks, Inquiry)
    questions = [each for each in found.questions if each][:MOST_QUESTIONS]
    if questions and not floor.debate.all(ev.InquiryClosed):
        floor.playback.require_free()
        deadline = deadline_for(floor.debate, clock.now())
        await floor.journal.append(ev.TeamAsked(questions=questions, take=found.take, deadline=deadline))
