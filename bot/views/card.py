"""The card: the one message that a debate has in its channel, which is edited as the debate goes on."""

from collections.abc import Callable

from bot.views.actions import Action, Verb
from bot.views.modes import mode_line, mode_title, offered_modes, searches, short_line, suggested_modes
from bot.views.outcome import card_outcome
from bot.views.posts import Button, Post, button, plain, with_controls
from bot.views.private_answers import waiting_buttons
from bot.views.reviews import open_question
from bot.views.rounds import argues_every_option, has_one_live_option
from bot.views.team_input import listening_note
from bot.views.verdict import id_part, receipt_part, ways_on
from bot.views.votes import (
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
from engine.text.parts import Part, bold, inline, link, moment, part, prose, section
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
    parts = [*_heading(debate), *body.parts, *_failed_connectors(debate), *listening_note(debate)]
    details = button(debate, "button.details", Verb.DETAILS, debate.opened.key)
    if body.menu:
        return with_controls(debate, parts, body.buttons, [*body.menu, details])
    return with_controls(debate, parts, [*body.buttons, details])


def card_details(debate: Debate, opened: ev.Opened) -> list[Part]:
    """Gives the debate's id, and what it has cost so far."""
    parts = [id_part(debate), *prose("quote", debate.question)]
    return [*parts, receipt_part(debate)] if debate.mode else parts


def card_detail_buttons(debate: Debate, opened: ev.Opened) -> list[Button]:
    """Offers to vote and to close the vote, for when the thread is locked or its ballot cannot be posted."""
    if debate.phase != "voting":
        return []
    vote = button(debate, "button.other_vote", Verb.BALLOT, ballots.DECISION)
    return [vote, button(debate, "button.close", Verb.CLOSE)]


def progress(debate: Debate, say: Words) -> Part:
    """Says in one line what the debate is doing or waiting for."""
    if inquiry := debate.open_inquiry:
        return part("text", say.spans("card.asking", until=moment(inquiry.deadline)))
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
    return part("text", _stage(debate, say))


def _stage(debate: Debate, say: Words) -> str:
    """Names the work that comes after the thread's last post."""
    mode = all_modes().get(debate.plan.mode)
    argues_all = argues_every_option(debate)
    if not debate.brief:
        answered = {"brief", "first:1"} <= debate.steps.keys()
        return say("card.testing" if answered and mode and mode.challenger and not argues_all else "card.briefing")
    briefed = debate.last(ev.Briefed)
    if briefed and not debate.rounds and has_one_live_option(briefed):
        return say("card.testing")
    done = max((each.number for each in debate.rounds), default=0)
    if done >= debate.plan.rounds:
        return say("card.ruling")
    speeches = debate.rounds[-1].speeches if done else []
    held = any(speech.stance == "held" for speech in speeches)
    if held or (mode and not mode.keeps_its_form and not argues_all and all_agree(speeches)):
        return say("card.ruling_on_input" if debate.spoken else "card.ruling")  # what was added may get a round
    return say("card.round", number=done + 1, of=debate.plan.rounds)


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
    facts = [say("card.asked", name=clip(str(opened.asker), 80))]
    if mode := all_modes().get(debate.mode or ""):
        facts.append(mode_title(say, mode))
    if opened.searches_history:
        facts.append(say("card.history"))
    parts = [
        part("text", inline(clip(question, QUESTION_SHOWN), strong=True)),
        part("note", " · ".join(facts)),
    ]
    for key, url in (("card.reopens", opened.parent_url), ("card.similar", opened.similar_url)):
        if url:
            parts.append(part("note", link(say(key), url)))
    return parts


def _failed_connectors(debate: Debate) -> list[Part]:
    """Names the connectors whose calls failed, since one that fails late has no later post to say so."""
    notes = [note for ran in debate.all(ev.ToolRan) for note in ran.result.notes]
    failed = [words_for(debate).text(note) for note in notes if getattr(note, "key", "") == "connector.call_failed"]
    return [part("note", f"⚠ {text}") for text in dict.fromkeys(failed)]


def _about_to_start(debate: Debate, mode: str) -> Post:
    buttons = [button(debate, "button.start", Verb.MODE, mode), button(debate, "button.cancel", Verb.CANCEL)]
    return Post([part("text", words_for(debate)("card.queued"))], buttons)


def _mode_choice(debate: Debate, offer: Offer) -> Post:
    say = words_for(debate)
    suggested = suggested_modes(debate.opened, offer)
    all_search = bool(suggested) and all(searches(mode, offer) for mode in suggested)
    parts = []
    buttons = []
    for mode in suggested:
        title = mode_title(say, mode)
        parts.append(part("bullet", bold(title), f": {short_line(say, mode, offer, tells_of_search=not all_search)}"))
        buttons.append(Button(title, Action(Verb.MODE, debate.id, mode.name), primary=mode == suggested[0]))
    if all_search:
        parts.append(part("note", say("card.searches")))
    menu = [
        Button(f"{mode_title(say, mode)}: {mode_line(say, mode, offer)}", Action(Verb.MODE, debate.id, mode.name))
        for mode in offered_modes(offer)
        if mode not in suggested
    ]
    parts += section(say("brief.options"), [" · ".join(debate.options.choices)] if debate.options.choices else [])
    if added := len(as_last_edited(debate.spoken)):
        parts.append(part("note", say("card.added", count=added)))
    if debate.opened.has_history and not debate.opened.wants_history:
        buttons.append(button(debate, "button.history", Verb.HISTORY))
    buttons += [button(debate, "button.context", Verb.CONTEXT), button(debate, "button.cancel", Verb.CANCEL)]
    return Post(parts, buttons, [*menu, button(debate, "button.reword", Verb.REWORD)])


def allowed_instead(say: Words, debate: Debate, refusal: ModeNotAllowed) -> Post:
    """Offers the modes that the channel allows now, to someone who picked one that it no longer does."""
    modes = [mode for mode in all_modes().values() if mode.name in refusal.allowed]
    buttons = [Button(mode_title(say, mode), Action(Verb.MODE, debate.id, mode.name)) for mode in modes]
    return with_controls(debate, [part("text", refusal.told(say))], buttons)


def _running(debate: Debate) -> Post:
    buttons = waiting_buttons(debate)
    buttons += [button(debate, "button.context", Verb.CONTEXT), button(debate, "button.follow", Verb.FOLLOW)]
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
    parts = [recommendation_part(debate, verdict)]
    if debate.weak_model:
        parts.append(part("note", f"⚠ {say('list.weak')}"))
    if verdict.close_call or verdict.missing:
        parts.append(part("note", f"⚠ {say('card.caveats')}"))
    if debate.phase == "decided":
        outcome = ballots.outcome(debate)
        unheeded = points_away(debate) if outcome and not outcome.overruled else []
        if outcome and outcome.overruled:  # the outcome names what the models had recommended
            parts = []
        parts += [*unheeded, *card_outcome(debate)]
        question = open_question(debate)  # its thread may be archived by then
        return Post([*parts, *question.parts], question.buttons)

    buttons = []
    if debate.open_revisions or debate.unweighed:
        parts.append(progress(debate, say))
    elif away := points_away(debate):
        parts += away
        buttons.append(button(debate, "button.revise", Verb.REVISE, primary=True))
    parts += [vote_state(debate, on_card=True), *uncounted_parts(debate, ballots.ballots(debate)[-1])]
    parts += still_to_vote(debate, say)
    menu = [
        button(debate, "button.context", Verb.CONTEXT),
        button(debate, "button.propose", Verb.PROPOSE),
        button(debate, "button.extend", Verb.EXTEND),
    ]
    return Post(parts, buttons, menu)


def recommendation_part(debate: Debate, verdict: Verdict) -> Part:
    label = words_for(debate)("card.recommendation")
    return part("text", bold(f"{label}:"), " ", inline(_recommendation(debate, verdict)))


def _recommendation(debate: Debate, verdict: Verdict) -> str:
    """Writes the recommended option. After an argument it adds the main reason, or else the decision."""
    if verdict.choice and verdict.runner_up:  # nobody argued otherwise, and the answer has the reason
        return f"{verdict.choice.rstrip('.')}."
    if verdict.answer and verdict.choice and verdict.reasons and not verdict.scores:
        return f"{verdict.choice.rstrip('.')}. {first_sentences(verdict.reasons[0], 240)}"
    return clip(Writer(debate).recommendation(verdict), 280)
