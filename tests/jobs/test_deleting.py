import asyncio
import time

import pytest
from redis.exceptions import ConnectionError

from engine.record import events as ev
from engine.record.options import DAY, Person
from jobs.service import Actor
from jobs.storage import deletion, duties, keys, rewrites
from jobs.storage.duties import LeaseLost
from jobs.worker.erasure import delete_expired
from jobs.worker.tasks import perform

OPERATOR = Actor("slack:T1", Person(id="root"), "C1", operator=True)
LINE = keys.of_workspace("slack:T1", "line")


async def due_at(runtime, debate, purpose):
    duty = duties.duty(debate, purpose)
    return await runtime.redis.zscore(keys.due(duty.queue), duty.member)


async def test_a_delete_that_dies_halfway_changes_nothing(runtime, service, begin, traces, monkeypatch):
    debate = await begin(deadline=time.time() + DAY)
    before = await traces(debate)

    async def die(*_):
        raise ConnectionError

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(rewrites, "run", die)
        await service.erasure.delete(OPERATOR, debate.id)
    await service.votes.cast(OPERATOR, debate, "decision", "0")
    assert sorted(await traces(debate)) == sorted(before)

    await service.erasure.delete(OPERATOR, debate.id)
    assert await traces(debate) == []


async def test_an_event_that_comes_in_during_a_delete_goes_with_it(runtime, service, begin, traces, monkeypatch):
    debate = await begin(deadline=time.time() + DAY)
    await service.votes.close(OPERATOR, debate)
    listing = deletion.commands

    async def overtaken(*arguments, **more):
        commands = await listing(*arguments, **more)
        await runtime.store.append(debate, ev.Settled(key="once", by=OPERATOR.person, sentence="Zebras win."))
        return commands

    monkeypatch.setattr(deletion, "commands", overtaken)
    await service.erasure.delete(OPERATOR, debate.id)
    assert await traces(debate) == []


async def test_a_debate_deleted_as_it_starts_takes_no_place_in_line(runtime, service, begin, traces):
    debate = await begin()
    await service.erasure.delete(OPERATOR, debate.id)
    with pytest.raises(LeaseLost):
        await runtime.line(debate.workspace).join(debate.id)
    assert await traces(debate) == []


@pytest.mark.usefixtures("takes_any_debate")
async def test_the_next_in_line_moves_up_after_a_delete(runtime, service, begin):
    runtime.policy.debates_at_once = 1
    first, second = await begin(), await begin()
    assert await runtime.line(first.workspace).join(first.id)
    await perform(runtime, *duties.duty(second, "run"))
    assert await runtime.redis.llen("rq:queue:moot") == 0

    await service.erasure.delete(OPERATOR, first.id)
    assert await runtime.redis.zrange(LINE, 0, -1) == [second.id]
    assert await runtime.redis.llen("rq:queue:moot") == 1


@pytest.mark.usefixtures("takes_any_debate")
async def test_a_place_held_by_a_debate_that_is_gone_is_freed(runtime, begin):
    runtime.policy.debates_at_once = 1
    await runtime.redis.zadd(LINE, {"gone": 1, "gone2": 2})
    await runtime.redis.hset(keys.of_debate("slack:T1", "gone", "meta"), "marks:run", 1)
    debate = await begin()
    await perform(runtime, *duties.duty(debate, "run"))
    assert debate.phase == "failed"  # it had its turn, on a worker with no models
    assert await runtime.redis.keys("*gone*") == []
    assert await runtime.redis.zcard(LINE) == 0


@pytest.mark.parametrize("purpose", ["timer", "run"])
async def test_a_half_deleted_debate_keeps_no_worker_busy_and_expires(runtime, service, begin, traces, purpose):
    debate = await begin(at=1, deadline=time.time() - 1 if purpose == "timer" else None)
    await runtime.redis.hset(keys.of_debate(debate.workspace, debate.id, "meta"), "phase", "cancelled")

    async with asyncio.timeout(60):
        await perform(runtime, *duties.duty(debate, purpose))
        await service.debates.get(OPERATOR, debate.id)
    assert await due_at(runtime, debate, purpose) is None

    runtime.policy.retention_days = 30
    await delete_expired(runtime)
    assert await traces(debate) == []
