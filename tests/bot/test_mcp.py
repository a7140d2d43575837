import asyncio
import json
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
ARGUMENTS = {
    "debate": "question mode context options wait_seconds",
    "decision_search": "query limit workspace",
    "start": "topic speakers roles rounds context use_project_context search",
    "status": "session_id wait_seconds",
    "respond": "content session_id speaker answers",
    "list": "limit",
    "cli_config": "enabled_clis",
    **dict.fromkeys(["speaker_candidates", "list_active", "browser_llm_tabs"], ""),
    **dict.fromkeys(["context", "route_turn", "history", "synthesize", "reset"], "session_id"),
}


class Session:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool if tool == "debate" else f"deliberation_{tool}", arguments)
        return {"error": result.content[0].text} if result.is_error else json.loads(result.content[0].text)

    async def settled(self, session_id):
        async def still():
            status = await self("status", session_id=session_id, wait_seconds=20)
            return status if status["status"] != "running" else None

        return await until(still, 220)


@asynccontextmanager
async def connected(moot):
    server = StdioServerParameters(command=sys.executable, args=["-m", "bot", "mcp"], env=moot.env, cwd=moot.folder)
    async with Client(server, read_timeout_seconds=60) as client:
        yield Session(client)


async def test_tables_run_side_by_side_and_wait_for_their_people(terminal, models):
    (terminal.folder / "README.md").write_text("Our gateway is written in Go. token = abc123abc123")
    async with connected(terminal) as call:
        assert {tool.name for tool in (await call.client.list_tools()).tools} == {
            "debate",
            "decision_search",
            *(f"deliberation_{each}" for each in ARGUMENTS if each not in ("debate", "decision_search")),
        }
        assert (
            "openai:gpt-test" in str(await call("speaker_candidates"))
            and (await call("browser_llm_tabs"))["tabs"] == []
        )
        assert "no assistant" in (await call("cli_config", enabled_clis=["rm"]))["error"]
        assert "llm" in (await call("cli_config", enabled_clis=[]))["enabled_clis"]
        assert "not one speaker" in (await call("start", topic=QUESTION, speakers=["nobody"]))["error"]

        first = (
            await call(
                "start", topic=QUESTION, speakers=["gpt-test", "client"], rounds=5, roles={"gpt-test": "sceptic"}
            )
        )["session_id"]
        assert (await call.settled(first))["awaiting"]["speaker"] == "client"
        assert (await call("route_turn"))["latest_turn"]["speaker"] == "openai:gpt-test"  # one table needs no id
        second = (await call("start", topic="Tabs or spaces?", speakers=["me", "claude-test"]))["session_id"]
        assert (
            "Give a session_id" in (await call("history"))["error"]
            and len((await call("list_active"))["sessions"]) == 2
        )

        context = await call("context", session_id=first)
        assert "abc123" not in context["files"]["README.md"]
        assert context["notes"] == ["Secrets removed from README.md: 1."]
        assert "is for client" in (await call("respond", session_id=first, speaker="me", content="No."))["error"]
        await call("respond", session_id=first, speaker="client", content="REST.\n- We know it.")
        await call.settled(first)
        assert len((await call("history", session_id=first))["current_round"]) == 1 and models.asked("written in Go")

        ended = await call("synthesize", session_id=first)
        assert (
            ended["status"] == "finished" and "ended early" in ended["verdict"] and "handoff.md" in ended["documents"]
        )
        assert (await call("list"))["sessions"][0]["files"] == ended["archive"] != []
        assert await call("reset") == {"reset": [second]}


async def test_every_tool_is_annotated_and_describes_the_arguments_that_it_was_released_with(terminal):
    async with connected(terminal) as call:
        tools = {tool.name.removeprefix("deliberation_"): tool for tool in (await call.client.list_tools()).tools}
    assert {name: " ".join(tool.input_schema["properties"]) for name, tool in tools.items()} == ARGUMENTS
    for name, tool in tools.items():
        assert tool.title and tool.description and None not in tool.annotations.model_dump().values(), name
        assert all(argument.get("description") for argument in tool.input_schema["properties"].values()), name

    def marked(hint):
        return {name for name, tool in tools.items() if getattr(tool.annotations, hint)}

    reading = {"speaker_candidates", "list_active", "status", "browser_llm_tabs", "history", "list"}
    reading.add("decision_search")
    assert marked("read_only_hint") == reading
    assert marked("destructive_hint") == marked("idempotent_hint") - reading == {"synthesize", "reset", "cli_config"}
    closed = {"decision_search", "list_active", "status", "history", "list", "reset", "cli_config"}
    assert set(tools) - marked("open_world_hint") == closed


async def test_a_debate_outlives_the_call_and_the_client_that_started_it(terminal, models):
    slow = models.hold(lambda call: call.asks_for("headline"))
    async with connected(terminal) as call:
        started = await call(
            "debate", question=QUESTION, mode="quick", context="We have two engineers.", wait_seconds=1
        )
        assert started["status"] == "running"
        await until(lambda: slow.hits)
    slow.gate.set()
    async with connected(terminal) as call:
        assert (await call.settled(started["session_id"]))["choice"] == "REST"
    assert len(models.asked_for("leaning")) == 1


async def test_the_worker_goes_on_after_redis_was_away_for_long(deploy, redis, models):
    async with connected(await deploy(models, REDIS_URL=redis.url)) as call:
        assert (await call("debate", question=QUESTION, mode="quick"))["status"] == "finished"
        await redis.kill()
        refused, _ = await asyncio.gather(call("list"), asyncio.sleep(13))  # longer than a command is retried
        assert "cannot reach its storage" in refused["error"]
        await redis.start()
        await redis.client.ping()
        assert (await call("debate", question=QUESTION, mode="quick"))["status"] == "finished"
