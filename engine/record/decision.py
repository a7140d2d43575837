"""What becomes of a decision: its owner and date, how it went, and whether a later one supersedes it."""

from dataclasses import dataclass

from engine.record import ballots
from engine.record import events as ev
from engine.record.action_plans import ActionPlan, Premise, action_plan, fact_key, premises
from engine.record.options import DAY, Person
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.plain import fold
from engine.text.words import Words


@dataclass(frozen=True)
class Decision:
    """A closed vote's outcome, with all that has happened to it since."""

    outcome: ballots.Outcome
    plan: ActionPlan
    premises: list[Premise]
    broken: dict[Premise, ev.PremiseChecked]  # those that have failed, each with its report
    checked: ev.PremiseChecked | None  # the latest report on them for this date
    is_tracked: bool  # it has an owner and a check: a quick question has neither until someone asks
    owner: Person  # the asker, until it is given to someone
    due: float | None  # None while its plan is being written, or if it is not tracked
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
    def next_check(self) -> float | None:
        return None if self.answered or self.is_set_aside else self.due

    @property
    def awaits_check(self) -> bool:
        """Whether the owner has been asked if the premises hold, and has yet to say."""
        return self.awaits_answer and bool(self.premises) and not self.checked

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
    plan = action_plan(debate, outcome)
    is_tracked = debate.plan.checks_back or assigned is not None
    due = dated.due if dated else None
    if due is None and is_tracked and plan.check_in_days is not None:
        due = closed.at + plan.check_in_days * DAY
    held = premises(debate, outcome) if outcome.course else []
    checks = debate.since(closed, ev.PremiseChecked)
    checks_for_this_date = debate.since(asked or dated or closed, ev.PremiseChecked)
    return Decision(
        outcome=outcome,
        plan=plan,
        premises=held,
        broken=_broken(held, checks),
        checked=checks_for_this_date[-1] if checks_for_this_date else None,
        is_tracked=is_tracked,
        owner=assigned.owner if assigned else debate.opened.asker,
        due=due,
        asked=asked,
        review=debate.last(ev.Reviewed),
        # Before the date, only an answer that ends the matter spares the question.
        answered=bool(answers) and (asked is not None or answers[-1].progress in ("worked", "failed")),
        later=linked.later,
        earlier=linked.earlier,
    )


def _broken(held: list[Premise], checks: list[ev.PremiseChecked]) -> dict[Premise, ev.PremiseChecked]:
    broken: dict[Premise, ev.PremiseChecked] = {}
    for check in checks:
        if not check.failed:
            broken.clear()
        broken |= {premise: check for premise in held if premise.id == check.failed}
    return broken


def failed_premises(debate: Debate) -> dict[str, str]:
    """Returns each premise that was ever reported as failed, by the key under which a reopened debate carries it."""
    decided = decision(debate)
    texts = {premise.id: premise.text for premise in decided.premises} if decided else {}
    return {fact_key(each): texts.get(each.failed, "") for each in debate.all(ev.PremiseChecked) if each.failed}


def review_date(debate: Debate, closed_at: float) -> float:
    """Returns the date on which the verdict would have the decision reviewed."""
    assert debate.verdict
    return closed_at + debate.verdict.review_in_days * DAY


def may_undo_close(debate: Debate) -> bool:
    """Whether the vote can be reopened: not once the decision is up for review, or was superseded."""
    decided = decision(debate)
    reviewing: list[ev.Event] = [*debate.all(ev.ReviewAsked), *debate.all(ev.PremiseChecked)]
    if decided is None or reviewing:
        return False
    return not (decided.review or decided.superseded_by)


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
        if decided.is_tracked:
            facts.append(say("decision.owner", name=str(decided.owner)))
        if decided.broken:
            facts.append(say("decision.broken"))
        if decided.review:
            facts.append(say(f"progress.{decided.review.progress}"))
        if decided.next_check:
            facts.append(say("decision.due", date=day_of(decided.next_check)))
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
