"""Direct messages: who hears of what. Nobody hears of what they did themselves, or twice of one thing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.decision import Decision, decision
from engine.record.options import Person
from engine.record.sources import digest_of
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.parts import inline, link, moment, part
from engine.text.plain import clip
from engine.text.words import Words, notice
from jobs.service import DIRECT


@dataclass(frozen=True)
class Direct:
    """A person gets one message for each `occasion`, which names it for good."""

    occasion: str
    person: Person
    words: str  # a key of the catalogue
    values: dict[str, object] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{DIRECT}{self.occasion}:{self.person.id}"


def direct_messages(debate: Debate) -> Iterator[Direct]:
    """One that has become untrue before it was sent is left out."""
    decided, all_voted = decision(debate), _last_awaited_vote(debate)
    for event in debate.events[debate.opened.migrated :]:  # what an earlier release stored is no news
        yield from _of_the_debate(debate, event)
        if event is all_voted:
            yield Direct("all_voted", debate.opened.asker, "direct.all_voted")
        if decided:
            yield from _of_the_decision(debate, decided, event)


def direct_post(debate: Debate, message: Direct, url: str) -> Post:
    say = words_for(message.person, otherwise=debate.language)
    text = say.spans(message.words, debate=link(clip(debate.corrected_question, 150), url), **message.values)
    parts = [part("text", text)]
    if message.words in ("direct.verdict", "direct.vote") and debate.verdict:
        parts.append(part("quote", inline(clip(debate.verdict.decision, 300))))
    return Post(parts, [Button(say("button.mute"), Action(Verb.MUTE, subject=debate.workspace))])


def muted_post(say: Words, workspace: str) -> Post:
    unmute = Button(say("button.unmute"), Action(Verb.UNMUTE, subject=workspace))
    return Post([part("text", say("told.muted"))], [unmute])


def _of_the_debate(debate: Debate, event: ev.Event) -> Iterator[Direct]:
    asker = debate.opened.asker
    match event:
        case ev.PersonAsked() if event in debate.awaited:
            yield Direct(f"turn:{event.key}", event.who, "direct.turn")
        case ev.Failed() if event is debate.failed:
            yield Direct(f"failed:{event.key}", asker, "direct.failed")
        case ev.Finished():
            for person in _once_each([asker, *debate.followers]):
                yield Direct("verdict", person, "direct.finished")
        case ev.Ruled():
            yield from _verdict(debate, event)
        case ev.Revised(turned_to=option) if option:
            yield from _turned(debate, event)
        case ev.Revised() if debate.phase == "voting":
            yield from _uncounted(debate, event)
        case ev.Erased() if debate.phase == "voting" and event is debate.last(ev.Erased):
            yield from _without_an_option(debate)
        case ev.Reminded() if debate.phase == "voting":
            words = "direct.reminder_to_all" if debate.options.anonymous else "direct.reminder"
            for person in event.people:
                yield Direct(f"reminder:{event.key}", person, words, {"when": moment(debate.deadline)})


def _verdict(debate: Debate, ruled: ev.Ruled) -> Iterator[Direct]:
    named = {person.id for person in debate.options.voters if debate.phase == "voting"}
    for person in _once_each([debate.opened.asker, *debate.followers, *debate.options.voters]):
        words = "direct.vote" if person.id in named else "direct.verdict"
        yield Direct(f"verdict:{ruled.key}", person, words, {"when": moment(debate.deadline)})


def _turned(debate: Debate, revised: ev.Revised) -> Iterator[Direct]:
    """Those who voted on the old recommendation hear of the new one. After the close, only the asker does."""
    asked = debate.find(ev.RevisionAsked, revised.asked)
    people, words = [debate.opened.asker], "direct.would_turn"
    if revised.verdict:
        people, words = _took_part(debate, until=revised), "direct.turned"
    for person in people:
        if not (asked and asked.by.id == person.id):
            yield Direct(f"turned:{revised.key}", person, words, {"choice": revised.turned_to})


def _uncounted(debate: Debate, revised: ev.Revised) -> Iterator[Direct]:
    """Those whose vote no longer counts are asked for another, unless a new recommendation has told them so."""
    if debate.options.anonymous or revised is not debate.last(ev.Revised):
        return
    ballot = ballots.ballots(debate)[-1]
    for vote in ballots.tally(debate, ballot).uncounted:
        if not any(each.turned_to for each in debate.since(vote, ev.Revised)):
            yield Direct(
                f"uncounted:{vote.key}", vote.voter, "direct.uncounted", {"choice": ballot.choices[vote.choice]}
            )


def _without_an_option(debate: Debate) -> Iterator[Direct]:
    """Those whose option went with an erasure."""
    ballot = ballots.ballots(debate)[-1]
    for vote in ballots.tally(debate, ballot).uncounted:
        if vote.choice in ballot.gone and not debate.options.anonymous:
            yield Direct(f"uncounted:{vote.key}", vote.voter, "direct.option_gone")


def _last_awaited_vote(debate: Debate) -> ev.VoteCast | None:
    """The vote with which all named voters had voted, if the asker is to hear of it."""
    if debate.phase != "voting" or not debate.options.voters or ballots.turnout_is_secret(debate):
        return None
    awaited = {ballots.as_voter(debate, person).id for person in debate.options.voters}
    uncounted = ballots.tally(debate, ballots.ballots(debate)[-1]).uncounted
    for vote in debate.all(ev.VoteCast):
        if vote.ballot == ballots.DECISION and vote not in uncounted:
            awaited.discard(vote.voter.id)
        if not awaited:
            # An alias never matches, so an anonymous vote of the asker's is not betrayed by the silence.
            return None if vote.voter.id == debate.opened.asker.id else vote
    return None


def _of_the_decision(debate: Debate, decided: Decision, event: ev.Event) -> Iterator[Direct]:
    outcome = decided.outcome
    match event:
        case ev.VoteClosed() | ev.Settled() if event is (outcome.chosen or debate.closed):
            for message in _outcome(debate, outcome, event):
                if event.by is None or message.person.id != event.by.id:
                    yield message
        case ev.Linked() if event is debate.last(ev.Linked):
            yield from _challenged(debate, decided)
        case ev.Assigned() if event is _handed_over(debate) and event.by.id != event.owner.id:
            values: dict[str, object] = {"name": str(event.by), "date": day_of(decided.due)}
            yield Direct(f"owner:{event.key}", event.owner, "direct.owner", values)
        case ev.ReviewAsked() if event is decided.asked and decided.awaits_answer:
            if not debate.since(event, ev.Assigned):  # a new owner has just had a message
                yield Direct(f"review:{event.key}", decided.owner, "direct.review", {"choice": outcome.course})


def _challenged(debate: Debate, decided: Decision) -> Iterator[Direct]:
    """The owner is asked, and all who made the decision hear of the other one, and again if it replaces theirs."""
    assert debate.closed
    makers = _once_each([decided.owner, *_took_part(debate, until=debate.closed)])
    for later in decided.later:
        occasion = f"{later.id}:{digest_of(later.choice)[:6]}"
        values: dict[str, object] = {"choice": later.choice, "name": str(later.by or decided.owner)}
        for person in makers:
            if later.answer is None:
                words = "direct.agree" if person.id == decided.owner.id else "direct.challenged"
                yield Direct(f"challenged:{occasion}", person, words, values)
            elif later.answer == "replaces" and later.by and later.by.id != person.id:
                yield Direct(f"superseded:{occasion}", person, "direct.superseded", values)


def _outcome(debate: Debate, outcome: ballots.Outcome, event: ev.Event) -> Iterator[Direct]:
    """It is news only if it differs from the outcome that was last undone."""
    history = [*(undone.choice for undone in debate.all(ev.CloseUndone)), outcome.choice]
    if not outcome.choice:
        yield Direct(f"settle:{_runs(history)}", debate.opened.asker, "direct.settle")
        return
    occasion = f"outcome:{_runs(filter(None, history))}"
    words = "direct.outcome_if" if outcome.conditions else "direct.outcome"
    for person in _took_part(debate, until=event):
        yield Direct(occasion, person, words, {"choice": outcome.course or notice("outcome.deferred")})


def _runs(choices: Iterable[str]) -> int:
    return sum(1 for _ in groupby(choices))


def _took_part(debate: Debate, until: ev.Event) -> list[Person]:
    """An anonymous vote is under an alias, which is never traced back: it makes nobody a recipient."""
    people = [debate.opened.asker, *debate.options.voters]
    for event in debate.events:
        if event is until:
            break
        if isinstance(event, ev.VoteCast) and not debate.options.anonymous:
            people.append(event.voter)
        elif isinstance(event, ev.PersonAsked):
            people.append(event.who)
        elif isinstance(by := getattr(event, "by", None), Person) and by.id:
            people.append(by)
    return _once_each(people)


def _handed_over(debate: Debate) -> ev.Assigned | None:
    """The event that gave the decision to its present owner."""
    owner, handed = debate.opened.asker, None
    for assigned in debate.all(ev.Assigned):
        if assigned.owner.id != owner.id:
            owner, handed = assigned.owner, assigned
    return handed


def _once_each(people: Iterable[Person]) -> list[Person]:
    """Someone who was only mentioned has no language on record, so any other sighting of them is preferred."""
    found: dict[str, Person] = {}
    for person in people:
        if person.language or person.id not in found:
            found[person.id] = person
    return list(found.values())
