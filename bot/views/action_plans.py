"""The reason for a decision, its steps and conditions, its owner, and how it went."""

from bot.views.words import words_for
from engine.record import events as ev
from engine.record.action_plans import lacks_a_reason, plan_key, team_reasons
from engine.record.decision import decision
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.parts import Part, bold, inline, part, section
from engine.text.plain import clip

MOST_WORDS = 110  # with the notes under them, a phone's screen
LONGEST_LINE = 170


def reason_parts(debate: Debate) -> list[Part]:
    """Quotes the team's reasons. Without any, it says so, or gives the models' own if the team took their advice."""
    say = words_for(debate)
    decided = decision(debate)
    assert decided and debate.verdict
    outcome = decided.outcome
    if lacks_a_reason(debate, outcome):
        return [part("text", say("outcome.no_reason"))]
    if reasons := team_reasons(debate, outcome):
        return [part("quote", f"{each.by or say('vote.someone')}: ", inline(each.text)) for each in reasons]
    return section(say("outcome.models_reason"), debate.verdict.reasons[:1]) if outcome.course else []


def plan_sections(debate: Debate) -> list[list[Part]]:
    """Writes the steps and then the conditions, or why there are none."""
    say = words_for(debate)
    decided = decision(debate)
    assert decided
    plan = decided.plan
    if plan.state != "ready":
        return [[part("note", say(f"outcome.{plan.state}"))]]
    return [section(say("outcome.steps"), plan.steps), section(say("verdict.conditions"), plan.conditions)]


def plan_parts(debate: Debate) -> list[Part]:
    return [each for parts in plan_sections(debate) for each in parts]


def planned_parts(debate: Debate, planned: ev.ActionPlanned) -> list[Part]:
    """Writes a plan that has just come in, for a terminal, which cannot edit the outcome."""
    decided = decision(debate)
    if decided is None or planned.key != plan_key(debate, decided.outcome):
        return []
    return [*(reason_parts(debate) if planned.replies else []), *plan_parts(debate), *follow_through(debate)]


def follow_through(debate: Debate) -> list[Part]:
    """Writes who owns the decision, and how it went."""
    say = words_for(debate)
    decided = decision(debate)
    if decided is None or not decided.outcome.course:
        return []
    facts = [say("decision.owner", name=str(decided.owner))]
    if decided.next_check:
        facts.append(say("decision.due", date=day_of(decided.next_check)))
    return [*how_it_went(debate), *([part("note", " · ".join(facts))] if decided.is_tracked else [])]


def how_it_went(debate: Debate) -> list[Part]:
    """Writes what people have reported of the decision and its conditions."""
    say = words_for(debate)
    decided = decision(debate)
    assert decided
    parts = []
    for premise, check in decided.broken.items():
        told = say("after.broken", condition=premise.text, name=str(check.by), date=day_of(check.at))
        parts.append(part("text", f"⚠ {told}"))
    if decided.checked and not decided.checked.failed:
        parts.append(part("text", say("after.all_hold", name=str(decided.checked.by), date=day_of(decided.checked.at))))
    if review := decided.review:
        went = bold(say(f"progress.{review.progress}"))
        note = f": {review.note}" if review.note else ""
        parts.append(part("text", went, f" ({review.by}, {day_of(review.at)})", inline(note)))
    return parts


def fitted(head: list[Part], sections: list[list[Part]], foot: list[Part], if_cut: str = "") -> list[Part]:
    """Puts between `head` and `foot` each section that there is still room for, and always the first."""
    room = MOST_WORDS - _words([*head, *foot])
    kept: list[Part] = []
    is_whole = True
    for parts in sections:
        short = [shortened(each, LONGEST_LINE) for each in parts]
        fits = not kept or _words([*kept, *short]) <= room
        if fits:
            kept += short
        if parts and (not fits or short != parts):
            is_whole = False
    note = [part("note", if_cut)] if if_cut and not is_whole else []
    return [*head, *kept, *note, *foot]


def shortened(whole: Part, characters: int) -> Part:
    spans = []
    for span in whole.spans:
        if len(span.text) > characters:
            spans.append(span.model_copy(update={"text": clip(span.text, max(characters, 2))}))
            break
        spans.append(span)
        characters -= len(span.text)
    return whole.model_copy(update={"spans": spans})


def _words(parts: list[Part]) -> int:
    return sum(len(each.text.split()) for each in parts)
