"""The three rounds that the decision modes share, and when they end."""

from collections.abc import Awaitable, Callable, Sequence

from engine.prompts import prompt
from engine.record.turns import Speech, all_agree
from engine.replay.floor import Floor
from engine.steps.rounds import Round, nothing_new
from engine.steps.schemas import Argued
from engine.steps.team_input import listen_before_ruling
from engine.text.words import notice

KINDS = ("benefit", "safeguard", "weakness", "evidence", "concession", "holds", "compromise")
OPENING = Round(1, "opening", prompt("rounds.opening"), KINDS, Argued)
REBUTTAL = Round(2, "rebuttal", prompt("rounds.rebuttal"), KINDS, Argued)
CLOSING = Round(3, "closing", prompt("rounds.closing"), KINDS, Argued)
ROUNDS = {each.number: each for each in (OPENING, REBUTTAL, CLOSING)}


async def argue(floor: Floor, hold: Callable[[int], Awaitable[bool]], *, held: int = 0, is_open: bool = True) -> None:
    """Holds the rounds that are left while the question is open, or while a person's addition has not been argued.

    `hold` holds the round of that number, and returns whether the question is still open. The ruling comes next.
    """

    async def go_on() -> bool:
        nonlocal held, is_open
        before = held
        while held < floor.plan.rounds and (is_open or floor.transcript.unargued):
            held += 1
            is_open = await hold(held)
        return held > before

    await go_on()
    await listen_before_ruling(floor, go_on)


def still_open(floor: Floor, number: int, speeches: Sequence[Speech]) -> bool:
    """Whether another round is worth holding: the sides still differ, and this one brought something new."""
    if all_agree(speeches):
        return False
    if number < floor.plan.rounds and nothing_new(floor, speeches):
        floor.notices.append(notice("verdict.nothing_new", number=number))
        return False
    return True
