"""The review of a decision: the question on its date, and what people answer."""

from typing import get_args

from bot.views.actions import Verb
from bot.views.outcome import follow_through, outcome_title
from bot.views.posts import Button, button
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.decision import decision
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.parts import Part, link, part, section


def review_parts(debate: Debate, asked: ev.ReviewAsked) -> list[Part]:
    say = words_for(debate)
    decided = decision(debate)
    verdict = debate.verdict
    assert decided and verdict
    outcome = decided.outcome
    if asked is not decided.asked:
        return [part("note", say("after.moved", date=day_of(decided.due)))]
    if not outcome.course:
        conditions = section(say("verdict.conditions"), verdict.conditions)
        return [part("heading", say("after.review")), outcome_title(debate), *conditions]
    premises = [vote.condition for vote in outcome.conditions]
    if not outcome.overruled:  # the models' conditions are those of their own choice
        premises += verdict.conditions
    heading = part("heading", say("after.done"))
    return [heading, outcome_title(debate), *section(say("after.premises"), premises), *follow_through(debate)]


def review_buttons(debate: Debate, asked: ev.ReviewAsked) -> list[Button]:
    decided = decision(debate)
    assert decided
    if asked is not decided.asked or decided.is_set_aside:
        return []
    again = button(debate, "button.reopen", Verb.REOPEN)
    if not decided.outcome.course:
        return [button(debate, "button.holds", Verb.REAFFIRM), again]
    more = [button(debate, "button.review", Verb.REVIEW), button(debate, "button.assign", Verb.ASSIGN)]
    return [*progress_buttons(debate), again, *more]


def progress_buttons(debate: Debate) -> list[Button]:
    """Offers the answers to "how did it go?", while one is awaited."""
    decided = decision(debate)
    if decided is None or not decided.awaits_answer:
        return []
    return [button(debate, f"progress.{progress}", Verb.REVIEW, progress) for progress in get_args(ev.Progress)]


def reaffirmed_parts(debate: Debate, reaffirmed: ev.Reaffirmed) -> list[Part]:
    return [part("text", words_for(debate)("after.holds", name=str(reaffirmed.by)))]


def reopened_parts(debate: Debate, reopened: ev.Reopened) -> list[Part]:
    child = link(reopened.child, reopened.url)
    return [part("text", words_for(debate).spans("after.reopened", name=str(reopened.by), debate=child))]
