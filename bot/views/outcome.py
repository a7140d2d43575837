"""Closing the vote, its outcome, and how the decision stands to others on the same question."""

from typing import get_args

from bot.views.action_plans import fitted, follow_through, plan_parts, plan_sections, reason_parts
from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post, button, export_menu
from bot.views.votes import REASONS_SHOWN, counts, reasons, run_off_buttons, still_to_vote, uncounted_parts
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.action_plans import lacks_a_reason
from engine.record.decision import decision, last_word, may_undo_close
from engine.record.sources import digest_of
from engine.record.state import Debate
from engine.text.parts import Part, bold, inline, link, moment, part, section
from engine.text.plain import clip
from engine.text.words import Words


def foreseen(debate: Debate) -> str:
    """Returns the choice that closing now would give, and a mark of any warnings.

    A confirmation holds only for what it showed.
    """
    outcome = ballots.outcome_if_closed(debate)
    choice = outcome.choice if outcome else ""
    warnings = " ".join(each.text for each in _warnings(words_for(debate), debate))
    return f"{choice}:{digest_of(warnings)[:6]}" if warnings else choice


def _warnings(say: Words, debate: Debate) -> list[Part]:
    """Says what the leading options break, and whether a majority is lacking. A sealed vote names no leader."""
    ballot = ballots.ballots(debate)[-1]
    parts = []
    for choice in ballot.options if ballots.sealed(debate) else ballots.tally(debate, ballot).leaders:
        parts += _objections(say, debate, choice)
    return [*parts, part("text", say("close.no_majority"))] if ballots.run_offs(debate) else parts


def _objections(say: Words, debate: Debate, choice: str) -> list[Part]:
    option = say.text(ballots.ballots(debate)[-1].choices[choice])
    if said := ballots.objections(debate, choice):
        return section(f"⚠ {say('close.breaks', option=option)}", said)
    if debate.verdict and option in debate.verdict.barred:
        return [part("text", f"⚠ {option}: {say('vote.barred')}")]
    return []


def confirm_close(say: Words, debate: Debate) -> Post:
    parts = [part("text", bold(say("close.ask")))]
    if outcome := ballots.outcome_if_closed(debate):
        tally = counts(debate, ballots.ballots(debate)[-1])
        parts.append(part("text", say("close.would_be", outcome=_label(say, outcome)), f" ({tally})"))
        parts += _why_undecided(say, debate, outcome)
        parts += uncounted_parts(debate, ballots.ballots(debate)[-1])
    else:
        parts.append(part("text", say("close.reveals")))
    parts += [*_warnings(say, debate), *still_to_vote(debate, say)]
    close = Button(say("button.close_now"), Action(Verb.CLOSE_NOW, debate.id, foreseen(debate)), True)
    return Post(parts, [close, *run_off_buttons(say, debate)])


def closed_post(say: Words, debate: Debate) -> Post:
    """Tells the person who closed the vote, and offers their next steps."""
    outcome = ballots.outcome(debate)
    buttons = []
    if outcome and not outcome.choice and outcome.vote != "reading":
        buttons += [Button(say("button.decide"), Action(Verb.SETTLE, debate.id), True), *run_off_buttons(say, debate)]
    if may_undo_close(debate):
        buttons.append(Button(say("button.undo_close"), Action(Verb.UNDO_CLOSE, debate.id)))
    return Post([part("text", say("phase.decided"))], buttons)


def undone_post(say: Words, debate: Debate) -> Post:
    """Tells the person who undid the close when the vote now ends."""
    parts = [part("text", say.spans("told.undone", when=moment(debate.deadline)))]
    if debate.options.hidden:
        parts.append(part("text", say("outcome.seen")))
    return Post(parts)


def close_parts(debate: Debate, closed: ev.VoteClosed, *, whole: bool = False) -> list[Part]:
    """Writes the outcome, or one line for a close that was undone."""
    say = words_for(debate)
    how = say("outcome.closed_by", name=str(closed.by)) if closed.by else say("outcome.deadline")
    if closed is debate.closed:
        return [*(outcome_parts(debate) if whole else _short_outcome(debate)), part("note", how)]
    told = [how, say("outcome.undone", name=str(debate.since(closed, ev.CloseUndone)[0].by))]
    if debate.options.hidden:
        told.append(say("outcome.seen"))
    return [part("text", " ".join(told))]


