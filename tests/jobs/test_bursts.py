"""Replies that come thick and fast during a vote are ruled on together."""

import pytest

from engine import clock
from engine.record import events as ev
from engine.record.options import Person
from jobs.storage import duties, keys
from jobs.worker import runs, tasks


@pytest.mark.parametrize(
    ("ages", "is_ruled_on"),
    [([0], True), ([4, 3, 2, 1, 0], False), ([90, 3, 2, 1, 0], True), ([54, 53, 52, 51, 50], True)],
    ids=["one", "a burst", "a long burst", "a burst that has paused"],
)
async def test_a_burst_is_gathered_for_a_while(runtime, begin, takes_any_debate, monkeypatch, ages, is_ruled_on):
    monkeypatch.setattr(runs, "PAUSE_SECONDS", 30)
    monkeypatch.setattr(runs, "GATHER_SECONDS", 80)
    debate = await begin(deadline=clock.now() + 3_600)
    for age in ages:
        spoke = ev.PersonSpoke(at=clock.now() - age, by=Person(id="bo"), text="No.", message=f"m{age}", to_weigh=True)
        await runtime.store.append(debate, spoke)
    run = duties.duty(debate, "run")
    await tasks.perform(runtime, *run)
    assert bool((await runtime.store.load(debate.workspace, debate.id)).all(ev.Revised)) == is_ruled_on
    assert is_ruled_on or await runtime.redis.zscore(keys.due(run.queue), run.member) == spoke.at + 30
