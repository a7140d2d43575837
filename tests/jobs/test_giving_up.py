import asyncio

import pytest

from bot.views.words import words_for
from engine.record import events as ev
from jobs.storage import duties
from jobs.worker import runs
from jobs.worker.tasks import perform

pytestmark = pytest.mark.usefixtures("takes_any_debate")


class Killed(BaseException):
    """Like a kill, it gives the worker no chance to tidy up."""


@pytest.fixture
def waits(monkeypatch):
    """The longest that each staggered start could have waited."""
    waits = []
    monkeypatch.setattr(runs.random, "uniform", lambda least, most: waits.append(most) or 0)
    return waits


async def die_running(runtime, debate):
    duty = duties.duty(debate, "run")
    with pytest.raises(Killed):
        await perform(runtime, *duty)
    await runtime.redis.hset(duty.meta, "until:run", 0)  # the lease lapses


async def test_after_four_deaths_a_debate_is_given_up_and_retry_starts_afresh(runtime, begin, monkeypatch, waits):
    async def kill(journal, stage):
        raise Killed

    monkeypatch.setattr(runs, "advance", kill)
    debate = await begin()
    for _ in range(2):
        waits.clear()
        for _ in range(4):
            await die_running(runtime, debate)
        await perform(runtime, *duties.duty(debate, "run"))
        assert debate.phase == "failed"
        assert "gave up" in debate.last(ev.Failed).failures[0].told(words_for(debate))
        assert len(waits) == 3  # every start but the first
        await runtime.append(debate, ev.Retried())


async def test_a_debate_that_gets_on_between_deaths_is_not_blamed(runtime, begin, monkeypatch, waits):
    async def step_and_die(journal, stage):
        await journal.append(ev.StepTaken(step=f"step {len(journal.debate.steps)}"))
        raise Killed

    monkeypatch.setattr(runs, "advance", step_and_die)
    debate = await begin()
    for _ in range(6):
        await die_running(runtime, debate)
    assert (debate.phase, waits) == ("running", [])


async def test_runs_that_wait_or_are_stopped_in_good_order_do_not_count(runtime, begin, monkeypatch, waits):
    begun = asyncio.Queue()

    async def wait_for_a_person(journal, stage):
        return journal.debate.opened.at + 1_000

    async def call_a_slow_model(journal, stage):
        begun.put_nowait(True)
        await asyncio.Future()

    debate = await begin()
    duty = duties.duty(debate, "run")
    for _ in range(5):
        monkeypatch.setattr(runs, "advance", wait_for_a_person)
        await perform(runtime, *duty)
        monkeypatch.setattr(runs, "advance", call_a_slow_model)
        running = asyncio.create_task(perform(runtime, *duty))
        await begun.get()
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
    assert (debate.phase, waits) == ("running", [])
