"""Exports everything stored as lines of JSON, and imports it. Indexes and duties are rebuilt from the journals."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from redis.exceptions import RedisError

from engine import clock
from engine.private_answers import with_answers_together
from engine.record import events as ev
from engine.record import sealed_votes
from engine.record.action_plans import needs_a_run
from engine.record.decision import decision
from engine.record.options import DAY
from engine.record.sources import Texts
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.storage import duties, indexes, keys, migrations, texts, threads, usage
from jobs.storage.channels import ChannelStore
from jobs.storage.connection import Command, Connection
from jobs.storage.duties import Duty
from jobs.storage.export_file import Entry, ExportedDebate, Footer, Header, WorkspaceLine, debate_line, unreadable_line
from jobs.storage.indexes import IndexEntry, Indexes
from jobs.storage.journal_lines import Unreadable, is_outdated, read_journal
from jobs.storage.private_answers import past_reminders, without_reminders
from jobs.storage.workspaces import AdmissionStore, WorkspaceStore

CHORE_SECONDS = 0.5  # between two chores, each of which may ask the platform something
IMPORT_SECONDS = 3_600  # for which chores wait, if their import never ends
HISTORY_SECONDS = 7 * DAY  # after a debate's last event, when nothing more of it is worth posting


class Lost(Refusal):
    """A debate that is listed, and whose journal or sources are gone."""

    def __init__(self, workspace: str, debate_id: str) -> None:
        super().__init__("unreadable.lost", id=debate_id, workspace=workspace)


class Unlisted(Refusal):
    """Debates that are intact, but missing from their workspace's list."""

    def __init__(self, workspace: str, count: int) -> None:
        super().__init__("unreadable.unlisted", workspace=workspace, count=count)


Fault = Unreadable | Lost | Unlisted
Report = Callable[[Fault], None]


@dataclass
class Restored:
    added: int = 0
    already_there: int = 0
    unreadable: list[Unreadable] = field(default_factory=list)
    to_vote_again: list[str] = field(default_factory=list)  # anonymous votes that could not be tied to their voters


