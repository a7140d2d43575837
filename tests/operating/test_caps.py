"""A cap holds under a burst, and what it pays for finishes."""

import asyncio
import sys
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import pytest

import engine
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.speakers import Usage
from engine.replay.calls import Gate, call
from engine.replay.stage import DebateFailed
from engine.speakers.base import Request, SpeakerError
from jobs.limits import gate, shares
from jobs.limits.caps import Hold, caps_on, standings
from jobs.limits.policy import Caps, Policy
from jobs.limits.shares import MARGIN, likely_calls
from jobs.storage.backup import Backup
from jobs.storage.export_file import read_export
from jobs.storage.usage import amounts_of, by_channel
from tests.bench.money import PRICES, burst
from tests.deployment import full_disk
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_a_burst_spends_the_cap_on_whole_debates_and_refuses_the_rest_unpaid(deploy, redis, models, slack):
    moot = await deploy(slack, models, config=f"{PRICES}[policy]\ndaily_usd = 2\n", REDIS_URL=redis.url)
    await asyncio.gather(moot.start(), moot.worker())
    spent = await burst(await slack.new_team(), models, redis, debates=8, mode="quick")
    assert spent.verdicts in (2, 3) and 1 < spent.on_verdicts == spent.in_all <= 2


async def test_a_debate_says_that_it_waits_for_what_another_may_need_of_the_cap(deploy, redis, models, slack):
    await (await deploy(slack, models, config="[policy]\ndaily_tokens = 100_000\n", REDIS_URL=redis.url)).start()
    held, team = models.hold(lambda call: True), await slack.new_team()
    await team.ask("ana", QUESTION, mode="quick")
    await until(lambda: held.hits)
    second = await team.ask("bo", "Tabs or spaces?", mode="quick")
    await team.shows(second, "what is left of the usage cap")
    held.gate.set()
    await team.sees(second, "Verdict")


async def test_a_second_try_at_a_step_needs_room_of_its_own_and_the_first_is_counted(deploy, models):
    moot = await deploy(models, config="[policy]\ndaily_tokens = 5000\n", MOOT_MODELS="openai:gpt-test")
    models.rule(stop="length", thinking=8_000)
    ran = await moot.run("run", QUESTION, "--mode", "quick", "--json")
    assert "daily cap on tokens" in ran.json["errors"][0]
    assert len(models.calls) == ran.json["receipt"]["calls"] == 1


@pytest.mark.parametrize(
    ("mode", "rounds"), [*((name, None) for name in all_modes()), ("roundtable", 10), ("cross-model", 1)]
)
async def test_a_debates_share_covers_its_calls(chamber, models, mode, rounds):
    debate = await chamber.hold(mode, rounds=rounds)
    assert len(models.calls) <= likely_calls(debate.plan) * MARGIN


async def pay(runtime, debate, *calls):
    await runtime.store.append(debate, ev.StepTaken(step="first:1", calls=list(calls)))


async def test_calls_that_were_cut_off_count_against_a_cap_and_stay_out_of_its_average(runtime, begin):
    cap, debate = caps_on(Policy(monthly_usd=2), "slack:T1")[0], await begin()
    await pay(runtime, debate, *[Usage(interrupted=True, guessed_tokens=50, guessed_cost=0.00001)] * 20)
    assert (await standings(runtime.connection, [cap]))[cap] == (200, 0, 0, 0)
    await pay(runtime, debate, Usage(input_tokens=60, output_tokens=40, cost=0.0007))
    assert (await standings(runtime.connection, [cap]))[cap] == (900, 1, 700, 7)
    assert (await by_channel(runtime.connection, "slack:T1", cap.period))["C1"]["microdollars"] == 700


