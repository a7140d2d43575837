"""The connections, stores and settings that one process works with."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any

from engine import clock
from engine.materials.connectors.connector import Connector
from engine.materials.fetch import Fetcher
from engine.materials.github.api import GitHub
from engine.materials.search_engines import Search
from engine.new_debate import plan
from engine.record import events as ev
from engine.record.options import Limits
from engine.record.sources import Texts
from engine.record.speakers import Lineup
from engine.record.state import Debate
from jobs.audience import Audience, Channels, Everyone
from jobs.delivery.cursor import card_of
from jobs.delivery.publisher import Publisher
from jobs.limits.line import Line
from jobs.limits.policy import Policy
from jobs.limits.roster import Families, Roster
from jobs.storage import keys
from jobs.storage.channels import ChannelStore
from jobs.storage.connection import Connection
from jobs.storage.duties import Duty
from jobs.storage.indexes import Indexes
from jobs.storage.leases import Leases
from jobs.storage.meanings import Meanings
from jobs.storage.queues import Crew, Queues
from jobs.storage.store import Store, WrongPhase
from jobs.storage.threads import Threads
from jobs.storage.workspaces import WorkspaceStore

TIDY_SECONDS = 1.5
log = logging.getLogger(__name__)


@dataclass
class Runtime:
    """Built once in each process, and shared by its service and its worker."""

    connection: Connection
    roster: Roster = field(default_factory=Roster)
    policy: Policy = field(default_factory=Policy)
    limits: Limits = field(default_factory=Limits)
    fetcher: Fetcher = field(default_factory=Fetcher)
    search: Search | None = None
    publishers: dict[str, Publisher] = field(default_factory=dict)
    search_tool: bool = False
    github: GitHub = field(default_factory=GitHub)
    repositories: dict[str, list[str]] = field(default_factory=dict)  # that GitHub's token may read, by channel
    connectors: list[Connector] = field(default_factory=list)
    secrets: dict[str, str] = field(default_factory=dict)  # by platform: what seals anonymous votes in an export

    def __post_init__(self) -> None:
        self.redis = self.connection.redis
        self.store = Store(self.connection)
        self.indexes = Indexes(self.connection)
        self.meanings = Meanings(self.connection, self.store)
        self.threads = Threads(self.connection)
        self.workspaces = WorkspaceStore(self.connection)
        self.channels = ChannelStore(self.connection)
        self.families = Families(self.connection, self.roster)
        self.queues = Queues(self.connection)
        self.crew = Crew(self.connection)
        self.leases = Leases(self.connection.url, self.connection.patience)
        self.stopping = asyncio.Event()
        self.background: set[asyncio.Task[Any]] = set()
        self._returns: dict[Duty, asyncio.TimerHandle] = {}

    async def append(
        self, debate: Debate, event: ev.Event, *, at_length: int | None = None, beside: Texts | None = None
    ) -> None:
        """Stores an event that needs no lease, and enqueues the duties that it makes due."""
        await self.queues.wake(await self.store.append(debate, event, at_length=at_length, beside=beside))

    async def start(self, debate: Debate, mode: str | None, queue: str = keys.RUN_QUEUE) -> None:
        """Starts an open debate in this mode, or in the recommended one, with the current speakers and limits."""
        if debate.phase != "open":
            raise WrongPhase(debate)
        await self.families.recall()
        chosen = plan(debate.opened, self.lineup(debate.opened), mode, self.limits)
        provider = next(iter(self.roster.providers(chosen.lineup)), "")
        await self.append(debate, chosen.model_copy(update={"queue": queue, "provider": provider}))

    async def delete(self, workspace: str, debate_id: str) -> None:
        """Deletes what is stored of the debate. To reach its posts and other debates too, use `jobs.worker.erasure`."""
        await self.store.delete(workspace, debate_id)
        await self.leave_line(workspace, debate_id)

    def lineup(self, opened: ev.Opened) -> Lineup:
        return self.roster.lineup(opened, self.policy)

    def channels_of(self, workspace: str) -> Channels:
        publisher = self.publishers.get(keys.platform_of(workspace))
        return publisher.channels(workspace) if publisher else Channels()

    def readers_of(self, debate: Debate) -> Audience:
        """Everyone in the debate's channel, as of now."""
        return Everyone(self.channels_of(debate.workspace), debate.opened.channel, debate.opened.room)

    def line(self, workspace: str) -> Line:
        return Line(self.connection, self.policy, workspace)

    async def leave_line(self, workspace: str, debate_id: str) -> None:
        await self.queues.wake(await self.line(workspace).leave(debate_id))

    async def link(self, debate: Debate) -> str:
        """The address of the debate's channel message, if it has one."""
        publisher = self.publishers.get(keys.platform_of(debate.workspace))
        if publisher is None:
            return ""
        card = await card_of(self.connection, debate)
        return publisher.link(debate, card.id) if card.id else ""

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Runs work in the background, and logs its failure."""
        task = asyncio.create_task(work)
        self.background.add(task)
        task.add_done_callback(self._ended)

    def come_back(self, when: float | None, duty: Duty, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Runs `work` at `when` in this process, without the queue. It replaces any earlier plan for that duty."""

        def begin() -> None:
            del self._returns[duty]
            if not self.stopping.is_set():
                self.spawn(work())

        if duty in self._returns:
            self._returns.pop(duty).cancel()
        if when is not None:
            self._returns[duty] = asyncio.get_running_loop().call_later(when - clock.now() + 0.01, begin)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self.background.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("background work failed", exc_info=error)

    async def close(self) -> None:
        if self.background:
            _, unfinished = await asyncio.wait(self.background, timeout=3)
            await cancel_all(unfinished)
        await asyncio.gather(*(connector.close() for connector in self.connectors))
        for publisher in self.publishers.values():
            await publisher.close()
        await self.meanings.close()
        await self.roster.close()
        await self.leases.close()
        self.queues.close()
        await self.connection.close()


async def cancel_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancels the tasks and waits until they have ended.

    A cancelled task still journals its calls and releases its lease. If Redis is away that hangs, so it is cancelled
    again.
    """
    pending = set(tasks)
    seconds = TIDY_SECONDS
    while pending:
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=seconds)
        seconds = 0.1