class Backup:
    def __init__(self, connection: Connection, secrets: Mapping[str, str]) -> None:
        """`secrets` holds a key for each platform. An import needs the same to tie anonymous votes to voters."""
        self._connection = connection
        self._secrets = secrets
        self._redis = connection.redis
        self._channels = ChannelStore(connection)

    async def export(self, report: Report, *, tokens: bool = False) -> AsyncIterator[str]:
        """Yields the lines of an export. It reports lost debates, and unreadable ones, which it exports as they are."""
        yield Header().model_dump_json()
        journals = await self._journals()
        for workspace in sorted({*await WorkspaceStore(self._connection).names(), *journals}):
            yield (await self._workspace_line(workspace, tokens)).model_dump_json()
            listed = await Indexes(self._connection).oldest_first(workspace)
            unlisted = journals[workspace] - {entry.debate for entry in listed}
            found = 0
            for entry in [*listed, *(IndexEntry("", debate_id) for debate_id in unlisted)]:
                if line := await self._debate_line(workspace, entry, report):
                    found += entry.debate in unlisted  # the others were deleted meanwhile
                    yield line
            if found:
                report(Unlisted(workspace, found))
        yield Footer().model_dump_json()

    async def restore(self, entries: Iterable[Entry]) -> Restored:
        """Imports the entries one at a time. Nothing is overwritten."""
        restored = Restored()
        chores: dict[Duty, float] = {}
        for entry in entries:
            match entry:
                case WorkspaceLine():
                    await self._restore_workspace(entry)
                case ExportedDebate():
                    chores |= await self._restore_debate(entry, restored)
                case Unreadable():
                    restored.unreadable.append(entry)
        await self._spread_out(chores)
        return restored

    async def _spread_out(self, chores: dict[Duty, float]) -> None:
        """Has the chores begin, one after another and the newest debate's first, now that all debates are in."""
        async with self._redis.pipeline(transaction=False) as pipe:
            turn = clock.now()
            for chore, at in reversed(chores.items()):
                if at < turn:
                    pipe.zadd(keys.due(chore.queue), {chore.member: turn}, xx=True, lt=True)
                    turn += CHORE_SECONDS
                else:
                    pipe.zadd(keys.due(chore.queue), {chore.member: at}, xx=True, lt=True)
            await pipe.execute()

    async def _journals(self) -> defaultdict[str, set[str]]:
        """The ids of all journals, by workspace. It scans for them, since Redis may have evicted a list."""
        found = defaultdict(set)
        async for key in self._redis.scan_iter(keys.of_debate("*", "*", "log"), count=5_000):
            workspace, debate_id = keys.debate_in(key)
            found[workspace].add(debate_id)
        return found

    async def _debate_line(self, workspace: str, entry: IndexEntry, report: Report) -> str | None:
        names = [keys.of_debate(workspace, entry.debate, name) for name in ("log", "posted", "texts")]
        names.append(keys.of_workspace(workspace, "all"))
        journal, flat, fields, listed = await self._connection.script("snapshot", names, entry.member)
        if listed and not journal:
            report(Lost(workspace, entry.debate))
        beside = await texts.load(self._connection, workspace, entry.debate, texts.digests_in(fields))
        if not journal or (fields and not await self._redis.exists(names[0])):
            return None  # deleted meanwhile
        posted = without_reminders(dict(zip(flat[::2], flat[1::2], strict=True)))
        try:
            debate = read_journal(entry.debate, journal)
        except Unreadable as unreadable:
            report(unreadable)
            return unreadable_line(entry.debate, journal, posted, beside)
        if is_outdated(journal):
            debate, journal, beside = await self._upgraded(debate, journal, beside)
        if any(source.digest not in beside for source in debate.sources if source.origin != "decision"):
            report(Lost(workspace, entry.debate))
        if debate.inquiry_answers:
            opened, *later = with_answers_together(debate)
            assert isinstance(opened, ev.Opened)
            debate = Debate(opened, later)
            journal = [event.model_dump_json() for event in debate.events]
        if debate.options.anonymous:
            journal = [event.model_dump_json() for event in sealed_votes.for_export(debate, self._secret_for(debate))]
        return debate_line(journal, posted, beside)

    async def _restore_debate(self, exported: ExportedDebate, restored: Restored) -> dict[Duty, float]:
        """Stores one debate, and returns its chores."""
        debate = exported.debate
        journal = exported.journal
        beside = exported.texts
        try:
            if is_outdated(journal):
                debate, journal, beside = await self._upgraded(debate, journal, beside)
            if debate.opened.vote_key.startswith(sealed_votes.SEALED):
                journal = [
                    event.model_dump_json() for event in sealed_votes.from_export(debate, self._secret_for(debate))
                ]
                debate = read_journal(debate.id, journal)
            commands, owed = _rebuild(replace(exported, debate=debate, journal=journal))
            chores = {} if needs_a_run(debate) else _chores(debate, owed)
        except RedisError:
            raise
        except Exception:  # its events parse, but make no sense in this order
            restored.unreadable.append(Unreadable(debate.id))
            return {}
        put_off = {chore: max(at, clock.now() + IMPORT_SECONDS) for chore, at in chores.items()}
        commands += duties.mark(owed if needs_a_run(debate) else put_off)
        commands += await texts.send_ahead(self._connection, debate.workspace, debate.id, beside)
        log = keys.of_debate(debate.workspace, debate.id, "log")
        if await self._connection.script("restore", [log], json.dumps(commands)):
            restored.added += 1
            if debate.phase == "voting" and debate.events[-1] in debate.all(ev.VotersLost):
                restored.to_vote_again.append(debate.id)
        else:
            restored.already_there += 1
        return chores

    async def _upgraded(self, debate: Debate, journal: list[str], beside: Texts) -> tuple[Debate, list[str], Texts]:
        new = await migrations.upgrade(self._connection, debate, journal, beside)
        kept = {digest: text for digest, text in beside.items() if digest not in new.copies}
        return new.debate, new.lines, kept | new.added

    def _secret_for(self, debate: Debate) -> str:
        return self._secrets.get(keys.platform_of(debate.workspace), "")

    async def _workspace_line(self, workspace: str, tokens: bool) -> WorkspaceLine:
        spent = await self._redis.hgetall(keys.of_workspace(workspace, "spent"))
        counters = {"spent": spent}
        for month in sorted({name[:7] for name in spent}):
            counters[f"usage:{month}"] = await self._redis.hgetall(keys.of_workspace(workspace, f"usage:{month}"))
        return WorkspaceLine(
            workspace=workspace,
            settings=await self._channels.all_settings(workspace),
            facts=await self._channels.all_facts(workspace),
            counters=counters,
            suggest=sorted(await self._redis.smembers(keys.of_workspace(workspace, "suggest"))),
            muted=sorted(await self._redis.smembers(keys.of_workspace(workspace, "muted"))),
            installation=await WorkspaceStore(self._connection).installation(workspace) if tokens else None,
            admission=await AdmissionStore(self._connection).find(workspace),
        )

    async def _restore_workspace(self, line: WorkspaceLine) -> None:
        await self._channels.restore(line.workspace, line.settings, line.facts)
        await AdmissionStore(self._connection).restore(line.workspace, line.admission)
        for name, counts in line.counters.items():
            await usage.restore(self._connection, line.workspace, name, counts)
        is_new = not await Indexes(self._connection).has_any(line.workspace)
        async with self._redis.pipeline() as pipe:
            pipe.sadd(keys.WORKSPACES, line.workspace)
            if is_new:  # what is imported is migrated on the way in, so no request has to look through it all
                pipe.hsetnx(keys.UPGRADED, line.workspace, ev.FORMAT)
            for channel in line.suggest:
                pipe.sadd(keys.of_workspace(line.workspace, "suggest"), channel)
            for person in line.muted:
                pipe.sadd(keys.of_workspace(line.workspace, "muted"), person)
            if line.installation:
                pipe.set(keys.of_workspace(line.workspace, "installation"), line.installation, nx=True)
            await pipe.execute()


