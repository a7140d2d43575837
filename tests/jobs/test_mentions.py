"""The call that says what a message wants: what it sends, what it costs, and when it is not made."""

from dataclasses import replace

import pytest

from engine import clock
from engine.record.options import Person
from jobs.limits.policy import Policy
from jobs.service import Actor, mentions
from jobs.storage import keys
from jobs.storage.usage import answered_in, periods

ANA = Actor("slack:T1", Person(id="U1", name="ana"), "C1")
BO = replace(ANA, person=Person(id="U2", name="bo"))
QUESTION = "REST or GraphQL?"
TAKE_BACK = "please delete what I just added"


@pytest.fixture(autouse=True)
async def speakers(runtime, chamber):
    runtime.roster.models = [chamber.speaker("anthropic:claude-test"), chamber.speaker("openai:gpt-test")]


async def test_the_first_model_that_chat_may_use_reads_the_words_without_secrets(service, runtime, chamber, models):
    runtime.roster.models.append(chamber.speaker("openai:gpt-6.2-sol"))
    runtime.policy = Policy(models=["openai:gpt-6.2-sol"])
    key = "sk-ant-api03-" + "aB3dE6gH9jK2" * 4
    assert (await service.mentions.route(ANA, f"Rotate {key} now or later?")).route == "debate"
    (call,) = models.calls
    assert call.model == "gpt-6.2-sol" and call.body["reasoning_effort"] == "low"
    assert "now or later?" in call.prompt and key not in call.prompt


async def test_a_call_is_counted_in_usage_and_a_met_cap_stops_the_next(service, runtime, models):
    runtime.policy = Policy(daily_tokens=100)
    assert (await service.mentions.route(ANA, QUESTION)).route == "debate"
    counts = (await service.usage.report(ANA, "")).by_channel["C1"]
    assert (counts["calls"], counts["debates"]) == (1, 0) and counts["tokens"] > 100

    assert (await service.mentions.route(BO, QUESTION)).route == "unsure"
    assert await service.mentions.withdrawal(BO, TAKE_BACK) == "unknown"
    assert len(models.calls) == 1


async def test_a_call_is_left_out_of_the_average_that_foretells_a_debates_cost(service, runtime):
    await service.mentions.route(ANA, QUESTION)
    rows = await runtime.redis.hkeys(keys.SPENT)
    month = periods(clock.now()).month
    assert f"{month}|tokens" in rows and f"{answered_in(month)}|calls" not in rows


async def test_each_person_has_an_hourly_rate_apart_from_their_debates(service, runtime, models, monkeypatch):
    monkeypatch.setattr(mentions, "CALLS_AN_HOUR", 2)
    runtime.policy = Policy(debates_per_person_per_hour=1)
    routes = [(await service.mentions.route(actor, QUESTION)).route for actor in (ANA, ANA, ANA, BO)]
    assert routes == ["debate", "debate", "unsure", "debate"] and len(models.calls) == 3
    allowances = (await service.usage.report(ANA, "")).allowances
    assert [each.left for each in allowances if each.holder == "person"] == [1]


@pytest.mark.parametrize("why", ["an outsider", "a barred channel", "the tiny model", "no model", "stopping"])
async def test_no_call_is_made(service, runtime, models, why):
    runtime.policy = Policy(channels=["C2" if why == "a barred channel" else "C1"])
    runtime.roster.models[0].ref.weak = why == "the tiny model"
    if why == "no model":
        runtime.roster.models = []
    if why == "stopping":
        runtime.stopping.set()
    actor = replace(ANA, outsider=why == "an outsider")
    assert (await service.mentions.route(actor, QUESTION)).route == "unsure"
    assert await service.mentions.withdrawal(actor, TAKE_BACK) == "unknown"
    assert models.calls == []


@pytest.mark.parametrize("fault", [{"status": 400}, {"fields": {"route": "elsewhere"}}])
async def test_a_failed_call_is_unsure_and_is_not_made_again(service, models, fault):
    models.rule(**fault)
    assert (await service.mentions.route(ANA, QUESTION)).route == "unsure"
    assert len(models.calls) == 1


async def test_a_slow_call_is_given_up_and_still_counted(service, runtime, models, monkeypatch):
    monkeypatch.setattr(mentions, "PATIENCE_SECONDS", 4)
    runtime.policy = Policy(daily_tokens=100_000)
    models.hold(lambda call: True)
    assert (await service.mentions.route(ANA, QUESTION)).route == "unsure"
    report = await service.usage.report(ANA, "")
    assert report.total["calls"] == 1 and report.allowances[0].left < 100_000
    lapses, _ = keys.holds(keys.of_workspace(ANA.workspace, "spent"), "calls")
    assert await runtime.redis.zcard(lapses) == 0


@pytest.mark.parametrize("answer", ["no", "last", "which"])
async def test_a_withdrawal_has_a_prompt_of_its_own(service, models, answer):
    models.rule(fields={"withdraws": answer})
    assert await service.mentions.withdrawal(ANA, TAKE_BACK) == answer
    (call,) = models.asked_for("withdraws")
    assert TAKE_BACK in call.prompt and "erased" in call.prompt
