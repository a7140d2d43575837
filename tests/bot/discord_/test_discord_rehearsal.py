import asyncio
from dataclasses import replace

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.chat.rehearsal.samples import samples
from bot.discord import renderer
from bot.discord.doctor import DiscordRehearsal
from bot.settings.settings import Settings
from tests.standins import discord_permissions as may
from tests.standins.discord_rest import Problem
from tests.standins.loopback import until


@pytest.fixture
async def team(discord):
    return await discord.new_team()


@pytest.fixture
async def rehearsed(deploy, discord, team):
    moot = await deploy(discord)
    return lambda channel=team.channel: moot.run("doctor", "--rehearse", channel)


def left_over(discord):
    return [each for posted in discord.messages.values() for each in posted if each.author == "bot"]


def failures(ran):
    return [line for line in ran.out.splitlines() if line.startswith("✗ Discord")]


async def test_it_tries_each_kind_of_message_and_leaves_none(discord, team, rehearsed):
    theirs, _ = await team.say("ana", "Hello")
    ran = await rehearsed()
    assert ran.code == 0, ran.out + ran.err
    for done in (
        *samples().cards,
        *samples().replies,
        "read the thread back",
        "upload and download an export",
        "upload and download a PDF",
        f"{len(samples().forms)} forms",
    ):
        assert any(line.startswith("✓") and done in line for line in ran.out.splitlines()), done
    assert left_over(discord) == [] and discord.messages[team.channel] == [theirs]
    assert "an empty thread named Rehearsal is left" in ran.out and len(discord.archived) == 1


async def test_it_names_each_cause_and_cure_and_still_cleans_up(discord, team, rehearsed):
    await team.overwrite(deny=may.HISTORY | may.ATTACH, allow=may.MANAGE_THREADS)
    discord.fail_once("refuse", lambda message: message.text.startswith("Round 1"))
    ran = await rehearsed()
    assert ran.code == 1 and len(failures(ran)) == 8, ran.out + ran.err
    for told in (
        "the bot lacks Read Message History, Attach Files",
        "code 50035, BASE_TYPE_INVALID at /components/0",
        "Grant Read Message History",
        "cannot post a chart",
        "in this channel: Attach Files.",
        "✓ Discord: can delete what it posted",
    ):
        assert told in ran.out
    assert left_over(discord) == [] and list(discord.channels) == [team.channel]


async def test_a_post_whose_answer_was_lost_is_deleted_too(discord, rehearsed):
    discord.fail_once("lose the answer")
    assert failures(await rehearsed()) == ["✗ Discord: cannot post the mode choice: no answer came"]
    assert left_over(discord) == []


async def test_what_cannot_be_deleted_is_reported(discord, team, rehearsed):
    def keep(call):
        if call.method == "DELETE":
            raise Problem(503)

    await team.overwrite(deny=may.CREATE_THREADS)
    discord.before_call.append(keep)
    ran = await rehearsed()
    assert "in this channel: Create Public Threads." in ran.out and "by hand" in ran.out


async def test_a_wrong_channel_is_explained(team, rehearsed):
    assert "code 10003" in (await rehearsed("123")).out
    assert "is not a text channel" in (await rehearsed(await team.new_channel(kind=15))).out


async def test_it_cleans_up_when_it_is_cancelled(discord, team, monkeypatch):
    monkeypatch.setattr(Route, "BASE", Route.BASE)  # so that both are put back
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    settings = Settings(**{name.lower(): value for name, value in discord.env.items()})

    async def run():
        return [finding async for finding in DiscordRehearsal.run(settings, team.channel)]

    running = asyncio.create_task(run())
    await until(lambda: len(left_over(discord)) > 2)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert left_over(discord) == []


def test_a_form_over_a_limit_is_noticed():
    form = samples().forms["question"]
    assert renderer.over_limit(form) == ""
    assert renderer.over_limit(replace(form, fields=form.fields * 3)) == "1 to 5 fields"
