"""Everything that a debate posts in chat besides its card, computed from its journal in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from bot.views.actions import Action, Verb
from bot.views.card import QUESTION_SHOWN, ways_on
from bot.views.direct import direct_messages, direct_post
from bot.views.erasure import erasure_parts, withdraw_button
from bot.views.outcome import challenge_post, close_parts, outcome_buttons, was_asked
from bot.views.posts import Button, Post, button, export_menu, with_controls
from bot.views.reviews import review_parts, review_post
from bot.views.rounds import shown_parts, title_of
from bot.views.team_input import addition_parts, revision_parts, rewrote
from bot.views.verdict import receipt_part, verdict_details, verdict_parts
from bot.views.votes import REASONS_SHOWN, ballot_parts, ballot_post
from bot.views.words import words_for
from engine.modes import all_modes
from engine.record import ballots
from engine.record import events as ev
from engine.record.options import Person
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.parts import Part, bold, link, moment, part, prose
from engine.text.plain import clip
from engine.text.words import Refusal


@dataclass(frozen=True)
class Entry:
    """`key` is stored with the post, so that it is made once. A `live` one is edited; a `reader` makes it private."""

    key: str
    post: Callable[[], Post]
    live: bool = False
    reader: Person | None = None


def thread(debate: Debate, url: str = "") -> Iterator[Entry]:
    """`url` is the address of the card, for direct messages."""
    if len(debate.question) > QUESTION_SHOWN:
        yield Entry("question", lambda: Post(prose("text", debate.question)), live=bool(debate.all(ev.Reworded)))
    for event in debate.events:
        if isinstance(event, TOLD) and _is_news(debate, event):
            yield Entry(event.key, partial(_reply, debate, event), _changes(debate, event))
        if isinstance(event, ev.Ruled | ev.Revised):
            for ballot in _opened_by(debate, event):
                yield Entry(f"ballot:{ballot.id}", partial(ballot_post, debate, ballot), live=True)
    for later in dict.fromkeys(each.id for linked in debate.all(ev.Linked) for each in linked.later):
        if was_asked(debate, later):
            yield Entry(f"challenge:{later}", partial(challenge_post, debate, later), live=True)
    for message in direct_messages(debate):
        yield Entry(message.key, partial(direct_post, debate, message, url), reader=message.person)


def _is_news(debate: Debate, event: ev.Event) -> bool:
    """A reply stands in the thread already, and a correction is posted with what it changed."""
    if isinstance(event, ev.PersonSpoke):
        return not (event.message or event.replaces or event.withdrawn)
    return not isinstance(event, ev.Revised | ev.Erased | ev.VotersLost) or bool(told(debate, event))


def _opened_by(debate: Debate, event: ev.Ruled | ev.Revised) -> list[ballots.Ballot]:
    """A later verdict only adds points to those of the one before."""
    *points, decision = ballots.ballots(debate)
    if isinstance(event, ev.Ruled):
        return [*points[: len(event.verdict.unresolved)], decision]
    pairs = [(before, after) for before, after in pairwise(debate.verdicts) if after is event.verdict]
    return [ballot for before, after in pairs for ballot in points[len(before.unresolved) : len(after.unresolved)]]


def _changes(debate: Debate, event: ev.Event) -> bool:
    """Whether its reply may have to be edited."""
    if isinstance(event, ev.Briefed):
        return bool(debate.brief and debate.brief.changes)
    if isinstance(event, ev.RoundClosed):
        own = {claim.id for claim in event.claims}
        holders: list[ev.Shown | ev.Ruled] = [*debate.shown, *debate.all(ev.Ruled)]
        claims = [claim for holder in holders if holder is not event for claim in holder.checked if claim.id in own]
        return any(citing.status == "contradicted" for claim in claims for citing in claim.citations)
    if isinstance(event, ev.Ruled):
        return debate.answer_was_revised
    return isinstance(event, ev.PersonAsked | ev.VoteClosed | ev.ReviewAsked)


def _reply(debate: Debate, event: ev.Event) -> Post:
    if isinstance(event, ev.ReviewAsked):
        return review_post(debate, event)
    parts, buttons = told(debate, event), _buttons(debate, event)
    if isinstance(event, ev.Ruled | ev.Finished) or event is debate.closed:
        return Post(parts, buttons, export_menu(debate), words_for(debate)("button.export"))
    return with_controls(debate, parts, buttons)


def _buttons(debate: Debate, event: ev.Event) -> list[Button]:
    match event:
        case ev.Shown():
            return _round_buttons(debate, event)
        case ev.PersonSpoke():
            return [withdraw_button(words_for(debate), debate)]
        case ev.PersonAsked() if event in debate.awaited:
            return _answer_buttons(debate, event)
        case ev.Ruled():
            return [button(debate, "button.details", Verb.DETAILS, event.key), *_result_buttons(debate)]
        case ev.Revised(failure=failure, asked="") if failure:
            return [button(debate, "button.retry", Verb.WEIGH)]
        case ev.Revised() if rewrote(debate, event):
            return [button(debate, "button.details", Verb.DETAILS, event.key)]
        case ev.Finished():
            return _result_buttons(debate)
        case ev.Failed():
            return [*ways_on(debate, event), *_other_chairs(debate, event)]
        case ev.VoteClosed() if event is debate.closed:
            return outcome_buttons(debate)
    return []


def _round_buttons(debate: Debate, shown: ev.Shown) -> list[Button]:
    buttons = []
    if shown.speeches or shown.ledger or isinstance(shown, ev.Briefed):
        buttons.append(
            button(debate, "button.whole_round" if shown.speeches else "button.details", Verb.DETAILS, shown.key)
        )
    if isinstance(shown, ev.Briefed):
        buttons.append(button(debate, "button.correct", Verb.CORRECT))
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


TOLD = (
    *(ev.Shown, ev.PersonSpoke, ev.PersonAsked, ev.Ruled, ev.Revised, ev.Finished, ev.Failed),
    *(ev.VoteClosed, ev.FollowUpAnswered, ev.ReviewAsked, ev.Reopened, ev.Reaffirmed, ev.Erased, ev.VotersLost),
)
"""The events that people read of."""


def story(debate: Debate) -> list[Part]:
    """The whole debate, with nothing left out."""
    parts = []
    for event in debate.events:
        parts += told(debate, event, whole=True)
        if isinstance(event, ev.Ruled):
            parts += [each for ballot in ballots.ballots(debate) for each in ballot_parts(debate, ballot)]
    return parts


def details(debate: Debate, key: str) -> list[Part]:
    """What stands behind a reply's button."""
    if (debate.find(ev.Ruled, key) or debate.find(ev.Revised, key)) and debate.verdict:
        return verdict_details(debate, debate.verdict)
    if shown := debate.find(ev.Briefed, key) or debate.find(ev.RoundClosed, key) or debate.find(ev.Reported, key):
        return told(debate, shown, whole=True)
    raise Refusal("refusal.old_button")


