"""How two decisions on one question stand to each other. The later one's journal holds all that decides it."""

from engine.record import ballots
from engine.record import events as ev
from engine.record.decision import decision
from engine.record.state import Debate
from engine.text.plain import fold


def course_of(debate: Debate) -> str:
    outcome = ballots.outcome(debate)
    return outcome.course if outcome else ""


def stands(debate: Debate) -> bool:
    """Whether the team chose a course, and that has not been set aside."""
    decided = decision(debate)
    return bool(decided and decided.outcome.course and not decided.is_set_aside)


def challenges(later: Debate, earlier: Debate) -> bool:
    """Whether the later one chose otherwise. Only a person can tell if two names mean one course."""
    courses = {fold(course_of(later)), fold(course_of(earlier))}
    return bool(later.closed and earlier.id in later.closed.rivals) and len(courses) == 2 and "" not in courses


def answer_to(later: Debate, earlier: str) -> ev.Confirmed | None:
    """The last word of the earlier decision's owner. Undoing the later one's close voids it."""
    answers = [each for each in later.since(later.closed, ev.Confirmed) if each.earlier == earlier]
    return answers[-1] if answers else None
