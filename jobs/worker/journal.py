"""A debate's journal as the worker that holds its lease writes it."""

import logging
from collections.abc import Callable, Sequence

from engine.record import events as ev
from engine.record.sources import Source, Texts
from engine.record.state import Debate
from engine.text.words import Words
from jobs import metrics
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.storage.duties import Duty, Lease

log = logging.getLogger(__name__)


class LeasedJournal:
    """`deliver` takes up a delivery beside the debate, without a trip through the queue."""

    def __init__(self, runtime: Runtime, debate: Debate, lease: Lease, deliver: Callable[[Duty], None]) -> None:
        self.debate = debate
        self.lease = lease
        self._runtime = runtime
        self._deliver = deliver

    async def texts(self, sources: Sequence[Source]) -> Texts:
        return await self._runtime.store.texts(self.debate, sources)

    async def append(self, event: ev.Event, texts: Texts | None = None) -> None:
        runtime = self._runtime
        for duty in await runtime.store.append(self.debate, event, self.lease, beside=texts):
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
        await self._runtime.leases.confirm(self.lease)

    async def delayed(self, *, by_a_cap: bool = False) -> None:
        if not isinstance(self.debate.events[-1], ev.Delayed):
            await self.append(ev.Delayed(by_a_cap=by_a_cap))
