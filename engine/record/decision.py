"""What becomes of a decision: its owner and date, how it went, and whether a later one supersedes it."""

from dataclasses import dataclass

from engine.record import ballots
from engine.record import events as ev
from engine.record.options import DAY, Person
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.plain import fold
from engine.text.words import Words


@dataclass(frozen=True)
class Decision:
    """A closed vote's outcome, with all that has happened to it since."""

    outcome: ballots.Outcome
    owner: Person
    due: float
    asked: ev.ReviewAsked | None  # the question that was put for this date
    review: ev.Reviewed | None  # the latest answer
    answered: bool  # this date needs no other answer
    later: list[ev.Rival]  # decisions on the same question that chose otherwise
    earlier: list[ev.Rival]

    @property
    def superseded_by(self) -> ev.Rival | None:
        return next((each for each in self.later if each.answer == "replaces"), None)

    @property
    def supersedes(self) -> list[ev.Rival]:
        return [each for each in self.earlier if each.answer == "replaces"]

    @property
    def awaits_agreement(self) -> list[ev.Rival]:
        """The earlier decisions that stand until their owners agree to this one."""
        return [each for each in self.earlier if each.answer is None]

    @property
    def turned_down(self) -> list[ev.Rival]:
        """The earlier decisions that their owners kept in place of this one."""
        return [each for each in self.earlier if each.answer == "kept"]

    @property
    def is_set_aside(self) -> bool:
        return bool(self.superseded_by or self.turned_down)

    @property
    def to_be_asked(self) -> bool:
        return not (self.asked or self.answered or self.is_set_aside)

    @property
    def awaits_answer(self) -> bool:
        return bool(self.asked and self.outcome.course) and not (self.answered or self.is_set_aside)


def decision(debate: Debate) -> Decision | None:
    """Works out the debate's decision. None until the vote has closed."""
    outcome = ballots.outcome(debate)
    closed = debate.closed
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
        later=linked.later,
        earlier=linked.earlier,
    )


def review_date(debate: Debate, closed_at: float) -> float:
    """Returns the date on which to review a decision, unless someone sets another."""
    assert debate.verdict
    return closed_at + debate.verdict.review_in_days * DAY


def may_undo_close(debate: Debate) -> bool:
    """Whether the vote can be reopened: not once the decision is up for review, or was superseded."""
    decided = decision(debate)
    return decided is not None and not (debate.all(ev.ReviewAsked) or decided.review or decided.superseded_by)


def last_word(debate: Debate, say: Words) -> str:
    """Names who decides when the vote does not."""
    return say("decision.an_admin") if debate.opened.by_a_guest else str(debate.opened.asker)


def standing(debate: Debate, say: Words) -> str:
    """Writes one line for lists: what was decided, who owns it, and how it went. Empty until the vote closes."""
    decided = decision(debate)
    if decided is None:
        return ""
    facts = [say.text(decided.outcome.label) or say("decision.undecided", name=last_word(debate, say))]
    if decided.outcome.conditions:
        facts.append(say("decision.conditional"))
    if decided.superseded_by:
        facts.append(say("decision.superseded_by", debate=decided.superseded_by.id))
    facts += [say("decision.awaits", debate=each.id) for each in decided.awaits_agreement]
    facts += [say("decision.turned_down", debate=each.id) for each in decided.turned_down]
    if decided.outcome.course:
        facts.append(say("decision.owner", name=str(decided.owner)))
        if decided.review:
            facts.append(say(f"progress.{decided.review.progress}"))
        if not (decided.answered or decided.is_set_aside):
            facts.append(say("decision.due", date=day_of(decided.due)))
    return " · ".join(facts)


def course_of(debate: Debate) -> str:
    """Returns the option that the team chose, if it has chosen one."""
    outcome = ballots.outcome(debate)
    return outcome.course if outcome else ""


def stands(debate: Debate) -> bool:
    """Whether the team chose a course, and that has not been set aside."""
    decided = decision(debate)
    return bool(decided and decided.outcome.course and not decided.is_set_aside)


def contradicts(later: Debate, earlier: Debate) -> bool:
    """Whether the later debate chose an option of another name than the earlier one did."""
    courses = {fold(course_of(later)), fold(course_of(earlier))}
    return bool(later.closed and earlier.id in later.closed.rivals) and len(courses) == 2 and "" not in courses


def answer_to(later: Debate, earlier: str) -> ev.Confirmed | None:
    """Finds what the earlier decision's owner last said of the later one, since that was closed."""
    answers = [each for each in later.since(later.closed, ev.Confirmed) if each.earlier == earlier]
    return answers[-1] if answers else None
