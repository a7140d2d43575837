"""What an import leaves for the workers to do."""

import pytest

from engine import clock
from engine.record import events as ev
from engine.record.decision import decision
from engine.record.options import DAY
from jobs.storage import keys
from jobs.storage.backup import CHORE_SECONDS
from jobs.storage.export_file import read_export


@pytest.fixture
def restore(runtime, service):
    async def restore():
        """Returns when each duty is then due, by queue."""
        lines = [line async for line in service.backup.export(pytest.fail)]
        await runtime.redis.flushall()
        await service.backup.restore(read_export(lines))
        queues = keys.shared_queues(["slack"])
        return [dict(await runtime.redis.zrange(keys.due(each), 0, -1, withscores=True)) for each in queues]

    return restore


async def decided(runtime, begin, age):
    debate = await begin(deadline=clock.now() - age)
    await runtime.store.append(debate, ev.VoteCast(ballot="decision", voter=debate.opened.asker, choice="0"))
    await runtime.store.append(debate, ev.VoteClosed(at=clock.now() - age))
    return debate


async def test_only_a_debate_that_was_running_is_run_and_the_others_take_turns(runtime, begin, restore):
    for _ in range(4):
        await decided(runtime, begin, age=60)
    running = await begin()
    deliveries, _, runs = await restore()
    assert list(runs) == [f"slack:T1|{running.id}|run"]
    first, *turns = deliveries.values()
    assert first == 0 and len(turns) == 4 and turns[0] <= clock.now()
    assert turns[-1] - turns[0] == pytest.approx(3 * CHORE_SECONDS, abs=0.01)
    assert await runtime.redis.hget(keys.UPGRADED, "slack:T1") == str(ev.FORMAT)


async def test_an_old_decision_keeps_only_its_review(runtime, begin, restore):
    debate = await decided(runtime, begin, age=10 * DAY)
    asker = debate.opened.asker
    await runtime.store.append(debate, ev.Assigned(at=clock.now() - 9 * DAY, by=asker, owner=asker, due=2e9))
    assert await restore() == [{}, {f"slack:T1|{debate.id}|timer": decision(debate).next_check}, {}]
