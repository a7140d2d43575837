import asyncio

import pytest

from bot.discord.access import Members
from engine.text.words import Refusal
from tests.standins.discord_gateway import PRIVILEGED
from tests.standins.discord_payloads import ACCEPTED, INVITED, OWNER
from tests.standins.discord_rest import Problem
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
REFUSED = "only for the team that runs it"
ADMINISTRATOR, MANAGE_SERVER = 1 << 3, 1 << 5
MEMBER = "/members/{user_id}"


def outage(call):
    if call.route.endswith(MEMBER):
        raise Problem(503)


async def give(team, user, permissions):
    await team.new_group("staff", [user])
    role = team.roles()[-1]
    role["permissions"] = str(permissions)
    await team.platform.dispatch("GUILD_ROLE_UPDATE", {"guild_id": team.id, "role": role})


async def test_a_server_that_the_owner_merely_belongs_to_waits_until_it_is_admitted(deploy, discord, models):
    joined, managed = [await discord.new_team(ours=False) for _ in range(2)]
    discord.developers = {team.user_id("dev"): ACCEPTED for team in (joined, managed)}
    await give(managed, "dev", MANAGE_SERVER)
    moot = await deploy(discord, models)
    await moot.serve()
    await managed.ask("ana", QUESTION)
    await (await joined.debate("eve", QUESTION, mode="quick")).told(f"moot admit {joined.workspace}")
    await (await joined.debate("eve", QUESTION, joined.dm("eve"), mode="quick")).told(REFUSED)
    assert models.calls == [] and (await moot.run("admit")).out == f"{joined.workspace}  Test\n"

    await moot.run("admit", joined.workspace)
    await joined.ask("eve", QUESTION)
    await joined.ask("eve", QUESTION, joined.dm("eve"))


