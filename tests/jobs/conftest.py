import pytest

from engine.record import events as ev
from engine.record.options import Options
from engine.record.speakers import Lineup, SpeakerRef
from engine.record.verdict import Verdict
from jobs.runtime import Runtime
from jobs.service import Service
from jobs.storage.connection import Connection


@pytest.fixture
async def runtime(redis):
    yield (runtime := Runtime(Connection(redis.url)))
    await runtime.close()


@pytest.fixture
def begin(runtime):
    """Stores a running debate; with `deadline`, one that has its verdict."""

    async def begin(deadline=None, at=None, **options):
        opened = ev.Opened(
            question="REST or GraphQL?",
            workspace="slack:T1",
            channel="C1",
            options=Options(**options),
            **({"at": at} if at else {}),
        )
        debate = await runtime.store.create(opened)
        lineup = Lineup(models=[SpeakerRef(name="openai:gpt", family="gpt")])
        await runtime.store.append(
            debate, ev.ModeChosen(mode="quick", version=1, rounds=1, lineup=lineup, queue="moot")
        )
        if deadline:
            verdict = Verdict(
                choice="REST", decision="Use REST.", alternatives=["REST", "GraphQL"], conditions=["Partners stay few."]
            )
            await runtime.store.append(debate, ev.Ruled(verdict=verdict, deadline=deadline))
        return debate

    return begin


@pytest.fixture
def takes_any_debate(monkeypatch):
    """For tests of a bare runtime, which has neither models nor tokens, and would leave every run to others."""

    async def never(runtime, journal):
        return None

    monkeypatch.setattr("jobs.worker.tasks.leave_if_lacking", never)


@pytest.fixture
def service(runtime):
    return Service(runtime)


@pytest.fixture
def traces(runtime):
    """The keys that name a debate, or hold an entry for it."""

    async def traces(debate):
        found = []
        for key in await runtime.redis.keys("moot:*"):
            members = await runtime.redis.zrange(key, 0, -1) if await runtime.redis.type(key) == "zset" else []
            if any(debate.id in text for text in [key, *members]):
                found.append(key)
        return found

    return traces
