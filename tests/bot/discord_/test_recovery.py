"""What delivery and search make of Discord's answers, from end to end."""

from tests.standins.discord_payloads import PRIVATE_THREAD
from tests.standins.discord_rest import Problem
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_a_deleted_channel_message_gives_one_new_thread(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    card = await team.ask("ana", QUESTION, mode="quick")
    ballot = await team.sees(card, "What do we decide?")
    team.delete(card)  # its thread stays, as an orphan
    await team.close_vote("ana", ballot)
    (again,) = await until(team.cards)
    await team.sees(again, "Outcome")
    assert discord.messages[team.channel] == [again] and team.headings(again).count("Brief") == 1


async def test_the_asker_is_told_that_automod_blocked_the_question(deploy, discord, models):
    def automod(message):
        raise Problem(400, 200000)

    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    discord.faults.append(automod)
    assert QUESTION in (await (await team.debate("ana", QUESTION, mode="quick")).told("automatic moderation")).text
    assert models.calls == []


async def test_a_search_that_discord_was_too_busy_for_says_that_it_is_incomplete(deploy, discord, models):
    def busy(call):
        if call.route.endswith("/thread-members/{user_id}"):
            raise Problem(429, wait=45)

    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    private = discord.add_thread(team.channel, discord.snowflake(), "ours", kind=PRIVATE_THREAD)["id"]
    await team.ask("ana", QUESTION, private)
    discord.before_call.append(busy)
    await (await team.moot("ana", "search", "GraphQL")).told("may be incomplete")
