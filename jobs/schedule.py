"""When a debate's timers fall."""

from engine.options import DAY
from engine.state import Debate


def reminder_at(opened: float, deadline: float) -> float:
    """A day before the deadline, or halfway through a shorter vote."""
    return max(deadline - DAY, (opened + deadline) / 2)


def review_at(debate: Debate, decided: float) -> float:
    assert debate.verdict
    return decided + debate.verdict.review_in_days * DAY
