"""Casts votes, and lets the asker close, reopen, extend or settle the vote."""

from contextlib import suppress

from engine import clock
from engine.record import ballots
from engine.record import events as ev
from engine.record.ballots import closing
from engine.record.contributions import words_in
from engine.record.decision import decision, may_undo_close
from engine.record.erasure.reach import Erasure, is_chatter, reached_by, with_comments
from engine.record.events.base import token
from engine.record.options import DAY, LONGEST_WAIT
from engine.record.state import Debate
from engine.text.words import Refusal, Words
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.erasure import Erasures
from jobs.storage import keys
from jobs.storage.duties import deadline_after_undo
from jobs.storage.store import MovedOn, WrongPhase
from jobs.worker.succession import mark_superseded, rivals_of

LONGEST_REASON = 500
MOST_REVISIONS = 10
MOST_COMMENTS = 500  # that are heard, each of which can cost a call
MOST_VOTES_WITH_COMMENTS = 20  # of one voter; after so many they can only click


class Votes:
    """The vote on a verdict.

    With `open_ballot` and the `require_` methods, a front end refuses before it shows a form.
    """

    def __init__(self, runtime: Runtime, erasures: Erasures) -> None:
        self._runtime = runtime
        self._erasures = erasures

    def open_ballot(self, debate: Debate, ballot_id: str) -> ballots.Ballot:
        """Returns a ballot if it can still be voted on."""
        rules.require_phase_for(debate, ev.VoteCast)
        return _ballot(debate, ballot_id)

    async def cast(
        self, actor: Actor, debate: Debate, ballot_id: str, choice: str, reason: str | None = None, condition: str = ""
    ) -> list[str]:
        """Records a vote in place of the actor's last one, and returns any reason or condition that it replaces.

        A `reason` of None is a bare click, which leaves a vote for the same choice as it is. A comment that is
        rewritten is erased, with what models wrote from it. Another choice without words leaves one that others
        have seen something come of.
        """
        ballot = self.open_ballot(debate, ballot_id)
        choice = ballot.twins.get(choice, choice)
        if choice not in (*ballot.offered, ballots.ABSTAIN, ballots.MORE):
            raise Refusal("refusal.choice", choices=[ballot.choices[each] for each in ballot.offered])
        advises = await rules.advises(actor, debate)
        if advises and debate.options.anonymous:  # showing it apart would give them away
            raise Refusal("refusal.anonymous_advice")
        vote = ev.VoteCast(
            advises=advises,
            ballot=ballot.id,
            voter=ballots.as_voter(debate, actor.person),
            choice=choice,
            reason=rules.checked_text(reason or "", LONGEST_REASON, optional=True),
            condition=rules.checked_text(condition, LONGEST_REASON, optional=True),
        )
        if vote.condition and choice not in ballot.options:
            raise Refusal("refusal.condition")
        earlier = ballots.vote_of(debate, actor.person, ballot.id)
        before = (earlier.condition, earlier.reason) if earlier else ()
        written = (vote.condition, vote.reason)
        is_same_choice = earlier and ballot.twins.get(earlier.choice, earlier.choice) == choice
        if earlier and is_same_choice and (reason is None or before == written):
            if earlier.key not in ballots.tally(debate, ballot).earlier and earlier.advises == advises:
                return []
            vote.condition = earlier.condition  # it is cast again as it was
            vote.reason = earlier.reason
            written = (earlier.condition, earlier.reason)
        if earlier and before == written:
            vote.comment = earlier.comment
        elif words_in(vote) and debate.workspace != keys.LOCAL:  # no worker waits there
            _require_room_for_a_comment(debate, vote)
            vote.comment = "" if actor.outsider else token()
        await self._runtime.append(debate, vote)
        if earlier and not is_same_choice and not words_in(vote) and _was_built_on(debate, earlier):
            return []
        if earlier and before != written and words_in(earlier):
            await self._erasures.withdraw(actor, debate, earlier.key)
        return [text for text in before if text and text not in written]

    async def revise(self, actor: Actor, debate: Debate) -> None:
        """Has the answer written again, to fit the team's votes on the unresolved points."""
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

    def require_may_close(self, actor: Actor, debate: Debate) -> None:
        self._require_owner(actor, debate)
        rules.require_phase_for(debate, ev.VoteClosed)
        if debate.unweighed:  # it may bar the leading option
            raise Refusal("refusal.still_weighing")

    async def close(self, actor: Actor, debate: Debate) -> None:
        """Closes the vote, and marks any earlier decision that it supersedes."""
        self.require_may_close(actor, debate)
        await self._require_a_say(actor, debate)
        rivals = await rivals_of(self._runtime, debate)
        while debate.phase != "decided":
            self.require_may_close(actor, debate)
            with suppress(MovedOn):  # a vote has just come in
                await self._runtime.append(debate, closing(debate, actor.person, rivals), at_length=len(debate.events))
        await mark_superseded(self._runtime, debate)  # the terminal has no worker to do it

    async def undo_close(self, actor: Actor, debate: Debate) -> None:
        """Opens the vote again, with every vote that was cast."""
        self._require_owner(actor, debate)
        outcome = ballots.outcome(debate)
        if outcome is None:
            raise WrongPhase(debate)
        if not may_undo_close(debate):
            raise Refusal("refusal.too_late_to_undo")
        if debate.verdict and debate.verdict.answer == Words(debate.language)("erased.answer"):
            raise Refusal("refusal.verdict_erased")
        await self._require_a_say(actor, debate)
        deadline = deadline_after_undo(debate, clock.now())
        undone = ev.CloseUndone(
            by=actor.person, choice=outcome.choice, deadline=deadline, more_time=deadline != debate.deadline
        )
        await self._change_outcome(debate, undone)

    async def run_off(self, actor: Actor, debate: Debate, leaders: list[str]) -> None:
        """Leaves only these two leaders on the decision's ballot, and opens the vote again if it has closed."""
        self._require_owner(actor, debate)
        await self._require_a_say(actor, debate)
        if leaders not in map(list, ballots.run_offs(debate)):
            raise Refusal("refusal.no_run_off")
        if debate.closed:
            await self.undo_close(actor, debate)
        dropped = [choice for choice in _ballot(debate, ballots.DECISION).offered if choice not in leaders]
        deadline = max(debate.deadline, clock.now() + min(debate.options.vote, DAY))
        await self._runtime.append(
            debate, ev.RunOff(key="run-off", by=actor.person, dropped=dropped, deadline=deadline)
        )

    def require_may_extend(self, actor: Actor, debate: Debate) -> None:
        self._require_owner(actor, debate)
        rules.require_phase_for(debate, ev.Extended)

    async def extend(self, actor: Actor, debate: Debate, seconds: float) -> None:
        self.require_may_extend(actor, debate)
        if debate.deadline + seconds > clock.now() + LONGEST_WAIT:
            raise Refusal("refusal.long_duration")
        await self._runtime.append(debate, ev.Extended(deadline=debate.deadline + seconds))

    def require_may_settle(self, actor: Actor, debate: Debate) -> None:
        decided = decision(debate)
        if not (decided and decided.outcome.course and decided.owner.id == actor.person.id):  # who may give the reason
            self._require_owner(actor, debate)
        rules.require_phase_for(debate, ev.Settled)
        if (outcome := ballots.outcome(debate)) and outcome.vote == "reading":
            raise Refusal("refusal.reading_comments")

    async def settle(self, actor: Actor, debate: Debate, choice: str, sentence: str) -> None:
        """Records the asker's closing sentence. They may also give a `choice`, but only if the vote made none."""
        self.require_may_settle(actor, debate)
        outcome = ballots.outcome(debate)
        if outcome is None:
            raise WrongPhase(debate)
        ballot = _ballot(debate, ballots.DECISION)
        if choice and outcome.choice:
            raise Refusal("refusal.settled")
        await self._require_a_say(actor, debate)
        if choice and choice not in ballot.offered:
            raise Refusal("refusal.choice", choices=list(ballot.choices.values()))
        sentence = rules.checked_text(sentence, LONGEST_REASON, optional=bool(choice))
        await self._change_outcome(debate, ev.Settled(by=actor.person, choice=choice, sentence=sentence))

    async def _change_outcome(self, debate: Debate, event: ev.Event) -> None:
        await self._runtime.append(debate, event)
        await mark_superseded(self._runtime, debate)  # the terminal has no worker to do it

    async def _require_a_say(self, actor: Actor, debate: Debate) -> None:
        """Refuses a guest, who may ask a question but does not decide it."""
        if not rules.is_admin(self._runtime.policy, actor) and await rules.advises(actor, debate):
            raise Refusal("refusal.guest_decides")

    def _require_owner(self, actor: Actor, debate: Debate) -> None:
        rules.require_owner(self._runtime.policy, actor, debate.opened.asker)


def _was_built_on(debate: Debate, vote: ev.VoteCast) -> bool:
    """Whether the vote's comment added to the case, or erasing it would take something that a model wrote."""
    heard = debate.find(ev.PersonSpoke, vote.comment)
    if heard and not is_chatter(debate, heard):
        return True
    return bool(reached_by(debate, with_comments(debate, Erasure(said=[vote.key]))))


def _require_room_for_a_comment(debate: Debate, vote: ev.VoteCast) -> None:
    if sum(each.voter.id == vote.voter.id for each in debate.all(ev.VoteCast)) >= MOST_VOTES_WITH_COMMENTS:
        raise Refusal("refusal.many_comments", limit=MOST_VOTES_WITH_COMMENTS)
    if sum(each.on_a_vote for each in debate.spoken) >= MOST_COMMENTS:
        raise Refusal("refusal.many_additions", limit=MOST_COMMENTS)


def _ballot(debate: Debate, ballot_id: str) -> ballots.Ballot:
    for ballot in ballots.ballots(debate):
        if ballot.id == ballot_id:
            return ballot
    raise WrongPhase(debate)
