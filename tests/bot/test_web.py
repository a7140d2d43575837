"""GitHub and web search, from the settings to the debate."""

import pytest

from bot.app.doctor import web as doctor
from bot.settings.settings import Settings
from engine.materials import search_engines
from tests.bot.test_mcp import connected
from tests.standins.loopback import until

LISTED = '[github_repositories]\nterminal = ["acme/api"]\nC1 = ["acme/hr"]\n'


async def test_the_terminal_reads_its_own_repositories_and_the_doctor_tries_the_token(deploy, models, github):
    github.add("acme/api", private=True).issue(1, "Plan", "Ship in March.")
    github.add("acme/hr", private=True, granted=False).issue(1, "Pay", "Salaries.")
    moot = await deploy(models, github, config=f'allow_hosts = ["127.0.0.1:{github.port}"]\n{LISTED}')
    links = f"{github.url}/acme/api/issues/1 {github.url}/acme/hr/issues/1"
    ran = await moot.run("run", f"REST or GraphQL? {links}", "--mode", "quick", "--json")
    assert models.asked("Ship in March.") and "list it for this channel" in ran.out
    assert not [path for path in github.with_token if "acme/hr" in path]

    ran = await moot.run("doctor")
    assert ran.code == 1 and "the token reads acme/api" in ran.out and "has no access to acme/hr" in ran.out


async def test_a_named_engine_is_used_though_the_provider_has_a_tool(deploy, models, web):
    moot = await deploy(models, MOOT_SEARCH="searxng", SEARXNG_URL=web.url)
    await moot.run("run", "REST or GraphQL?", "--mode", "quick", "--search", "--json")
    assert web.queries and not models.searches


async def test_by_default_the_tool_searches_and_counts_against_caps(deploy, models, web, proxy_to_nowhere):
    models.found = [web.add("study", "In the trial, round trips fell by half.")]
    config = f'allow_hosts = ["127.0.0.1:{web.port}"]\n[policy]\ndaily_tokens = 100000\n'
    moot = await deploy(models, config=config, MOOT_SEARCH="", **proxy_to_nowhere)
    ran = await moot.run("run", "REST or GraphQL?", "--mode", "quick", "--search", "--json")
    paid = ran.json["receipt"]
    assert len(models.searches) == 1 and models.asked("fell by half") and paid["input_tokens"] > 9_000
    assert f"{paid['input_tokens'] + paid['output_tokens']:,}" in (await moot.run("usage")).out


@pytest.fixture
def proxy_to_nowhere(web):
    """Should a process turn to DuckDuckGo, it gets no further than loopback."""
    return {"HTTPS_PROXY": web.url, "https_proxy": web.url}


async def test_the_doctor_tries_the_tool_and_then_what_stands_in_for_it(models, web, monkeypatch):
    for name, value in (models.env | {"MOOT_SEARCH": ""}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(search_engines, "duckduckgo", search_engines.searxng(web.url))
    models.found = [web.add("page", "Some text.")]
    (works,) = [finding.text async for finding in doctor.search(Settings())]
    assert "the search tool of anthropic:claude-test finds pages" in works and not web.queries

    models.search_tool = "disabled"
    refused, instead = [finding.text async for finding in doctor.search(Settings())]
    assert "was refused: Web search is not enabled" in refused and "duckduckgo finds pages" in instead


async def test_only_a_listed_channel_and_its_threads_get_the_token(deploy, discord, models, github):
    github.add("acme/api", private=True).issue(1, "Plan", "Ship in March.")
    team, question = await discord.new_team(), f"REST or GraphQL? {github.url}/acme/api/issues/1"
    elsewhere, thread = await team.new_channel(), discord.add_thread(team.channel, discord.snowflake(), "talk")["id"]
    config = f'allow_hosts = ["127.0.0.1:{github.port}"]\n[github_repositories]\n{team.channel} = ["acme/api"]\n'
    await (await deploy(discord, models, github, config=config)).serve()
    await team.sees(await team.ask("ana", question, elsewhere, mode="quick"), "list it for this channel")
    assert not github.with_token

    await team.ask("ana", question, thread, mode="quick")
    await until(lambda: models.asked("Ship in March."))


async def test_mcp_can_ask_for_a_search(deploy, models, web):
    async with connected(await deploy(models, MOOT_SEARCH="searxng", SEARXNG_URL=web.url)) as call:
        debate = await call("debate", question="REST or GraphQL?", mode="quick", options={"search": "on"})
        await call.settled(debate["session_id"])
        table = await call("start", topic="Tabs or spaces?", rounds=1, search=True)
        await call.settled(table["session_id"])
    assert web.queries == ["REST or GraphQL?", "Tabs or spaces?"]
