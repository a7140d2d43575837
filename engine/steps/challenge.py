"""The challenge: one seat tries to break the answer on which the others agree."""

from collections.abc import Sequence

from pydantic import Field

from engine.prompts import fenced, joined, prompt
from engine.record.speakers import SpeakerRef
from engine.record.turns import Speech
from engine.replay.floor import Floor, Seat
from engine.replay.task import Task
from engine.speakers.schema import Answer, line, several
from engine.steps.options import Positions, course, naming_task
from engine.steps.rounds import Round, numbered, take_turn
from engine.steps.schemas import Point, Spoken
from engine.text.words import Text, notice
from engine.tools.loop import ask_with_tools, expects_tool_calls

KINDS = ("recomputed", "reread", "rival", "risk")


class Attempt(Spoken):
    tried: list[Point] = several("What you tried, and what you found.", 0, 3)
    backs: str = line("The exact name of the option that you back after that.", 50, optional=True)
    finding: str = line("What held or broke, in one sentence of under 15 words.", 110, optional=True)

    def speech(self, seat: Text, speaker: str) -> Speech:
        claims = [each.claim() for each in self.tried]
        return Speech(seat=seat, speaker=speaker, headline=self.finding, claims=claims, backs=self.backs)


class NotBacked(Answer):
    option: str = line("The option's exact name.", 40)
    reason: str = line("Why it loses, in at most eight words.", 60)


class Courses(Positions):
    close: bool = Field(False, description="Whether a numbered answer itself calls the choice a toss-up.")


class Challenge(Attempt, Courses):
    """The first challenge, which also names the options. The fields of the last base come first."""

    others: list[NotBacked] = several("Each option that neither you nor an answer backs, the strongest first.", 0, 3)


FIRST = Round(1, "challenge", prompt("challenge.first"), KINDS, Challenge, recurs=False)


def challenger(speaker: SpeakerRef) -> Seat:
    return Seat(notice("seat.challenger"), speaker, "X", manner=prompt("challenge.manner").text)


async def challenge_first_answers(floor: Floor, seat: Seat, drafted: list[str]) -> Challenge | None:
    """Has the seat name the options and, if the first answers agree, try to break them. None if the call failed."""
    transcript = floor.transcript
    task = joined(
        transcript.first_answer_blocks(), naming_task(floor, drafted), FIRST.prompt, prompt("answer.chart_lines")
    )
    asked = Task(transcript.blocks(task), Challenge, {"kind": KINDS}, expects_calls=expects_tool_calls(floor))
    return await ask_with_tools(floor, "challenge", seat, asked)


def as_a_round(floor: Floor, seat: Seat, challenge: Challenge, leader: str) -> Speech:
    """Returns the first challenge as the one speech of round 1."""
    speech = numbered(floor, FIRST, seat, challenge.speech(seat.name, str(seat.speaker)))
    return _with_its_outcome(floor, speech, leader, floor.transcript.options)


def news_round(number: int, leader: str) -> Round:
    """Returns a round in which the challenger tests the leading option against what the team has added."""
    task = prompt("challenge.news", leader=fenced("passage", leader))
    return Round(number, "news", task, KINDS, Attempt, recurs=False)


async def challenge_again(floor: Floor, round_: Round, seat: Seat, leader: str, options: Sequence[str]) -> Speech:
    speech = await take_turn(floor, round_, seat, floor.transcript.blocks(round_.task(seat)))
    return speech if speech.failure else _with_its_outcome(floor, speech, leader, options)


def _with_its_outcome(floor: Floor, speech: Speech, leader: str, options: Sequence[str]) -> Speech:
    """Notes whether the leader held. If the challenger tried nothing, or backs no known course, nobody can say."""
    speech.backs = course(floor, speech.backs, options)
    if speech.backs and speech.claims:
        speech.stance = "held" if speech.backs == leader else "broke"
    return speech
