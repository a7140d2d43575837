"""Redis's clock steps back an hour, as when a host corrects it."""

import pytest

from engine import clock
from jobs.delivery.cursor import Cursor, Posted
from jobs.limits import rates
from jobs.storage import connection, duties, keys
from jobs.storage.leases import LEASE_SECONDS
from jobs.storage.queues import Equipment

HOUR = 3_600


@pytest.fixture
def step_back(runtime, monkeypatch):
    """Until it is called, Redis's scripts and this process are an hour ahead."""
    ahead = pytest.MonkeyPatch()
    ahead.setattr(connection, "_CLOCK", connection._CLOCK.replace("time[1]", f"{HOUR} + time[1]"))
    monkeypatch.setattr(clock, "_ahead", clock._ahead + HOUR)
    connection._script.cache_clear()

    def step_back():
        ahead.undo()
        connection._script.cache_clear()

    yield step_back
    step_back()


async def test_a_rate_makes_nobody_wait_longer_for_it(runtime, step_back):
    rate = rates.Rate("posts", interval=100, burst=2)
    assert await rates.book(runtime.connection, [rate]) == 0
    step_back()
    assert await rates.book(runtime.connection, [rate], within=0) == 0
    assert 50 < await rates.book(runtime.connection, [rate]) <= 100


@pytest.mark.parametrize("restarted", [False, True])
async def test_what_a_dead_worker_held_falls_due_as_soon(runtime, begin, step_back, restarted):
    duty = duties.duty(await begin(), "deliver")
    await runtime.crew.announce(Equipment(speakers=[], platforms=[]))
    names = [duty.meta, keys.due(duty.queue)]
    await runtime.connection.script("acquire", names, duty.member, duty.purpose, "dead", LEASE_SECONDS)
    step_back()
    if restarted:
        await runtime.connection.set_clock()
    await runtime.queues.follow_the_clock()
    assert await runtime.redis.zscore(names[1], duty.member) < clock.now() + LEASE_SECONDS
    assert float(await runtime.redis.hget(duty.meta, "until:deliver")) < clock.now() + LEASE_SECONDS


async def test_a_post_does_not_wait_for_a_slot_that_was_booked_by_the_old_time(runtime, begin, step_back):
    debate = await begin()
    booked = Posted(send_at=clock.now() + 9, edit_at=clock.now() + 9, booked=clock.now())
    await runtime.redis.hset(keys.of_debate(debate.workspace, debate.id, "posted"), "card/0", booked.model_dump_json())
    assert (await Cursor.read(runtime.connection, debate, None)).card == booked
    step_back()
    await runtime.queues.follow_the_clock()
    card = (await Cursor.read(runtime.connection, debate, None)).card
    assert card.send_at == card.edit_at == 0
