"""Asks a model what someone who mentions Moot wants. The call counts against the caps and an hourly rate of its own."""

from typing import Literal

from engine.intent import Routed, Withdrawal, request_for
from engine.record.options import Options
from engine.record.state import Debate
from engine.speakers.schema import A
from engine.text.words import Refusal
from jobs.limits import rates
from jobs.runtime import Runtime
from jobs.service.access import Access
from jobs.service.actor import Actor
from jobs.service.debates import Debates
from jobs.service.side_calls import side_call

CALLS_AN_HOUR = 120  # for each person
PATIENCE_SECONDS = 10


class Mentions:
    """Sorts messages to Moot. Pass only the actor's own words: other people's, and any file, need consent first."""

    def __init__(self, runtime: Runtime, debates: Debates, access: Access) -> None:
        self._runtime = runtime
        self._debates = debates
        self._access = access

    async def route(self, actor: Actor, text: str) -> Routed:
        """Says what a mention or a direct message asks for. The route is "unsure" too if no model could say."""
        return await self._ask(actor, Routed, text) or Routed(route="unsure")

    async def withdrawal(self, actor: Actor, text: str) -> Literal["no", "last", "which", "unknown"]:
        """Says whether a mention in a debate's thread asks to erase something that the actor added.

        "last" is the last thing that they said, and "which" anything else of theirs. "unknown": no model could say.
        """
        answer = await self._ask(actor, Withdrawal, text)
        return answer.withdraws if answer else "unknown"

    async def _ask(self, actor: Actor, kind: type[A], text: str) -> A | None:
        """Makes the call, or returns None if the actor, the model, the rate or a cap rules it out."""
        try:  # whoever could not start a debate here spends nothing
            self._access.require_insider(actor)
            opened = self._debates.prepare(actor, "routing", Options()).opened
        except Refusal:
            return None
        speaker = self._runtime.roster.speakers[self._runtime.lineup(opened).models[0].name]
        if speaker.ref.weak or speaker.needs_this_machine:  # a built-in model's calls queue for the CPU
            return None
        if not await self._within_rate(actor):
            return None
        request = request_for(kind, text, self._runtime.limits)
        return await side_call(self._runtime, Debate(opened), speaker, request, kind, PATIENCE_SECONDS)

    async def _within_rate(self, actor: Actor) -> bool:
        rate = rates.Rate(f"{actor.workspace}:routing:{actor.person.id}", 3_600 / CALLS_AN_HOUR, CALLS_AN_HOUR)
        return not await rates.book(self._runtime.connection, [rate], within=0)
