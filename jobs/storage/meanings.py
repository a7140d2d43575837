"""The index of what debates mean. An append only marks its debate, and its vectors are made later."""

import asyncio
import logging
import random
from contextlib import suppress
from typing import TYPE_CHECKING

from redis.exceptions import RedisError

from engine.record.decision_text import findable_texts
from engine.speakers.local.embedder import IDLE_SECONDS, Embedder, NoEmbedder
from jobs.storage import keys
from jobs.storage.connection import Connection
from jobs.storage.indexes import CANDIDATES, IndexEntry
from jobs.storage.journal_lines import Unreadable
from jobs.storage.store import Store

if TYPE_CHECKING:
    from jobs.storage.vectors import Vectors

FEW = 10  # debates without vectors, for which a search waits
BUSY_SECONDS = 0.5  # for a question's turn at the model
log = logging.getLogger(__name__)


class Meanings:
    """Without an `embedder`, it finds nothing."""

    def __init__(self, connection: Connection, store: Store) -> None:
        self.embedder: Embedder | None = None
        self._connection = connection
        self._store = store
        self._vectors: dict[str, tuple[Vectors, asyncio.TimerHandle]] = {}
        self._catching_up: dict[str, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()  # so that a question waits behind one debate, however many workspaces have some

    async def prepare(self, workspace: str, seconds: float = 0, *, for_all: bool = False) -> None:
        """Loads the model and makes the missing vectors, in the background, and waits up to `seconds` for that.

        If many are missing, it waits only for the model, unless it is to wait `for_all`.
        """
        if self.embedder is None or not await self.has_any(workspace):
            return
        task = self._catching_up.get(workspace)
        if task is None or task.done():
            task = self._catching_up[workspace] = asyncio.create_task(self._catch_up(self.embedder, workspace))
        if seconds:
            missing = await self._connection.redis.zcard(keys.of_workspace(workspace, "unembedded"))
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await (asyncio.shield(task) if for_all or missing <= FEW else self.embedder.start())

    async def index_the_missing(self, workspace: str) -> None:
        """Like `prepare`, but leaves the model unloaded if no vectors are missing."""
        if await self._connection.redis.exists(keys.of_workspace(workspace, "unembedded")):
            await self.prepare(workspace)

    async def has_any(self, workspace: str) -> bool:
        """Whether any debate of the workspace has vectors, or is due to get them."""
        names = [keys.of_workspace(workspace, name) for name in ("embedded", "unembedded")]
        return bool(await self._connection.redis.exists(*names))

    async def closeness(self, workspace: str, text: str, least: float) -> dict[IndexEntry, float] | None:
        """The nearest debates with their cosines, from `least` up. None if the model is not running, or is busy."""
        if self.embedder is None or not self.embedder.is_running:
            return None
        try:
            async with asyncio.timeout(BUSY_SECONDS):
                vector = await self.embedder.embed(text)
        except (NoEmbedder, TimeoutError):
            return None
        found = await self._vectors_of(workspace).closeness(vector, least, CANDIDATES)
        return {IndexEntry.read(member): cosine for member, cosine in found.items()}

    def _vectors_of(self, workspace: str) -> "Vectors":
        """This process's copy. It is dropped once it is idle, since only a search clears it of what was erased."""
        from jobs.storage.vectors import Vectors  # numpy is slow to import

        if workspace in self._vectors:
            vectors, dropping = self._vectors[workspace]
            dropping.cancel()
        else:
            vectors = Vectors(self._connection, workspace)
        dropping = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._vectors.pop, workspace)
        self._vectors[workspace] = vectors, dropping
        return vectors

    async def _catch_up(self, embedder: Embedder, workspace: str) -> None:
        try:
            if await embedder.start():
                members = await self._connection.redis.zrange(keys.of_workspace(workspace, "unembedded"), 0, -1)
                random.shuffle(members)  # so that processes share the work
                for member in members:
                    async with self._turn:
                        await self._embed(embedder, workspace, IndexEntry.read(member))
        except (NoEmbedder, RedisError) as error:
            log.warning("decisions could not be indexed by meaning (%s)", type(error).__name__)

    async def _embed(self, embedder: Embedder, workspace: str, entry: IndexEntry) -> None:
        from jobs.storage.vectors import packed

        redis = self._connection.redis
        journal = keys.of_debate(workspace, entry.debate, "log")
        names = [keys.of_workspace(workspace, name) for name in ("unembedded", "embedded", "vectors")]
        if await redis.zscore(names[0], entry.member) is None:
            return
        last_line = await redis.lindex(journal, -1) or ""
        stored = ""
        with suppress(Unreadable):
            if debate := await self._store.find(workspace, entry.debate):
                texts = findable_texts(debate)
                vectors = {text: await embedder.embed(text) for text in dict.fromkeys(texts)}
                stored = packed([vectors[text] for text in texts])
        await self._connection.script("embed", [journal, *names], last_line, entry.member, stored)

    async def close(self) -> None:
        for task in self._catching_up.values():
            task.cancel()
        await asyncio.gather(*self._catching_up.values(), return_exceptions=True)
        if self.embedder:
            await self.embedder.close()
