"""With no settings chat cannot run up a bill, and an ordinary team does not notice the caps."""

import asyncio
import math
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from bot.settings.settings import Config
from engine.record import events as ev
from engine.record.speakers import Lineup, SpeakerRef, Usage
from engine.replay.calls import Gate, call
from engine.replay.stage import DebateFailed
from engine.speakers.base import Request
from engine.speakers.endpoint import Endpoint, Price
from engine.speakers.openai_chat import OpenAISpeaker
from engine.text.words import Words
from jobs.limits.caps import caps_on
from jobs.limits.gate import SharedGate
from jobs.limits.policy import Policy
from jobs.limits.shares import Share
from jobs.storage import keys
from jobs.storage.usage import amounts_of

QUESTION = "REST or GraphQL for our public API?"
REQUEST = Request("", ("word " * 800,), {}, "Prose")
DAY, MONTH = {"daily_spend": 25e6, "daily_unpriced": 5e6}, {"monthly_spend": 300e6, "monthly_unpriced": 60e6}


def model(price=None, url="http://127.0.0.1:1"):
    return OpenAISpeaker(Endpoint(name="openai", base_url=url, api_key="key"), "gpt-test", price)


async def running(runtime, workspace="slack:T1"):
    debate = await runtime.store.create(ev.Opened(question=QUESTION, workspace=workspace, channel="C1"))
    lineup = Lineup(models=[SpeakerRef(name="openai:gpt", family="gpt")])
    await runtime.store.append(debate, ev.ModeChosen(mode="cross-model", version=1, rounds=2, lineup=lineup))
    return debate


async def spend(runtime, workspace, **usage):
    await runtime.store.append(await running(runtime, workspace), ev.StepTaken(step="first:1", calls=[Usage(**usage)]))


async def refusal(runtime, workspace, speaker, **policy):
    """What a call in that workspace is told. Nothing if it may go out."""
    owner = SimpleNamespace(debate=await running(runtime, workspace))
    try:
        async with SharedGate(runtime.connection, Policy(**policy), workspace, asyncio.Event(), owner).admit("a") as go:
            await go(speaker, REQUEST, [])
    except DebateFailed as failed:
        return failed.failures[0].told(Words())
    return ""


@pytest.mark.parametrize(
    ("stated", "left_standing"),
    [
        ({}, DAY | MONTH),
        ({"daily_usd": 5}, DAY | MONTH),
        ({"deployment": {"daily_usd": 5}}, MONTH),
        ({"daily_usd": 100}, {name: 4 * limit for name, limit in (DAY | MONTH).items()}),
        ({"deployment": {"monthly_usd": 600}}, {"daily_spend": 50e6, "daily_unpriced": 10e6}),
        ({"deployment": {"daily_usd": 30}}, {"monthly_spend": 360e6, "monthly_unpriced": 72e6}),
        ({"daily_tokens": 50_000_000}, {"daily_spend": 250e6, "monthly_spend": 3_000e6}),
        ({"daily_tokens": 1_000_000}, {"daily_spend": 25e6, "monthly_spend": 300e6}),
        ({"deployment": {"daily_usd": math.inf}}, MONTH),
        ({"monthly_usd": math.inf}, DAY),
        ({"deployment": {"daily_tokens": math.inf}}, {"daily_spend": 25e6} | MONTH),
    ],
)
def test_a_default_grows_with_a_higher_cap_and_inf_lifts_it(stated, left_standing):
    caps = caps_on(Config(policy=stated).policy, "slack:T1")
    assert {cap.name: cap.limit for cap in caps if cap.by_default} == left_standing


async def test_chat_shares_25_dollars_a_day_and_the_refusal_names_the_setting(runtime):
    priced = model(Price(input=3, output=15))
    await spend(runtime, "slack:T1", cost=24.99)
    assert not await refusal(runtime, "discord:1", priced)
    await spend(runtime, "discord:dm-2", cost=0.01)
    told = await refusal(runtime, "discord:1", priced)
    assert "Whoever runs Moot can raise `daily_usd`" in told and "`[policy.deployment]`" in told
    assert not await refusal(runtime, "discord:1", priced, deployment={"daily_usd": 26})
    assert not await refusal(runtime, keys.LOCAL, priced)