def _chores(debate: Debate, owed: dict[Duty, float]) -> dict[Duty, float]:
    """What is left of the duties of a debate that needs no run: its timer, and a look for posts that are missing."""
    is_history = debate.phase not in ("open", "voting") and clock.now() - debate.events[-1].at > HISTORY_SECONDS
    if not is_history or debate.all(ev.Erased):
        return {duty: at for duty, at in owed.items() if duty.purpose != "run"}
    decided = decision(debate)
    if decided and decided.next_check and not decided.asked:
        return {duties.duty(debate, "timer"): decided.next_check}
    return {}


def _rebuild(exported: ExportedDebate) -> tuple[list[Command], dict[Duty, float]]:
    """The commands that store an exported debate with its indexes, and the duties that its events made due."""
    opened = exported.debate.opened
    debate = Debate(opened)

    def key(name: keys.DebateKey) -> str:
        return keys.of_debate(debate.workspace, debate.id, name)

    # First, because Redis checks `maxmemory` only at a script's first write, and not at all if that removes something.
    commands = [["RPUSH", key("log"), line] for line in exported.journal]
    commands += indexes.update(debate, opened)
    owed = duties.made_due(debate, opened)
    for event in exported.debate.events[1:]:
        commands += indexes.update(debate, event)
        owed |= duties.made_due(debate, event)
        debate.apply(event)
    commands += [["SADD", key("keys"), event.key] for event in debate.events]
    commands += [
        ["HSET", key("posted"), post, entry] for post, entry in (exported.posted | past_reminders(debate)).items()
    ]
    commands += threads.update(debate, set(), threads.ids_in(exported.posted))
    commands.append(["HSET", key("meta"), "phase", debate.phase])
    return commands, owed
