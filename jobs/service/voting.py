"""Casting votes, and what the asker may do with them."""

import time

from engine.record import ballots
from engine.record import events as ev
from engine.record.options import LONGEST_WAIT
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.service.actor import Actor
from jobs.service.debates import Service, written
from jobs.storage.store import WrongPhase

LONGEST_REASON = 500


def ballot_of(debate: Debate, ballot_id: str) -> ballots.Ballot:
    if not (ballot := next((each for each in ballots.ballots(debate) if each.id == ballot_id), None)):
        raise WrongPhase(debate)
    return ballot


async def vote(service: Service, actor: Actor, debate: Debate, ballot_id: str, choice: str, reason: str = "") -> None:
    """A person's last vote on a ballot is the one that counts."""
    ballot, voter = ballot_of(debate, ballot_id), ballots.as_voter(debate, actor.person)
    if choice not in (*ballot.choices, ballots.ABSTAIN, ballots.MORE):
        raise Refusal("refusal.choice", choices=", ".join(ballot.choices.values()))
    earlier, reason = debate.votes[ballot.id].get(voter.id), written(reason, LONGEST_REASON, optional=True)
    if earlier and earlier.choice == choice and reason in ("", earlier.reason) and debate.phase == "voting":
        return
    await service.runtime.append(debate, ev.VoteCast(ballot=ballot.id, voter=voter, choice=choice, reason=reason))


async def close(service: Service, actor: Actor, debate: Debate) -> None:
    await service.steer(actor, debate, ev.VoteClosed(by=actor.person))


async def extend(service: Service, actor: Actor, debate: Debate, seconds: float) -> None:
    if debate.phase != "voting":
        raise WrongPhase(debate)
    if debate.deadline + seconds > time.time() + LONGEST_WAIT:
        raise Refusal("refusal.long_duration")
    await service.steer(actor, debate, ev.Extended(deadline=debate.deadline + seconds))


async def settle(service: Service, actor: Actor, debate: Debate, choice: str, sentence: str) -> None:
    """The closing sentence. The asker may choose only when the vote did not."""
    if (outcome := ballots.outcome(debate)) is None:
        raise WrongPhase(debate)
    choices = ballot_of(debate, ballots.DECISION).choices
    if choice and outcome.choice:
        raise Refusal("refusal.settled")
    if choice and choice not in choices:
        raise Refusal("refusal.choice", choices=", ".join(choices.values()))
    sentence = written(sentence, LONGEST_REASON, optional=bool(choice))
    await service.steer(actor, debate, ev.Settled(by=actor.person, choice=choice, sentence=sentence))
