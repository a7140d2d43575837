"""Chooses who runs a debate from the terminal or MCP: the shared workers, or the command itself."""

import hashlib
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from engine.record.action_plans import needs_a_run
from engine.record.events import Opened
from engine.record.state import Debate
from jobs.runtime import Runtime
from jobs.storage import keys
from jobs.storage.queues import Equipment
from jobs.worker.equipment import platforms_of


class Workers:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def queue_for(self, opened: Opened) -> str:
        """Picks the shared queue if its workers have every speaker, and otherwise one that this command serves."""
        lineup = self._runtime.lineup(opened)
        speakers = self._runtime.roster.speakers
        names = {ref.name for ref in [*lineup.models, *lineup.named, *lineup.offered] if ref.name in speakers}
        portable = not any(speakers[name].needs_this_machine for name in names)
        if portable and await self._runtime.crew.has(Equipment(speakers=list(names), platforms=[])):
            return keys.RUN_QUEUE
        return f"moot-here-{opened.id}"

    def mcp_queue(self, data_folder: Path) -> str:
        """Names the queue of the MCP servers on this data folder, so that a restarted one takes up its tables."""
        place = f"{socket.gethostname()} {data_folder.resolve()}"
        return f"moot-mcp-{hashlib.sha256(place.encode()).hexdigest()[:10]}"

    async def missing_for(self, debate: Debate) -> bool:
        """Whether the debate waits on the shared queue with no worker there that could post it."""
        if debate.phase != "running" or debate.plan.queue != keys.RUN_QUEUE:
            return False
        return not await self._runtime.crew.has(Equipment(speakers=[], platforms=platforms_of(debate)))

    @asynccontextmanager
    async def running(self, debate: Debate) -> AsyncIterator[None]:
        """Runs the debate in this process while the block lasts, unless it is the shared workers' to run."""
        if not debate.mode or debate.plan.queue == keys.RUN_QUEUE:
            yield
            return
        if needs_a_run(debate):
            self._runtime.spawn(self._runtime.roster.warm_up())
        async with self.serving(debate.plan.queue, slots=4):
            yield

    @asynccontextmanager
    async def serving(self, queue: str, slots: int) -> AsyncIterator[None]:
        """Runs a worker for this queue in this process while the block lasts."""
        from jobs.worker.process import working  # a command that only reads is spared it

        self._runtime.stopping.clear()  # a command may serve twice: for the debate, then for a revision
        async with working(self._runtime, [queue], slots, grace=0.5):
            yield
        await self._runtime.queues.forget(queue)
