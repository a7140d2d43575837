"""When a debate's timers fall."""

from engine.record.options import DAY
from engine.record.state import Debate
from jobs.storage.keys import LOCAL

# The front end posts and starts a new debate itself, to tell the asker if it cannot. Workers step in if it dies.
STEP_IN_SECONDS = 10
AFTERTHOUGHT_SECONDS = 5  # between a reply after the verdict and its weighing, for an edit or a second line
HEAD_START_SECONDS = 3  # for a worker that does a duty itself, before the sweep hands it to the queue


def reminder_at(opened: float, deadline: float) -> float:
    """A day before the deadline, or halfway through a shorter vote."""
    return max(deadline - DAY, (opened + deadline) / 2)


def deadline_after_undo(debate: Debate, now: float) -> float:
    """The old one if it is still ahead. Otherwise a day more, or less for a vote that was shorter."""
    return debate.deadline if debate.deadline > now else now + min(debate.options.vote, DAY)


def starts_unasked(debate: Debate) -> bool:
    return bool(debate.options.mode) and debate.workspace != LOCAL
