"""Direct messages: who is told of each event. Nobody is told of what they did themselves, or twice of one thing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.decision import decision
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
    """One direct message. A person gets at most one for each `occasion`."""

    occasion: str
    person: Person
    words: str = ""  # a key of the catalogue
    values: dict[str, object] = field(default_factory=dict)
    post: Callable[[Words, str], Post] | None = None  # in place of `words`; it is given the debate's address

    @property
    def key(self) -> str:
        return f"{DIRECT}{self.occasion}:{self.person.id}"


def direct_post(debate: Debate, message: Direct, url: str) -> Post:
    say = words_for(message.person, otherwise=debate.language)
    if message.post:
        return message.post(say, url)
    text = say.spans(message.words, debate=link(clip(debate.corrected_question, 150), url), **message.values)
    parts = [part("text", text)]
    if message.words in ("direct.verdict", "direct.vote") and debate.verdict:
        parts.append(part("quote", inline(clip(debate.verdict.decision, 300))))
    return Post(parts, [Button(say("button.mute"), Action(Verb.MUTE, subject=debate.workspace))])


def muted_post(say: Words, workspace: str) -> Post:
    unmute = Button(say("button.unmute"), Action(Verb.UNMUTE, subject=workspace))
    return Post([part("text", say("told.muted"))], [unmute])


def your_turn(debate: Debate, asked: ev.PersonAsked) -> Iterator[Direct]:
    if asked in debate.awaited:
        yield Direct(f"turn:{asked.key}", asked.who, "direct.turn")


def failed(debate: Debate, event: ev.Failed) -> Iterator[Direct]:
    if event is debate.failed:
        yield Direct(f"failed:{event.key}", debate.opened.asker, "direct.failed")


def finished(debate: Debate, event: ev.Finished) -> Iterator[Direct]:
    for person in _once_each([debate.opened.asker, *debate.followers]):
        yield Direct("verdict", person, "direct.finished")


def ruled(debate: Debate, event: ev.Ruled) -> Iterator[Direct]:
    """Tells the asker and the followers of the verdict, and asks the named voters to vote."""
    named = {person.id for person in debate.options.voters if debate.phase == "voting"}
    for person in _once_each([debate.opened.asker, *debate.followers, *debate.options.voters]):
        words = "direct.vote" if person.id in named else "direct.verdict"
        yield Direct(f"verdict:{event.key}", person, words, {"when": moment(debate.deadline)})


def revised(debate: Debate, event: ev.Revised) -> Iterator[Direct]:
    if event.turned_to and not event.broken:
        yield from _turned(debate, event)
    elif debate.phase == "voting":
        yield from _uncounted(debate, event)


def reminded(debate: Debate, event: ev.Reminded) -> Iterator[Direct]:
    if debate.phase != "voting":
        return
    words = "direct.reminder_to_all" if debate.options.anonymous else "direct.reminder"
    for person in event.people:
        yield Direct(f"reminder:{event.key}", person, words, {"when": moment(debate.deadline)})


def run_off(debate: Debate, event: ev.RunOff) -> Iterator[Direct]:
    """Asks for a new vote from those whose choice is not in the run-off or, if it is anonymous, all named voters."""
    if debate.phase != "voting":
        return
    people = debate.options.voters
    if not debate.options.anonymous:
        uncounted = ballots.tally(debate, ballots.ballots(debate)[-1]).uncounted
        people = [vote.voter for vote in uncounted if vote.choice in event.dropped]
    for person in people:
        if person.id != event.by.id:
            yield Direct(event.key, person, "direct.run_off", {"when": moment(debate.deadline)})


def option_erased(debate: Debate, event: ev.Erased) -> Iterator[Direct]:
    """Asks for a new vote from those whose option an erasure took off the ballot."""
    if debate.phase != "voting" or debate.options.anonymous or event is not debate.last(ev.Erased):
        return
    ballot = ballots.ballots(debate)[-1]
    for vote in ballots.tally(debate, ballot).uncounted:
        if vote.choice in ballot.gone:
            yield Direct(f"uncounted:{vote.key}", vote.voter, "direct.option_gone")


def decided(debate: Debate, event: ev.VoteClosed | ev.Settled) -> Iterator[Direct]:
    """Tells those who took part of the outcome or, if there is none, the asker to choose.

    An outcome that is undone and then reached again has the same occasion, so nobody hears of it twice.
    """
    outcome = ballots.outcome(debate)
    if outcome is None or outcome.vote == "reading" or event is not (outcome.chosen or debate.closed):
        return
    if not outcome.choice and outcome.vote in ("barred", "broken", "unread"):  # even an asker who closed it is told
        count = ballots.tally(debate, ballots.ballots(debate)[-1])
        why = clip(" ".join(ballots.objections(debate, count.leaders[0])), 300) or notice(f"outcome.{outcome.vote}")
        values: dict[str, object] = {"choice": count.ballot.choices[count.leaders[0]], "why": why}
        yield Direct(f"held:{event.key}", debate.opened.asker, "direct.held_back", values)
        return
    was_warned = event.by and event.by.id == debate.opened.asker.id and not debate.options.hidden
    # Of a close from before there were run-offs, the asker has been told already.
    if debate.closed and debate.closed.plans_anew and ballots.run_offs(debate) and not was_warned:
        yield Direct(f"no_majority:{event.key}", debate.opened.asker, "direct.no_majority")
        return
    history = [*(undone.choice for undone in debate.all(ev.CloseUndone)), outcome.choice]
    if outcome.choice:
        occasion = f"outcome:{_count_changes(filter(None, history))}"
        words = "direct.outcome_if" if outcome.conditions else "direct.outcome"
        people = _took_part(debate, until=event)
    else:
        occasion = f"settle:{_count_changes(history)}"
        words = "direct.settle"
        people = [debate.opened.asker]
    for person in people:
        if event.by is None or person.id != event.by.id:
            yield Direct(occasion, person, words, {"choice": outcome.course or notice("outcome.deferred")})


def assigned(debate: Debate, event: ev.Assigned) -> Iterator[Direct]:
    """Tells the decision's present owner that someone else gave it to them."""
    if event is not _handed_over(debate) or event.by.id == event.owner.id:
        return
    if made := decision(debate):
        values: dict[str, object] = {"name": str(event.by), "date": day_of(made.due) if made.due else ""}
        yield Direct(f"owner:{event.key}", event.owner, "direct.owner" if made.due else "direct.owner_undated", values)


