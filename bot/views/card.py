"""The card: the one message that a debate has in its channel, which is edited as the debate goes on."""

from collections.abc import Callable
from dataclasses import replace

from bot.views.actions import Action, Verb
from bot.views.modes import mode_line, mode_title, offered_modes
from bot.views.outcome import outcome_parts
from bot.views.posts import MOST_BUTTONS, Button, Post, button, plain, with_controls
from bot.views.reviews import progress_buttons
from bot.views.team_input import listening_note
from bot.views.verdict import ways_on
from bot.views.votes import (
    REASONS_SHOWN,
    choice_buttons,
    numbered_options,
    other_ways_to_vote,
    points_away,
    still_to_vote,
    uncounted_parts,
    vote_state,
)
from bot.views.words import words_for
from engine.modes import all_modes
from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate, as_last_edited
from engine.record.turns import all_agree
from engine.record.verdict import Verdict
from engine.record.writer import Writer
from engine.text.parts import Part, bold, inline, link, moment, part, section
from engine.text.plain import clip
from engine.text.prose import first_sentences
from engine.text.words import Words
from jobs.service import ModeNotAllowed, Offer

QUESTION_SHOWN = 600  # the thread has the rest
_OUTAGE_STATES = {"rate_limited": "card.busy", "not_configured": "card.not_set_up"}


def card(debate: Debate, offer_for: Callable[[ev.Opened], Offer]) -> Post:
    match debate.phase:
        case "open" if debate.options.mode:
            body = _about_to_start(debate, debate.options.mode)
        case "open":
            body = _mode_choice(debate, offer_for(debate.opened))
        case "running":
            body = _running(debate)
        case "voting" | "decided":
            body = _decision(debate)
        case _:
            body = _stopped(debate)
    return replace(body, parts=[*_heading(debate), *body.parts, *listening_note(debate)])


def progress(debate: Debate, say: Words) -> Part:
    """Says in one line what the debate is doing or waiting for."""
    if debate.open_revisions:
        return part("text", say("card.revising"))
    if debate.unweighed:
        return part("text", say("card.weighing"))
    if awaited := debate.awaited:
        return part("text", say.spans("card.awaiting", name=str(awaited[0].who), until=moment(awaited[0].deadline)))
    if waited_for := [each for each in debate.outages.values() if each.until > debate.events[-1].at]:
        return _outage(debate, waited_for[0])
    if isinstance(last := debate.events[-1], ev.Delayed) and last.by_a_cap:
        return part("text", say("card.capped"))
    if not debate.steps and debate.start_at:
        return part("text", say.spans("card.gathering", until=moment(debate.start_at)))
    if not debate.steps:
        return part("text", say("card.queued"))
    if isinstance(last, ev.Delayed):
        return part("text", say("card.delayed"))
    if not debate.brief:
        return part("text", say("card.briefing"))
    done = max((each.number for each in debate.rounds), default=0)
    mode = all_modes().get(debate.plan.mode)
    agreed = done and mode and not mode.keeps_its_form and all_agree(debate.rounds[-1].speeches)
    if agreed or done >= debate.plan.rounds:
        return part("text", say("card.ruling"))
    return part("text", say("card.round", number=done + 1, of=debate.plan.rounds))


def first_take_parts(debate: Debate, take: ev.FirstTake) -> list[Part]:
    label = words_for(debate)("card.first_take")
    return [part("text", bold(f"{label}:"), " ", inline(take.text))]


def outage_parts(debate: Debate, delayed: ev.Delayed) -> list[Part]:
    """Says which provider the debate waits for, unless that has answered again."""
    return [_outage(debate, delayed)] if delayed in debate.outages.values() else []


def _outage(debate: Debate, outage: ev.Delayed) -> Part:
    assert outage.failure
    say = words_for(debate)
    state = say(_OUTAGE_STATES.get(outage.failure.kind, "card.down"))
    return part(
        "text", say.spans("card.outage", speaker=outage.failure.speaker, state=state, until=moment(outage.until))
    )


def _heading(debate: Debate) -> list[Part]:
    say = words_for(debate)
    opened = debate.opened
    question = debate.brief.decision if debate.brief else debate.question  # the brief's words show no leaning
    facts = [say("card.asked", name=clip(str(opened.asker), 80)), debate.mode, debate.id]
    parts = [
        part("text", inline(clip(question, QUESTION_SHOWN), strong=True)),
        part("note", " · ".join(filter(None, facts))),
    ]
    for key, url in (("card.reopens", opened.parent_url), ("card.similar", opened.similar_url)):
        if url:
            parts.append(part("note", link(say(key), url)))
    return parts


def _about_to_start(debate: Debate, mode: str) -> Post:
    buttons = [button(debate, "button.start", Verb.MODE, mode), button(debate, "button.cancel", Verb.CANCEL)]
    return Post([part("text", words_for(debate)("card.queued"))], buttons)


