"""Everything that a debate posts besides its card, computed from its journal in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bot.views.actions import Action, Verb
from bot.views.card import QUESTION_SHOWN
from bot.views.posts import Button, Post
from bot.views.votes import ballot_post, outcome_parts
from engine.modes import all_modes
from engine.record import ballots, show
from engine.record import events as ev
from engine.record.options import Person
from engine.record.receipt import receipt
from engine.record.state import Debate
from engine.text.parts import Part, bold, link, moment, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words


@dataclass(frozen=True)
class Entry:
    key: str
    post: Callable[[], Post]
    live: bool = False
    user: str = ""


def thread(debate: Debate, url: str = "") -> Iterator[Entry]:
    """`url` is the address of the card, for direct messages."""
    if len(debate.question) > QUESTION_SHOWN:
        yield Entry("question", lambda: Post(prose("text", debate.question)))
    for event in debate.events:
        if describe := _REPLIES.get(type(event)):
            live = isinstance(event, ev.PersonAsked | ev.VoteClosed)
            yield Entry(event.key, partial(describe, debate, event), live)
        if isinstance(event, ev.Ruled):
            for ballot in ballots.ballots(debate):
                yield Entry(f"ballot:{ballot.id}", partial(ballot_post, debate, ballot), live=True)
        for person, key in _told_privately(debate, event):
            yield Entry(f"{key}:{event.key}:{person.id}", partial(_direct, debate, person, key, url), user=person.id)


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
    say = Words(person.language) if person.language else debate.say
    closes = moment(debate.deadline) if debate.verdict else ""
    return Post([part("text", say.spans(key, debate=link(clip(debate.question, 150), url), when=closes))])


def _round(debate: Debate, event: ev.RoundClosed) -> Post:
    tested = any(
        claim.test for claim in [*event.ledger, *(each for speech in event.speeches for each in speech.claims)]
    )
    buttons = [Button(debate.say("button.result"), Action(Verb.RESULT, debate.id))] if tested else []
    return Post([part("heading", event.title), *event.parts], buttons)


def _spoke(debate: Debate, event: ev.PersonSpoke) -> Post:
    return Post(
        prose(
            "text",
            event.text,
            bold(debate.say(f"added.{event.kind}", name=str(event.by), claim=event.claim or "–")),
            " ",
        )
    )


def _asked(debate: Debate, event: ev.PersonAsked) -> Post:
    say, name = debate.say, str(event.who)
    if event not in debate.awaited:
        answer = debate.answer_to(event)
        chosen = ", ".join(answer.values) if answer and event.form != "text" else ""
        return Post(
            [
                part(
                    "note",
                    say("ask.answered" if answer and answer.values else "ask.unanswered", name=name),
                    f" {chosen}".rstrip(),
                )
            ]
        )
    parts = [*event.recap, part("text", bold(f"{name}: {event.question}"))]
    if event.form == "choice":
        parts += [part("bullet", f"{number}. {option}") for number, option in enumerate(event.options, 1)]
        buttons = [
            Button(f"{index + 1}. {clip(option, 28)}", Action(Verb.PICK, debate.id, event.key, str(index)))
            for index, option in enumerate(event.options)
        ]
    else:
        buttons = [Button(say("button.answer"), Action(Verb.ANSWER, debate.id, event.key), True)]
    buttons += [Button(say("button.prompt"), Action(Verb.PROMPT, debate.id, event.key))] if event.paste else []
    parts.append(part("note", say.spans("ask.until", when=moment(event.deadline))))
    return Post(parts, [*buttons, Button(say("button.skip"), Action(Verb.SKIP, debate.id, event.key))])


def _result(debate: Debate, event: ev.Ruled | ev.Finished) -> Post:
    say, id_ = debate.say, debate.id
    parts = [part("text", say("card.finished"))]
    if isinstance(event, ev.Ruled):
        parts = [part("heading", say("verdict.title")), *show.verdict(say, event.verdict)]
        heard = max(
            (
                step.value
                for name, step in debate.steps.items()
                if name.endswith(":heard") and isinstance(step.value, int)
            ),
            default=0,
        )
        if late := [each for each in debate.all(ev.PersonSpoke)[heard:] if each.at <= event.at]:
            parts.append(part("text", f"⚠ {say('verdict.late', names=', '.join(str(each.by) for each in late))}"))
    buttons = [Button(say("button.ask"), Action(Verb.ASK, id_)), Button(say("button.reopen"), Action(Verb.REOPEN, id_))]
    if (mode := all_modes().get(debate.plan.mode)) and mode.most_rounds == 1:
        buttons.insert(0, Button(say("button.full_debate"), Action(Verb.DEEPEN, id_), True))
    buttons.append(Button(say("button.evidence"), Action(Verb.EVIDENCE, id_)))
    return Post([*parts, show.receipt(say, receipt(debate))], buttons, _exports(debate), say("button.export"))


def _exports(debate: Debate) -> list[Button]:
    formats = ["html", *(["madr"] if debate.verdict else []), "json", *(["files"] if debate.documents else [])]
    return [Button(debate.say(f"export.{name}"), Action(Verb.EXPORT, debate.id, name)) for name in formats]


def _failed(debate: Debate, event: ev.Failed) -> Post:
    say = debate.say
    parts = [part("heading", say("card.failed"))]
    parts += [part("text", told) for told in dict.fromkeys(failure.told(say) for failure in event.failures)]
    buttons = [Button(say("button.retry"), Action(Verb.RETRY, debate.id), True)]
    for index, model in enumerate(debate.plan.lineup.models[:6] if event.replaceable else ()):
        if str(model) != event.failures[0].speaker:
            buttons.append(
                Button(say("button.chair", model=clip(str(model), 50)), Action(Verb.RETRY, debate.id, str(index)))
            )
    return Post([*parts, part("text", say("card.kept")), show.receipt(say, receipt(debate))], buttons)


def _outcome(debate: Debate, event: ev.VoteClosed) -> Post:
    say, outcome = debate.say, ballots.outcome(debate)
    closed = say("outcome.closed_by", name=str(event.by)) if event.by else say("outcome.deadline")
    button = Button(
        say("button.sentence" if outcome and outcome.choice else "button.decide"), Action(Verb.SETTLE, debate.id)
    )
    return Post([*outcome_parts(debate), part("note", closed)], [button], _exports(debate), say("button.export"))


def _follow_up(debate: Debate, event: ev.FollowUpAnswered) -> Post:
    asked = debate.find(ev.FollowUpAsked, event.asked)
    return Post((prose("quote", asked.text, f"{asked.by}: ") if asked else []) + event.parts)


def _review(debate: Debate, event: ev.ReviewAsked) -> Post:
    say = debate.say
    parts: list[Part] = [part("heading", say("after.review")), *outcome_parts(debate, brief=True)[:1]]
    parts += section(say("verdict.conditions"), debate.verdict.conditions if debate.verdict else [])
    return Post(
        parts,
        [
            Button(say("button.holds"), Action(Verb.REAFFIRM, debate.id)),
            Button(say("button.reopen"), Action(Verb.REOPEN, debate.id)),
        ],
    )


def _reopened(debate: Debate, event: ev.Reopened) -> Post:
    return Post(
        [part("text", debate.say.spans("after.reopened", name=str(event.by), debate=link(event.child, event.url)))]
    )


def _reaffirmed(debate: Debate, event: ev.Reaffirmed) -> Post:
    return Post([part("text", debate.say("after.holds", name=str(event.by)))])


_REPLIES: dict[type, Callable[..., Post]] = {
    ev.RoundClosed: _round,
    ev.PersonSpoke: _spoke,
    ev.PersonAsked: _asked,
    ev.Ruled: _result,
    ev.Finished: _result,
    ev.Failed: _failed,
    ev.VoteClosed: _outcome,
    ev.FollowUpAnswered: _follow_up,
    ev.ReviewAsked: _review,
    ev.Reopened: _reopened,
    ev.Reaffirmed: _reaffirmed,
}
