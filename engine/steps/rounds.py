"""Rounds: who hears what before speaking, and the reply that closes each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.prompts import prompt
from engine.record import show
from engine.record.events import RoundClosed, WrapUpAsked
from engine.record.turns import Speech, Spoken, Turn
from engine.replay.floor import DebateFailed, Floor, Seat, at_once
from engine.replay.transcript import Heard
from engine.speakers.schema import Choices
from engine.steps.briefing import listen
from engine.steps.checks import check
from engine.text.parts import Part
from engine.text.plain import likeness


@dataclass(frozen=True)
class Round:
    """`name` is its prompt, and its title under [round]. Keep `kinds` the same through a mode: it is in the schema."""

    number: int
    name: str
    kinds: tuple[str, ...]
    shape: type[Spoken] = Turn
    choices: Choices = field(default_factory=dict)
    values: Mapping[str, object] = field(default_factory=dict)

    @property
    def step(self) -> str:
        return f"{self.number}:{self.name}"

    def title(self, floor: Floor) -> str:
        name = floor.say(f"round.{self.name.split('.')[1]}")
        return floor.say("round.title", number=self.number, name=name) if self.number else name

    def task(self, seat: Seat) -> str:
        return f"{seat.charge}\n\n{prompt(self.name, **self.values)}"


async def take_turn(
    floor: Floor, round_: Round, seat: Seat, blocks: Sequence[str], *, recap: Sequence[Part] = (), repair: bool = True
) -> Speech:
    """One seat's turn, not yet checked."""
    step, choices = f"{round_.step}:{seat.letter}", {"kind": round_.kinds, **round_.choices}
    cue = round_.title(floor) + (f" ({', '.join(choices['choice'])})" if "choice" in choices else "")
    turn = await floor.ask(step, seat, blocks, round_.shape, choices, cue=cue, recap=recap, repair=repair)
    if turn is None:
        return Speech(seat=seat.label, speaker=str(seat.speaker), failure=floor.failure(step))
    return numbered(floor, round_, seat, turn.speech(seat.label, str(seat.speaker)))


def numbered(floor: Floor, round_: Round, seat: Seat, speech: Speech) -> Speech:
    """Gives each claim its id, and drops references to claims that were never made."""
    known = {claim.id for earlier in floor.record.speeches for claim in earlier.claims}
    for index, claim in enumerate(speech.claims, 1):
        claim.id = f"{seat.letter}{round_.number}.{index}"
        claim.answers = target if (target := claim.answers.strip("[] ").upper()) in known else ""
        claim.kind = claim.kind if claim.kind in round_.kinds else ""
    return speech


async def together(floor: Floor, round_: Round, seats: Sequence[Seat]) -> list[Speech]:
    """All speak at once, each seeing every earlier round and none of this one."""
    await listen(floor, round_.step)
    speeches = await at_once(take_turn(floor, round_, seat, floor.record.blocks(round_.task(seat))) for seat in seats)
    await enter(floor, round_, speeches)
    await close(floor, round_, speeches)
    return speeches


async def in_order(floor: Floor, round_: Round, seats: Sequence[Seat]) -> list[Speech]:
    """One after another, each turn checked before the next speaker sees it."""
    await listen(floor, round_.step)
    speeches: list[Speech] = []
    for seat in seats:
        if speeches and await wrapping_up(floor, f"{round_.step}:{seat.letter}"):
            break
        recap = show.speeches(floor.say, speeches, floor.record.library.sources)
        speeches.append(await take_turn(floor, round_, seat, floor.record.blocks(round_.task(seat)), recap=recap))
        await enter(floor, round_, speeches[-1:], seat.letter)
    await close(floor, round_, speeches)
    return speeches


async def enter(floor: Floor, round_: Round, speeches: list[Speech], suffix: str = "") -> None:
    """Checks the speeches and puts them on the record."""
    await check(floor, f"{round_.step}:{suffix}", [claim for speech in speeches for claim in speech.claims])
    floor.record.entries.append(Heard(str(round_.number), speeches))


async def close(floor: Floor, round_: Round, speeches: list[Speech], parts: list[Part] | None = None) -> None:
    """Posts the round. One in which no model could speak fails the debate, so that Retry asks again."""
    failures = [speech.failure for speech in speeches if speech.failure]
    spoken_before = any(not speech.failure for speech in floor.record.speeches)
    no_outage = len(speeches) == 1 or all(each.kind == "skipped" for each in failures)
    if len(failures) == len(speeches) and not (spoken_before and no_outage):
        raise DebateFailed(*failures)
    shown = show.speeches(floor.say, speeches, floor.record.library.sources) if parts is None else parts
    title = round_.title(floor)
    await floor.post(RoundClosed(step=round_.step, title=title, number=round_.number, speeches=speeches, parts=shown))


async def wrapping_up(floor: Floor, step: str) -> bool:
    """Whether a person had asked to end early by the time that this step came up."""
    return bool(await floor.remember(f"{step}:wrap", bool(floor.debate.all(WrapUpAsked))))


def nothing_new(floor: Floor, latest: Sequence[Speech]) -> bool:
    """Whether every point of these speeches repeats an earlier one."""
    fresh = {claim.id: claim.text for speech in latest for claim in speech.claims}
    earlier = [claim.text for speech in floor.record.speeches for claim in speech.claims if claim.id not in fresh]
    return bool(fresh) and all(any(likeness(text, old) >= 0.9 for old in earlier) for text in fresh.values())
