"""What goes with the option that the team chose: its reasons, its steps and the conditions that it hangs on."""

from dataclasses import dataclass, field
from typing import Literal

from engine.record import ballots
from engine.record import events as ev
from engine.record.comments import GAP
from engine.record.options import Person
from engine.record.state import Debate

_FAILED = "failed-premise:"


@dataclass(frozen=True)
class ActionPlan:
    """The steps, conditions and check for the chosen option. They are the verdict's only if the team took that."""

    state: Literal["ready", "awaited", "failed"] = "ready"
    steps: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    check_in_days: int | None = None
    replies: list[str] = field(default_factory=list)  # the keys of those that give the team's reason


@dataclass(frozen=True)
class Reason:
    """Why the team chose as it did, in a person's own words."""

    text: str
    by: Person | None  # None in an anonymous vote


@dataclass(frozen=True)
class Premise:
    """Something that must stay true for the decision to hold."""

    id: str
    text: str


def plan_key(debate: Debate, outcome: ballots.Outcome) -> str:
    """Returns the key of the outcome's `ActionPlanned`. Each close has its own."""
    assert debate.closed
    return f"action-plan:{debate.closed.key}:{outcome.choice}"


def action_plan(debate: Debate, outcome: ballots.Outcome) -> ActionPlan:
    verdict = debate.verdict
    assert verdict and debate.closed
    if outcome.course and outcome.course == verdict.choice:
        return ActionPlan("ready", verdict.follow_ups, verdict.conditions, verdict.review_in_days)
    if not (outcome.course and debate.closed.plans_anew):
        return ActionPlan(check_in_days=verdict.review_in_days)
    planned = debate.find(ev.ActionPlanned, plan_key(debate, outcome))
    if planned is None:
        return ActionPlan("awaited")
    state: Literal["ready", "failed"] = "failed" if planned.failure else "ready"
    return ActionPlan(state, planned.steps, planned.conditions, planned.check_in_days, planned.replies)


def awaited_plan(debate: Debate) -> str:
    """Returns the key of the action plan that a model has yet to write, if there is one."""
    outcome = ballots.outcome(debate)
    return plan_key(debate, outcome) if outcome and action_plan(debate, outcome).state == "awaited" else ""


def needs_a_run(debate: Debate) -> bool:
    """Whether a worker has more to do on the debate, or on its outcome."""
    return debate.busy or bool(awaited_plan(debate))


def quotable(debate: Debate) -> list[ev.PersonSpoke]:
    """Lists the replies that may stand as the team's reason. A private answer may not, since a model worded it."""
    typed = [each for each in debate.additions if each.text and not each.private]
    return [each for each in typed if not (each.on_a_vote or each.key.startswith(_FAILED))]


def team_reasons(debate: Debate, outcome: ballots.Outcome) -> list[Reason]:
    """Lists the closing sentence, the comments of those who voted for the outcome, and the replies that back it."""
    is_named = not debate.options.anonymous
    reasons = [Reason(outcome.last_word.sentence, outcome.last_word.by)] if outcome.last_word else []
    reasons += [Reason(vote.reason, vote.voter if is_named else None) for vote in outcome.support if vote.reason]
    if replies := action_plan(debate, outcome).replies:
        reasons += [
            Reason(each.text, each.by if is_named else None) for each in quotable(debate) if each.key in replies
        ]
    return reasons


def lacks_a_reason(debate: Debate, outcome: ballots.Outcome) -> bool:
    """Whether the team chose another option than the models, and nobody has said why."""
    assert debate.verdict
    return outcome.course not in ("", debate.verdict.choice) and not team_reasons(debate, outcome)


def premises(debate: Debate, outcome: ballots.Outcome) -> list[Premise]:
    """Lists the plan's conditions, the deciding one first, and then those that voters set."""
    found = [Premise(str(number), text) for number, text in enumerate(action_plan(debate, outcome).conditions) if text]
    return found + [Premise(vote.key, vote.condition) for vote in outcome.conditions if vote.condition != GAP]


def fact_key(check: ev.PremiseChecked) -> str:
    """Returns the key under which a reopened debate is told of this report, and by which an erasure finds it there."""
    return _FAILED + check.key
