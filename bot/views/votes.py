"""Ballots and the outcome. As posts they stay small however many vote."""

from bot.views.actions import Action, Verb
from bot.views.buttons import button, with_controls
from bot.views.posts import Button, Post
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.ballots import ABSTAIN, DECISION, MORE, UNKNOWN, Ballot
from engine.record.state import Debate
from engine.text.parts import Part, bold, inline, moment, part, prose
from engine.text.plain import clip
from engine.text.words import Words

REASONS_SHOWN = 3


def labels(say: Words, ballot: Ballot) -> dict[str, str]:
    choices = {choice: say.text(label) for choice, label in ballot.choices.items()}
    return choices | {ABSTAIN: say("vote.abstain"), MORE: say("vote.more")}


def choice_buttons(debate: Debate, ballot: Ballot) -> list[Button]:
    say = words_for(debate)
    return [
        Button(clip(say.text(label), 40), Action(Verb.VOTE, debate.id, ballot.id, choice))
        for choice, label in ballot.choices.items()
    ]


def counts(debate: Debate, ballot: Ballot) -> str:
    say, count = words_for(debate), ballots.tally(debate, ballot)
    if ballots.sealed(debate):
        return say("vote.sealed", count=f"{len(count.votes):,}")
    named = labels(say, ballot)
    cast = [f"{clip(label, 40)} {count.counts[choice]:,}" for choice, label in named.items() if count.counts[choice]]
    return " · ".join(cast) or say("vote.none")


def vote_state(debate: Debate) -> Part:
    say, (present, needed) = words_for(debate), ballots.quorum(debate)
    facts = [counts(debate, ballots.ballots(debate)[-1])]
    if needed:
        facts.append(say("vote.quorum", present=present, needed=needed))
    if debate.options.anonymous:
        facts.append(say("vote.anonymous"))
    closes = say.spans("vote.closes", when=moment(debate.deadline))
    return part("text", bold(f"{say('vote.title')}:"), f" {' · '.join(facts)} · ", closes)


def ballot_parts(debate: Debate, ballot: Ballot, most_reasons: int | None = None) -> list[Part]:
    say = words_for(debate)
    parts = prose("text", say.text(ballot.question), strong=True)
    for choice, stance in ballot.stances.items():
        answer, follows = bold(say.text(ballot.choices[choice])), say.text(stance)
        if UNKNOWN not in ballot.choices:
            parts += prose("bullet", follows, answer, ": ")
            continue
        course = ballot.leads_to.get(choice, "").rstrip(".")
        if course not in follows:
            follows = f"{course}. {follows}"
        parts += prose("bullet", follows, answer, " → ")
    if ballot.settle:
        parts += prose("text", ballot.settle, f"{say('vote.settle')}: ")
    if ballot.id == DECISION and debate.phase == "voting":
        parts.append(vote_state(debate))
    elif debate.votes[ballot.id] or debate.phase != "voting":
        parts.append(part("text", bold(f"{say('vote.title')}:"), f" {counts(debate, ballot)}"))
    if not ballots.sealed(debate):
        parts += reasons(debate, ballot, ballots.tally(debate, ballot).votes, most_reasons)
    return parts


def ballot_post(debate: Debate, ballot: Ballot) -> Post:
    parts = ballot_parts(debate, ballot, REASONS_SHOWN)
    if debate.phase != "voting":
        return Post(parts)
    buttons = [*choice_buttons(debate, ballot), button(debate, "button.other_vote", Verb.BALLOT, ballot.id)]
    if ballot.id == DECISION:
        buttons.append(button(debate, "button.close", Verb.CLOSE))
    return with_controls(debate, parts, buttons)


def points_away(debate: Debate) -> list[Part]:
    """Says so when the team has answered a ballot in a way that speaks for another course."""
    say, parts = words_for(debate), []
    for ballot, choice in ballots.pointing_away(debate):
        answered = f"{say.text(ballot.question)} {say.text(ballot.choices[choice])} → {ballot.leads_to[choice]}"
        parts.append(part("text", bold(f"⚠ {say('card.points_away')}:"), " ", inline(answered)))
    return parts


def reasons(debate: Debate, ballot: Ballot, votes: list[ev.VoteCast], most: int | None = None) -> list[Part]:
    say, given = words_for(debate), [vote for vote in votes if vote.reason]
    named, parts = labels(say, ballot), []
    for vote in given[:most]:
        voter = say("vote.someone") if debate.options.anonymous else vote.voter
        parts.append(part("quote", f"{voter} ({clip(named[vote.choice], 40)}): ", inline(vote.reason)))
    if len(given) > len(parts):
        parts.append(part("note", say("vote.more_reasons", count=f"{len(given) - len(parts):,}")))
    return parts


def outcome_parts(debate: Debate, *, brief: bool = False, most_reasons: int | None = None) -> list[Part]:
    say, outcome, verdict = words_for(debate), ballots.outcome(debate), debate.verdict
    assert outcome and verdict
    *points, decision = ballots.ballots(debate)
    headline = say("outcome.deferred") if outcome.choice == ballots.DEFER else say.text(outcome.label)
    title = f"{say('outcome.title')}: {headline or say('outcome.undecided')}"
    parts = [part("text", bold(title), f" ({counts(debate, decision)})")]
    if outcome.vote != "carried":
        present, needed = ballots.quorum(debate)
        chooser = next((each.by for each in debate.all(ev.Settled) if each.choice), debate.opened.asker)
        rests = say("outcome.chosen_by" if outcome.choice else "outcome.rests_with", name=str(chooser))
        parts.append(part("text", f"{say(f'outcome.{outcome.vote}', present=present, needed=needed)} {rests}"))
    if outcome.overruled:
        parts.append(part("text", say("outcome.overruled", choice=verdict.choice)))
    if settled := next((each for each in reversed(debate.all(ev.Settled)) if each.sentence), None):
        parts.append(part("quote", f"{settled.by}: ", inline(settled.sentence)))
    if brief:
        return parts
    parts += [part("bullet", inline(say.text(point.question)), f" {counts(debate, point)}") for point in points]
    if outcome.dissent:
        names = [] if debate.options.anonymous else [str(vote.voter) for vote in outcome.dissent[:20]]
        dissent = say("outcome.dissent", count=f"{len(outcome.dissent):,}")
        parts.append(part("text", f"{dissent} {clip(', '.join(names), 200)}".rstrip()))
    return parts + reasons(debate, decision, outcome.dissent, most_reasons)
