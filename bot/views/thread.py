"""Everything that a debate posts in chat besides its card, computed from its journal in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bot.views.actions import Action, Verb
from bot.views.buttons import button, export_menu, with_controls
from bot.views.card import QUESTION_SHOWN, ways_on
from bot.views.posts import Button, Post
from bot.views.story import TOLD, told
from bot.views.votes import ballot_post
from bot.views.words import words_for
from engine.modes import all_modes
from engine.record import ballots
from engine.record import events as ev
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.parts import link, moment, part, prose
from engine.text.plain import clip


@dataclass(frozen=True)
class Entry:
    """`key` is stored with the post, so that it is made once. A `live` one is edited; `user` makes it private."""

    key: str
    post: Callable[[], Post]
    live: bool = False
    user: str = ""


def thread(debate: Debate, url: str = "") -> Iterator[Entry]:
    """`url` is the address of the card, for direct messages."""
    if len(debate.question) > QUESTION_SHOWN:
        yield Entry("question", lambda: Post(prose("text", debate.question)))
    for event in debate.events:
        if isinstance(event, TOLD):
            yield Entry(event.key, partial(_reply, debate, event), _changes(debate, event))
        if isinstance(event, ev.Ruled):
            for ballot in ballots.ballots(debate):
                yield Entry(f"ballot:{ballot.id}", partial(ballot_post, debate, ballot), live=True)
        for person, key in _told_privately(debate, event):
            yield Entry(f"{key}:{event.key}:{person.id}", partial(_direct, debate, person, key, url), user=person.id)


def _changes(debate: Debate, event: ev.Event) -> bool:
    """Whether its reply may have to be edited."""
    if isinstance(event, ev.RoundClosed):
        own = {claim.id for claim in event.claims}
        holders: list[ev.Shown | ev.Ruled] = [*debate.shown, *debate.all(ev.Ruled)]
        claims = [claim for holder in holders if holder is not event for claim in holder.checked if claim.id in own]
        return any(citing.status == "contradicted" for claim in claims for citing in claim.citations)
    if isinstance(event, ev.Ruled):
        return bool(debate.all(ev.Revised))
    return isinstance(event, ev.PersonAsked | ev.VoteClosed)


def _told_privately(debate: Debate, event: ev.Event) -> list[tuple[Person, str]]:
    match event:
        case ev.Ruled() | ev.Finished():
            return [(person, "direct.verdict") for person in debate.followers]
        case ev.Reminded():
            return [(person, "direct.reminder") for person in event.people]
        case ev.PersonAsked() if event.who.id != debate.opened.asker.id:
            return [(event.who, "direct.turn")]
        case ev.VoteClosed() if (outcome := ballots.outcome(debate)) and outcome.vote != "carried":
            return [(debate.opened.asker, "direct.settle")]
    return []


def _direct(debate: Debate, person: Person, key: str, url: str) -> Post:
    say = words_for(person, otherwise=debate.language)
    closes = moment(debate.deadline) if debate.verdict else ""
    return Post([part("text", say.spans(key, debate=link(clip(debate.question, 150), url), when=closes))])


def _reply(debate: Debate, event: ev.Event) -> Post:
    parts, buttons = told(debate, event), _buttons(debate, event)
    if isinstance(event, ev.Ruled | ev.Finished | ev.VoteClosed):
        return Post(parts, buttons, export_menu(debate), words_for(debate)("button.export"))
    return with_controls(debate, parts, buttons)


def _buttons(debate: Debate, event: ev.Event) -> list[Button]:
    match event:
        case ev.Shown():
            return _round_buttons(debate, event)
        case ev.PersonAsked() if event in debate.awaited:
            return _answer_buttons(debate, event)
        case ev.Ruled():
            return [button(debate, "button.details", Verb.DETAILS, event.key), *_result_buttons(debate)]
        case ev.Finished():
            return _result_buttons(debate)
        case ev.Failed():
            return [*ways_on(debate, event), *_other_chairs(debate, event)]
        case ev.VoteClosed():
            outcome = ballots.outcome(debate)
            return [button(debate, "button.sentence" if outcome and outcome.choice else "button.decide", Verb.SETTLE)]
        case ev.ReviewAsked():
            return [button(debate, "button.holds", Verb.REAFFIRM), button(debate, "button.reopen", Verb.REOPEN)]
    return []


def _round_buttons(debate: Debate, shown: ev.Shown) -> list[Button]:
    buttons = []
    if shown.speeches or shown.ledger or isinstance(shown, ev.Briefed):
        buttons.append(
            button(debate, "button.whole_round" if shown.speeches else "button.details", Verb.DETAILS, shown.key)
        )
    if any(claim.test for claim in shown.claims):
        buttons.append(button(debate, "button.result", Verb.RESULT))
    return buttons


def _answer_buttons(debate: Debate, asked: ev.PersonAsked) -> list[Button]:
    if asked.form == "choice":
        buttons = [
            Button(f"{index + 1}. {clip(option, 28)}", Action(Verb.PICK, debate.id, asked.key, str(index)))
            for index, option in enumerate(asked.options)
        ]
    else:
        buttons = [button(debate, "button.answer", Verb.ANSWER, asked.key, primary=True)]
    if asked.paste:
        buttons.append(button(debate, "button.prompt", Verb.PROMPT, asked.key))
    return [*buttons, button(debate, "button.skip", Verb.SKIP, asked.key)]


def _result_buttons(debate: Debate) -> list[Button]:
    buttons = [
        button(debate, "button.ask", Verb.ASK),
        button(debate, "button.reopen", Verb.REOPEN),
        button(debate, "button.evidence", Verb.EVIDENCE),
    ]
    if (mode := all_modes().get(debate.plan.mode)) and mode.most_rounds == 1:
        buttons.insert(0, button(debate, "button.full_debate", Verb.DEEPEN, primary=True))
    return buttons


def _other_chairs(debate: Debate, failed: ev.Failed) -> list[Button]:
    say = words_for(debate)
    return [
        Button(say("button.chair", model=clip(str(model), 50)), Action(Verb.RETRY, debate.id, str(index)))
        for index, model in enumerate(debate.plan.lineup.models[:6])
        if failed.replaceable and all(str(model) != failure.speaker for failure in failed.failures)
    ]
