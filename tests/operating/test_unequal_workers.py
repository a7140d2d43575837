"""Workers whose settings or clocks are not the front end's."""

import sys
import time

import pytest

import engine
from engine import clock
from engine.record import events as ev
from engine.record.options import Options
from jobs.storage.queues import Equipment
from jobs.worker.timers import fire_due_timers
from tests.standins.chat import id_of
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
A_MINUTE_SLOW = "import time; real = time.time; time.time = lambda: real() - 60; from bot.cli import main; main()"


async def worker_with(moot, **changes):
    settings, moot.env = moot.env, moot.env | changes
    await moot.worker()
    moot.env = settings


@pytest.mark.parametrize(
    ("lacking", "named"),
    [({"SLACK_BOT_TOKEN": ""}, "a token for slack"), ({"MOOT_MODELS": "anthropic:claude-test"}, "openai:gpt-test")],
)
async def test_a_worker_leaves_a_debate_that_it_lacks_something_for(deploy, redis, models, slack, lacking, named):
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    await moot.serve()
    await worker_with(moot, **lacking)
    card = await (team := await slack.new_team()).ask("ana", QUESTION, mode="cross-model")
    await until(lambda: f"this one lacks {named}" in moot.logs)
    if "MOOT_MODELS" in lacking:
        await team.shows(card, "openai:gpt-test, which is not set up on any worker")
    assert models.calls == []

    await moot.worker()
    await team.sees(card, "What do we decide?")
    assert len(models.calls) == 13


async def test_a_model_that_no_worker_gets_stops_the_debate_unpaid(deploy, redis, models, slack):
    moot = await deploy(slack, models, config="[limits]\noutage_minutes = 0.00001\n", REDIS_URL=redis.url)
    await moot.serve()
    await worker_with(moot, MOOT_MODELS="anthropic:claude-test")
    card = await (team := await slack.new_team()).ask("ana", QUESTION, mode="quick")
    await team.shows(card, "openai:gpt-test is not set up on the worker")
    assert models.calls == []
    await team.click("ana", card, "Retry")  # with whoever there is
    await team.sees(card, "Verdict")


async def test_a_vote_lasts_as_long_as_was_asked_though_the_worker_is_a_minute_slow(deploy, redis, models, slack):
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    await moot.spawn("worker", command=[sys.executable, "-c", A_MINUTE_SLOW])
    await moot.serve()
    began, team = time.time(), await slack.new_team()
    card = await team.ask("ana", f"{QUESTION} --vote 50s", mode="quick")
    await team.shows(card, "Recommendation")
    await (await team.vote("bo", card, "REST")).told("Your vote")
    debate = await redis.store.load(team.workspace, id_of(card))
    assert debate.deadline > began + 50 and all(step.at > began for step in debate.all(ev.StepTaken))


@pytest.mark.parametrize(("told", "moves"), [(160, 58), (40, -60), (101, 0)])
def test_the_clock_moves_no_further_than_a_slow_answer_proves(monkeypatch, told, moves):
    monkeypatch.setattr(clock, "_ahead", 0)
    monkeypatch.setattr(clock.time, "clock_gettime", lambda _: 102)
    clock.follow(told, asked_at=100)
    assert clock.now() == 102 + moves


def test_the_clock_does_not_jump_when_the_machines_time_is_corrected(monkeypatch):
    before = clock.now()
    monkeypatch.setattr(time, "time", lambda: before + 3_600)
    assert before <= clock.now() < before + 600


async def test_a_worker_steps_in_to_start_a_debate_only_if_no_other_is_fitter(runtime):
    options = Options(mode="quick")
    debate = await runtime.store.create(ev.Opened(question=QUESTION, workspace="slack:T1", options=options, at=1))
    await runtime.crew.announce(other := Equipment(speakers=["openai:gpt"], platforms=["slack"]))
    await runtime.crew.announce(Equipment(speakers=["openai:gpt", "anthropic:claude"], platforms=["discord"]))
    gpt, token = [engine.model("openai:gpt", base_url="http://127.0.0.1:1")], {"slack": None}
    for runtime.roster.models, runtime.publishers in (([], token), (gpt, {})):
        assert await fire_due_timers(runtime, debate) > clock.now() and debate.phase == "open"

    runtime.publishers = token
    await fire_due_timers(runtime, debate)
    runtime.publishers = {}
    assert [model.name for model in debate.plan.lineup.models] == other.speakers
