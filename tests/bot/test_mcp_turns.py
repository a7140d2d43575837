"""What an MCP client is told of the turns that were taken."""

from tests.bot.test_mcp import QUESTION, connected
from tests.engine.calls import may_call_first, speaking


async def test_a_seat_is_a_string_and_only_speeches_count_as_turns(terminal, models):
    request = [("sql", {"query": "SELECT 1"})]
    asked = models.use_tools(lambda call: speaking(call) and may_call_first(call), request)
    table = "api\tcalls\nREST\t4\nGraphQL\t5"
    async with connected(terminal) as call:
        started = await call("start", topic=f"{QUESTION}\n{table}", speakers=["gpt-test", "client"])
        await call.settled(started["session_id"])
        status = await call("route_turn")
        history = await call("history")
    assert asked.hits == 1 and status["turns_taken"] == 1
    assert status["latest_turn"]["seat"] == "Speaker A" and status["latest_turn"]["turn"]["headline"]
    assert history["current_round"] == [status["latest_turn"]]
