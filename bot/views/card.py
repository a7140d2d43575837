"""The one message that a debate has in its channel."""

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from bot.views.votes import choice_buttons, outcome_parts, vote_state
from engine.mode import Mode
from engine.modes import all_modes, recommended
from engine.record import ballots, show
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import Part, bold, inline, link, moment, part
from engine.text.plain import clip
from engine.text.words import Words

QUESTION_SHOWN = 600  # the thread has the rest


def card(debate: Debate, lineup: ev.Lineup, searching: bool) -> Post:
    say, opened, id_ = debate.say, debate.opened, debate.id
    facts = [say("card.asked", name=clip(str(opened.asker), 80)), debate.mode or "", id_]
    parts = [part("text", inline(clip(debate.question, QUESTION_SHOWN), strong=True))]
    parts.append(part("note", " · ".join(filter(None, facts))))
    for key, url in (("card.reopens", opened.parent_url), ("card.similar", opened.similar_url)):
        parts += [part("note", link(say(key), url))] if url else []
    context, cancel = (
        Button(say("button.context"), Action(Verb.CONTEXT, id_)),
        Button(say("button.cancel"), Action(Verb.CANCEL, id_)),
    )
    match debate.phase:
        case "open" if opened.options.mode:
            return Post(
                [*parts, part("text", say("card.queued"))],
                [Button(say("button.start"), Action(Verb.MODE, id_, opened.options.mode)), cancel],
            )
        case "open":
            return _offer(debate, parts, lineup, searching, [context, cancel])
        case "running":
            buttons = [context, Button(say("button.follow"), Action(Verb.FOLLOW, id_))]
            if debate.start_at and not debate.steps:
                buttons.append(Button(say("button.start"), Action(Verb.HASTEN, id_)))
            if (mode := all_modes().get(debate.plan.mode)) and mode.open_ended and not debate.all(ev.WrapUpAsked):
                buttons.append(Button(say("button.wrap_up"), Action(Verb.WRAP_UP, id_)))
            return Post([*parts, progress(debate, say)], [*buttons, cancel])
        case "failed":
            failure = debate.all(ev.Failed)[-1].failures[0].told(say)
            return Post(
                [*parts, part("text", say("card.failed"), " ", failure)],
                [Button(say("button.retry"), Action(Verb.RETRY, id_), True), cancel],
            )
        case "cancelled":
            return Post([*parts, part("text", say("card.cancelled", name=str(debate.all(ev.Cancelled)[0].by)))])
        case "finished":
            return Post([*parts, part("text", say("card.finished"))])
    return _decision(debate, parts)


def mode_line(say: Words, mode: Mode, lineup: ev.Lineup, searching: bool) -> str:
    if not mode.can_run(lineup):
        return say("card.needs_families")
    searches = f"{say('card.searches')} " if mode.searches and searching else ""
    return f"{searches}{say(f'mode.{mode.name}')} {say('card.calls', calls=mode.calls)}"


def ranked_modes(lineup: ev.Lineup) -> list[Mode]:
    """Those that can run come first, and the recommended one before them."""
    return sorted(all_modes().values(), key=lambda mode: not mode.can_run(lineup))


def _offer(debate: Debate, parts: list[Part], lineup: ev.Lineup, searching: bool, more: list[Button]) -> Post:
    say, buttons, menu = debate.say, [], []
    for mode in ranked_modes(lineup):
        action, line = Action(Verb.MODE, debate.id, mode.name), mode_line(say, mode, lineup, searching)
        if mode.everyday:
            best = bool(lineup.models) and mode == recommended(lineup)
            parts.append(part("bullet", bold(mode.name), f" ({say('vote.recommended')})" if best else "", f": {line}"))
            buttons.append(Button(mode.name, action, best))
        else:
            menu.append(Button(f"{mode.name}: {line}", action))
    if added := len(debate.all(ev.PersonSpoke)):
        parts.append(part("note", say("card.added", count=added)))
    return Post(parts, [*buttons, *more], menu, say("button.more_modes"))


def progress(debate: Debate, say: Words) -> Part:
    if awaited := debate.awaited:
        return part("text", say.spans("card.awaiting", name=str(awaited[0].who), until=moment(awaited[0].deadline)))
    if not debate.steps:
        return part(
            "text",
            say.spans("card.gathering", until=moment(debate.start_at)) if debate.start_at else say("card.queued"),
        )
    if isinstance(debate.events[-1], ev.Delayed):
        return part("text", say("card.delayed"))
    done = max((each.number for each in debate.rounds), default=0)
    if done >= debate.plan.rounds:
        return part("text", say("card.ruling"))
    return part(
        "text", say("card.round", number=done + 1, of=debate.plan.rounds) if debate.brief else say("card.briefing")
    )


def _decision(debate: Debate, parts: list[Part]) -> Post:
    say, verdict, id_ = debate.say, debate.verdict, debate.id
    assert verdict
    parts.append(
        part("text", bold(f"{say('card.recommendation')}:"), " ", inline(clip(show.recommendation(say, verdict), 280)))
    )
    parts += [part("note", f"⚠ {say('card.caveats')}")] if verdict.close_call or verdict.missing else []
    if debate.phase == "decided":
        return Post(parts + outcome_parts(debate, brief=True))
    ballot = ballots.ballots(debate)[-1]
    menu = [
        Button(say("button.other_vote"), Action(Verb.BALLOT, id_, ballot.id)),
        Button(say("button.extend"), Action(Verb.EXTEND, id_)),
    ]
    buttons = [*choice_buttons(debate, ballot), Button(say("button.close"), Action(Verb.CLOSE, id_))]
    return Post([*parts, vote_state(debate)], buttons, menu, say("button.more"))
