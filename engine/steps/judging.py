"""From the transcript to a verdict. The judge rules; code keeps the ruling honest."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from engine.prompts import Block, joined, prompt
from engine.record.verdict import Unresolved, Verdict
from engine.replay.floor import Floor, Seat
from engine.replay.stage import DebateFailed, at_once
from engine.speakers.schema import A, Choices
from engine.steps.briefing import listen
from engine.steps.seating import judge
from engine.steps.shapes import Ruling
from engine.text.plain import fold
from engine.text.words import notice

R = TypeVar("R", bound=Ruling)


async def in_both_orders(
    floor: Floor, seat: Seat, task: Block, kind: type[A], choices: Choices, choice_of: Callable[[A], str]
) -> tuple[A, list[str]]:
    """The ruling to show and, if the order of the sides changed the choice, both choices."""
    await listen(floor, "ruling")

    async def ask(step: str, reverse: bool) -> A | None:
        ordered = {name: values[::-1] if reverse else values for name, values in choices.items()}
        return await floor.ask(step, seat, floor.transcript.blocks(task, reverse=reverse), kind, ordered)

    answers = await at_once([ask("ruling", False), ask("ruling:reversed", True)])
    if not (rulings := [answer for answer in answers if answer]):
        raise DebateFailed(floor.failure("ruling"), replaceable=True)
    if len(rulings) == 1:
        floor.notices.append(notice("verdict.one_order"))
    picks = list(dict.fromkeys(map(choice_of, rulings)))
    return (rulings[floor.draw("ruling", 2)], picks) if len(picks) > 1 else (rulings[0], [])


async def rule(floor: Floor, seats: Sequence[Seat], kind: type[R], *additions: Block) -> tuple[R, Verdict]:
    """Has the judge rule on assigned sides. `additions` are what the mode wants beyond the common ruling."""
    options = floor.transcript.brief.options
    choices = {"choice": options, "option": options, "side": options}
    task = joined(prompt("judge.rule"), *additions)
    ruling, close_call = await in_both_orders(floor, judge(floor, seats), task, kind, choices, lambda r: r.choice)
    return ruling, verdict_of(floor, ruling, seats, close_call)


def verdict_of(floor: Floor, ruling: Ruling, seats: Sequence[Seat], close_call: Sequence[str] = ()) -> Verdict:
    speeches = floor.transcript.speeches
    spoke = [seat for seat in seats if any(each.seat == seat.name and not each.failure for each in speeches)]
    missing = [seat for seat in seats if any(each.seat == seat.name and each.failure for each in speeches)]
    silent = {seat.option or floor.say.text(seat.name) for seat in seats if seat not in spoke}
    silent -= {seat.option for seat in spoke}

    verdict = Verdict.model_validate(ruling.model_dump(include=set(Ruling.model_fields)))
    verdict.comparison = list({each.side: each for each in verdict.comparison if each.side not in silent}.values())
    verdict.options = list({each.option: each for each in verdict.options}.values())
    points = [_between_speakers(point, silent) for point in verdict.unresolved]
    verdict.unresolved = [point for point in points if len(point.positions) > 1][:3]
    verdict.agreed = [] if silent else ruling.agreed
    verdict.review_in_days = min(max(ruling.review_in_days, 7), 365)
    verdict.alternatives, verdict.close_call = list(floor.transcript.brief.options), list(close_call)
    verdict.missing = [seat.name for seat in missing]
    if close_call:
        verdict.caveats.append(notice("verdict.close_call", choices=" / ".join(close_call)))
    for seat in missing:
        verdict.caveats.append(notice("verdict.missing" if seat in spoke else "verdict.silent", seat=seat.name))
    verdict.caveats += floor.notices
    return verdict


def _between_speakers(point: Unresolved, silent: set[str]) -> Unresolved:
    """A side that never spoke disagreed with nobody."""
    positions = {fold(each.side): each for each in point.positions if each.side not in silent}
    return point.model_copy(update={"positions": list(positions.values())[:8]})
