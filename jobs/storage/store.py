"""The journals in Redis."""

import json
from collections import deque
from typing import get_args
from weakref import WeakValueDictionary

from pydantic import ValidationError
from pydantic_core import to_json

from engine.record import events as ev
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.scheduling.leases import Lease, LeaseLost
from jobs.storage import effects, keys
from jobs.storage.connection import Connection
from jobs.storage.keys import Duty, Purpose
from jobs.storage.schedule import HEAD_START_SECONDS


class WrongPhase(Refusal):
    """The debate has moved on, so the event was not stored."""

    def __init__(self, debate: Debate) -> None:
        super().__init__(f"phase.{debate.phase}")


class MovedOn(Exception):
    """The journal grew after the caller read it."""


def parse(raw: str) -> ev.Event:
    try:
        event = ev.EVENT.validate_json(raw)
    except ValidationError as error:
        raise Refusal("refusal.newer_format") from error
    if isinstance(event, ev.Opened) and event.format > ev.FORMAT:
        raise Refusal("refusal.newer_format")
    return event


class Store:
    """Journals only grow, so a debate that is already in memory is brought up to date, not read again."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.redis = connection, connection.redis
        self._known: WeakValueDictionary[tuple[str, str], Debate] = WeakValueDictionary()
        self._recent: deque[Debate] = deque(maxlen=64)

    async def find(self, workspace: str, debate_id: str) -> Debate | None:
        log = keys.of_debate(workspace, debate_id, "log")
        if debate := self._known.get((workspace, debate_id)):
            start = len(debate.events) - 1
            if self._catch_up(debate, start, await self.connection.script("read", [log], start)):
                return debate
        if not (raw := await self.connection.script("read", [log], 0)):
            return None
        opened = parse(raw[0])
        assert isinstance(opened, ev.Opened)
        debate = self._known.setdefault((workspace, debate_id), Debate(opened))
        self._catch_up(debate, 0, raw)
        self._recent.append(debate)
        return debate

    async def load(self, workspace: str, debate_id: str) -> Debate:
        if (debate := await self.find(workspace, debate_id)) is None:
            raise Refusal("refusal.no_debate", id=debate_id[:40])
        return debate

    async def create(self, opened: ev.Opened) -> Debate:
        """Opening the same id twice gives the first debate back."""
        await self._write(debate := Debate(opened), opened, effects.duties(debate, opened), None, None)
        return await self.load(opened.workspace, opened.id)

    async def append(
        self, debate: Debate, event: ev.Event, lease: Lease | None = None, *, at_length: int | None = None
    ) -> list[Duty]:
        """Stores the event and updates `debate`. Returns the duties that are due at once."""
        start, owed = len(debate.events) - 1, effects.duties(debate, event)
        # A lease holder sees to these itself, so they are swept only if it dies first.
        marks = {duty: at or (event.at + HEAD_START_SECONDS if lease else 0) for duty, at in owed.items()}
        outcome, tail = await self._write(debate, event, marks, lease, at_length)
        intact = self._catch_up(debate, start, tail)
        if outcome == "lease_lost" or (lease and not intact):
            raise LeaseLost
        if not intact and outcome != "appended":
            raise Refusal("refusal.no_debate", id=debate.id)
        if outcome == "wrong_phase":
            raise WrongPhase(debate)
        if outcome == "moved_on":
            raise MovedOn
        return [duty for duty, at in owed.items() if not at]

    async def delete(self, debate: Debate) -> None:
        """Removes the journal and every trace of it in lists. Usage totals stay."""
        async with self.redis.pipeline() as pipe:
            log = keys.of_debate(debate.workspace, debate.id, "log")
            # Closed to appends first, so that nothing joins a list after the lists were read.
            pipe.hset(keys.of_debate(debate.workspace, debate.id, "meta"), "phase", "cancelled")
            _, raw = await pipe.lrange(log, 0, -1).execute()
            for key in {key for each in raw for key in effects.lists_joined(debate, parse(each))}:
                pipe.zrem(key, effects.listing(debate))
            for purpose in get_args(Purpose):
                if purpose != "run" or debate.mode:
                    duty = effects.duty(debate, purpose)
                    pipe.zrem(keys.due(duty.queue), duty.member)
            pipe.zrem(keys.of_workspace(debate.workspace, "line"), debate.id)
            pipe.delete(
                log, *(keys.of_debate(debate.workspace, debate.id, name) for name in ("meta", "keys", "posted"))
            )
            await pipe.execute()
        self._known.pop((debate.workspace, debate.id), None)

    async def _write(
        self, debate: Debate, event: ev.Event, marks: dict[Duty, float], lease: Lease | None, at_length: int | None
    ) -> tuple[str, list[str]]:
        commands = effects.indexes(debate, event) + effects.usage(debate, event)
        commands += [each for duty, at in marks.items() for each in effects.mark(duty, at)]
        outcome, tail = await self.connection.script(
            "append",
            [keys.of_debate(debate.workspace, debate.id, name) for name in ("log", "meta", "keys")],
            *(event.model_dump_json(), event.key, f",{','.join(event.during)},", event.then or ""),
            *((lease.duty.purpose, lease.token) if lease else ("", "")),
            *("" if at_length is None else at_length, len(debate.events) - 1, to_json(commands).decode()),
        )
        return outcome, tail

    def _catch_up(self, debate: Debate, start: int, tail: list[str]) -> bool:
        """`tail` is the journal from `start` on. False if it is no longer the journal that `debate` was read from."""
        if not tail or f'"key":{json.dumps(debate.events[start].key, ensure_ascii=False)}' not in tail[0][:400]:
            self._known.pop((debate.workspace, debate.id), None)
            return False
        for raw in tail[len(debate.events) - start :]:
            debate.apply(parse(raw))
        return True
