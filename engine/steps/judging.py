"""From the record to a verdict. The judge rules; code keeps the ruling honest."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from engine.prompts import prompt
from engine.record.verdict import Ruling, Unresolved, Verdict
from engine.replay.floor import DebateFailed, Floor, Seat, at_once
from engine.speakers.schema import A, Choices
from engine.steps.briefing import listen
from engine.steps.seating import judge
from engine.text.plain import fold

R = TypeVar("R", bound=Ruling)


async def in_both_orders(
    floor: Floor, seat: Seat, task: str, kind: type[A], choices: Choices, choice_of: Callable[[A], str]
) -> tuple[A, list[str]]:
    """The ruling to show and, if the order of the sides changed the choice, both choices."""
    await listen(floor, "ruling")
    steps = ("ruling", "ruling:reversed")
    answers = await at_once(
        floor.ask(
            step,
            seat,
            floor.record.blocks(task, reverse=reverse),
            kind,
            {name: values[::-1] if reverse else values for name, values in choices.items()},
        )
        for step, reverse in zip(steps, (False, True), strict=True)
    )
    if not (rulings := [answer for answer in answers if answer]):
        raise DebateFailed(floor.failure(steps[0]), replaceable=True)
    if len(rulings) == 1:
        floor.notices.append(floor.say("verdict.one_order"))
    picks = list(dict.fromkeys(map(choice_of, rulings)))
    return (rulings[floor.draw("ruling", 2)], picks) if len(picks) > 1 else (rulings[0], [])


async def rule(floor: Floor, seats: Sequence[Seat], kind: type[R], addition: str = "") -> tuple[R, Verdict]:
    """Has the judge rule on assigned sides. `addition` is what the mode wants beyond the common ruling."""
    options = floor.record.brief.options
    choices = {"choice": options, "option": options, "side": options}
    task = f"{prompt('judge.rule')}\n\n{addition}".strip()
    ruling, close_call = await in_both_orders(floor, judge(floor, seats), task, kind, choices, lambda r: r.choice)
    return ruling, verdict_of(floor, ruling, seats, close_call)


def verdict_of(floor: Floor, ruling: Ruling, seats: Sequence[Seat], close_call: Sequence[str] = ()) -> Verdict:
    say, speeches = floor.say, floor.record.speeches
    spoke = {speech.seat for speech in speeches if not speech.failure}
    silent = {seat.option or seat.label for seat in seats if seat.label not in spoke}
    silent -= {seat.option for seat in seats if seat.label in spoke}
    missing = list(dict.fromkeys(speech.seat for speech in speeches if speech.failure))
    caveats = [say("verdict.close_call", choices=" / ".join(close_call))] if close_call else []
    caveats += [say("verdict.silent" if seat not in spoke else "verdict.missing", seat=seat) for seat in missing]
    verdict = Verdict.model_validate(ruling.model_dump(include=set(Ruling.model_fields)))
    verdict.comparison = list({each.side: each for each in ruling.comparison if each.side not in silent}.values())
    verdict.options = list({each.option: each for each in ruling.options}.values())
    points = [_between_speakers(point, silent) for point in ruling.unresolved]
    verdict.unresolved = [point for point in points if len(point.positions) > 1][:3]
    verdict.agreed = [] if silent else ruling.agreed
    verdict.review_in_days = min(max(ruling.review_in_days, 7), 365)
    verdict.alternatives, verdict.close_call = list(floor.record.brief.options), list(close_call)
    verdict.missing, verdict.caveats = missing, caveats + floor.notices
    return verdict


def _between_speakers(point: Unresolved, silent: set[str]) -> Unresolved:
    """A side that never spoke disagreed with nobody."""
    positions = {fold(each.side): each for each in point.positions if each.side not in silent}
    return point.model_copy(update={"positions": list(positions.values())[:8]})
