"""The doctor's checks of models, search and Redis. Each platform's are among its own tests."""

import asyncio

from bot.app import doctor
from bot.chat.findings import Finding
from tests.deployment import redis_binary
from tests.engine.calls import judging
from tests.standins.loopback import free_port, until


async def test_each_model_gets_a_long_prompt_and_search_is_tried(deploy, models, web):
    web.add("page", "Some text.")
    moot = await deploy(models, MOOT_SEARCH="searxng", SEARXNG_URL=web.url)
    ran = await moot.run("doctor")
    assert ran.code == 0 and ran.out.count("reads a prompt of 70,000 characters") == 2
    assert ran.out.count("gives a ruling") == 2
    assert "searxng finds pages" in ran.out and max(len(call.prompt) for call in models.calls) > 70_000

    web.search_works = False
    assert "searxng failed: 127.0.0.1 answered 503" in (await moot.run("doctor")).out


async def test_a_model_behind_responses_is_checked(deploy, models):
    moot = await deploy(models, config=models.responses_endpoint, MOOT_MODELS="responses:gpt-6.2-sol")
    ran = await moot.run("doctor")
    assert ran.code == 0 and "gives a ruling" in ran.out and "reads a prompt of 70,000 characters" in ran.out
    assert ["input" in call.body for call in models.calls] == [True] * 3


async def test_a_server_that_cuts_long_prompts_fails_with_the_remedy(deploy, models):
    models.server = "ollama"
    ran = await (await deploy(models, MOOT_MODELS="openai:qwen3:8b")).run("doctor")
    assert ran.code == 1 and "answers as" in ran.out and "OLLAMA_CONTEXT_LENGTH" in ran.out


async def test_a_key_that_needs_a_workspace_fails_until_it_is_set(deploy, models):
    models.workspace = "wrkspc_01"
    ran = await (await deploy(models)).run("doctor")
    assert ran.code == 1 and "ANTHROPIC_WORKSPACE_ID" in ran.out
    assert (await (await deploy(models, ANTHROPIC_WORKSPACE_ID="wrkspc_01")).run("doctor")).code == 0


async def test_a_model_that_refuses_only_a_ruling_fails_with_the_cause(terminal, models):
    models.rule(lambda call: judging(call) and call.model == "claude-test", stop="refusal")
    ran = await terminal.run("doctor")
    assert ran.code == 1 and "Asked for a ruling: anthropic:claude-test refused" in ran.out and "cyber" in ran.out


async def test_a_model_that_loses_the_start_of_a_prompt_is_named(terminal, models):
    models.rule(lambda call: len(call.prompt) > 70_000 and call.model == "gpt-test", fields={"password": "none"})
    assert "openai:gpt-test did not recall the start" in (await terminal.run("doctor")).out


async def test_a_family_is_that_of_the_model_which_answers(deploy, models):
    models.behind = {"east": "gpt-5.5-2026-04-23", "west": "gpt-6.2-sol"}
    ran = await (await deploy(models, MOOT_MODELS="openai:east,openai:west")).run("doctor")
    assert ran.out.count("(family gpt)") == 2 and "One model family" in ran.out


async def test_a_cluster_is_named(deploy, models, tmp_path):
    port = free_port()
    options = f"--port {port} --cluster-port {free_port()} --bind 127.0.0.1 --cluster-enabled yes --logfile node.log"
    moot = await deploy(models, REDIS_URL=f"redis://127.0.0.1:{port}")
    await moot.spawn(*options.split(), command=[redis_binary()])
    await until(lambda: (log := tmp_path / "node.log").exists() and "Ready to accept" in log.read_text())
    ran = await moot.run("doctor")
    assert ran.code == 1 and "Redis is in cluster mode" in ran.out


async def test_a_check_that_hangs_ends_in_a_failure():
    async def hanging():
        yield Finding("ok", "It began")
        await asyncio.Future()

    findings = [finding async for finding in doctor._in_time("Redis", hanging(), 0.05)]
    assert [each.level for each in findings] == ["ok", "fail"] and "Redis gave no answer" in findings[1].text
