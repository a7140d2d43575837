import asyncio
from types import SimpleNamespace

from bot.views.card import progress
from bot.views.words import words_for
from engine.record import events as ev
from jobs.limits import rates
from jobs.limits.gate import SharedGate
from jobs.limits.policy import Policy
from jobs.storage import duties
from jobs.storage.connection import Connection
from jobs.worker.runs import LeasedJournal
from tests.standins.loopback import until


async def test_a_burst_queues_across_processes(runtime, redis):
    other, hourly = Connection(redis.url), [rates.Rate("provider:test", interval=3_600, burst=2)]
    waits = [await rates.book(connection, hourly) for connection in (runtime.connection, other) * 2]
    assert [round(wait / 3_600) for wait in waits] == [0, 0, 1, 2]
    await other.close()


async def test_one_429_pauses_every_workspace_and_a_waiting_debate_says_so(runtime, begin):
    debate, speaker = await begin(), SimpleNamespace(provider="openai")
    await runtime.store.append(debate, ev.StepTaken(step="first"))
    await SharedGate(runtime.connection, Policy(), "slack:other", runtime.stopping, None).back_off(speaker, 100)

    async def call(lease):
        owner = LeasedJournal(runtime, debate, lease, deliver=None)
        await SharedGate(runtime.connection, Policy(), debate.workspace, runtime.stopping, owner).pace(speaker)

    calling = asyncio.create_task(runtime.leases.hold(duties.duty(debate, "run"), call))
    await until(lambda: "rate limit" in progress(debate, words_for(debate)).text)
    assert calling.cancel()
    await asyncio.gather(calling, return_exceptions=True)
