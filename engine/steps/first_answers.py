"""Asks for first answers: each model answers the question alone, before there is a brief or a side."""

from collections.abc import Sequence
from dataclasses import replace

from engine.prompts import joined, prompt
from engine.record import events as ev
from engine.record.speakers import SpeakerRef
from engine.record.turns import FirstAnswer
from engine.replay.floor import Floor, Seat
from engine.replay.stage import at_once
from engine.replay.task import Task
from engine.speakers.schema import Prose
from engine.steps.seats import fill, one_per_family
from engine.text.prose import opening_line
from engine.text.words import notice
from engine.tools.loop import ask_with_tools, expects_tool_calls

MOST_FAMILIES = 3


def who_answers(floor: Floor, speakers: Sequence[SpeakerRef]) -> list[SpeakerRef]:
    """Picks one model of each family among these speakers, or one model twice."""
    models = [each for each in speakers if each.kind == "model"] or floor.plan.lineup.models[:1]
    families = one_per_family(models)[:MOST_FAMILIES]
    return families if len(families) > 1 else fill(families, 2)


async def answer_blind(floor: Floor, speakers: Sequence[SpeakerRef]) -> None:
    """Asks these speakers at once, and puts their answers and tool results in the transcript."""

    async def answer(number: int, speaker: SpeakerRef) -> FirstAnswer | None:
        seat = Seat(notice("seat.first", number=number), speaker, str(number))
        reply = await answer_alone(floor, f"first:{number}", seat)
        if reply is None:
            floor.notices.append(notice("brief.no_first", why=floor.failure(f"first:{number}").notice))
            return None
        await show_first_take(floor, reply.text)
        return FirstAnswer(speaker=str(speaker), text=reply.text)

    answers = await at_once(answer(number, speaker) for number, speaker in enumerate(speakers, 1))
    floor.transcript.first_answers = [each for each in answers if each]
    floor.transcript.share_results()


async def answer_alone(floor: Floor, step: str, seat: Seat) -> Prose | None:
    """Asks one seat the question as it was typed, with tools. Returns None if it failed."""
    blocks = floor.transcript.as_asked(joined(prompt("answer.first"), prompt("answer.style")))
    task = Task(blocks, Prose, expects_calls=expects_tool_calls(floor))
    return await ask_with_tools(floor, step, replace(seat, manner=prompt("answer.manner").text), task)


async def show_first_take(floor: Floor, answer: str) -> None:
    if not floor.debate.all(ev.FirstTake) and floor.debate.phase == "running" and (line := opening_line(answer)):
        await floor.journal.append(ev.FirstTake(key="first-take", text=line))
