import time

import pytest

from bot.discord.publisher import DiscordPublisher
from jobs.service import Blocked, Place, Rejected, Throttled
from tests.standins import discord_permissions as may
from tests.standins.discord_payloads import PRIVATE_THREAD
from tests.standins.discord_rest import Problem

QUESTION = "REST or GraphQL for our public API?"
SHORT, LONG = {"markdown": "Hello"}, {"plain": "Hello " * 500}


def refuse(discord, ending, problem, when=lambda call: True):
    def hook(call):
        if call.route.endswith(ending) and when(call):
            raise problem

    discord.before_call[:] = [hook]


@pytest.mark.parametrize(
    ("denied", "body", "named"),
    [
        (may.VIEW, SHORT, "View Channel"),
        (may.SEND_IN_THREADS, SHORT, "Send Messages in Threads"),
        (may.ATTACH, LONG, "Attach Files"),
        (may.ATTACH | may.SEND, LONG, "Attach Files"),
    ],
)
async def test_only_the_permission_that_is_missing_is_named(discord, publisher, denied, body, named):
    team = await discord.new_team()
    thread = discord.add_thread(team.channel, discord.snowflake(), "talk")["id"]
    await team.overwrite(deny=denied)
    with pytest.raises(Blocked) as blocked:
        await publisher.send(Place(team.workspace, team.channel, thread), "label", body)
    assert blocked.value.values == {"permissions": named}


@pytest.mark.parametrize(
    ("problem", "meaning", "told"),
    [
        (Problem(400, 50035, at=("components", 0)), Rejected, "Invalid Form Body, code 50035, .* at /components/0"),
        (Problem(400, 200000), Rejected, "automatic moderation"),
        (Problem(403, 240000), Rejected, "240000"),
        (Problem(403, 160005), Blocked, "blocked.archived"),
        (Problem(400, 50083), Blocked, "blocked.archived"),
        (Problem(403, 40004), Blocked, "blocked.discord_refused"),
    ],
)
async def test_a_refusal_is_classed_by_its_code_and_logged(discord, publisher, caplog, problem, meaning, told):
    team = await discord.new_team()
    refuse(discord, "/messages", problem)
    with pytest.raises(meaning, match=told):
        await publisher.send(Place(team.workspace, team.channel), "label", SHORT)
    assert f"POST /channels/{team.channel}/messages: status {problem.status}, code {problem.code}" in caplog.text


async def test_a_refused_token_is_not_tried_for_every_post(discord, client):
    team = await discord.new_team()
    publisher = DiscordPublisher(None, client, "unused")
    refuse(discord, "/messages", Problem(401))
    for _ in range(3):
        with pytest.raises(Blocked, match=r"blocked\.token"):
            await publisher.send(Place(team.workspace, team.channel), "label", SHORT)
    assert len(discord.called("POST", "/messages")) == 1


async def test_reading_back_goes_on_where_a_rate_limit_stopped_it(discord, publisher):
    team, began = await discord.new_team(), time.time()
    place = Place(team.workspace, team.channel)
    chatter = [(await team.say("bo", "Hello"))[0] for _ in range(130)]
    posted = await publisher.send(place, "label", SHORT)
    refuse(discord, "/messages", Problem(429, wait=45), lambda call: call.query["after"] == chatter[99].id)
    with pytest.raises(Throttled) as stopped:
        await publisher.find(place, "label", began)
    assert stopped.value.seconds == 45

    discord.before_call.clear()
    discord.calls.clear()
    assert await publisher.find(place, "label", began, stopped.value.bookmark) == posted
    assert [call.query["after"] for call in discord.calls] == [chatter[99].id]


async def test_a_refused_reply_is_logged_and_falls_back_or_is_explained(deploy, discord, models):
    moot = await deploy(discord, models)
    await moot.serve()
    team = await discord.new_team()
    verdict = await team.sees(await team.ask("ana", QUESTION, mode="quick"), "Verdict")

    fault = Problem(400, 50035, at=("components", 0, "content"))
    refuse(discord, "{webhook_token}", fault, lambda call: call.body["components"][0]["type"] == 17)
    await (await team.moot("ana", "help")).told("/debate")
    assert "/{token}: status 400, code 50035, BASE_TYPE_INVALID at /components/0/content" in moot.logs
    assert "secret-" not in moot.logs and "quotes what was sent" not in moot.logs

    refuse(discord, "{webhook_token}", Problem(413, 40005), lambda call: call.files)
    await (await team.click("ana", verdict, "Decision record")).told("it is too large")
    refuse(discord, "/callback", fault, lambda call: call.body["type"] == 9)
    await (await team.debate("ana", "")).told("with error 50035")


async def test_a_busy_discord_is_never_taken_for_a_channel_out_of_sight(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    private = discord.add_thread(team.channel, discord.snowflake(), "ours", kind=PRIVATE_THREAD)["id"]
    discord.thread_members[private].add(team.user_id("ana"))
    await team.ask("ana", QUESTION, private)

    async def search(user):
        return (await (await team.moot(user, "search", "GraphQL")).told()).text

    nothing = await search("bo")
    assert QUESTION in await search("ana") and QUESTION not in nothing
    for problem in (Problem(503), Problem(429, wait=45)):
        refuse(discord, "/thread-members/{user_id}", problem)
        told = await search("ana")
        assert told != nothing and QUESTION not in told
