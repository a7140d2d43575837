import simcord

import engine
from bot.discord.app import MootClient
from bot.discord.publisher import DiscordPublisher
from jobs.limits.roster import Roster
from jobs.runtime import Runtime
from jobs.service import Service
from jobs.storage.connection import Connection
from jobs.worker.process import shared_queues, working
from tests.standins.discord_api import PRIVILEGED
from tests.standins.loopback import until
from tests.standins.models import KEY

QUESTION = "REST or GraphQL for our public API?"


async def test_threads_archives_dms_and_lost_permissions(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    assert not discord.intents & PRIVILEGED

    card = await team.ask("ana", "🙂" * 300 + QUESTION, mode="quick")
    ballot = await team.sees(card, "What do we decide?")
    assert discord.channels[card.id]["thread_metadata"]["auto_archive_duration"] == 10_080
    discord.archived.add(card.id)
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.shows(ballot, "REST 1")

    post = discord.add_thread(await team.new_channel(kind=15), discord.snowflake(), "A forum post")["id"]
    for place in (post, discord.post_users_channels({"recipient_id": team.user_id("cy")})["id"]):
        inside = await team.ask("cy", QUESTION, place, mode="quick")
        await until(lambda place=place: "What do we decide?" in discord.messages[place][-1].text)
        assert inside.id not in discord.channels  # no thread was opened

    await team.ask("cy", "A filtered word?", plain := await team.new_channel(), mode="quick")
    await until(lambda: "What do we decide?" in discord.messages[plain][-1].text)

    answers = models.hold(lambda call: call.asks_for("headline"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "Brief")
    discord.denied.add(team.channel)
    answers.gate.set()
    assert "Send Messages" in (await until(lambda: team.direct("ana")))[0].text
    discord.denied.clear()
    await team.sees(card, "What do we decide?")

    del discord.channels[card.id]  # someone deletes the thread
    await team.click("ana", card, "Close the vote")
    await until(
        lambda: "Outcome" in team.transcript(team.cards()[-1]) and "Round 1" in team.transcript(team.cards()[-1])
    )


async def test_a_second_opinion_from_simcord(redis, models):
    runtime = Runtime(
        Connection(redis.url), Roster([engine.model("openai:gpt-test", api_key=KEY, base_url=f"{models.url}/v1")])
    )
    bot = MootClient(Service(runtime))
    runtime.publishers["discord"] = DiscordPublisher(Service(runtime), bot, "unused")
    async with working(runtime, shared_queues(runtime), 4), simcord.run(bot) as env:
        channel = env.create_guild().create_text_channel("general")
        ana = env.guild.add_member(env.create_user("ana"))

        def card():
            return next(iter(channel.history()), None)

        def shown():
            return card().embeds[0].description if card() else ""

        assert (await ana.slash(channel, "debate", question=QUESTION)).ephemeral
        await until(shown)
        form = await ana.click(card(), label="Add context")
        await ana.submit_modal(form, {"text": "Most partners use Java.", "kind": ["fact"]})
        await ana.click(card(), label="quick")
        await until(lambda: "Recommendation" in shown())
        voted = await ana.click(card(), label="REST")
        assert (await until(lambda: voted.followups))[0].ephemeral
        await ana.click(card(), label="Close the vote")
        await until(lambda: "Outcome: REST" in shown())
        assert models.asked("Most partners use Java.")
    await runtime.close()
