"""Casting votes, and what the asker may do with them."""

import time

from engine.record import ballots
from engine.record import events as ev
from engine.record.options import LONGEST_WAIT
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage.store import WrongPhase

LONGEST_REASON = 500
MOST_REVISIONS = 10


class Voting:
    """`open_ballot` and the `require_` methods let a front end refuse before a form is filled in."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def open_ballot(self, debate: Debate, ballot_id: str) -> ballots.Ballot:
        rules.require_phase_for(debate, ev.VoteCast)
        return _ballot(debate, ballot_id)

    async def vote(self, actor: Actor, debate: Debate, ballot_id: str, choice: str, reason: str = "") -> None:
        """A person's last vote on a ballot is the one that counts."""
        ballot = self.open_ballot(debate, ballot_id)
        if choice not in (*ballot.choices, ballots.ABSTAIN, ballots.MORE):
            raise Refusal("refusal.choice", choices=list(ballot.choices.values()))
        reason = rules.checked_text(reason, LONGEST_REASON, optional=True)
        voter = ballots.as_voter(debate, actor.person)
        earlier = debate.votes[ballot.id].get(voter.id)
        if earlier and earlier.choice == choice and reason in ("", earlier.reason):
            return
        await self._runtime.append(debate, ev.VoteCast(ballot=ballot.id, voter=voter, choice=choice, reason=reason))

    async def revise(self, actor: Actor, debate: Debate) -> None:
        """Has the answer written again, for the team's answers as they stand."""
        self._require_owner(actor, debate)
        rules.require_phase_for(debate, ev.RevisionAsked)
        if debate.open_revisions:
            raise Refusal("refusal.revising")
        if not ballots.pointing_away(debate):
            raise Refusal("refusal.nothing_to_revise")
        if (earlier := len(debate.all(ev.RevisionAsked))) >= MOST_REVISIONS:
            raise Refusal("refusal.many_additions", limit=MOST_REVISIONS)
        asked = ev.RevisionAsked(key=f"revision:{earlier}", by=actor.person, answers=ballots.team_answers(debate))
        await rules.count_against_hourly_limit(self._runtime, actor)
        await self._runtime.append(debate, asked)

    async def close(self, actor: Actor, debate: Debate) -> None:
        self._require_owner(actor, debate)
        await self._runtime.append(debate, ev.VoteClosed(by=actor.person))

    def require_may_extend(self, actor: Actor, debate: Debate) -> None:
        self._require_owner(actor, debate)
        rules.require_phase_for(debate, ev.Extended)

    async def extend(self, actor: Actor, debate: Debate, seconds: float) -> None:
        self.require_may_extend(actor, debate)
        if debate.deadline + seconds > time.time() + LONGEST_WAIT:
            raise Refusal("refusal.long_duration")
        await self._runtime.append(debate, ev.Extended(deadline=debate.deadline + seconds))

    def require_may_settle(self, actor: Actor, debate: Debate) -> None:
        self._require_owner(actor, debate)

    async def settle(self, actor: Actor, debate: Debate, choice: str, sentence: str) -> None:
        """The closing sentence. The asker may choose only when the vote did not."""
        self.require_may_settle(actor, debate)
        outcome = ballots.outcome(debate)
        if outcome is None:
            raise WrongPhase(debate)
        choices = _ballot(debate, ballots.DECISION).choices
        if choice and outcome.choice:
            raise Refusal("refusal.settled")
        if choice and choice not in choices:
            raise Refusal("refusal.choice", choices=list(choices.values()))
        sentence = rules.checked_text(sentence, LONGEST_REASON, optional=bool(choice))
        await self._runtime.append(debate, ev.Settled(by=actor.person, choice=choice, sentence=sentence))

    def _require_owner(self, actor: Actor, debate: Debate) -> None:
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)


def _ballot(debate: Debate, ballot_id: str) -> ballots.Ballot:
    for ballot in ballots.ballots(debate):
        if ballot.id == ballot_id:
            return ballot
    raise WrongPhase(debate)
