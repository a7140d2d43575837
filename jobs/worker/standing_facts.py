"""The standing facts that hold in a channel."""

from dataclasses import dataclass

from engine.record.standing_facts import EVERYWHERE, StandingFact
from jobs.audience import Audience
from jobs.runtime import Runtime


@dataclass(frozen=True)
class FactsHere:
    of_channel: list[StandingFact]
    of_workspace: list[StandingFact]
    withheld: bool  # the workspace has facts, and this channel may not see them

    @property
    def all(self) -> list[StandingFact]:
        return [*self.of_workspace, *self.of_channel]


async def facts_for(runtime: Runtime, workspace: str, room: str, audience: Audience) -> FactsHere:
    """The facts of the channel, and those of the workspace if the audience may see them."""
    facts = await runtime.channels.facts(workspace, [room, EVERYWHERE])
    if facts[EVERYWHERE] and not await audience.surely_sees(EVERYWHERE):
        return FactsHere(facts[room], [], withheld=True)
    return FactsHere(facts[room], facts[EVERYWHERE], withheld=False)
