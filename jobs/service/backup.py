"""Everything stored, as lines of JSON, and back. Indexes and duties are rebuilt from the journals."""

import json
import re
from collections.abc import AsyncIterator, Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from engine.record import events as ev
from engine.record.state import Debate
from jobs.runtime import Runtime
from jobs.storage import effects, keys


class Header(BaseModel):
    kind: Literal["moot-export"] = "moot-export"
    format: int = ev.FORMAT


class DebateLine(BaseModel):
    kind: Literal["debate"] = "debate"
    events: list[Annotated[ev.Event, Field(discriminator="type")]] = Field(min_length=1)
    posted: dict[str, str] = {}


class WorkspaceLine(BaseModel):
    kind: Literal["workspace"] = "workspace"
    workspace: str
    counters: dict[Annotated[str, Field(pattern=r"^(spent|usage:\d{4}-\d\d)$")], dict[str, int]] = {}
    suggest: list[str] = []
    installation: str | None = None


class Footer(BaseModel):
    kind: Literal["end"] = "end"


Line = Header | DebateLine | WorkspaceLine | Footer
_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="kind")])


class BadExport(ValueError):
    pass


async def export(runtime: Runtime, *, tokens: bool = False) -> AsyncIterator[str]:
    redis = runtime.redis
    yield Header().model_dump_json()
    for workspace in sorted(await redis.smembers(keys.WORKSPACES)):
        counters = {"spent": await redis.hgetall(keys.of_workspace(workspace, "spent"))}
        for month in {name[:7] for name in counters["spent"]}:
            counters[f"usage:{month}"] = await redis.hgetall(keys.of_workspace(workspace, f"usage:{month}"))
        suggest = sorted(await redis.smembers(keys.of_workspace(workspace, "suggest")))
        installation = await redis.get(keys.of_workspace(workspace, "installation")) if tokens else None
        yield WorkspaceLine(
            workspace=workspace, counters=counters, suggest=suggest, installation=installation
        ).model_dump_json()
        for entry in await redis.zrange(keys.of_workspace(workspace, "all"), 0, -1):
            _, debate_id = effects.read_listing(entry)
            log, posted = (keys.of_debate(workspace, debate_id, name) for name in ("log", "posted"))
            async with redis.pipeline() as pipe:
                events, cursor = await pipe.lrange(log, 0, -1).hgetall(posted).execute()
            if events:
                yield f'{{"kind":"debate","events":[{",".join(events)}],"posted":{json.dumps(cursor)}}}'
    yield Footer().model_dump_json()


def read_export(text: str) -> list[Line]:
    """Checks the whole file, so that a bad one imports nothing."""
    lines: list[Line] = []
    for number, raw in enumerate(text.split("\n"), 1):
        if not raw.strip():
            continue
        try:
            lines.append(line := _LINE.validate_json(raw))
        except ValidationError as error:
            raise BadExport(f"Line {number} is not part of a Moot export: {error.errors()[0]['msg']}.") from error
        if isinstance(line, Header) and line.format > ev.FORMAT:
            raise BadExport(f"This export has format {line.format}. Upgrade Moot to import it.")
        if isinstance(line, DebateLine) and not (
            isinstance(first := line.events[0], ev.Opened) and re.fullmatch(r"\w+", first.id)
        ):
            raise BadExport(f"The debate on line {number} does not begin with its question.")
    if not lines or not isinstance(lines[0], Header):
        raise BadExport("This is not a Moot export: it lacks the first line that `moot export` writes.")
    if not isinstance(lines[-1], Footer):
        raise BadExport("This export was cut short: its last line is missing.")
    return lines


async def restore(runtime: Runtime, lines: Iterable[Line]) -> tuple[int, int]:
    """Returns how many debates were added, and how many were there already. Nothing is overwritten."""
    added = []
    for line in lines:
        if isinstance(line, DebateLine):
            added.append(await _restore_debate(runtime, line))
        elif isinstance(line, WorkspaceLine):
            async with runtime.redis.pipeline() as pipe:
                pipe.sadd(keys.WORKSPACES, line.workspace)
                for name, counts in line.counters.items():
                    for field, count in counts.items():
                        pipe.hsetnx(keys.of_workspace(line.workspace, name), field, count)
                for channel in line.suggest:
                    pipe.sadd(keys.of_workspace(line.workspace, "suggest"), channel)
                if line.installation:
                    pipe.set(keys.of_workspace(line.workspace, "installation"), line.installation, nx=True)
                await pipe.execute()
    return added.count(True), added.count(False)


async def _restore_debate(runtime: Runtime, line: DebateLine) -> bool:
    opened, *later = line.events
    assert isinstance(opened, ev.Opened)
    debate = Debate(opened)
    commands, owed = effects.indexes(debate, opened), effects.duties(debate, opened)
    for event in later:
        commands += effects.indexes(debate, event)
        owed |= effects.duties(debate, event)
        debate.apply(event)
    commands += [command for duty, at in owed.items() for command in effects.mark(duty, at)]
    log, meta, seen, posted = (
        keys.of_debate(debate.workspace, debate.id, name) for name in ("log", "meta", "keys", "posted")
    )
    commands += [["RPUSH", log, event.model_dump_json()] for event in line.events]
    commands += [["SADD", seen, event.key] for event in line.events] + [["HSET", meta, "phase", debate.phase]]
    commands += [["HSET", posted, *pair] for pair in line.posted.items()]
    return bool(await runtime.connection.script("restore", [log], json.dumps(commands)))