async def test_another_server_and_a_stranger_are_refused_on_every_way_in(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    await discord.new_team()
    other = await discord.new_team(ours=False)
    for place in (other.channel, other.dm("eve")):
        said, _ = await other.say("eve", QUESTION, channel=place)
        for request in (
            await other.debate("eve", QUESTION, place, mode="quick"),
            await other.debate("eve", "", place),
            await other.moot("eve", "list", channel=place),
            await other.moot("eve", "suggest", "on", place),
            await other.debate_this("eve", said),
            await other.press("eve", said, {"custom_id": "moot:new", "component_type": 2}),
        ):
            assert (f"moot admit {other.workspace}" in (await request.told(REFUSED)).text) == (place == other.channel)
            assert request.form is None
        await other.say("eve", f"{other.at('moot')} {QUESTION} --mode quick", channel=place)
    await until(lambda: sum(REFUSED in each.text for each in other.direct("eve")) == 3)
    assert models.calls == [] and other.cards() == [] and not discord.intents & PRIVILEGED
    assert sum(each.ids == {"guild_id": other.id, "user_id": OWNER["id"]} for each in discord.calls) == 1


async def test_nothing_is_read_or_stored_for_a_server_that_waits(deploy, redis, discord, models):
    moot = await deploy(discord, models, REDIS_URL=redis.url)
    await moot.serve()
    other = await discord.new_team(ours=False)
    await (await other.debate("eve", QUESTION)).told(REFUSED)  # it joins those that wait
    linked, _ = await other.say("eve", "We are three.")
    question = f"{QUESTION} https://discord.com/channels/{other.id}/{other.channel}/{linked.id}"
    said, _ = await other.say("eve", question)
    await (await other.debate_this("eve", said)).told(REFUSED)
    await (await other.debate("eve", question)).told(REFUSED)
    mention, _ = await other.say("eve", f"{other.at('moot')} {question}")
    await until(lambda: other.direct("eve"))
    assert discord.called("GET", "/messages/{message_id}") == [] and models.calls == []
    (key,) = await redis.client.keys(f"*{other.id}*")  # it expires, and keeps a refusal from being repeated
    assert key.endswith(f":seen:discord:{mention.id}") and await redis.client.ttl(key) > 0

    await moot.run("admit", other.workspace)
    await other.say("eve", f"{other.at('moot')} {question}")
    await until(lambda: discord.called("GET", "/messages/{message_id}"))
    assert await redis.client.keys("*seen*")


async def test_a_server_is_allowed_by_its_team_its_debates_or_the_list(deploy, redis, discord, models):
    listed, joined, invited = [await discord.new_team(ours=False) for _ in range(3)]
    discord.developers = {joined.user_id("dev"): ACCEPTED, invited.user_id("guest"): INVITED}
    await give(joined, "dev", ADMINISTRATOR)
    await give(invited, "guest", ADMINISTRATOR)
    config = f"[policy]\ndiscord_servers = [{listed.id}]"
    moot = await deploy(discord, models, config=config, REDIS_URL=redis.url)
    serving = await moot.serve()
    for team in (listed, joined):
        await team.ask("ana", QUESTION)
    await (await invited.debate("ana", QUESTION)).told(REFUSED)

    await moot.stop(serving)
    joined.leave("dev")
    await moot.serve()
    await joined.ask("bo", QUESTION)
    await joined.ask("bo", QUESTION, joined.dm("bo"))
    joined.leave("cy")
    await (await joined.debate("cy", QUESTION, joined.dm("cy"))).told(REFUSED)


async def test_outsiders_can_be_allowed_and_all_direct_messages_share_one_budget(deploy, discord, models):
    await (await deploy(discord, models, config="[policy]\nallow_outsiders = true\ndaily_tokens = 1")).serve()
    other = await discord.new_team(ours=False)
    await other.shows(await other.ask("eve", QUESTION, other.dm("eve"), mode="quick"), "stopped")
    spent = len(models.calls)
    await other.shows(await other.ask("flo", QUESTION, other.dm("flo"), mode="quick"), "stopped")
    assert len(models.calls) == spent > 0

    await other.shows(await other.ask("eve", QUESTION, mode="quick"), "stopped")
    assert len(models.calls) > spent


async def test_a_slow_or_failing_check_is_acknowledged_and_lets_nobody_in(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    discord.before_call.append(outage)
    assert QUESTION in (await (await team.debate("ana", QUESTION)).told("Discord is busy")).text

    answering = asyncio.Event()
    discord.before_call[:] = [lambda call: answering.wait() if call.route.endswith(MEMBER) else None]
    request = await team.debate("ana", "")  # it returns once it is acknowledged
    answering.set()
    reply = await request.told("open the form")
    await team.fill("ana", reply, next(iter(reply.buttons)), question=QUESTION)
    await until(team.cards)


async def test_an_answer_is_shared_and_expires_and_a_failure_is_not_kept(discord, client):
    team, members = await discord.new_team(), Members(client, remember=0.2)
    ana = team.user_id("ana")
    discord.before_call.append(outage)
    with pytest.raises(Refusal, match="Discord is busy"):
        await members.is_in(team.workspace, ana)
    discord.before_call.clear()
    assert await asyncio.gather(*(members.is_in(team.workspace, ana) for _ in range(5))) == [True] * 5
    assert len(discord.called("GET", MEMBER)) == 2

    async def has_left():
        return not await members.is_in(team.workspace, ana)

    team.leave("ana")
    await until(has_left)


async def test_the_doctor_warns_of_a_bot_that_anyone_may_use_and_of_an_endpoint(deploy, discord, models):
    moot = await deploy(discord, models)
    printed = (await moot.run("doctor")).out
    assert "✓ Discord: signed in" in printed and "is public" not in printed and "Endpoint" not in printed
    (moot.folder / "moot.toml").write_text("[policy]\nallow_outsiders = true")
    discord.application = {"interactions_endpoint_url": "https://example.com/interactions"}
    printed = (await moot.run("doctor")).out
    assert "! Discord: the bot is public" in printed and "! Discord: an Interactions Endpoint URL is set" in printed
