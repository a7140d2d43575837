"""The ballots' posts and tallies. They stay short however many people vote."""

from collections import Counter
from itertools import pairwise

from bot.views.actions import Action, Verb
from bot.views.erasure import withdraw_button
from bot.views.posts import Button, Post, button, with_controls
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.ballots import ABSTAIN, DECISION, MORE, UNKNOWN, Ballot
from engine.record.state import Debate
from engine.text.parts import Part, Span, bold, inline, moment, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words

REASONS_SHOWN = 3
LONGEST_LABEL = 40
SURELY_SHOWN = 30  # Slack cuts a button's label near here


def labels(say: Words, ballot: Ballot) -> dict[str, str]:
    choices = {choice: say.text(label) for choice, label in ballot.choices.items()}
    for number, choice in enumerate(_look_alike(ballot), 1):
        choices[choice] = f"{number}. {choices[choice]}"
    return choices | {ABSTAIN: say("vote.abstain"), MORE: say("vote.more")}


def _look_alike(ballot: Ballot) -> list[str]:
    """Returns all of the ballot's options if two would read the same on a button, so that they get numbers."""
    options = {choice: clip(label, SURELY_SHOWN) for choice, label in ballot.choices.items() if isinstance(label, str)}
    return list(options) if len(set(options.values())) < len(options) else []


def numbered_options(debate: Debate, ballot: Ballot) -> list[Part]:
    """Says what each number on the decision's buttons stands for."""
    say = words_for(debate)
    named = labels(say, ballot)
    parts = []
    for choice in _look_alike(ballot):
        stance = f": {say.text(ballot.stances[choice])}" if choice in ballot.stances else ""
        parts.append(part("text", bold(named[choice]), stance))
    return parts


def choice_buttons(debate: Debate, ballot: Ballot) -> list[Button]:
    named = labels(words_for(debate), ballot)
    return [
        Button(clip(named[choice], LONGEST_LABEL), Action(Verb.VOTE, debate.id, ballot.id, choice))
        for choice in ballot.offered
    ]


def other_ways_to_vote(debate: Debate) -> list[Button]:
    """Offers Abstain and Need more information, for the menu of the decision's ballot."""
    say = words_for(debate)
    return [Button(say(f"vote.{choice}"), Action(Verb.VOTE, debate.id, DECISION, choice)) for choice in (ABSTAIN, MORE)]


def run_off_buttons(say: Words, debate: Debate) -> list[Button]:
    """Offers a run-off between each pair of leaders, if no option has a majority."""
    named = labels(say, ballots.ballots(debate)[-1])
    buttons = []
    for one, other in ballots.run_offs(debate):
        label = say("button.run_off", one=clip(named[one], SURELY_SHOWN), other=clip(named[other], SURELY_SHOWN))
        buttons.append(Button(label, Action(Verb.RUN_OFF, debate.id, f"{one},{other}")))
    return buttons


def counts(debate: Debate, ballot: Ballot) -> str:
    """Writes the tally in one line or, while it is sealed, only how many have voted."""
    say = words_for(debate)
    count = ballots.tally(debate, ballot)
    if ballots.sealed(debate):
        return say("vote.sealed", count=f"{len(debate.votes[ballot.id]):,}")
    cast = []
    in_full = _look_alike(ballot)
    for choice, label in labels(say, ballot).items():
        shown = f"{label}:" if choice in in_full else clip(label, LONGEST_LABEL)
        if conditional := count.conditional[choice]:
            cast.append(f"{shown} {count.counts[choice]:,}, {say('vote.conditional', count=conditional)}")
        elif count.counts[choice]:
            cast.append(f"{shown} {count.counts[choice]:,}")
    cast = cast or [say("vote.none")]
    if earlier := sum(vote.key in count.earlier for vote in count.votes):
        cast.append(say("vote.earlier", count=earlier))
    if count.advice:
        cast.append(say("vote.advice", votes=_totals(labels(say, ballot), count.advice)))
    return " · ".join(cast)


def _totals(named: dict[str, str], votes: list[ev.VoteCast]) -> str:
    totals = Counter(vote.choice for vote in votes)
    return ", ".join(f"{clip(named[choice], LONGEST_LABEL)} {number:,}" for choice, number in sorted(totals.items()))