def review_due(debate: Debate, event: ev.ReviewAsked) -> Iterator[Direct]:
    made = decision(debate)
    if made is None or event is not made.asked or not made.awaits_answer:
        return
    if not debate.since(event, ev.Assigned):  # a new owner has just had a message
        condition = clip(made.premises[0].text, 300) if made.premises else ""
        values: dict[str, object] = {"choice": made.outcome.course, "condition": condition}
        yield Direct(f"review:{event.key}", made.owner, "direct.premise" if condition else "direct.review", values)


def challenged(debate: Debate, event: ev.Linked) -> Iterator[Direct]:
    """Tells those who made the decision that a later debate chose otherwise, and again if that one replaces theirs."""
    made = decision(debate)
    if made is None or event is not debate.last(ev.Linked):
        return
    assert debate.closed
    makers = _once_each([made.owner, *_took_part(debate, until=debate.closed)])
    for later in made.later:
        occasion = f"{later.id}:{digest_of(later.choice)[:6]}"
        values: dict[str, object] = {"choice": later.choice, "name": str(later.by or made.owner)}
        for person in makers:
            if later.answer is None:
                words = "direct.agree" if person.id == made.owner.id else "direct.challenged"
                yield Direct(f"challenged:{occasion}", person, words, values)
            elif later.answer == "replaces" and later.by and later.by.id != person.id:
                yield Direct(f"superseded:{occasion}", person, "direct.superseded", values)


def _turned(debate: Debate, revised: ev.Revised) -> Iterator[Direct]:
    """Tells those who took part that the recommendation changed. After the close, tells only the asker."""
    asked = debate.find(ev.RevisionAsked, revised.asked)
    people = _took_part(debate, until=revised) if revised.verdict else [debate.opened.asker]
    words = "direct.turned" if revised.verdict else "direct.would_turn"
    void: set[str] = set()
    if revised.verdict and debate.phase == "voting" and not debate.options.anonymous:
        void = {vote.voter.id for vote in ballots.tally(debate, ballots.ballots(debate)[-1]).uncounted}
    for person in people:
        if not (asked and asked.by.id == person.id):
            told = "direct.turned_vote_again" if person.id in void else words
            yield Direct(f"turned:{revised.key}", person, told, {"choice": revised.turned_to})


def _uncounted(debate: Debate, revised: ev.Revised) -> Iterator[Direct]:
    """Asks for a new vote from those whose vote no longer counts, unless a new recommendation has told them."""
    if debate.options.anonymous or revised is not debate.last(ev.Revised):
        return
    ballot = ballots.ballots(debate)[-1]
    for vote in ballots.tally(debate, ballot).uncounted:
        if vote.choice not in ballot.dropped and not any(each.turned_to for each in debate.since(vote, ev.Revised)):
            yield Direct(
                f"uncounted:{vote.key}", vote.voter, "direct.uncounted", {"choice": ballot.choices[vote.choice]}
            )


def last_awaited_vote(debate: Debate) -> ev.VoteCast | None:
    """Finds the vote with which all named voters had voted, if the asker is to be told of it."""
    if debate.phase != "voting" or not debate.options.voters or ballots.turnout_is_secret(debate):
        return None
    awaited = {ballots.as_voter(debate, person).id for person in debate.options.voters}
    uncounted = {vote.key for vote in ballots.tally(debate, ballots.ballots(debate)[-1]).uncounted}
    for vote in debate.all(ev.VoteCast):
        if vote.ballot == ballots.DECISION and vote.key not in uncounted:
            awaited.discard(vote.voter.id)
        if not awaited:
            # An alias never matches, so an anonymous vote of the asker's is not betrayed by the silence.
            return None if vote.voter.id == debate.opened.asker.id else vote
    return None


def _count_changes(choices: Iterable[str]) -> int:
    return sum(1 for _ in groupby(choices))


def _took_part(debate: Debate, until: ev.Event) -> list[Person]:
    """Lists who was named or acted before `until`. An anonymous vote is never traced to its voter."""
    people = [debate.opened.asker, *debate.options.voters]
    for event in debate.events:
        if event is until:
            break
        if isinstance(event, ev.VoteCast) and not debate.options.anonymous:
            people.append(event.voter)
        elif isinstance(event, ev.PersonAsked):
            people.append(event.who)
        elif isinstance(by := getattr(event, "by", None), Person) and by.id and not by.is_unnamed:
            people.append(by)
    return _once_each(people)


def _handed_over(debate: Debate) -> ev.Assigned | None:
    """Finds the event that gave the decision to its present owner."""
    owner = debate.opened.asker
    handed = None
    for assigned in debate.all(ev.Assigned):
        if assigned.owner.id != owner.id:
            owner = assigned.owner
            handed = assigned
    return handed


def _once_each(people: Iterable[Person]) -> list[Person]:
    """Lists each person once, preferring an entry that has their language."""
    found: dict[str, Person] = {}
    for person in people:
        if person.language or person.id not in found:
            found[person.id] = person
    return list(found.values())
