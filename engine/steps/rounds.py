"""Holds a round: decides who hears what before speaking, and posts the reply that closes it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.prompts import Block, joined, tagged
from engine.record import events as ev
from engine.record.sections import Section, Speeches
from engine.record.turns import FirstAnswer, Speech
from engine.replay.floor import Floor, Seat
from engine.replay.stage import DebateFailed, at_once
from engine.replay.task import Task
from engine.replay.transcript import Heard
from engine.speakers.schema import Choices
from engine.steps.checks import beside_the_support_check, check_by_code
from engine.steps.first_answers import show_first_take
from engine.steps.options import course, same_as
from engine.steps.schemas import Spoken, Turn
from engine.steps.team_input import listen
from engine.text.terms import likeness
from engine.text.words import Notice, notice
from engine.tools.loop import ask_with_tools


@dataclass(frozen=True)
class Round:
    """One round of a mode. `name` is its title under [round] in the words.

    Keep `kinds` the same through a mode: they are in the schema, and a changed schema spoils the cache.
    """

    number: int
    name: str
    prompt: Block
    kinds: tuple[str, ...]
    shape: type[Spoken] = Turn
    choices: Choices = field(default_factory=dict)
    recurs: bool = True  # a later round, if the plan has one, is likely and has the same shape and kinds

    @property
    def step(self) -> str:
        return f"r{self.number}"

    @property
    def title(self) -> Notice:
        name = notice(f"round.{self.name}")
        return notice("round.title", number=self.number, name=name) if self.number else name

    def task(self, seat: Seat, instead: Block | None = None) -> Block:
        return tagged("task", joined(seat.charge, instead or self.prompt), round=str(self.number), side=seat.option)


async def take_turn(
    floor: Floor,
    round_: Round,
    seat: Seat,
    blocks: Sequence[Block],
    *,
    recap: Sequence[Section] = (),
    repair: bool = True,
    most_calls: float = math.inf,
) -> Speech:
    """Asks one seat for its turn. The turn's claims are not checked yet."""
    step, choices = f"{round_.step}:{seat.letter}", {"kind": round_.kinds, **round_.choices}
    cue = round_.title
    if "choice" in choices:
        cue = notice("ask.cue", round=cue, options=choices["choice"])
    again = round_.recurs and round_.number < floor.plan.rounds
    task = Task(blocks, round_.shape, choices, repair=repair, again=again, cue=cue, recap=recap)
    turn = await ask_with_tools(floor, step, seat, task, most_replies=most_calls)
    if turn is None:
        return Speech(seat=seat.name, speaker=str(seat.speaker), failure=floor.failure(step), assigned=seat.option)
    return numbered(floor, round_, seat, turn.speech(seat.name, str(seat.speaker)))


async def first_turn(
    floor: Floor,
    round_: Round,
    seat: Seat,
    blocks: Sequence[Block],
    *,
    repair: bool = True,
    most_calls: float = math.inf,
) -> tuple[Speech, FirstAnswer | None]:
    """Takes a turn that is also a first answer. The round's shape holds the prose in a field `answer`."""
    speech = await take_turn(floor, round_, seat, blocks, repair=repair, most_calls=most_calls)
    if speech.failure:
        return speech, None
    turn = floor.takings(f"{round_.step}:{seat.letter}")[-1].value
    assert isinstance(turn, dict)
    text = str(turn.get("answer") or "\n\n".join([speech.headline, *(claim.text for claim in speech.claims)]))
    if seat.speaker.kind != "person":
        await show_first_take(floor, speech.headline)
    return speech, FirstAnswer(speaker=speech.speaker, text=text)


def numbered(floor: Floor, round_: Round, seat: Seat, speech: Speech) -> Speech:
    """Gives each claim its id, and drops references to claims that were never made."""
    speech.assigned = seat.option
    if seat.speaker.weak:  # a course of its own is noise, and would reach the ballot
        speech.backs = same_as(speech.backs, floor.transcript.options)
    known = floor.transcript.claims
    for index, claim in enumerate(speech.claims, 1):
        claim.id = f"{seat.letter}{round_.number}.{index}"
        claim.answers = target if (target := claim.answers.strip("[] ").upper()) in known else ""
        claim.kind = claim.kind if claim.kind in round_.kinds else ""
    return speech


