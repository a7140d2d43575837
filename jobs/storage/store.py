"""Reads, appends to and deletes the debates' journals."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakValueDictionary

from pydantic_core import to_json

from engine.record import events as ev
from engine.record.erasure.reach import Erasure
from engine.record.sources import Source, Texts
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.storage import deletion, duties, indexes, keys, migrations, rewrites, texts, usage
from jobs.storage.channels import ChannelStore
from jobs.storage.connection import Command, Connection
from jobs.storage.duties import AT_ONCE, HEAD_START_SECONDS, Duty, Lease, LeaseLost
from jobs.storage.indexes import Indexes
from jobs.storage.journal_lines import Parsed, Unreadable, fields_of, is_outdated, read_journal, read_more
from jobs.storage.workspaces import SEEN_SECONDS


class WrongPhase(Refusal):
    """The debate has moved on, so the event was not stored."""

    def __init__(self, debate: Debate) -> None:
        super().__init__(f"phase.{debate.phase}")


class MovedOn(Exception):
    """The journal grew after the caller read it."""


class Store:
    """The journals in Redis. Any method that reads one may raise Unreadable.

    A journal only grows until something is erased, so a debate in memory is brought up to date, not read again.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._channels = ChannelStore(connection)
        self._known: WeakValueDictionary[tuple[str, str], Debate] = WeakValueDictionary()
        self._recent: deque[Debate] = deque(maxlen=64)
        self._upgrading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def find(self, workspace: str, debate_id: str) -> Debate | None:
        """The debate as it now stands, or None. After an erasure it is a new object."""
        if debate := await self._read(workspace, debate_id):
            debate.standing = await self._channels.facts_of(debate)
        return debate

    async def _read(self, workspace: str, debate_id: str) -> Debate | None:
        if known := self._known.get((workspace, debate_id)):
            start = len(known.events) - 1
            if self._catch_up(known, start, await self._lines(workspace, debate_id, start)):
                return known
        lines = await self._lines(workspace, debate_id)
        if not lines:
            return None
        if is_outdated(lines):
            await self._migrate(read_journal(debate_id, lines), lines)  # one that is damaged stays as it is
            return await self._read(workspace, debate_id)
        known = self._known.get((workspace, debate_id))  # another task may have read it meanwhile
        if known and self._catch_up(known, 0, lines):
            return known
        debate = read_journal(debate_id, lines)
        self._known[workspace, debate_id] = debate
        self._recent.append(debate)
        return debate

    async def load(self, workspace: str, debate_id: str) -> Debate:
        """Like `find`, but raises a Refusal if there is no such debate."""
        debate = await self.find(workspace, debate_id)
        if debate is None:
            raise Refusal("refusal.no_debate", id=debate_id[:40])
        return debate

    async def texts(self, debate: Debate, sources: Sequence[Source]) -> Texts:
        return await texts.load(self._connection, debate.workspace, debate.id, [source.digest for source in sources])

    async def create(self, opened: ev.Opened, beside: Texts | None = None) -> Debate:
        """Stores a new debate. If its id exists already, that debate is returned."""
        debate = Debate(opened)
        await self._write(debate, opened, duties.made_due(debate, opened), beside)
        if stored := await self.find(opened.workspace, opened.id):
            return stored
        raise Refusal("refusal.being_deleted")  # a deleted debate keeps its id until its posts are down

    async def append(
        self,
        debate: Debate,
        event: ev.Event,
        lease: Lease | None = None,
        *,
        at_length: int | None = None,
        beside: Texts | None = None,
    ) -> list[Duty]:
        """Stores the event, with its sources' texts `beside` the journal, and updates `debate`.

        Returns the duties that are due at once.
        """
        start = len(debate.events) - 1
        owed = duties.made_due(debate, event)
        urgent = [duty for duty, at in owed.items() if at == AT_ONCE]
        if lease:  # its holder sees to these itself, so they are swept only if it dies first
            owed |= dict.fromkeys(urgent, event.at + HEAD_START_SECONDS)
        outcome, tail, parsed = await self._write(debate, event, owed, beside, lease, at_length)
        intact = self._catch_up(debate, start, tail, parsed)
        if lease and outcome == "lease_lost" and isinstance(event, ev.StepTaken) and event.calls:
            await self._count_anyway(debate, event)
        if outcome == "lease_lost" or (lease and not intact):
            raise LeaseLost
        if not intact and outcome != "appended":
            raise Refusal("refusal.rewritten") if tail else Refusal("refusal.no_debate", id=debate.id)
        if outcome == "wrong_phase":
            raise WrongPhase(debate)
        if outcome == "moved_on":
            raise MovedOn
        return urgent

    async def if_unchanged(self, workspace: str, debate_id: str, length: int, commands: list[Command]) -> bool:
        """Runs the commands in one atomic step, unless the journal no longer has `length` events."""
        log = keys.of_debate(workspace, debate_id, "log")
        return bool(await self._connection.script("if_unchanged", [log], length, to_json(commands).decode()))

    async def delete(self, workspace: str, debate_id: str, onward: Erasure | None = None) -> list[str]:
        """Deletes a debate in one step, whether or not it can be read.

        With `onward`, its posts are to be taken down, and the debates that drew on it owe that erasure. Returns their
        ids.
        """
        owing = None
        while owing is None:  # an event that comes in meanwhile may put it in more lists
            lines = await self._lines(workspace, debate_id)
            commands = await deletion.commands(self._connection, workspace, debate_id, lines, posts_too=bool(onward))
            commands += [["SET", keys.COMPACT, "1"]] if lines else []
            owing = await rewrites.run(self._connection, workspace, debate_id, lines, commands, onward)
        self._known.pop((workspace, debate_id), None)
        return owing

    async def rewrite(
        self, old: Debate, length: int, new: Debate, onward: Erasure | None, added: Texts
    ) -> list[str] | None:
        """Replaces the `length` events of `old` with what an erasure has left of them.

        Returns the ids of the debates that now owe `onward`, or None if the journal has changed since it was read.
        """
        workspace = old.workspace
        mark = new.events[-1]
        read = await self._lines(workspace, old.id)
        if len(read) != length or not _has_key(read[-1], old.events[length - 1].key):
            return None
        meta = keys.of_debate(workspace, old.id, "meta")
        unused = {each.digest for each in old.citable.values()} - {each.digest for each in new.citable.values()}
        commands = [
            *indexes.removal(old),
            *indexes.rebuilt(new),
            *rewrites.journal(new, [event.model_dump_json() for event in new.events]),
            *await texts.removal(self._connection, workspace, old.id, unused),
            *texts.keep(workspace, old.id, added),
            ["HSET", meta, "phase", new.phase],
            ["HDEL", meta, "owner:run", "until:run"],  # whoever runs it has the erased words in hand, and must stop
            *duties.mark(duties.made_due(new, mark)),
            ["SET", keys.COMPACT, "1"],
        ]
        return await rewrites.run(self._connection, workspace, old.id, read, commands, onward)

    async def upgrade(self, workspace: str) -> None:
        """Migrates a workspace's journals, once. Until then a search would miss them, and an erasure their copies."""
        redis = self._connection.redis
        if await self._connection.command("HGET", keys.UPGRADED, workspace) == str(ev.FORMAT):
            return
        async with self._upgrading[workspace]:
            if await redis.hget(keys.UPGRADED, workspace) == str(ev.FORMAT):
                return
            entries = await Indexes(self._connection).oldest_first(workspace)
            if not entries:  # it may not be admitted, so nothing is stored for it
                return
            for entry in entries:
                first = await redis.lindex(keys.of_debate(workspace, entry.debate, "log"), 0)
                if first and is_outdated([first]):
                    with suppress(Unreadable):
                        await self._read(workspace, entry.debate)
            if await redis.hget(keys.UPGRADED, workspace) == migrations.BEGUN:
                await migrations.drop_the_old_index(self._connection, workspace)
            done = [["HSET", keys.UPGRADED, workspace, str(ev.FORMAT)]]
            await rewrites.run(self._connection, workspace, "", [], done)  # unlike a bare write, it works when full

    async def _count_anyway(self, debate: Debate, step: ev.StepTaken) -> None:
        """Counts the cost of calls that could not be journalled, as when a debate is erased while it runs."""
        counted = keys.of_workspace(debate.workspace, f"seen:{step.key}")
        await self._connection.script("once", [counted], SEEN_SECONDS, to_json(usage.count(debate, step)).decode())

    async def _migrate(self, debate: Debate, lines: list[str]) -> None:
        commands = await migrations.commands(self._connection, debate, lines)
        await rewrites.run(self._connection, debate.workspace, debate.id, lines, commands)

    async def meta(self, workspace: str, debate_id: str) -> dict[str, str]:
        flat = await self._connection.script("read", [keys.of_debate(workspace, debate_id, "meta")])
        return dict(zip(flat[::2], flat[1::2], strict=True))

    async def _lines(self, workspace: str, debate_id: str, start: int = 0) -> list[str]:
        lines: list[str] = await self._connection.script("read", [keys.of_debate(workspace, debate_id, "log")], start)
        return lines

    async def _write(
        self,
        debate: Debate,
        event: ev.Event,
        owed: dict[Duty, float],
        beside: Texts | None,
        lease: Lease | None = None,
        at_length: int | None = None,
    ) -> tuple[str, list[str], Parsed]:
        line = event.model_dump_json()
        parsed = {line: ev.EVENT.validate_json(line)}  # what could not be read back is never stored
        commands = indexes.update(debate, event) + usage.count(debate, event) + usage.note_outage(event)
        commands += duties.mark(owed)
        commands += await texts.send_ahead(self._connection, debate.workspace, debate.id, beside or {})
        script = self._connection.patient_script if lease else self._connection.script
        outcome, tail = await script(
            "append",
            [keys.of_debate(debate.workspace, debate.id, name) for name in ("log", "meta", "keys")],
            line,
            event.key,
            f",{','.join(event.during)},",
            event.then or "",
            lease.duty.purpose if lease else "",
            lease.token if lease else "",
            "" if at_length is None else at_length,
            len(debate.events) - 1,
            to_json(commands).decode(),
        )
        return outcome, tail, parsed

    def _catch_up(self, debate: Debate, start: int, tail: list[str], parsed: Parsed | None = None) -> bool:
        """Applies `tail`, the journal from `start` on, to `debate`. False if the journal was rewritten or deleted."""
        news = tail[len(debate.events) - start :]
        if not tail or not _has_key(tail[0], debate.events[start].key) or any(map(_is_an_erasure, news)):
            self._known.pop((debate.workspace, debate.id), None)
            return False
        try:
            read_more(debate, news, parsed or {})
        except Unreadable:
            self._known.pop((debate.workspace, debate.id), None)
            raise
        return True


def _is_an_erasure(line: str) -> bool:
    return '"type":"erased"' in line[:400]


def _has_key(line: str, key: str) -> bool:
    # Moot writes the key near the front, which spares parsing a long line. An imported line may differ.
    if f'"key":{to_json(key).decode()}' in line[:400]:
        return True
    fields = fields_of(line)
    return bool(fields) and fields.get("key", key) == key
