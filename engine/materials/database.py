"""Keeps a debate's tables loaded in a child process of its own, which also runs its queries and its code."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from engine.materials.child_process import IDLE_SECONDS, Json
from engine.materials.children import Child, Limits, Stopped
from engine.materials.places import Party, Places, working_for
from engine.prompts import Prompts
from engine.record.sources import Material, pieces_of
from engine.record.tool_results import Column
from engine.text.plain import clean

PROCESS_SECONDS = 120  # for one request
QUICK_LOAD = 5  # seconds
QUICK_QUERY = 0.25
MEMORY = 2**30  # of one database
IDLE_MEMORY = 2**30  # of all those that wait for a request
LARGE_TABLE = 2**22  # characters

_PLACES = Places(8)
_idle: dict["Database", float] = {}  # since when, the earliest first
_by_run: WeakKeyDictionary[object, "Database"] = WeakKeyDictionary()
_prompts = Prompts(__file__, "prompts.md")


@dataclass(frozen=True)
class Table:
    source: Material  # its id is its name in SQL
    columns: Sequence[Column] = ()


class Database:
    """Answers one request at a time. Its process may end between two, and the tables are then loaded again."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._loaded: dict[str, str] = {}  # each table's digest
        self._workspace = ""
        self._ahead: list[asyncio.Task[Json]] = []
        self._turn = asyncio.Lock()

    async def ask(self, request: Json, tables: Sequence[Table] = (), brings: Material | None = None) -> Json:
        """Returns the answer, which holds an "error" if the request failed.

        The request reads `tables`, or it loads the table that it `brings`.
        """
        async with self._turn:
            if time.monotonic() - _idle.pop(self, time.monotonic()) > IDLE_SECONDS - 60:
                self._unload()  # it is about to end by itself
            is_crowded = self._loaded.keys() - {table.source.id for table in tables}
            answer = await self._attempt(request, tables, brings)
            if is_crowded and answer.get("stopped") in ("memory", "crash"):  # it may do without the other tables
                answer = await self._attempt(request, tables, brings)
            if self._child:
                self._workspace = working_for.get(Party()).workspace
                _idle[self] = time.monotonic()
                self._make_room()
            return answer

    def load_ahead(self, table: Table) -> None:
        """Begins to load a large table, so that its first query need not wait."""
        if len(table.source.text) > LARGE_TABLE and table.source.id not in self._loaded:
            self._ahead.append(asyncio.create_task(self.ask({"do": "nothing"}, [table])))

    def close(self) -> None:
        """Ends the process, and with it every copy of the tables."""
        while self._ahead:
            self._ahead.pop().cancel()
        self._unload()

    def _unload(self) -> None:
        _idle.pop(self, None)
        if self._child:
            self._child.end()
        self._child = None
        self._loaded = {}

    async def _attempt(self, request: Json, tables: Sequence[Table], brings: Material | None) -> Json:
        for table in tables:
            if self._loaded.get(table.source.id) != table.source.digest:
                columns = [column.model_dump() for column in table.columns]
                if "error" in (answer := await self._send({"do": "load", "columns": columns}, table.source)):
                    return answer
        return await self._send(request, brings)

    async def _send(self, request: Json, table: Material | None) -> Json:
        self._child = self._child or Child(f"{__package__}.database_process")
        request = request | {"memory": MEMORY, "table": table.id if table else ""}
        limits = Limits(MEMORY, PROCESS_SECONDS, gives_way_after=QUICK_LOAD if table else QUICK_QUERY, gives_way_by=10)
        data = map(str.encode, pieces_of(table.text if table else ""))
        try:
            asking = _PLACES.submit(partial(self._child.ask, request, limits, data))
            answer: Json = await asyncio.wrap_future(asking)
        except Stopped as stopped:
            answer = {"stopped": stopped.why}
        except BaseException:
            self._unload()
            raise
        if "stopped" in answer:
            self._unload()
            answer["error"] = _prompts(f"stopped_by_{answer['stopped']}").text
        if "error" in answer:
            answer["error"] = clean(answer["error"])
        elif table:
            self._loaded[table.id] = table.digest
        return answer

    @staticmethod
    def _make_room() -> None:
        """Closes idle databases until the rest fit: each time, the oldest of the workspace that holds the most."""
        while True:
            held: Counter[str] = Counter()
            for each in _idle:
                held[each._workspace] += each._child.memory if each._child else 0
            if held.total() <= IDLE_MEMORY:
                return
            ((workspace, _),) = held.most_common(1)
            next(each for each in _idle if each._workspace == workspace)._unload()


def database_of(run: object) -> Database:
    """The database of one run of one debate, which is known by its journal."""
    return _by_run.setdefault(run, Database())
