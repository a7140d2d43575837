"""What `/healthz` and the metrics say of trouble that does not stop `moot serve`."""

import asyncio
import time

from engine import clock
from jobs.runtime import Runtime
from jobs.service.health import examine
from jobs.storage import duties
from jobs.storage.connection import Connection
from jobs.worker import runs
from jobs.worker.process import working
from tests.standins.loopback import free_port, until
from tests.standins.proxy import Distance

QUESTION = "REST or GraphQL for our public API?"


async def test_a_distant_redis_and_a_provider_that_is_down_show_until_they_end(deploy, redis, models, slack):
    async with Distance(redis.port, 0.02) as distance:
        moot = await deploy(slack, models, REDIS_URL=f"redis://127.0.0.1:{distance.port}")
        await moot.worker()
        moot.env["MOOT_METRICS_PORT"] = str(port := free_port())
        await moot.serve()
        models.rule(lambda call: call.model == "gpt-test", status=529, headers={"Retry-After": "4"})
        card = await (team := await slack.new_team()).ask("ana", QUESTION, mode="quick")
        await team.shows(card, "Waiting for openai:gpt-test")

        async def during_a_wait():
            """Between two waits the provider is tried again, and is not reported."""
            problems, metrics = await moot.problems(), await moot.metrics(port)
            is_reported = "provider_down" in problems and 'moot_provider_down{speaker="openai:gpt-test"}' in metrics
            return is_reported and (problems, metrics)

        problems, metrics = await until(during_a_wait)
        assert await moot.health()
        assert set(problems) == {"redis_distant", "provider_down"} and "gpt-test" in problems["provider_down"]
        assert metrics["moot_redis_round_trip_seconds"] >= 0.02 and metrics["moot_workers"] == 1
        assert metrics['moot_provider_down{speaker="openai:gpt-test"}'] == 1

        models.rules.clear()
        distance.seconds = 0
        await team.sees(card, "Verdict")
        assert "provider_down" not in await moot.problems()


async def test_a_queue_that_no_worker_serves_shows_how_long_it_has_waited(runtime, begin, deploy, slack, monkeypatch):
    with monkeypatch.context() as a_minute_ago:
        a_minute_ago.setattr(clock, "now", lambda: time.time() - 60)
        await begin()
        await runtime.queues.sweep("moot", 10)
    moot = await deploy(slack, REDIS_URL=runtime.connection.url, MOOT_MODELS="openai:gpt", OPENAI_API_KEY="unused")
    moot.env["MOOT_METRICS_PORT"] = str(port := free_port())
    await moot.serve()
    assert " s in moot. Workers running: 0." in (await moot.problems())["queue_stuck"]
    metrics = await moot.metrics(port)
    assert metrics['moot_jobs_queued{queue="moot"}'] == 1 and metrics['moot_queue_wait_seconds{queue="moot"}'] >= 60


async def test_work_in_hand_does_not_look_like_work_that_waits(runtime, begin):
    duty = duties.duty(await begin(), "run")

    async def work(lease):
        await runtime.redis.zadd("moot:due:moot", {duty.member: clock.now() - 60})
        lease.renewed_at -= 60
        await runtime.leases.confirm(lease)
        assert (await runtime.queues.backlog("moot")).seconds == 0

    assert await runtime.leases.hold(duty, work)


async def test_whoever_starts_a_debate_with_no_worker_running_is_told_that_it_waits(deploy, redis, models, slack):
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    await moot.serve()
    team = await slack.new_team()
    card = await team.ask("ana", QUESTION)
    await (await team.click("ana", card, "Quick answer")).told("no worker is running")
    await (await team.debate("bo", "Tabs or spaces?", mode="quick")).told("no worker is running")
    await moot.worker()
    await team.sees(card, "Verdict")


async def test_a_redis_near_its_maxmemory_is_named_before_it_refuses_anything(runtime):
    await runtime.redis.setrange("filler", 20_000_000, "x")  # a large SET would also fill buffers, for a while
    await runtime.redis.config_set("maxmemory", int((await runtime.redis.info())["used_memory"] * 1.05))
    health = await examine(runtime, [])
    assert health.stores and "memory_low" in health.problems


async def test_a_busy_worker_stops_though_redis_is_away(runtime, redis, begin, takes_any_debate, monkeypatch):
    begun = asyncio.Event()

    async def call_a_slow_model(journal, stage):
        begun.set()
        await asyncio.Future()

    monkeypatch.setattr(runs, "advance", call_a_slow_model)
    patient = Runtime(Connection(redis.url, patience=1_000))
    await begin()
    async with working(patient, ["moot"], 1, grace=0):
        await begun.wait()
        await redis.kill()
    await patient.close()
    assert not [task for task in asyncio.all_tasks() if task.get_coro().__name__ == "perform"]
    await redis.start()


async def test_a_duty_whose_job_still_waits_is_not_enqueued_again_and_a_lost_one_is(runtime, begin):
    debate = await begin()

    async def swept_once_overdue():
        await runtime.redis.zadd("moot:due:moot", {f"{debate.workspace}|{debate.id}|run": 0})
        await runtime.queues.sweep("moot", 10)
        return (await runtime.queues.backlog("moot")).jobs

    assert [await swept_once_overdue() for _ in range(3)] == [1, 1, 1]
    await runtime.redis.delete("rq:queue:moot")
    assert await swept_once_overdue() == 1
