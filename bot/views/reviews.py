"""The review of a decision: the question on its date, and what people answer."""

from typing import get_args

from bot.views.action_plans import follow_through
from bot.views.actions import Action, Verb
from bot.views.outcome import outcome_title
from bot.views.posts import MOST_BUTTONS, Button, Post, button
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.decision import Decision, decision
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.parts import Part, bold, inline, link, part, section
from engine.text.plain import clip

MOST_ASKED = MOST_BUTTONS - 1  # premises, since each has a button


def review_parts(debate: Debate, asked: ev.ReviewAsked) -> list[Part]:
    say = words_for(debate)
    decided = decision(debate)
    verdict = debate.verdict
    assert decided and verdict
    outcome = decided.outcome
    if asked is not decided.asked:
        return [part("note", say("after.moved", date=day_of(decided.due or asked.at)))]
    if not outcome.course:
        conditions = section(say("verdict.conditions"), verdict.conditions)
        return [part("heading", say("after.review")), outcome_title(debate), *conditions]
    done = [] if decided.awaits_check else [part("text", bold(say("after.done")))]
    return [outcome_title(debate), *_premise_parts(debate, decided), *follow_through(debate), *done]


def _premise_parts(debate: Debate, decided: Decision) -> list[Part]:
    say = words_for(debate)
    if not decided.premises:
        return []
    parts = [part("text", bold(say("after.premises")))]
    for number, premise in enumerate(decided.premises[:MOST_ASKED], 1):
        lead = f"{number}. " if len(decided.premises) > 1 else ""
        parts.append(part("text", lead, inline(clip(premise.text, 300))))
    return parts


def open_question(debate: Debate) -> Post:
    """Puts the question that awaits the owner, with its answers. Empty if none does."""
    decided = decision(debate)
    if decided is None or not decided.awaits_answer:
        return Post([])
    if decided.awaits_check:
        return Post(_premise_parts(debate, decided), _premise_buttons(debate, decided))
    return Post([part("text", bold(words_for(debate)("after.done")))], progress_buttons(debate))


def review_buttons(debate: Debate, asked: ev.ReviewAsked) -> list[Button]:
    decided = decision(debate)
    assert decided
    if asked is not decided.asked or decided.is_set_aside:
        return []
    again = button(debate, "button.reopen", Verb.REOPEN)
    if not decided.outcome.course:
        return [button(debate, "button.holds", Verb.REAFFIRM), again]
    if decided.broken:
        return [reopen_button(debate, list(decided.broken)[-1].id), *open_question(debate).buttons]
    return [*open_question(debate).buttons, again]


def review_menu(debate: Debate, asked: ev.ReviewAsked) -> list[Button]:
    """Offers the answers that are not being asked for, so that one can be added or corrected."""
    decided = decision(debate)
    assert decided
    if asked is not decided.asked or decided.is_set_aside or not decided.outcome.course:
        return []
    answers = progress_buttons(debate) if decided.awaits_check else _premise_buttons(debate, decided)
    return [*answers, button(debate, "button.review", Verb.REVIEW), button(debate, "button.assign", Verb.ASSIGN)]


def _premise_buttons(debate: Debate, decided: Decision) -> list[Button]:
    say = words_for(debate)
    buttons = [button(debate, "button.premise_holds", Verb.PREMISE)] if decided.premises else []
    for number, premise in enumerate(decided.premises[:MOST_ASKED], 1):
        label = say("button.numbered_failed", number=number) if decided.premises[1:] else say("button.premise_failed")
        buttons.append(Button(label, Action(Verb.PREMISE, debate.id, premise.id)))
    return buttons


def reopen_button(debate: Debate, premise_id: str) -> Button:
    return button(debate, "button.reopen_on", Verb.REOPEN_ON, premise_id, primary=True)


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
