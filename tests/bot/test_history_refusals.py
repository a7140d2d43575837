from tests.bot.test_mcp import QUESTION, connected

WHY = "works only in Slack and Discord"


async def test_the_terminal_and_mcp_say_why_they_cannot_search_history(terminal, models):
    refused = await terminal.run("run", QUESTION, "--history")
    assert refused.code != 0 and WHY in refused.err
    async with connected(terminal) as call:
        assert WHY in (await call("debate", question=QUESTION, options={"history": "on"}))["error"]
    assert not models.calls


async def test_without_discords_intent_the_thread_says_so_and_nothing_is_searched(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    card = await team.ask("ana", QUESTION, mode="quick", history=True)
    await team.sees(card, "cannot be searched without Discord's Message Content intent")
    assert not models.offered("history") and "Searches chat history" not in card.text