async def test_a_provider_whose_streams_keep_breaking_cannot_bill_past_the_cap(deploy, models):
    moot = await deploy(models, config="[policy]\ndaily_tokens = 1000\n", MOOT_MODELS="openai:gpt-test")
    models.rule(breaks="hang up")
    ran = await moot.run("run", QUESTION, "--mode", "quick", "--json")
    assert "daily cap on tokens" in ran.json["errors"][0]
    assert sum(len(call.prompt) // 4 for call in models.calls[:-1]) < 1_000


async def test_a_refusal_inside_a_stream_costs_the_cap_nothing():
    speaker, request, _ = A_CALL

    async def refuse(request):
        raise SpeakerError("server", usage=Usage(interrupted=True))

    with patch.object(speaker, "speak", refuse):
        attempt = await call(speaker, replace(request, system="word " * 1_000), str, Gate(), 10)
    assert attempt.calls and amounts_of(attempt.calls)["tokens"] == 0


async def test_a_share_of_unknown_price_shrinks_once_a_call_is_counted(runtime, begin, monkeypatch):
    monkeypatch.setattr(shares, "RENEW_SECONDS", 0.01)
    debate, speakers = await begin(), {"openai:gpt": engine.model("openai:gpt", base_url="http://127.0.0.1:1")}

    async def held():
        return int(await runtime.redis.hget("moot:slack:T1:spent:debates:held", "coming|microdollars"))

    async def has_shrunk():
        return await held() < 1e6

    async with shares.Share(runtime.connection, Policy(daily_usd=1_000), debate, speakers).held(None):
        assert await held() > 2e6
        await pay(runtime, debate, Usage(input_tokens=60, output_tokens=40, cost=0.01))
        await until(has_shrunk)


def covered(runtime, debate):
    """Admits one step of the debate, as a worker that has just taken it up."""
    policy, owner = Policy(daily_tokens=100_000), SimpleNamespace(debate=debate)
    return gate.SharedGate(runtime.connection, policy, debate.workspace, asyncio.Event(), owner).admit("brief")


A_CALL = engine.model("openai:gpt", base_url="http://127.0.0.1:1"), Request("", ("",), {}, "Prose"), []
CALLS = "moot:slack:T1:spent:calls"


async def test_a_worker_that_lost_a_step_leaves_the_new_owners_hold(runtime, begin, monkeypatch):
    monkeypatch.setattr(gate, "RENEW_SECONDS", 0.01)
    debate = await begin()
    await (await (stalled := covered(runtime, debate)).__aenter__())(*A_CALL)
    monkeypatch.undo()
    async with covered(runtime, debate) as cover:
        await cover(*A_CALL)
        await asyncio.sleep(0.1)  # the stalled one renews
        await stalled.__aexit__(None, None, None)
        assert await runtime.redis.hget(f"{CALLS}:held", "coming|tokens") == "8001"
    assert await runtime.redis.hget(f"{CALLS}:held", "coming|tokens") == "0"


async def test_the_hold_of_a_long_call_is_renewed(runtime, begin, monkeypatch):
    monkeypatch.setattr(gate, "RENEW_SECONDS", 0.01)
    async with covered(runtime, await begin()) as cover:
        await cover(*A_CALL)
        ((_, lapses),) = await runtime.redis.zrange(f"{CALLS}:lapses", 0, -1, withscores=True)
        await until(lambda: runtime.redis.zcount(f"{CALLS}:lapses", f"({lapses}", "+inf"))
        assert await runtime.redis.hget(f"{CALLS}:held", "coming|tokens") == "8001"


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a running server's limits be set")
async def test_dropping_a_hold_does_not_outwait_a_full_redis(runtime):
    async with full_disk(runtime.redis):
        await holds(runtime)("a", "1").drop()
        assert (await runtime.redis.info())["aof_last_write_status"] == "err"


def holds(runtime, seconds=60):
    policy = Policy(daily_tokens=1_000, deployment=Caps(daily_tokens=1_500))
    return lambda workspace, name: Hold(runtime.connection, policy, workspace, "calls", name, seconds)


async def test_what_is_under_way_counts_against_the_workspace_and_the_deployment(runtime):
    hold, call = holds(runtime), {"tokens": 800}
    taken = [await hold(where, name).take({}, call, must_fit=False) for where, name in ("a1", "a2", "a3", "b4")]
    assert taken == [True, True, False, False]
    await hold("a", "1").drop()
    assert await hold("b", "4").take({}, call, must_fit=False)
    with pytest.raises(DebateFailed):
        await hold("a", "2").take({"tokens": 1_000}, call, must_fit=False)


async def test_a_dead_workers_hold_lapses(runtime):
    assert await holds(runtime, seconds=0.2)("a", "dead").take({}, {"tokens": 5_000}, must_fit=False)
    await until(lambda: holds(runtime)("a", "next").take({}, {"tokens": 1}, must_fit=False))
    assert await runtime.redis.hget("moot:a:spent:calls:held", "coming|tokens") == "1"


async def test_an_import_brings_the_spend_back_once_for_the_caps_that_are_shared(runtime):
    spent = '"counters":{"spent":{"2027-01|tokens":70}}'
    workspaces = [f'{{"kind":"workspace","workspace":"{name}",{spent}}}' for name in ("slack:T1", "discord:dm-1")]
    for _ in range(2):
        await Backup(runtime.connection, {}).restore(
            read_export(['{"kind":"moot-export"}', *workspaces, '{"kind":"end"}'])
        )
    totals = [await runtime.redis.hget(key, "2027-01|tokens") for key in ("moot:spent", "moot:discord:dm:spent")]
    assert totals == ["140", "70"]
