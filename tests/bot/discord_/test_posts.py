import asyncio
import re

import pytest
import simcord

import engine
from bot.discord.platform import MootClient
from bot.discord.publisher import DiscordPublisher
from jobs.limits.roster import Roster
from jobs.runtime import Runtime
from jobs.service import Service
from jobs.storage.connection import Connection
from jobs.storage.keys import shared_queues
from jobs.worker.process import working
from tests.standins import discord_permissions as may
from tests.standins import discord_rules
from tests.standins.discord_gateway import PRIVILEGED
from tests.standins.loopback import until
from tests.standins.models import KEY

QUESTION = "REST or GraphQL for our public API?"


def as_classic(message, **fields):
    rows = [each for each in discord_rules.walk(message.raw) if each["type"] == discord_rules.ROW]
    discord_rules.read(message, {"flags": 0, "components": rows, **fields})


def as_embed(message):
    """Makes it a post of version 0.1, whose label is in the footer."""
    as_classic(message, embeds=[{"description": message.text, "footer": {"text": message.raw["nonce"]}}])


def as_content(message):
    """Makes it a plain fallback of version 0.1."""
    as_classic(message, content=f"{message.text}\n-# {message.raw['nonce']}")


async def test_threads_archives_dms_and_lost_permissions(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    assert not discord.intents & PRIVILEGED

    card = await team.ask("ana", "🙂" * 300 + QUESTION, mode="quick")
    ballot = await team.sees(card, "What do we decide?")
    assert discord.channels[card.id]["thread_metadata"]["auto_archive_duration"] == 10_080
    assert discord.thread_members[card.id] == {team.user_id("ana")}
    discord.archived.add(card.id)
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.shows(ballot, "REST 1")

    post = discord.add_thread(await team.new_channel(kind=15), discord.snowflake(), "A forum post")["id"]
    for place in (post, team.dm("cy")):
        inside = await team.ask("cy", QUESTION, place, mode="quick")
        await until(lambda place=place: "What do we decide?" in discord.messages[place][-1].text)
        assert inside.id not in discord.channels  # no thread was opened

    await team.ask("cy", "A filtered word?", plain := await team.new_channel(), mode="quick")
    await until(lambda: "What do we decide?" in discord.messages[plain][-1].text)

    ruling = models.hold(lambda call: call.asks_for("unresolved"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "Brief")
    await team.overwrite(deny=may.SEND_IN_THREADS)
    ruling.gate.set()
    await until(lambda: any("in this channel: Send Messages in Threads." in each.text for each in team.direct("ana")))
    await team.overwrite()
    await team.sees(card, "What do we decide?")

    del discord.channels[card.id]  # someone deletes the thread
    before = len(team.cards())
    await team.shows(card, "Vote:")
    await team.close_vote("ana", await team.details("ana", card))
    await until(lambda: "Outcome" in team.transcript(team.cards()[-1]).partition("Round 1")[2])
    (again,) = team.cards()[before:]
    assert team.headings(again).count("Brief") == 1 and discord.thread_members[again.id] == {team.user_id("ana")}


@pytest.mark.parametrize("old_form", [as_embed, as_content])
async def test_an_old_thread_is_found_takes_votes_and_becomes_components(deploy, discord, models, old_form):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    discord.on_post, discord.nonce_seconds = old_form, 0
    discord.fail_once("lose the answer", lambda message: "Brief" in message.text)
    card = await team.ask("ana", QUESTION, mode="quick")
    ballot = await team.sees(card, "What do we decide?")
    assert team.headings(card).count("Brief") == 1
    await team.shows(card, "Recommendation")
    old_form(card)
    posts = list(team.thread(card))

    await (await team.click("bo", ballot, "REST")).told("Your vote")
    for message in (card, ballot):
        await team.shows(message, "REST 1")
        assert discord_rules.is_v2(message.raw) and not message.raw["content"] and not message.raw["embeds"]
    assert team.cards() == [card] and team.thread(card) == posts


async def test_a_post_is_found_by_a_label_that_nobody_sees(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    discord.nonce_seconds = 0
    discord.fail_once("lose the answer", lambda message: "Brief" in message.text)
    for fault in ("refuse", "lose the answer"):  # the second meets the plain fallback
        discord.fail_once(fault, lambda message: message.text.startswith("Round 1"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "What do we decide?")
    assert team.headings(card)[:3] == ["Brief", "Round 1: Blind answers", "Verdict"]
    assert not any(each.raw["nonce"] in each.text for each in team.thread(card))


async def test_a_second_opinion_from_simcord(redis, models):
    roster = Roster([engine.model("openai:gpt-test", api_key=KEY, base_url=f"{models.url}/v1")])
    runtime = Runtime(Connection(redis.url), roster)
    bot = MootClient(Service(runtime))
    runtime.publishers["discord"] = DiscordPublisher(Service(runtime).speakers.offer_for, bot, "unused")
    # After each step simcord waits for every task that the bot has started, and this one never ends.
    runtime.leases._renewing = asyncio.create_task(runtime.leases._keep_renewing())
    async with working(runtime, shared_queues(runtime.publishers), 4), simcord.run(bot, settle_timeout=30) as env:
        channel = env.create_guild().create_text_channel("general")
        runtime.policy.discord_servers.append(str(env.guild.id))
        ana = env.guild.add_member(env.create_user("ana"))

        def card():
            return next(iter(channel.history()), None)

        def shown():
            return card().components[0].children[0].content if card() else ""

        assert (await ana.slash(channel, "debate", question=QUESTION)).ephemeral
        await until(shown)
        form = await ana.click(card(), label="Add context")
        await ana.submit_modal(form, {"text": "Most partners use Java.", "kind": ["fact"]})
        await ana.click(card(), label="Quick answer")
        await until(lambda: "Recommendation" in shown())
        layout = str([each.to_dict() for each in card().components])
        chosen = await ana.select(card(), re.findall(r"details:\w+:opened", layout))
        (details,) = await until(lambda: chosen.followups)
        form = await ana.click(details, label="Vote with a comment")
        voted = await ana.submit_modal(form, {"choice": ["0"]})
        assert (await until(lambda: voted.followups))[0].ephemeral
        asked = await ana.click(details, label="Close the vote")
        await ana.click((await until(lambda: asked.followups))[0], label="Close it now")
        await until(lambda: "Outcome: REST" in shown())
        assert models.asked("Most partners use Java.")
    await runtime.close()