def told(debate: Debate, event: ev.Event, *, whole: bool = False) -> list[Part]:
    say = words_for(debate)
    match event:
        case ev.Shown():
            return [part("heading", title_of(debate, event)), *shown_parts(debate, event, whole=whole)]
        case ev.PersonSpoke():
            return addition_parts(debate, event) if event in debate.additions else []
        case ev.PersonAsked():
            return _question(debate, event) if event in debate.awaited else [_answered(debate, event)]
        case ev.Ruled():
            return [part("heading", say("verdict.title")), *verdict_parts(debate, event, whole=whole)]
        case ev.Revised():
            return revision_parts(debate, event)
        case ev.Finished():
            return [part("text", say("card.finished")), receipt_part(debate)]
        case ev.Failed():
            return _failure(debate, event)
        case ev.VoteClosed():
            return close_parts(debate, event, None if whole else REASONS_SHOWN)
        case ev.FollowUpAnswered():
            asked = debate.find(ev.FollowUpAsked, event.asked)
            question = prose("quote", asked.text, f"{asked.by}: ") if asked else []
            return question + Writer(debate).sections(event.sections)
        case ev.ReviewAsked():
            return review_parts(debate, event)
        case ev.Reopened():
            return [part("text", say.spans("after.reopened", name=str(event.by), debate=link(event.child, event.url)))]
        case ev.Reaffirmed():
            return [part("text", say("after.holds", name=str(event.by)))]
        case ev.Erased():
            return erasure_parts(debate, event)
        case ev.VotersLost() if debate.phase == "voting":
            return [part("text", say("vote.voters_lost"))]
    return []


def _question(debate: Debate, asked: ev.PersonAsked) -> list[Part]:
    say = words_for(debate)
    parts = [*Writer(debate).sections(asked.recap), part("text", bold(f"{asked.who}: {say.text(asked.question)}"))]
    if asked.form == "choice":
        parts += [part("bullet", f"{number}. {option}") for number, option in enumerate(asked.options, 1)]
    return [*parts, part("note", say.spans("ask.until", when=moment(asked.deadline)))]


def _answered(debate: Debate, asked: ev.PersonAsked) -> Part:
    say, answer = words_for(debate), debate.answer_to(asked)
    if not answer or not answer.values:
        return part("note", say("ask.unanswered", name=str(asked.who)))
    chosen = "" if asked.form == "text" else f" {', '.join(answer.values)}"
    return part("note", say("ask.answered", name=str(asked.who)), chosen)


def _failure(debate: Debate, failed: ev.Failed) -> list[Part]:
    say = words_for(debate)
    causes = [part("text", cause) for cause in dict.fromkeys(failure.told(say) for failure in failed.failures)]
    if failed.absent:
        causes.append(part("text", say("card.absent", sides=[say.text(side) for side in failed.absent])))
    kept = say("card.kept_final") if failed.final else say("card.kept")
    return [part("heading", say("card.failed")), *causes, part("text", kept), receipt_part(debate)]
