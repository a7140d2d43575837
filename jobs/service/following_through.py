"""A decision's owner and date, and the owner's word on how it went."""

from typing import get_args

from engine import clock
from engine.record import events as ev
from engine.record.decision import Decision, decision
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.dates import day_of, read_date
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.voting import LONGEST_REASON
from jobs.storage.store import WrongPhase


class FollowingThrough:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def decision_for(self, actor: Actor, debate: Debate) -> Decision:
        """The decision, for its owner, its asker or an admin."""
        decided = decision(debate)
        if decided is None:
            raise WrongPhase(debate)
        responsible = actor.person.id in (decided.owner.id, debate.opened.asker.id)
        if not responsible and not rules.is_admin(self._runtime.policy, actor):
            raise Refusal("refusal.not_responsible", name=str(decided.owner))
        if not decided.outcome.course:
            raise Refusal("refusal.no_course")
        return decided

    async def assign(self, actor: Actor, debate: Debate, owner: Person | None, typed_date: str) -> Decision:
        """What is left empty stays as it is. A new date is asked about anew."""
        decided = self.decision_for(actor, debate)
        due = None
        if typed_date.strip() not in ("", day_of(decided.due)):
            due = read_date(typed_date, clock.now())
        if owner is None or owner.id == decided.owner.id:
            owner = decided.owner
        if due or owner != decided.owner:
            await self._runtime.append(debate, ev.Assigned(by=actor.person, owner=owner, due=due))
        return decision(debate) or decided

    async def review(self, actor: Actor, debate: Debate, progress: str, note: str = "") -> None:
        """The latest answer is the one that shows."""
        decided = self.decision_for(actor, debate)
        known: dict[str, ev.Progress] = {each: each for each in get_args(ev.Progress)}
        if progress not in known:
            raise Refusal("refusal.choice", choices=list(known))
        note = rules.checked_text(note, LONGEST_REASON, optional=True)
        earlier = decided.review if decided.answered else None
        if earlier and earlier.progress == progress and note in ("", earlier.note):
            return
        await self._runtime.append(debate, ev.Reviewed(by=actor.person, progress=known[progress], note=note))
