import asyncio
import json
import time

import pytest

from bot.views.card import card
from bot.views.thread import thread
from engine.record import ballots
from engine.record import events as ev
from engine.record.options import DAY, Person
from engine.record.speakers import Usage
from engine.text.words import Refusal
from jobs.storage import duties, keys, usage
from jobs.storage.duties import Lease, LeaseLost
from jobs.storage.store import Store, WrongPhase
from jobs.worker import erasure, timers

ANA = Person(id="ana")


async def test_a_repeated_append_writes_and_counts_once(runtime, begin):
    debate, step = await begin(), ev.StepTaken(step="brief", calls=[Usage(input_tokens=10, output_tokens=5)])
    for _ in range(2):
        await runtime.store.append(debate, step)
    assert len(debate.events) == 3
    assert (await usage.by_channel(runtime.connection, debate.workspace, usage.periods(step.at).month))["C1"][
        "tokens"
    ] == 15


async def test_a_worker_whose_lease_was_taken_writes_nothing(runtime, begin):
    debate = await begin()
    duty, leases = duties.duty(debate, "run"), []

    async def note(lease):
        leases.append(lease)
        assert not await runtime.leases.hold(duty, note)

    assert await runtime.leases.hold(duty, note)
    for stale in (leases[0], Lease(duty)):
        with pytest.raises(LeaseLost):
            await runtime.store.append(debate, ev.StepTaken(step="late"), stale)
        stale.renewed_at -= 60  # as after a freeze: it must not call a model either
        with pytest.raises(LeaseLost):
            await runtime.leases.confirm(stale)
    assert debate.steps == {}


async def test_a_duty_marked_while_it_is_being_done_is_done_again(runtime, begin):
    debate, passes = await begin(), []

    async def work(lease):
        passes.append(len(debate.events))
        if len(passes) == 1:
            await runtime.store.append(debate, ev.Hastened())

    await runtime.leases.hold(duties.duty(debate, "run"), work)
    assert passes == [2, 3] and await runtime.redis.zcard(keys.due("moot")) == 0


async def test_no_round_after_a_cancel_and_no_vote_after_the_close(runtime, begin):
    running, voting = await begin(), await begin(deadline=time.time() + DAY)
    stale = await Store(runtime.connection).load(voting.workspace, voting.id)
    await runtime.store.append(running, ev.Cancelled(by=ANA))
    await runtime.store.append(voting, ev.VoteClosed())
    with pytest.raises(WrongPhase, match="cancelled"):
        await runtime.store.append(running, ev.RoundClosed(step="r1", number=1, title="Late"))
    with pytest.raises(WrongPhase, match="closed"):
        await runtime.store.append(stale, ev.VoteCast(ballot="decision", voter=ANA, choice="0"))


async def test_two_thousand_votes_all_count_and_the_messages_stay_small(runtime, service, begin):
    debate = await begin(deadline=time.time() + DAY)
    votes = [
        ev.VoteCast(ballot="decision", voter=Person(id=f"u{n}"), choice=str(n % 4 // 3), reason="Because.")
        for n in range(2_000)
    ]
    for start in range(0, 2_000, 20):
        await asyncio.gather(*(runtime.store.append(debate, vote) for vote in votes[start : start + 20]))
    await runtime.store.append(debate, ev.VoteClosed())
    reread = await Store(runtime.connection).load(debate.workspace, debate.id)
    assert ballots.tally(reread, ballots.ballots(reread)[-1]).counts == {"0": 1_500, "1": 500}
    posts = [card(reread, service.speakers.offer_for), *(entry.post() for entry in thread(reread))]
    assert all(sum(len(part.text) for part in post.parts) < 700 for post in posts)


async def test_on_the_review_date_the_thread_is_asked_once(runtime, begin):
    debate = await begin(deadline=time.time() + DAY)
    await runtime.store.append(debate, ev.VoteClosed(at=time.time() - 91 * DAY))
    assert await runtime.redis.zscore(keys.due(keys.TIMER_QUEUE), duties.duty(debate, "timer").member) < time.time()
    for _ in range(2):
        assert await timers.fire_due_timers(runtime, debate) is None
    (review,) = (entry for entry in thread(debate) if entry.key == "review")
    assert "Partners stay few." in review.post().parts[-1].text


async def test_retention_deletes_old_debates_but_none_under_way(runtime, begin):
    old, voting, recent = await begin(at=1), await begin(at=1, deadline=time.time() + DAY), await begin()
    for debate in (old, recent):
        await runtime.store.append(debate, ev.Cancelled(by=ANA))
    runtime.policy.retention_days = 30
    await erasure.delete_expired(runtime)
    assert [bool(await runtime.store.find(each.workspace, each.id)) for each in (old, voting, recent)] == [
        False,
        True,
        True,
    ]


async def test_a_journal_from_a_newer_format_is_refused_and_left_alone(runtime, begin):
    debate = await begin()
    log = keys.of_debate(debate.workspace, debate.id, "log")
    await runtime.redis.lset(log, 0, json.dumps(debate.opened.model_dump() | {"format": ev.FORMAT + 1}))
    with pytest.raises(Refusal, match="newer Moot"):
        await Store(runtime.connection).load(debate.workspace, debate.id)