def close_buttons(debate: Debate, closed: ev.VoteClosed) -> list[Button]:
    decided = decision(debate)
    if decided is None or closed is not debate.closed:
        return []
    buttons = [button(debate, "button.sentence" if decided.outcome.choice else "button.decide", Verb.SETTLE)]
    if lacks_a_reason(debate, decided.outcome):
        buttons = [button(debate, "button.reason", Verb.SETTLE, primary=True)]
    buttons += run_off_buttons(words_for(debate), debate)
    if decided.outcome.course:
        buttons += [button(debate, "button.summary", Verb.SUMMARY), button(debate, "button.assign", Verb.ASSIGN)]
    buttons.append(button(debate, "button.details", Verb.DETAILS, closed.key))
    if may_undo_close(debate):
        buttons.append(button(debate, "button.undo_close", Verb.UNDO_CLOSE))
    return buttons


def close_menu(debate: Debate, closed: ev.VoteClosed) -> list[Button]:
    decided = decision(debate)
    if decided is None or closed is not debate.closed:
        return []
    review = [button(debate, "button.review", Verb.REVIEW)] if decided.outcome.course and decided.is_tracked else []
    return [*review, *export_menu(debate)]


def outcome_title(debate: Debate) -> Part:
    say = words_for(debate)
    outcome = ballots.outcome(debate)
    assert outcome
    title = f"{say('outcome.title')}: {_label(say, outcome)}"
    return part("text", bold(title), f" ({counts(debate, ballots.ballots(debate)[-1])})")


def answer_was_set_aside(debate: Debate) -> bool:
    """Whether the team chose something else than the models, or nothing, or its decision no longer holds."""
    decided = decision(debate)
    if decided is None or debate.verdict is None:
        return False
    course = decided.outcome.course
    return not course or course != debate.verdict.choice or decided.is_set_aside


def outcome_parts(debate: Debate) -> list[Part]:
    """Writes the whole outcome."""
    return [*decision_parts(debate), *plan_parts(debate), *other_votes(debate), *follow_through(debate)]


def decision_parts(debate: Debate) -> list[Part]:
    """Writes what was decided, and why."""
    return [*_headline(debate), *reason_parts(debate), *_voters_conditions(debate)]


def card_outcome(debate: Debate) -> list[Part]:
    """Writes the outcome for the channel message."""
    sections = [reason_parts(debate)[:1], _voters_conditions(debate, REASONS_SHOWN)]
    return fitted(_headline(debate), sections, follow_through(debate))


def _short_outcome(debate: Debate) -> list[Part]:
    """Writes as much of the outcome as fits a phone's screen, what matters most first."""
    first_reason = reason_parts(debate)[:1]
    more_reasons = [[each] for each in reason_parts(debate)[1:]]
    sections = [first_reason, _voters_conditions(debate, 1), *plan_sections(debate)]
    sections += [*_other_votes(debate, 1), *more_reasons]
    return fitted(_headline(debate), sections, follow_through(debate), words_for(debate)("outcome.shortened"))


def pasteable(debate: Debate, url: str) -> Post:
    """Writes a few lines for someone who was not there."""
    question = part("text", clip(debate.corrected_question, 200))
    sections = [reason_parts(debate)[:1], _voters_conditions(debate, 1), *plan_sections(debate)]
    parts = fitted([question, *_headline(debate)], sections, follow_through(debate))
    return Post([*parts, part("text", link(url, url))] if url else parts)


def _headline(debate: Debate) -> list[Part]:
    say = words_for(debate)
    outcome = ballots.outcome(debate)
    assert outcome and debate.verdict
    parts = [outcome_title(debate), *_succession_parts(debate), *_why_undecided(say, debate, outcome)]
    if outcome.overruled:
        parts.append(part("text", say("outcome.overruled", choice=debate.verdict.choice)))
    return parts + uncounted_parts(debate, ballots.ballots(debate)[-1])


def _voters_conditions(debate: Debate, most: int | None = None) -> list[Part]:
    outcome = ballots.outcome(debate)
    assert outcome
    conditions = [vote.model_copy(update={"reason": ""}) for vote in outcome.conditions]  # that is among the reasons
    return reasons(debate, ballots.ballots(debate)[-1], conditions, most)


