"""What becomes of a decision: its owner and date, how it went, and whether it still holds."""

from dataclasses import dataclass

from engine.record import ballots
from engine.record import events as ev
from engine.record.options import DAY, Person
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.words import Words


@dataclass(frozen=True)
class Decision:
    outcome: ballots.Outcome
    owner: Person
    due: float
    asked: ev.ReviewAsked | None  # the question that was put for this date
    review: ev.Reviewed | None  # the latest answer
    answered: bool  # this date needs no other answer
    superseded_by: ev.Related | None
    supersedes: list[ev.Related]

    @property
    def to_be_asked(self) -> bool:
        return not (self.asked or self.answered or self.superseded_by)

    @property
    def awaits_answer(self) -> bool:
        return bool(self.asked and self.outcome.course) and not (self.answered or self.superseded_by)


def decision(debate: Debate) -> Decision | None:
    """None until the vote has closed."""
    outcome, closed = ballots.outcome(debate), debate.closed
    if outcome is None or closed is None:
        return None
    assigned = debate.last(ev.Assigned)
    dated = next((each for each in reversed(debate.all(ev.Assigned)) if each.due and each.due > closed.at), None)
    asked = next(iter(debate.since(dated, ev.ReviewAsked)), None)
    answers = debate.since(asked or dated, ev.Reviewed)
    linked = debate.last(ev.Linked) or ev.Linked()
    return Decision(
        outcome=outcome,
        owner=assigned.owner if assigned else debate.opened.asker,
        due=dated.due if dated and dated.due else review_date(debate, closed.at),
        asked=asked,
        review=debate.last(ev.Reviewed),
        # Before the date, only an answer that ends the matter spares the question.
        answered=bool(answers) and (asked is not None or answers[-1].progress in ("worked", "failed")),
        superseded_by=linked.superseded_by,
        supersedes=linked.supersedes,
    )


def review_date(debate: Debate, closed_at: float) -> float:
    """The date that a decision has until someone sets another."""
    assert debate.verdict
    return closed_at + debate.verdict.review_in_days * DAY


def may_undo_close(debate: Debate) -> bool:
    """Once more has been built on a decision, the way to change it is to debate it again."""
    decided = decision(debate)
    return decided is not None and not (debate.all(ev.ReviewAsked) or decided.review or decided.superseded_by)


def standing(debate: Debate, say: Words) -> str:
    """One line for lists: what was decided, who owns it, and how it went. Empty until the vote has closed."""
    decided = decision(debate)
    if decided is None:
        return ""
    facts = [say.text(decided.outcome.label) or say("decision.undecided", name=str(debate.opened.asker))]
    if decided.outcome.conditions:
        facts.append(say("decision.conditional"))
    if decided.superseded_by:
        facts.append(say("decision.superseded_by", debate=decided.superseded_by.id))
    if decided.outcome.course:
        facts.append(say("decision.owner", name=str(decided.owner)))
        if decided.review:
            facts.append(say(f"progress.{decided.review.progress}"))
        if not (decided.answered or decided.superseded_by):
            facts.append(say("decision.due", date=day_of(decided.due)))
    return " · ".join(facts)