async def test_the_terminal_spends_only_the_caps_that_are_stated(runtime):
    await spend(runtime, keys.LOCAL, cost=400)
    assert not await refusal(runtime, "slack:T1", model())
    assert "`monthly_usd`" in await refusal(runtime, keys.LOCAL, model(), deployment={"monthly_usd": 350})
    assert "`[policy]`" in await refusal(runtime, keys.LOCAL, model(), daily_usd=350)


async def test_the_cap_on_tokens_stops_only_the_models_of_no_known_price(runtime):
    await spend(runtime, "slack:T1", input_tokens=5_000_000, cost=0)
    assert not await refusal(runtime, "slack:T1", model())
    await spend(runtime, "slack:T1", input_tokens=5_000_000)
    assert "give the model a `price`, or raise `daily_usd`" in await refusal(runtime, "slack:T1", model())
    assert not await refusal(runtime, "slack:T1", model(Price(input=0, output=0)))


async def test_a_cap_of_a_cent_binds_a_model_of_no_known_price(deploy, models):
    moot = await deploy(models, config="[policy]\ndaily_usd = 0.01\n", MOOT_MODELS="openai:gpt-test")
    models.rule(thinking=2_000)
    for _ in range(2):
        ran = await moot.run("run", QUESTION, "--mode", "quick", "--json")
        assert "daily cap on tokens of no known price" in ran.json["errors"][0]
        assert len(models.calls) == 1
    assert "0 of 2,000 tokens of no known price left today" in (await moot.run("usage")).out


@pytest.mark.parametrize(
    ("price", "unit", "least"), [(None, "unpriced_tokens", 1_500), (Price(input=2, output=4), "microdollars", 4_000)]
)
async def test_a_server_that_reports_no_usage_is_counted_by_the_length_of_the_texts(models, price, unit, least):
    models.rule(message={"role": "assistant", "content": "reply " * 340})
    speaker = OpenAISpeaker(
        Endpoint(name="openai", base_url=models.env["OPENAI_BASE_URL"], api_key=models.env["OPENAI_API_KEY"]),
        "gpt-test",
        price,
    )
    attempt = await call(speaker, REQUEST, str, Gate(), 10)
    await speaker.close()
    assert attempt.calls[0].input_tokens is None and attempt.calls[0].cost is None
    assert least <= amounts_of(attempt.calls)[unit] < least * 1.1


@pytest.mark.parametrize("price", [None, Price(input=3, output=15), Price(input=5, output=25)])
async def test_the_first_ten_debates_of_a_month_run_at_once(runtime, price):
    speaker = model(price)
    async with AsyncExitStack() as under_way, asyncio.timeout(30):
        for _ in range(10):
            owner = SimpleNamespace(debate=await running(runtime))
            share = Share(runtime.connection, Policy(), owner.debate, {"openai:gpt": speaker})
            await under_way.enter_async_context(share.held(owner))
            gate = SharedGate(runtime.connection, Policy(), "slack:T1", asyncio.Event(), owner)
            for step in ("first:1", "first:2", "brief"):
                cover = await under_way.enter_async_context(gate.admit(step))
                await cover(speaker, REQUEST, [])
        assert await runtime.redis.zcard(f"{keys.CHAT_SPENT}:calls:lapses") == 30


async def test_of_a_guests_forty_debates_twenty_open_and_the_rest_are_told_who_can_allow_more(deploy, slack, models):
    await (await deploy(slack, models)).serve()
    team = await slack.new_team()
    for _ in range(20):
        await team.ask("guest", QUESTION, await team.new_channel())
    for _ in range(20):
        told = await (await team.debate("guest", QUESTION, mode="quick")).told("limit of 20 an hour")
    assert "debates_per_person_per_hour" in told.text and team.cards() == [] and models.calls == []
    await team.ask("ana", QUESTION)


def test_inf_lifts_the_hourly_limit():
    assert Config(policy={"debates_per_person_per_hour": math.inf}).policy.debates_per_person_per_hour is None
