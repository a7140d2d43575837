"""Standing facts: what a channel, or the whole workspace, tells every debate."""

from engine import clock
from engine.record.standing_facts import EVERYWHERE, StandingFact
from engine.text.plain import fold
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage.channels import Facts
from jobs.worker import erasure
from jobs.worker.standing_facts import FactsHere, facts_for

# For a channel, and again for the workspace. Both together fit one menu of 25.
MOST_FACTS = 12
MOST_FACT_CHARACTERS = 3_000


class StandingFacts:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def here(self, actor: Actor) -> FactsHere:
        """The facts that a debate in the actor's channel would be told."""
        return await facts_for(self._runtime, actor.workspace, actor.room, actor.everyone)

    async def find(self, actor: Actor, fact_id: str) -> tuple[StandingFact, bool]:
        """Returns a fact that the actor may change, and whether it holds for the whole workspace."""
        here = await self.here(actor)
        fact = next((each for each in here.all if each.id == fact_id), None)
        if fact is None:
            raise Refusal("refusal.no_fact")
        if fact.by.id != actor.person.id and not rules.is_admin(self._runtime.policy, actor):
            raise Refusal("refusal.not_your_fact", name=str(fact.by))
        return fact, fact in here.of_workspace

    async def save(self, actor: Actor, typed: str, *, everywhere: bool = False, in_place_of: str = "") -> None:
        """Adds a fact to the channel, or with `everywhere` to the workspace.

        `in_place_of` is the id of one to replace.
        """
        fact = StandingFact(text=rules.checked_text(typed, MOST_FACT_CHARACTERS), by=actor.person, at=clock.now())
        if await actor.is_guest():
            raise Refusal("refusal.guest_fact")
        was_everywhere = False
        if in_place_of:
            old, was_everywhere = await self.find(actor, in_place_of)
            fact.id = old.id  # so that withdrawing it reaches every version
            fact.revision = old.revision + 1
        if everywhere and not was_everywhere:
            rules.require_admin(self._runtime.policy, actor)
        if everywhere and not await actor.everyone.surely_sees(EVERYWHERE):
            raise Refusal("refusal.facts_from_here")

        def change(facts: Facts) -> None:
            if in_place_of:
                _drop(facts, in_place_of)
            kept = facts[EVERYWHERE if everywhere else actor.room]
            if all(fold(each.text) != fold(fact.text) for each in kept):
                kept.append(fact)
            if len(kept) > MOST_FACTS or sum(len(each.text) for each in kept) > MOST_FACT_CHARACTERS:
                raise Refusal("refusal.many_facts", most=MOST_FACTS, characters=f"{MOST_FACT_CHARACTERS:,}")

        await self._runtime.channels.change_facts(actor.workspace, [actor.room, EVERYWHERE], change)

    async def remove(self, actor: Actor, fact_id: str, *, erase: bool = False) -> None:
        """Removes a fact. With `erase`, what models wrote after reading it is erased too."""
        fact, _ = await self.find(actor, fact_id)

        async def drop() -> None:
            places = [actor.room, EVERYWHERE]
            await self._runtime.channels.change_facts(actor.workspace, places, lambda facts: _drop(facts, fact_id))

        if erase:
            await erasure.withdraw_fact(self._runtime, actor.workspace, fact, drop)
        else:
            await drop()


def _drop(facts: Facts, fact_id: str) -> None:
    for kept in facts.values():
        for fact in kept:
            if fact.id == fact_id:
                kept.remove(fact)
                return
    raise Refusal("refusal.no_fact")
