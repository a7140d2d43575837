"""Standing facts: what a channel, or the whole workspace, tells every debate."""

from dataclasses import dataclass

from engine.record.standing import StandingFact
from engine.text.plain import fold
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.service.audience import Audience
from jobs.storage.channels import EVERYWHERE, Facts

# For a channel, and again for the workspace. Both together fit one menu of 25.
MOST_FACTS = 12
MOST_FACT_CHARACTERS = 3_000


@dataclass(frozen=True)
class FactsHere:
    of_channel: list[StandingFact]
    of_workspace: list[StandingFact]
    withheld: bool  # the workspace has facts, and this channel may not see them

    @property
    def all(self) -> list[StandingFact]:
        return [*self.of_workspace, *self.of_channel]


async def facts_here(runtime: Runtime, actor: Actor, audience: Audience) -> FactsHere:
    facts = await runtime.channels.facts(actor.workspace, [actor.home, EVERYWHERE])
    if facts[EVERYWHERE] and not await audience.is_only_members():
        return FactsHere(facts[actor.home], [], withheld=True)
    return FactsHere(facts[actor.home], facts[EVERYWHERE], withheld=False)


class Standing:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def here(self, actor: Actor) -> FactsHere:
        return await facts_here(self._runtime, actor, Audience(actor))

    async def look_up(self, actor: Actor, fact_id: str) -> tuple[StandingFact, bool]:
        """A fact that the actor may change, and whether it holds for the whole workspace."""
        here = await self.here(actor)
        fact = next((each for each in here.all if each.id == fact_id), None)
        if fact is None:
            raise Refusal("refusal.no_fact")
        everywhere = fact in here.of_workspace
        if everywhere or fact.by.id != actor.person.id:
            rules.require_admin_if_any(self._runtime.policy, actor)
        return fact, everywhere

    async def keep(self, actor: Actor, typed: str, *, everywhere: bool = False, in_place_of: str = "") -> None:
        fact = StandingFact(text=rules.checked_text(typed, MOST_FACT_CHARACTERS), by=actor.person)
        if in_place_of:
            await self.look_up(actor, in_place_of)
        if everywhere:
            rules.require_admin_if_any(self._runtime.policy, actor)
            if not await Audience(actor).is_only_members():  # or a guest could write them
                raise Refusal("refusal.facts_from_here")

        def change(facts: Facts) -> None:
            if in_place_of:
                _drop(facts, in_place_of)
            kept = facts[EVERYWHERE if everywhere else actor.home]
            if all(fold(each.text) != fold(fact.text) for each in kept):
                kept.append(fact)
            if len(kept) > MOST_FACTS or sum(len(each.text) for each in kept) > MOST_FACT_CHARACTERS:
                raise Refusal("refusal.many_facts", most=MOST_FACTS, characters=f"{MOST_FACT_CHARACTERS:,}")

        await self._runtime.channels.change_facts(actor.workspace, [actor.home, EVERYWHERE], change)

    async def remove(self, actor: Actor, fact_id: str) -> None:
        await self.look_up(actor, fact_id)
        await self._runtime.channels.change_facts(
            actor.workspace, [actor.home, EVERYWHERE], lambda facts: _drop(facts, fact_id)
        )

    async def erase(self, workspace: str) -> None:
        """For a workspace that has removed Moot."""
        await self._runtime.channels.erase_facts(workspace)


def _drop(facts: Facts, fact_id: str) -> None:
    for kept in facts.values():
        for fact in kept:
            if fact.id == fact_id:
                kept.remove(fact)
                return
    raise Refusal("refusal.no_fact")
