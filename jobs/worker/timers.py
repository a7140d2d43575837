"""Deadlines, reminders and review dates."""

from contextlib import suppress
from typing import NamedTuple

from engine import clock
from engine.private_answers import reminders
from engine.record import events as ev
from engine.record.ballots import closing, still_to_vote
from engine.record.decision import decision
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.storage.duties import STEP_IN_SECONDS, reminder_at, starts_unasked
from jobs.storage.store import MovedOn, WrongPhase
from jobs.worker.equipment import HAND_ON_SECONDS, another_is_fitter
from jobs.worker.succession import mark_superseded, rivals_of

WEIGHING_SECONDS = 2


class Timer(NamedTuple):
    at: float
    event: ev.Event


def next_timer(debate: Debate) -> Timer | None:
    if (asked := debate.open_inquiry) and clock.now() < asked.deadline:
        fallen = {each.due for each in debate.all(ev.ReminderFell)}
        due = min(reminders(debate).keys() - fallen, default=None)
        return Timer(due, ev.ReminderFell(key=f"reminder-fell:{due}", due=due)) if due else None
    if debate.phase == "voting":
        return _reminder(debate) or Timer(debate.deadline, ev.VoteClosed())
    if (decided := decision(debate)) and decided.next_check and not decided.asked:
        return Timer(decided.next_check, ev.ReviewAsked(key=_numbered("review", len(debate.all(ev.ReviewAsked)))))
    return None


def _reminder(debate: Debate) -> Timer | None:
    """The reminder that is still to come: one for the vote, and one more for each undo that gives it more time."""
    renewed = next((each for each in reversed(debate.all(ev.CloseUndone)) if each.more_time), None)
    if not debate.options.voters or debate.since(renewed, ev.Reminded) or clock.now() >= debate.deadline:
        return None
    # In an anonymous vote all are reminded, because a list of the absent also shows who has voted.
    people = debate.options.voters if debate.options.anonymous else still_to_vote(debate)
    at = reminder_at((renewed or debate.all(ev.Ruled)[0]).at, debate.deadline)
    return Timer(at, ev.Reminded(key=_numbered("reminded", len(debate.all(ev.Reminded))), people=people))


def _numbered(key: str, earlier: int) -> str:
    return f"{key}:{earlier}" if earlier else key


async def fire_due_timers(runtime: Runtime, debate: Debate) -> float | None:
    """Acts on every timer that has fallen, however long ago. Returns when the next one falls, if any does."""
    if debate.phase == "open" and starts_unasked(debate):
        step_in_at = debate.opened.at + STEP_IN_SECONDS
        if step_in_at > clock.now():
            return step_in_at
        if await another_is_fitter(runtime, debate):  # whoever starts it seats it
            return clock.now() + HAND_ON_SECONDS
        with suppress(Refusal):  # its card has a button that says why
            await runtime.start(debate, debate.options.mode)
    while True:
        await mark_superseded(runtime, debate)  # first, because a superseded decision is not reviewed
        if (timer := next_timer(debate)) is None:
            return None
        if timer.at > clock.now():
            return timer.at
        event = timer.event
        if isinstance(event, ev.VoteClosed):
            if any(spoke.at < timer.at for spoke in debate.unweighed):  # it may bar the leading option
                return clock.now() + WEIGHING_SECONDS
            rivals = await rivals_of(runtime, debate)
            if debate.phase != "voting" or debate.deadline != timer.at:
                continue
            event = closing(debate, None, rivals)
        length = len(debate.events)
        with suppress(MovedOn, WrongPhase):  # an extension, say, has just come in
            await runtime.append(debate, event, at_length=length)
        if len(debate.events) == length:
            return None  # refused with nothing new to read, so another try would fare no better
