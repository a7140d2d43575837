"""On the real built-in model. The fallback is named outright, so that no test downloads gigabytes."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from engine.speakers.local import server, weights
from tests.bot.test_mcp import connected
from tests.standins.chrome import SELECTORS
from tests.standins.proxy import Proxy

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(600)]
QUESTION = "REST or GraphQL for our public API?"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    said = []
    found = weights.obtain_tiny(tmp_path_factory.mktemp("models"), said.append)
    assert found.weak and any("argues badly" in line for line in said)
    return found.path


async def test_the_built_in_model_is_never_reached_through_a_proxy(deploy, small):
    async with Proxy() as proxy:
        moot = await deploy(config=f'local_model = "{small}"', MOOT_MODELS="local", HTTP_PROXY=proxy.url)
        assert "answers as" in (await moot.run("doctor")).out and proxy.asked == []


async def test_a_slack_command_reaches_an_outcome_on_a_real_model(deploy, slack, small):
    moot = await deploy(slack, config=f'local_model = "{small}"')
    await moot.serve()
    card = await (team := await slack.new_team()).ask("ana", QUESTION)
    await team.click("ana", card, "Quick answer")
    ballot = await team.sees(card, "What do we decide?", seconds=500)
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.close_vote("ana", ballot)
    await team.shows(card, "Outcome: REST")
    print(team.transcript(card))
    assert "argues badly" in team.transcript(card)
    await (await team.click("bo", await team.sees(card, "Verdict"), "Details")).told("Judge: SmolLM2")


async def test_a_model_an_assistant_a_tab_and_a_person_finish_a_table_beside_another(
    deploy, models, chrome, small, tmp_path
):
    """The stand-in chairs, since the test above shows that the real model can, and that takes it a minute a table."""
    pipe = asyncio.subprocess.PIPE
    llama = await asyncio.create_subprocess_exec(
        sys.executable, "-P", server.__file__, small, "small", "8192", stdin=pipe, stdout=pipe
    )
    llama.stdin.write(b"\n")
    address = (await llama.stdout.readline()).split()[1].decode()
    (tmp_path / "default_model.txt").write_text("small")
    entry = {"model_id": "small", "model_name": "small", "api_base": f"{address}/v1", "supports_schema": True}
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps([entry]))
    # Left to itself this model cannot write JSON, so `llm` is given a schema of its own.
    schema = {
        "type": "object",
        "properties": {"headline": {"type": "string", "minLength": 9, "maxLength": 90}},
        "required": ["headline"],
        "additionalProperties": False,
    }
    command = [
        str(Path(sys.executable).with_name("llm")),
        "prompt",
        "--no-stream",
        "--no-log",
        "--schema",
        json.dumps(schema),
    ]
    chat = await chrome.open(f"{chrome.url}/chat.html")
    config = [
        f'local_model = "{small}"\nchrome_url = "{chrome.address}"\nenabled_assistants = ["llm"]',
        f'[assistants.llm]\ncommand = {json.dumps(command)}\nenv = {{ LLM_USER_PATH = "{tmp_path}" }}',
        f'[sites.test]\nurl = "{chat.url}"',
        *(f'{name} = "{selector}"' for name, selector in SELECTORS.items()),
    ]
    try:
        moot = await deploy(models, config="\n".join(config), MOOT_MODELS="openai:gpt-test,local")
        async with connected(moot) as call:
            first = await call("start", topic=QUESTION, speakers=["local", "cli:llm", "tab:test", "me"], rounds=1)
            second = await call("start", topic="Tabs or spaces?", speakers=["tab:test", "client"], rounds=1)
            for table in (first["session_id"], second["session_id"]):
                assert (await call.settled(table))["status"] == "awaiting_response"
                await call("respond", session_id=table, content="The first.\n- We know it.")
            assert [(await call.settled(each["session_id"]))["status"] for each in (first, second)] == ["finished"] * 2
            turns = (await call("history", session_id=first["session_id"]))["rounds"][0]["turns"]
            assert [(turn["failure"], bool(turn["headline"])) for turn in turns] == [(None, True)] * 4
    finally:
        await llama.communicate(b"")