def uncounted_parts(debate: Debate, ballot: Ballot) -> list[Part]:
    """Says which earlier votes do not count, and why."""
    say = words_for(debate)
    parts = []
    uncounted = [] if ballots.sealed(debate) else ballots.tally(debate, ballot).uncounted
    named = labels(say, ballot)
    for choice in sorted({vote.choice for vote in uncounted}):
        why = say.text(ballot.stances.get(choice, "")) if choice not in ballot.gone else say("vote.gone")
        if choice in ballot.dropped:
            why = say("vote.dropped")
        votes = _totals(named, [vote for vote in uncounted if vote.choice == choice])
        parts.append(part("text", say("vote.uncounted", votes=f"{votes} ({why})" if why else votes)))
    if parts and debate.brief and debate.verdict and debate.verdict.barred:
        parts += section(say("brief.constraints"), debate.brief.constraints)
    return parts


def vote_state(debate: Debate, *, on_card: bool = False) -> Part:
    """Writes the tally and the deadline. Until someone votes, the card says where the buttons are instead."""
    say = words_for(debate)
    present, needed = ballots.quorum(debate)
    facts = [counts(debate, ballots.ballots(debate)[-1])]
    if on_card and not debate.votes[DECISION]:
        facts = [say("vote.in_thread")]
    if ballots.turnout_is_secret(debate):
        facts.append(say("vote.quorum_needed", needed=needed))
    elif present < needed:
        facts.append(say("vote.quorum", present=present, needed=needed))
    elif needed:
        facts.append(say("vote.quorum_met"))
    if debate.options.anonymous:
        facts.append(say("vote.anonymous"))
    closes = say.spans("vote.closes", when=moment(debate.deadline))
    return part("text", bold(f"{say('vote.title')}:"), f" {' · '.join(facts)} · ", closes)


def still_to_vote(debate: Debate, say: Words) -> list[Part]:
    names = ", ".join(map(str, ballots.still_to_vote(debate)))
    return [part("note", say("card.still_to_vote", names=clip(names, 200)))] if names else []


def ballot_parts(debate: Debate, ballot: Ballot, *, in_thread: bool = False) -> list[Part]:
    """Writes a ballot. In the thread it quotes only a few reasons, and leaves an empty tally to the card."""
    say = words_for(debate)
    most_reasons = REASONS_SHOWN if in_thread else None
    parts = prose("text", say.text(ballot.question), strong=True)
    numbered = numbered_options(debate, ballot) if ballot.id == DECISION else []
    parts += numbered or _stances(say, ballot)
    if ballot.dropped and debate.phase == "voting":
        parts.append(part("text", say("vote.run_off")))
    if ballot.id == DECISION and debate.verdict and debate.verdict.scores and debate.brief:
        parts += prose("text", debate.brief.decision, f"{say('vote.motion')}: ")
    if ballot.settle:
        parts += prose("text", ballot.settle, f"{say('vote.settle')}: ")
    if ballot.id == DECISION and debate.phase == "voting":
        if debate.votes[DECISION] or not in_thread or debate.options.hidden or debate.options.anonymous:
            parts.append(vote_state(debate))
    elif debate.votes[ballot.id] or debate.phase != "voting":
        parts.append(part("text", bold(f"{say('vote.title')}:"), f" {counts(debate, ballot)}"))
    if not ballots.sealed(debate):
        count = ballots.tally(debate, ballot)
        parts += uncounted_parts(debate, ballot)
        parts += reasons(debate, ballot, [*count.votes, *count.uncounted, *count.advice], most_reasons)
    return parts


def _stances(say: Words, ballot: Ballot) -> list[Part]:
    named = labels(say, ballot)
    parts = []
    for choice, stance in ballot.stances.items():
        answer = bold(named[choice])
        follows = say.text(stance)
        if UNKNOWN not in ballot.choices:
            parts += prose("bullet", follows, answer, ": ")
            continue
        course = ballot.leads_to.get(choice, "").rstrip(".")
        if course not in follows:
            follows = f"{course}. {follows}"
        parts += prose("bullet", follows, answer, " → ")
    return parts


