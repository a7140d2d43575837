"""The duties that a debate is owed (a run, a delivery, a timer), which events make them due, and when."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.record import events as ev
from engine.record.action_plans import awaited_plan
from engine.record.decision import review_date
from engine.record.options import DAY
from engine.record.state import Debate
from jobs.storage import keys
from jobs.storage.connection import Command

Purpose = Literal["run", "deliver", "timer"]
AT_ONCE = 0.0  # a due time before every other
_WAKES_THE_MODE = (
    ev.Hastened,
    ev.InquiryClosed,
    ev.PersonAnswered,
    ev.WrapUpAsked,
    ev.Retried,
    ev.FollowUpAsked,
    ev.RevisionAsked,
    ev.RevisionRetried,
    ev.Cancelled,
)
_WAKES_THE_TIMER = (
    ev.TeamAsked,
    ev.InformantAdded,
    ev.CloseUndone,
    ev.Settled,
    ev.Assigned,
    ev.Reviewed,
    ev.Confirmed,
    ev.Linked,
)
_UNSEEN = (ev.Recalled, ev.Sifted, ev.StepTaken, ev.SourcesRead, ev.Followed)
# The front end posts and starts a new debate itself, to tell the asker if it cannot. Workers step in if it dies.
STEP_IN_SECONDS = 10
AFTERTHOUGHT_SECONDS = 5  # between a reply after the verdict and its weighing, for an edit or a second line
HEAD_START_SECONDS = 3  # for a worker that does a duty itself, before the sweep hands it to the queue


class Duty(NamedTuple):
    """Something that a debate is owed, and the queue that carries it."""

    queue: str
    workspace: str
    debate: str
    purpose: str

    @property
    def member(self) -> str:
        return f"{self.workspace}|{self.debate}|{self.purpose}"

    @property
    def meta(self) -> str:
        return keys.of_debate(self.workspace, self.debate, "meta")


class LeaseLost(Exception):
    """Another process owns the duty now, or the debate is gone."""


@dataclass(eq=False)
class Lease:
    """One process's exclusive right to do a duty. It lapses unless it is renewed."""

    duty: Duty
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    lost: bool = False
    renewed_at: float = field(default_factory=time.monotonic)


def duty(debate: Debate, purpose: Purpose) -> Duty:
    match purpose:
        case "run":
            queue = debate.plan.queue
        case "timer":
            queue = keys.TIMER_QUEUE
        case "deliver":
            queue = keys.delivery_queue(keys.platform_of(debate.workspace))
    return Duty(queue, debate.workspace, debate.id, purpose)


def made_due(debate: Debate, event: ev.Event) -> dict[Duty, float]:
    """The duties that follow from an event that is about to be appended, each with its time."""
    owed: dict[Duty, float] = {}
    if isinstance(event, ev.ModeChosen):
        owed[Duty(event.queue, debate.workspace, debate.id, "run")] = event.start_at
    elif isinstance(event, ev.Opened) and starts_unasked(debate):
        owed[duty(debate, "timer")] = event.at + STEP_IN_SECONDS
    elif isinstance(event, _WAKES_THE_MODE) and debate.mode:
        owed[duty(debate, "run")] = AT_ONCE
    elif isinstance(event, ev.PersonSpoke) and event.to_weigh and debate.mode and not event.on_a_vote:
        owed[duty(debate, "run")] = event.at + (AFTERTHOUGHT_SECONDS if event.message and not event.addressed else 1)
    elif isinstance(event, ev.VoteCast) and event.comment and not debate.options.hidden:
        owed[duty(debate, "run")] = event.at + 1  # by then a comment that it replaces is erased
    elif isinstance(event, ev.Revised) and event.after_the_close:
        owed[duty(debate, "timer")] = AT_ONCE  # the outcome may have waited for it
    elif isinstance(event, ev.Ruled):
        owed[duty(debate, "timer")] = reminder_at(event.at, event.deadline) if debate.options.voters else event.deadline
    elif isinstance(event, ev.VoteClosed):
        # Other decisions may have to be marked, and a date may have been set before an undo.
        more_to_do = event.rivals or debate.all(ev.CloseUndone)
        owed[duty(debate, "timer")] = AT_ONCE if more_to_do else review_date(debate, event.at)
    elif isinstance(event, (*_WAKES_THE_TIMER, ev.ActionPlanned)):
        owed[duty(debate, "timer")] = AT_ONCE
    elif isinstance(event, ev.Erased) and debate.mode:
        owed[duty(debate, "run")] = AT_ONCE
        owed[duty(debate, "timer")] = AT_ONCE
    # The first step is seen too: the channel message stops saying that the debate waits.
    seen = not isinstance(event, _UNSEEN) or not debate.steps
    if (
        isinstance(event, ev.VoteClosed)
        and debate.options.hidden
        and any(each.comment for each in debate.all(ev.VoteCast))
    ):
        owed[duty(debate, "run")] = AT_ONCE  # its comments may now be read
    if isinstance(event, ev.CloseUndone) and (debate.all(ev.Revised) or debate.unweighed):
        owed[duty(debate, "run")] = AT_ONCE  # what came after the close is now weighed for the vote
    if isinstance(event, ev.VoteClosed | ev.Settled) and awaited_plan(_with(debate, event)):
        owed[duty(debate, "run")] = AT_ONCE
    if seen and debate.workspace != keys.LOCAL:
        owed[duty(debate, "deliver")] = event.at + STEP_IN_SECONDS if isinstance(event, ev.Opened) else AT_ONCE
    return owed


def _with(debate: Debate, event: ev.Event) -> Debate:
    """Returns the debate as it stands once it has the event."""
    return debate if debate.find(ev.Event, event.key) else Debate(debate.opened, [*debate.events[1:], event])


def mark(owed: dict[Duty, float]) -> list[Command]:
    """The commands that mark these duties as due."""
    commands = []
    for each, at in owed.items():
        commands.append(["ZADD", keys.due(each.queue), "LT", str(at), each.member])
        commands.append(["HINCRBY", each.meta, f"marks:{each.purpose}", "1"])
    return commands


def reminder_at(opened: float, deadline: float) -> float:
    """When voters are reminded: a day before the deadline, or halfway through a shorter vote."""
    return max(deadline - DAY, (opened + deadline) / 2)


def deadline_after_undo(debate: Debate, now: float) -> float:
    """The deadline of a reopened vote: the old one if it is still ahead, or else up to a day from now."""
    return debate.deadline if debate.deadline > now else now + min(debate.options.vote, DAY)


def starts_unasked(debate: Debate) -> bool:
    """Whether the debate starts without a click, because it was opened in chat with a mode."""
    return bool(debate.options.mode) and debate.workspace != keys.LOCAL