async def speak_together(floor: Floor, round_: Round, seats: Sequence[Seat]) -> list[Speech]:
    """Has all seats speak at once, each seeing only the earlier rounds. The caller listens and closes."""
    turns = at_once(take_turn(floor, round_, seat, floor.transcript.blocks(round_.task(seat))) for seat in seats)
    speeches = await beside_the_support_check(floor, f"{round_.step}:earlier", turns)
    await enter(floor, round_, speeches)
    return speeches


async def together(floor: Floor, round_: Round, seats: Sequence[Seat]) -> list[Speech]:
    """Holds and posts a round in which all seats speak at once."""
    await listen(floor, round_.step)
    speeches = await speak_together(floor, round_, seats)
    await close(floor, round_, speeches)
    return speeches


async def in_order(floor: Floor, round_: Round, seats: Sequence[Seat]) -> list[Speech]:
    """Holds and posts a round in which the seats speak one after another, each seeing the checked turns before it."""

    async def turns() -> list[Speech]:
        speeches: list[Speech] = []
        for seat in seats:
            if speeches and await wrapping_up(floor, f"{round_.step}:{seat.letter}"):
                break
            blocks = floor.transcript.blocks(round_.task(seat))
            speeches.append(await take_turn(floor, round_, seat, blocks, recap=[Speeches(speeches=speeches)]))
            await enter(floor, round_, speeches[-1:])
        return speeches

    await listen(floor, round_.step)
    speeches = await beside_the_support_check(floor, f"{round_.step}:earlier", turns())
    await close(floor, round_, speeches)
    return speeches


async def enter(floor: Floor, round_: Round, speeches: list[Speech]) -> None:
    """Has code check the speeches, and puts them in the transcript."""
    known = floor.transcript.options
    for speech in speeches:  # those who spoke at once may have spelt one new course in two ways
        speech.backs = course(floor, speech.backs, known)
        known.append(speech.backs)
    floor.transcript.share_results()
    await check_by_code(floor, [claim for speech in speeches for claim in speech.claims])
    floor.transcript.entries.append(Heard(round_.number, speeches))


async def close(floor: Floor, round_: Round, speeches: list[Speech], first: Sequence[FirstAnswer] = ()) -> None:
    """Posts the round, with the first answers if it gave them."""
    require_a_speaker(floor, speeches)
    require_every_side(floor, speeches)
    closed = ev.RoundClosed(step=round_.step, title=round_.title, number=round_.number, speeches=speeches)
    closed.first_answers = list(first)
    if not all(speech.failure for speech in speeches):
        floor.transcript.unargued = False
    await floor.post(closed)


def require_a_speaker(floor: Floor, speeches: list[Speech]) -> None:
    """Fails the debate if no model could speak in this round, so that Retry asks again."""
    failures = [speech.failure for speech in speeches if speech.failure]
    spoken_before = any(not speech.failure for speech in floor.transcript.speeches)
    no_outage = len(speeches) == 1 or all(each.kind == "skipped" for each in failures)
    if len(failures) == len(speeches) and not (spoken_before and no_outage):
        raise DebateFailed(*failures)


def require_every_side(floor: Floor, speeches: Sequence[Speech], *, people_too: bool = False) -> None:
    """Stops the debate if a side has never been heard, until the asker chooses to go on without it.

    A model's side stops it before its round is posted, so that Retry can ask again. A person may yet take a later turn.
    """
    if not floor.stage.needs_every_side or floor.debate.may_lack_a_side or floor.playback.behind_thread:
        return

    def side(speech: Speech) -> str:
        return speech.assigned or (floor.say.text(speech.seat) if floor.every_seat_is_a_side else "")

    heard = {side(speech) for speech in floor.transcript.speeches if not speech.failure}
    absent = {
        side(speech): speech.failure
        for speech in speeches
        if speech.failure and (people_too or speech.failure.kind != "skipped")
        if side(speech) not in ("", *heard)
    }
    if absent:
        raise DebateFailed(*absent.values(), absent=list(absent))


async def wrapping_up(floor: Floor, step: str) -> bool:
    """Whether a person had asked to end early by the time that this step came up."""
    return bool(await floor.remember(f"{step}:wrap", bool(floor.debate.all(ev.WrapUpAsked))))


def nothing_new(floor: Floor, latest: Sequence[Speech]) -> bool:
    """Whether every point of these speeches repeats an earlier one."""
    fresh = {claim.id: claim.text for speech in latest for claim in speech.claims}
    earlier = [claim.text for claim in floor.transcript.claims.values() if claim.id not in fresh]
    return bool(fresh) and all(any(likeness(text, old) >= 0.9 for old in earlier) for text in fresh.values())