def first_ballots(debate: Debate, ruled: ev.Ruled) -> list[Ballot]:
    """Lists the ballots that the verdict opened: its unresolved points, then the decision."""
    *points, decision = ballots.ballots(debate)
    return [*points[: len(ruled.verdict.unresolved)], decision]


def added_ballots(debate: Debate, revised: ev.Revised) -> list[Ballot]:
    """Lists the ballots on the points that a revised verdict added. It never takes one away."""
    for before, after in pairwise(debate.verdicts):
        if after is revised.verdict:
            return ballots.ballots(debate)[:-1][len(before.unresolved) : len(after.unresolved)]
    return []


def voters_lost_parts(debate: Debate, lost: ev.VotersLost) -> list[Part]:
    return [part("text", words_for(debate)("vote.voters_lost"))] if debate.phase == "voting" else []


def ballot_post(debate: Debate, ballot: Ballot) -> Post:
    parts = ballot_parts(debate, ballot, in_thread=True)
    run_offs = run_off_buttons(words_for(debate), debate) if ballot.id == DECISION else []
    if debate.phase != "voting" or not ballot.asked:
        return Post(parts, run_offs)
    buttons = choice_buttons(debate, ballot)
    comment = button(debate, "button.other_vote", Verb.BALLOT, ballot.id)
    if ballot.id != DECISION:
        return with_controls(debate, parts, [*buttons, comment])
    menu = [comment, button(debate, "button.yes_if", Verb.YES_IF), *other_ways_to_vote(debate), *run_offs]
    return with_controls(debate, parts, buttons, [*menu, button(debate, "button.close", Verb.CLOSE)])


def voted_post(say: Words, debate: Debate, ballot: Ballot, vote: ev.VoteCast, replaced: list[str]) -> Post:
    """Confirms a vote to its voter, and gives back any comment that it replaced."""
    parts = [part("text", say("told.voted", choice=labels(say, ballot)[ballot.twins.get(vote.choice, vote.choice)]))]
    if vote.advises:
        parts.append(part("text", say("told.advises")))
    if vote.condition or vote.reason:
        parts.append(part("quote", _comment(say, vote)))
    if replaced:
        parts += [part("text", say("told.replaced")), *(part("code", text) for text in replaced)]
    buttons = [Button(say("button.comment"), Action(Verb.BALLOT, debate.id, ballot.id))]
    if vote.choice in ballot.options:
        buttons.append(Button(say("button.yes_if"), Action(Verb.YES_IF, debate.id)))
    if vote.condition or vote.reason:
        buttons.append(withdraw_button(say, debate))
    return Post(parts, buttons)


def points_away(debate: Debate) -> list[Part]:
    """Warns when the team's answer on an unresolved point speaks for another option than the verdict's."""
    say = words_for(debate)
    parts = []
    for ballot, choice in ballots.pointing_away(debate):
        answered = f"{say.text(ballot.question)} {say.text(ballot.choices[choice])} → {ballot.leads_to[choice]}"
        parts.append(part("text", bold(f"⚠ {say('card.points_away')}:"), " ", inline(answered)))
    return parts


def reasons(debate: Debate, ballot: Ballot, votes: list[ev.VoteCast], most: int | None = None) -> list[Part]:
    """Quotes what the voters wrote, conditions first."""
    say = words_for(debate)
    given = sorted((vote for vote in votes if vote.reason or vote.condition), key=lambda vote: not vote.condition)
    named = labels(say, ballot)
    parts = []
    for vote in given[:most]:
        voter = say("vote.someone") if debate.options.anonymous else vote.voter
        parts.append(part("quote", f"{voter} ({clip(named[vote.choice], LONGEST_LABEL)}): ", _comment(say, vote)))
    if len(given) > len(parts):
        parts.append(part("note", say("vote.more_reasons", count=f"{len(given) - len(parts):,}")))
    return parts


def _comment(say: Words, vote: ev.VoteCast) -> list[Span]:
    if not vote.condition:
        return inline(vote.reason)
    return [bold(say("button.yes_if")), *inline(" " + " · ".join(filter(None, (vote.condition, vote.reason))))]
