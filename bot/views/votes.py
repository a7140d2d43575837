"""Ballots and the outcome as posts. They stay small however many vote."""

from bot.views.actions import Action, Verb
from bot.views.posts import Button, Post
from engine.record import ballots
from engine.record import events as ev
from engine.record.ballots import ABSTAIN, DECISION, MORE, Ballot
from engine.record.state import Debate
from engine.text.parts import Part, bold, inline, moment, part, prose
from engine.text.plain import clip
from engine.text.words import Words

REASONS_SHOWN = 3


def labels(say: Words, ballot: Ballot) -> dict[str, str]:
    return ballot.choices | {ABSTAIN: say("vote.abstain"), MORE: say("vote.more")}


def choice_buttons(debate: Debate, ballot: Ballot) -> list[Button]:
    return [
        Button(clip(label, 40), Action(Verb.VOTE, debate.id, ballot.id, choice))
        for choice, label in ballot.choices.items()
    ]


def counts(debate: Debate, ballot: Ballot) -> str:
    count = ballots.tally(debate, ballot)
    if ballots.sealed(debate):
        return debate.say("vote.sealed", count=f"{len(count.votes):,}")
    named = labels(debate.say, ballot)
    cast = [f"{clip(label, 40)} {count.counts[choice]:,}" for choice, label in named.items() if count.counts[choice]]
    return " · ".join(cast) or debate.say("vote.none")


def vote_state(debate: Debate) -> Part:
    say, (present, needed) = debate.say, ballots.quorum(debate)
    facts = [
        counts(debate, ballots.ballots(debate)[-1]),
        say("vote.quorum", present=present, needed=needed) if needed else "",
    ]
    facts.append(say("vote.anonymous") if debate.options.anonymous else "")
    lead = " · ".join(filter(None, facts))
    return part(
        "text", bold(f"{say('vote.title')}:"), f" {lead} · ", say.spans("vote.closes", when=moment(debate.deadline))
    )


def ballot_post(debate: Debate, ballot: Ballot) -> Post:
    say = debate.say
    parts = prose("text", ballot.question, strong=True)
    for choice, stance in ballot.stances.items():
        parts += prose("bullet", stance, bold(ballot.choices[choice]), ": ")
    parts += prose("text", ballot.settle, f"{say('vote.settle')}: ") if ballot.settle else []
    open_ = debate.phase == "voting"
    parts.append(
        vote_state(debate)
        if ballot.id == DECISION and open_
        else part("text", bold(f"{say('vote.title')}:"), f" {counts(debate, ballot)}")
    )
    if not ballots.sealed(debate):
        parts += reasons(debate, ballot, ballots.tally(debate, ballot).votes)
    if not open_:
        return Post(parts)
    buttons = [
        *choice_buttons(debate, ballot),
        Button(say("button.other_vote"), Action(Verb.BALLOT, debate.id, ballot.id)),
    ]
    return Post(
        parts, buttons + ([Button(say("button.close"), Action(Verb.CLOSE, debate.id))] if ballot.id == DECISION else [])
    )


def reasons(debate: Debate, ballot: Ballot, votes: list[ev.VoteCast], most: int = REASONS_SHOWN) -> list[Part]:
    say, given = debate.say, [vote for vote in votes if vote.reason]
    named = labels(say, ballot)
    parts = [
        part(
            "quote",
            f"{say('vote.someone') if debate.options.anonymous else vote.voter} ({clip(named[vote.choice], 40)}): ",
            inline(vote.reason),
        )
        for vote in given[:most]
    ]
    return parts + (
        [part("note", say("vote.more_reasons", count=f"{len(given) - most:,}"))] if len(given) > most else []
    )


def outcome_parts(debate: Debate, *, brief: bool = False, most_reasons: int = REASONS_SHOWN) -> list[Part]:
    say, outcome, verdict = debate.say, ballots.outcome(debate), debate.verdict
    assert outcome and verdict
    *points, decision = ballots.ballots(debate)
    present, needed = ballots.quorum(debate)
    headline = say("outcome.deferred") if outcome.choice == ballots.DEFER else outcome.label or say("outcome.undecided")
    parts = [part("text", bold(f"{say('outcome.title')}: {headline}"), f" ({counts(debate, decision)})")]
    if outcome.vote != "carried":
        chooser = next((each.by for each in debate.all(ev.Settled) if each.choice), debate.opened.asker)
        rests = say("outcome.chosen_by" if outcome.choice else "outcome.rests_with", name=str(chooser))
        parts.append(part("text", f"{say(f'outcome.{outcome.vote}', present=present, needed=needed)} {rests}"))
    if outcome.overruled:
        parts.append(part("text", say("outcome.overruled", choice=verdict.choice)))
    if settled := next((each for each in reversed(debate.all(ev.Settled)) if each.sentence), None):
        parts.append(part("quote", f"{settled.by}: ", inline(settled.sentence)))
    if brief:
        return parts
    parts += [part("bullet", inline(point.question), f" {counts(debate, point)}") for point in points]
    if outcome.dissent:
        names = (
            "" if debate.options.anonymous else clip(", ".join(str(vote.voter) for vote in outcome.dissent[:20]), 200)
        )
        parts.append(part("text", say("outcome.dissent", count=f"{len(outcome.dissent):,}"), f" {names}".rstrip()))
    return parts + reasons(debate, decision, outcome.dissent, most_reasons)
