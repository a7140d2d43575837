"""The journal that a worker gives the engine to write to, under the lease of the debate's run."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence

from engine import clock
from engine.record import events as ev
from engine.record.erasure import CLOSED
from engine.record.sources import Source, Texts
from engine.record.speakers import Failure
from engine.record.state import Debate
from engine.replay.stage import DebateFailed, Waiting
from engine.text.words import Words
from jobs import metrics
from jobs.audience import Unanswered
from jobs.delivery.tracks import pause_for
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.storage.duties import Duty, Lease, LeaseLost
from jobs.worker import erasure, past_decisions
from jobs.worker.audience import vetted
from jobs.worker.connectors import Connectors

VETTED_SECONDS = 1  # so that prompts which leave together share one answer of the platform's
log = logging.getLogger(__name__)


class LeasedJournal:
    """Appends a run's events, and starts what follows from them. `deliver` starts a delivery without the queue."""

    def __init__(self, runtime: Runtime, debate: Debate, lease: Lease, deliver: Callable[[Duty], None]) -> None:
        self.debate = debate
        self.lease = lease
        self._runtime = runtime
        self._deliver = deliver
        self._began = clock.now()
        self._vetted_until = 0.0
        self._vetting = asyncio.Lock()

    async def texts(self, sources: Sequence[Source]) -> Texts:
        found = await self._runtime.store.texts(self.debate, [each for each in sources if each.origin != "decision"])
        for source in sources:
            if source.origin == "decision":
                found[source.digest] = await past_decisions.text_of(self._runtime, self.debate, source)
        return found

    async def recall(self) -> None:
        """Gives a debate that is about to begin its standing facts, past decisions and connectors."""
        runtime = self._runtime
        debate = self.debate
        if debate.phase != "running" or debate.steps or debate.all(ev.Recalled) or clock.now() < debate.start_at:
            return
        offered = await Connectors(runtime, debate).offer()  # first, as it may be slow and the rest must be fresh
        recalled = await past_decisions.recall(runtime, debate)
        if offered:
            recalled = recalled or ev.Recalled()
            recalled.connector_tools = offered.connector_tools
            recalled.notes += offered.notes
            recalled.places = sorted({*recalled.places, *offered.places})
        if recalled:
            await self.append(recalled)
            debate.standing = await runtime.channels.facts_of(debate)
            if not any(source.places for source in debate.sources):  # all else that it draws on was just asked about
                self._vetted_until = time.monotonic() + VETTED_SECONDS

    async def append(self, event: ev.Event, texts: Texts | None = None) -> None:
        runtime = self._runtime
        due = await runtime.store.append(self.debate, event, self.lease, beside=texts)
        if isinstance(event, ev.Recalled | ev.ToolRan):
            checking = erasure.erase_if_outdated(runtime, self.debate, event, self._began)
            if await asyncio.shield(checking):
                raise LeaseLost
        for duty in due:
            if duty.purpose == "deliver" and keys.platform_of(duty.workspace) in runtime.publishers:
                self._deliver(duty)
            else:
                await runtime.queues.wake([duty])
        metrics.observe(event)
        if isinstance(event, ev.StepTaken):
            await runtime.families.note(event)
        if isinstance(event, ev.Delayed | ev.StepTaken) and event.failure:
            log.warning("%s", event.failure.told(Words()), extra={"debate": self.debate.id})
        if isinstance(event, ev.Failed):
            kinds = ", ".join(dict.fromkeys(failure.kind for failure in event.failures))
            log.warning("debate is failed: %s", kinds, extra={"debate": self.debate.id})
        elif event.then:
            log.info("debate is %s", event.then, extra={"debate": self.debate.id})

    async def confirm(self) -> None:
        """Checks before a call that this worker still owns the debate, and that its readers may see the prompt."""
        async with self._vetting:
            if time.monotonic() > self._vetted_until:
                await self._vet()
                self._vetted_until = time.monotonic() + VETTED_SECONDS
        await self._runtime.leases.confirm(self.lease)

    async def _vet(self) -> None:
        try:
            shown = await vetted(self._runtime, self.debate)
        except Unanswered:
            raise Waiting(clock.now() + pause_for(self.debate)) from None
        if shown is not self.debate:
            raise DebateFailed(Failure(kind="audience")) if self.debate.phase in CLOSED else LeaseLost

    async def delayed(self, *, by_a_cap: bool = False) -> None:
        if not isinstance(self.debate.events[-1], ev.Delayed):
            await self.append(ev.Delayed(by_a_cap=by_a_cap))
