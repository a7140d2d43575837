"""Deadlines, reminders, review dates and retention."""

import time
from contextlib import suppress

from engine.record import events as ev
from engine.record.ballots import has_voted
from engine.record.options import DAY
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.storage.effects import read_listing
from jobs.storage.schedule import STEP_IN_SECONDS, reminder_at, review_at, starts_unasked
from jobs.storage.store import MovedOn, WrongPhase


def next_timer(debate: Debate) -> tuple[float, ev.Event] | None:
    if debate.phase == "voting":
        if debate.options.voters and not debate.all(ev.Reminded) and time.time() < debate.deadline:
            absent = [person for person in debate.options.voters if not has_voted(debate, person)]
            return reminder_at(debate.all(ev.Ruled)[0].at, debate.deadline), ev.Reminded(key="reminded", people=absent)
        return debate.deadline, ev.VoteClosed()
    if debate.phase == "decided" and not debate.all(ev.ReviewAsked):
        return review_at(debate, debate.all(ev.VoteClosed)[0].at), ev.ReviewAsked(key="review")
    return None


async def ring(runtime: Runtime, debate: Debate) -> float | None:
    """Acts on every timer that has fallen, however long ago. Returns when the next one falls."""
    if debate.phase == "open" and starts_unasked(debate):
        if (at := debate.opened.at + STEP_IN_SECONDS) > time.time():
            return at
        with suppress(Refusal):  # its card has a button that says why
            await runtime.start(debate, debate.options.mode)
    while timer := next_timer(debate):
        at, event = timer
        if at > time.time():
            return at
        try:
            await runtime.append(debate, event, at_length=len(debate.events))  # an extension may have just come in
        except (MovedOn, WrongPhase):
            continue
    return None


async def purge(runtime: Runtime) -> None:
    """Deletes the debates that were opened before the retention period, unless they are still under way."""
    if (days := runtime.policy.retention_days) is None:
        return
    for workspace in await runtime.redis.smembers(keys.WORKSPACES):
        for entry in await runtime.redis.zrangebyscore(
            keys.of_workspace(workspace, "all"), 0, time.time() - days * DAY
        ):
            debate = await runtime.store.find(workspace, read_listing(entry)[1])
            if debate and debate.phase not in ("running", "voting"):
                await runtime.store.delete(debate)