def _mode_choice(debate: Debate, offer: Offer) -> Post:
    say = words_for(debate)
    parts = []
    buttons = []
    menu = []
    modes = offered_modes(offer)
    few = len(modes) < MOST_BUTTONS
    for mode in modes:
        action = Action(Verb.MODE, debate.id, mode.name)
        title = mode_title(say, mode)
        line = mode_line(say, mode, offer)
        best = mode == modes[0]
        if (mode.everyday or best or few) and mode.can_run(offer.lineup):
            parts.append(part("bullet", bold(title), f", {say('vote.recommended')}" if best else "", f": {line}"))
            buttons.append(Button(title, action, best))
        else:
            menu.append(Button(f"{title}: {line}", action))
    parts += section(say("brief.options"), [" · ".join(debate.options.choices)] if debate.options.choices else [])
    if added := len(as_last_edited(debate.spoken)):
        parts.append(part("note", say("card.added", count=added)))
    buttons += [button(debate, "button.context", Verb.CONTEXT), button(debate, "button.cancel", Verb.CANCEL)]
    menu += [*buttons[MOST_BUTTONS:], button(debate, "button.reword", Verb.REWORD)]
    return Post(parts, buttons[:MOST_BUTTONS], menu, say("button.more"))


def allowed_instead(say: Words, debate: Debate, refusal: ModeNotAllowed) -> Post:
    """Offers the modes that the channel allows now, to someone who picked one that it no longer does."""
    modes = [mode for mode in all_modes().values() if mode.name in refusal.allowed]
    buttons = [Button(mode_title(say, mode), Action(Verb.MODE, debate.id, mode.name)) for mode in modes]
    return with_controls(debate, [part("text", refusal.told(say))], buttons)


def _running(debate: Debate) -> Post:
    buttons = [button(debate, "button.context", Verb.CONTEXT), button(debate, "button.follow", Verb.FOLLOW)]
    if debate.start_at and not debate.steps:
        buttons += [button(debate, "button.start", Verb.HASTEN), button(debate, "button.reword", Verb.REWORD)]
    if (mode := all_modes().get(debate.plan.mode)) and mode.open_ended and not debate.all(ev.WrapUpAsked):
        buttons.append(button(debate, "button.wrap_up", Verb.WRAP_UP))
    buttons.append(button(debate, "button.cancel", Verb.CANCEL))
    takes = [each for take in debate.all(ev.FirstTake) for each in first_take_parts(debate, take)]
    return with_controls(debate, [*takes, progress(debate, words_for(debate))], buttons)


def _stopped(debate: Debate) -> Post:
    say = words_for(debate)
    if failed := debate.failed:
        why = part("text", f"{say('card.failed')}. {failed.failures[0].told(say)}")
        return Post([why], [*ways_on(debate, failed), button(debate, "button.cancel", Verb.CANCEL)])
    if cancelled := debate.last(ev.Cancelled):
        return plain(say("card.cancelled", name=str(cancelled.by)))
    return plain(say("card.finished"))


def _decision(debate: Debate) -> Post:
    say = words_for(debate)
    verdict = debate.verdict
    assert verdict
    parts = [part("text", bold(f"{say('card.recommendation')}:"), " ", inline(_recommendation(debate, verdict)))]
    if debate.weak_model:
        parts.append(part("note", f"⚠ {say('list.weak')}"))
    if verdict.close_call or verdict.missing:
        parts.append(part("note", f"⚠ {say('card.caveats')}"))
    if debate.phase == "decided":
        outcome = ballots.outcome(debate)
        unheeded = points_away(debate) if outcome and not outcome.overruled else []
        if outcome and outcome.overruled:  # the outcome names what the models had recommended
            parts = []
        parts += [*unheeded, *outcome_parts(debate, brief=True, most_reasons=REASONS_SHOWN)]
        if answers := progress_buttons(debate):  # its thread may be archived by then
            parts.append(part("text", bold(say("after.done"))))
        return Post(parts, answers)

    ballot = ballots.ballots(debate)[-1]
    buttons = choice_buttons(debate, ballot)
    if debate.open_revisions or debate.unweighed:
        parts.append(progress(debate, say))
    elif away := points_away(debate):
        parts += away
        buttons.insert(0, button(debate, "button.revise", Verb.REVISE, primary=True))
    parts += [*numbered_options(debate, ballot), vote_state(debate), *uncounted_parts(debate, ballot)]
    parts += still_to_vote(debate, say)
    buttons += [button(debate, "button.other_vote", Verb.BALLOT, ballot.id), button(debate, "button.close", Verb.CLOSE)]
    menu = [button(debate, "button.yes_if", Verb.YES_IF), *other_ways_to_vote(debate)]
    menu += [button(debate, "button.propose", Verb.PROPOSE), button(debate, "button.context", Verb.CONTEXT)]
    return with_controls(debate, parts, buttons, [*menu, button(debate, "button.extend", Verb.EXTEND)])


def _recommendation(debate: Debate, verdict: Verdict) -> str:
    """Writes the recommended option with its main reason or, where that says too little, with the decision."""
    if verdict.answer and verdict.choice and verdict.reasons and not verdict.scores:
        return f"{verdict.choice.rstrip('.')}. {first_sentences(verdict.reasons[0], 240)}"
    return clip(Writer(debate).recommendation(verdict), 280)
