"""Deadlines, reminders and review dates."""

import time
from contextlib import suppress
from typing import NamedTuple

from engine.record import events as ev
from engine.record.ballots import has_voted
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.storage.schedule import STEP_IN_SECONDS, reminder_at, review_at, starts_unasked
from jobs.storage.store import MovedOn, WrongPhase


class Timer(NamedTuple):
    at: float
    event: ev.Event


def next_timer(debate: Debate) -> Timer | None:
    if debate.phase == "voting":
        if debate.options.voters and not debate.all(ev.Reminded) and time.time() < debate.deadline:
            absent = [person for person in debate.options.voters if not has_voted(debate, person)]
            at = reminder_at(debate.all(ev.Ruled)[0].at, debate.deadline)
            return Timer(at, ev.Reminded(key="reminded", people=absent))
        return Timer(debate.deadline, ev.VoteClosed())
    if debate.phase == "decided" and not debate.all(ev.ReviewAsked):
        return Timer(review_at(debate, debate.all(ev.VoteClosed)[0].at), ev.ReviewAsked(key="review"))
    return None


async def fire_due_timers(runtime: Runtime, debate: Debate) -> float | None:
    """Acts on every timer that has fallen, however long ago. Returns when the next one falls, if any does."""
    if debate.phase == "open" and starts_unasked(debate):
        step_in_at = debate.opened.at + STEP_IN_SECONDS
        if step_in_at > time.time():
            return step_in_at
        with suppress(Refusal):  # its card has a button that says why
            await runtime.start(debate, debate.options.mode)
    while timer := next_timer(debate):
        if timer.at > time.time():
            return timer.at
        length = len(debate.events)
        with suppress(MovedOn, WrongPhase):  # an extension, say, has just come in
            await runtime.append(debate, timer.event, at_length=length)
        if len(debate.events) == length:
            break  # refused with nothing new to read, so another try would fare no better
    return None
