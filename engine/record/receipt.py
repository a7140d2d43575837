"""What a debate cost, from its journal."""

from pydantic import BaseModel

from engine.record.events import StepTaken
from engine.record.state import Debate
from engine.text.words import Words


class SeatReceipt(BaseModel):
    seat: str
    speaker: str
    model: str  # as the provider reported it


class Receipt(BaseModel):
    mode: str | None
    rounds_run: int
    rounds_allowed: int
    seats: list[SeatReceipt]
    calls: int
    moderator_calls: int
    input_tokens: int
    output_tokens: int
    uncounted_calls: int  # their server reported no usage
    failures: int
    cost_usd: float | None  # None unless the price of every call that ended is known
    cache_read_tokens: int = 0  # these two are part of the input
    cache_write_tokens: int = 0
    thinking_tokens: int = 0  # part of the output
    interrupted_calls: int = 0  # part of the uncounted


def receipt(debate: Debate) -> Receipt:
    say = Words(debate.language)
    steps = [step for step in debate.all(StepTaken) if step.speaker]
    calls = [call for step in steps for call in step.calls]
    seats: dict[tuple[str, str], str] = {}
    for step in steps:
        reported = next((call.model for call in step.calls if call.model), "")
        seat = say.text(step.seat), step.speaker
        seats[seat] = reported or seats.get(seat, "")
    ended = [call for call in calls if not call.interrupted]
    priced = bool(ended) and all(call.cost is not None for call in ended)
    return Receipt(
        mode=debate.mode,
        rounds_run=sum(bool(each.number) for each in debate.rounds),
        rounds_allowed=debate.plan.rounds if debate.mode else 0,
        seats=[SeatReceipt(seat=seat, speaker=speaker, model=model) for (seat, speaker), model in seats.items()],
        calls=len(calls),
        moderator_calls=sum(len(step.calls) for step in steps if step.staff),
        input_tokens=sum(call.input_tokens or 0 for call in calls),
        output_tokens=sum(call.output_tokens or 0 for call in calls),
        uncounted_calls=sum(call.input_tokens is None or call.interrupted for call in calls),
        failures=sum(step.failure is not None for step in steps),
        cost_usd=round(sum(call.cost or 0 for call in calls), 6) if priced else None,
        cache_read_tokens=sum(call.cache_read_tokens for call in calls),
        cache_write_tokens=sum(call.cache_write_tokens for call in calls),
        thinking_tokens=sum(call.thinking_tokens for call in calls),
        interrupted_calls=len(calls) - len(ended),
    )
