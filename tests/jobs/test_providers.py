"""What workers do about providers: outages that last, deployments of one maker, and searches that fail."""

import pytest

from tests.engine.calls import judging

QUESTION = "REST or GraphQL for our public API?"


async def test_an_outage_that_outlasts_the_wait_stops_the_debate_and_resume_goes_on(deploy, models):
    moot = await deploy(models, config="[limits]\noutage_minutes = 0.1\n")
    outage = models.rule(judging, status=529, headers={"Retry-After": "4"})
    stopped = await moot.run("run", QUESTION, "--mode", "quick", "--json")
    assert stopped.code == 1 and "kept failing (529)" in stopped.json["errors"][0]
    assert outage.hits > 1 and "Waiting for" in stopped.err

    models.rules.clear()
    before = len(models.calls)
    resumed = await moot.run("resume", stopped.json["id"], "--json")
    assert resumed.json["verdict"] and len(models.calls) == before + 2  # the ruling and the answer


async def test_at_the_command_line_a_side_is_left_out_only_on_request(terminal, models):
    models.rule(lambda call: call.model == "gpt-test" and call.round, status=403)
    stopped = await terminal.run("run", QUESTION, "--mode", "cross-model", "--json")
    assert stopped.code == 1 and stopped.json["verdict"] is None
    assert (await terminal.run("resume", stopped.json["id"], "--go-on", "--json")).json["verdict"]


@pytest.mark.parametrize("at", ["openai", "responses"])
async def test_two_deployments_of_one_maker_are_one_family(deploy, models, at):
    models.behind = {"east": "gpt-5.5-2026-04-23", "west": "gpt-6.2-sol"}
    moot = await deploy(models, config=models.responses_endpoint, MOOT_MODELS=f"{at}:east,{at}:west")
    assert (await moot.run("run", QUESTION, "--mode", "quick")).code == 0
    refused = await moot.run("run", QUESTION, "--mode", "cross-model")
    assert refused.code == 2 and "needs models from two makers" in refused.err


async def test_a_failed_search_is_logged_without_its_query(deploy, redis, models, web):
    web.search_works = False
    moot = await deploy(models, REDIS_URL=redis.url, MOOT_SEARCH="searxng", SEARXNG_URL=web.url)
    await moot.worker()
    assert (await moot.run("run", QUESTION, "--mode", "cross-check")).code == 0
    assert "a web search failed: 127.0.0.1 answered 503" in moot.logs
    assert web.queries and not any(query in moot.logs for query in web.queries)


async def test_a_cap_on_the_deployment_counts_every_workspace(deploy, redis, models, slack, discord):
    config = "[policy.deployment]\ndaily_tokens = 100_000\n"
    moot = await deploy(slack, discord, models, config=config, REDIS_URL=redis.url)
    await moot.start()
    first, second = await slack.new_team(), await discord.new_team()
    models.rule(lambda call: call.asks_for("faults"), thinking=100_000)
    await first.sees(await first.ask("ana", QUESTION, mode="quick"), "What do we decide?")
    spent = len(models.calls)
    card = await second.ask("ana", QUESTION, mode="quick")
    await second.shows(card, "daily cap on tokens")
    await second.shows(card, "the deployment's cap")
    assert len(models.calls) == spent


async def test_a_long_retry_after_keeps_every_debate_from_the_provider(deploy, redis, models, slack):
    await (await deploy(slack, models, REDIS_URL=redis.url, MOOT_MODELS="openai:gpt-test")).start()
    team, _ = await slack.new_team(), models.rule(status=429, headers={"Retry-After": "90"})
    await team.shows(await team.ask("ana", QUESTION, mode="quick"), "over its rate limit")
    sent = len(models.calls)
    await team.shows(await team.ask("ana", QUESTION, mode="quick"), "over its rate limit")
    assert len(models.calls) == sent
