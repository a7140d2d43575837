"""The three rounds that the decision modes share."""

from collections.abc import Awaitable, Callable, Sequence

from engine.prompts import prompt
from engine.record.turns import Speech, all_agree
from engine.replay.floor import Floor, Seat
from engine.steps.rounds import Round, nothing_new
from engine.steps.schemas import Argued
from engine.text.words import notice

KINDS = ("benefit", "safeguard", "weakness", "evidence", "concession", "holds", "compromise")
OPENING = Round(1, "opening", prompt("rounds.opening"), KINDS, Argued)
REBUTTAL = Round(2, "rebuttal", prompt("rounds.rebuttal"), KINDS, Argued)
CLOSING = Round(3, "closing", prompt("rounds.closing"), KINDS, Argued)
Order = Callable[[Floor, Round, Sequence[Seat]], Awaitable[list[Speech]]]


async def argue(floor: Floor, order: Order, seats: Sequence[Seat]) -> None:
    """Holds the opening, the rebuttal and the closing. It stops early if the sides agree or repeat themselves."""
    for round_ in (OPENING, REBUTTAL, CLOSING)[: floor.plan.rounds]:
        speeches = await order(floor, round_, seats)
        if all_agree(speeches):
            break
        if round_.number < floor.plan.rounds and nothing_new(floor, speeches):
            floor.notices.append(notice("verdict.nothing_new", number=round_.number))
            break