def other_votes(debate: Debate) -> list[Part]:
    """Writes the dissent, the advice, and the votes on the unresolved points."""
    return [each for parts in _other_votes(debate, None) for each in parts]


def _other_votes(debate: Debate, most_reasons: int | None) -> list[list[Part]]:
    say = words_for(debate)
    outcome = ballots.outcome(debate)
    assert outcome
    *points, ballot = ballots.ballots(debate)
    sections = []
    advice = ballots.tally(debate, ballot).advice
    for title, votes in (("dissent", outcome.dissent), ("earlier", outcome.earlier), ("advice", advice)):
        if votes:
            names = [] if debate.options.anonymous else [str(vote.voter) for vote in votes[:20]]
            lead = say(f"outcome.{title}", count=f"{len(votes):,}")
            named = part("text", f"{lead} {clip(', '.join(names), 200)}".rstrip())
            sections.append([named, *reasons(debate, ballot, votes, most_reasons)])
    if neutral := reasons(debate, ballot, outcome.neutral, most_reasons):
        sections.append([part("text", say("outcome.neutral" if outcome.choice else "outcome.comments")), *neutral])
    for point in points:
        sections.append([part("bullet", inline(say.text(point.question)), f" {counts(debate, point)}")])
    return sections


def _label(say: Words, outcome: ballots.Outcome) -> str:
    return outcome.course or say("outcome.deferred" if outcome.choice else "outcome.undecided")


def _why_undecided(say: Words, debate: Debate, outcome: ballots.Outcome) -> list[Part]:
    if outcome.vote == "carried":
        return []
    if outcome.vote == "reading":
        return [part("text", say("outcome.reading"))]
    present, needed = ballots.quorum(debate)
    why = say(f"outcome.{outcome.vote}", present=present, needed=needed)
    if outcome.vote == "no_quorum" and ballots.turnout_is_secret(debate):
        why = say("outcome.quorum_missed")
    who = say("outcome.rests_with", name=last_word(debate, say))
    if outcome.chosen:
        who = say("outcome.chosen_by", name=str(outcome.chosen.by))
    parts = [part("text", f"{why} {who}")]
    if outcome.vote in ("barred", "broken"):
        parts += _objections(say, debate, ballots.tally(debate, ballots.ballots(debate)[-1]).leaders[0])
    return parts


def challengers(debate: Debate) -> list[str]:
    """Lists the ids of the later debates about which this decision's owner is asked, or has answered."""
    marks = [each for linked in debate.all(ev.Linked) for each in linked.later]
    return list(dict.fromkeys(each.id for each in marks if each.answer is None or each.by))


def challenge_post(debate: Debate, later: str) -> Post:
    """Asks, in the earlier decision's thread, whether a later one replaces it."""
    say = words_for(debate)
    decided = decision(debate)
    mark = next((each for each in decided.later if each.id == later), None) if decided else None
    if decided is None or mark is None:
        return Post([part("note", say("challenge.over"))])
    parts = [part("text", say.spans("challenge.chose", debate=link(mark.id, mark.url), choice=mark.choice))]
    if mark.answer:
        parts.append(part("text", say(f"challenge.{mark.answer}", name=str(mark.by))))
    else:
        parts.append(part("text", say("challenge.asks", choice=decided.outcome.course, name=str(decided.owner))))
    answers = [each for each in get_args(ev.Answer) if each != mark.answer]
    return Post(
        parts, [Button(say(f"button.{each}"), Action(Verb.SUPERSEDE, later, debate.id, each)) for each in answers]
    )


def _succession_parts(debate: Debate) -> list[Part]:
    say = words_for(debate)
    decided = decision(debate)
    assert decided
    marks = {
        "decision.superseded_by": [decided.superseded_by] if decided.superseded_by else [],
        "decision.awaits": decided.awaits_agreement,
        "decision.turned_down": decided.turned_down,
        "decision.supersedes": decided.supersedes,
    }
    parts = []
    for key, others in marks.items():
        for other in others:
            marked = (say.spans(key, debate=link(other.id, other.url)), f" ({other.choice})")
            parts.append(part("note", *marked) if key == "decision.supersedes" else part("text", "⚠ ", *marked))
    return parts
