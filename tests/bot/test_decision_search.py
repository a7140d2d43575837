from tests.bot.test_mcp import connected
from tests.released.restore import FORMAT_1

DECIDED = FORMAT_1.debates["slack-decided"]
QUESTION = f"What did we decide about {DECIDED['json']['question']}"


async def test_mcp_searches_the_public_channels_of_a_chat_and_the_terminal_all(deploy, redis, models, slack):
    await FORMAT_1.restore_redis(redis.client)
    team = await FORMAT_1.restore_team(slack)
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    async with connected(moot) as session:
        (tool,) = [each for each in (await session.client.list_tools()).tools if each.name == "decision_search"]
        assert tool.annotations.read_only_hint and tool.description
        assert all(each["description"] for each in tool.input_schema["properties"].values())
        for query in ("", QUESTION):
            found = await session.client.call_tool(tool.name, {"query": query, "workspace": DECIDED["workspace"]})
            assert DECIDED["id"] in found.content[0].text and "The team decided: " in found.content[0].text
        await team.make_private(team.channel, ["ana"])
        found = await session.client.call_tool(tool.name, {"workspace": DECIDED["workspace"]})
        assert DECIDED["id"] not in found.content[0].text
    assert DECIDED["id"] in (await moot.run("search", QUESTION, "--workspace", DECIDED["workspace"])).out
