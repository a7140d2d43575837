"""An unknown workspace spends nothing until the operator admits it."""

from functools import partial

import aiohttp
import pytest
from redis.exceptions import ConnectionError
from yarl import URL

from bot.chat.router import Router
from engine.record.options import Person
from engine.text.words import Refusal
from jobs.service import Actor, Installed
from jobs.storage.export_file import read_export
from tests.standins.loopback import until
from tests.standins.slack_team import OWN_TEAM, SlackTeam

QUESTION = "REST or GraphQL for our public API?"
OAUTH = {"SLACK_CLIENT_ID": "1.2", "SLACK_CLIENT_SECRET": "s"}


async def install(moot, team):
    base = f"http://127.0.0.1:{moot.port}/slack"
    async with aiohttp.ClientSession() as browser:
        async with browser.get(f"{base}/install", allow_redirects=False) as redirect:
            state = URL(redirect.headers["Location"]).query["state"]
            cookie = {"Cookie": redirect.headers["Set-Cookie"].split(";")[0]}
        async with browser.get(f"{base}/oauth_redirect?code={team.id}&state={state}", headers=cookie) as done:
            assert done.status == 200


async def admitted(service, *workspaces):
    found = []
    for workspace in workspaces:
        try:
            await service.access.require_admitted(Actor(workspace, Person(id="ana")))
            found.append(workspace)
        except Refusal as refusal:
            assert f"`moot admit {workspace}`" in str(refusal)
    return found


async def test_a_slack_workspace_waits_unless_it_installed_first_or_is_the_bot_tokens(deploy, slack, models):
    moot = await deploy(slack, models, **OAUTH)
    await moot.serve()
    first, unknown = await slack.new_team(), await slack.new_team()
    own = slack.teams[OWN_TEAM] = SlackTeam(slack, OWN_TEAM)
    own.channel = await own.new_channel()
    for team in (first, unknown, own):
        await install(moot, team)
    assert (await moot.run("admit")).out == f"{unknown.workspace}\n"
    for team in (first, own):
        await team.ask("ana", QUESTION)

    said, _ = await unknown.say("eve", QUESTION)
    for request in (
        await unknown.debate("eve", QUESTION, mode="quick"),
        await unknown.debate("eve", ""),
        await unknown.moot("eve", "suggest", "on"),
        await unknown.debate_this("eve", said),
    ):
        await request.told(f"moot admit {unknown.workspace}")
    await unknown.say("eve", f"{QUESTION} --mode quick", channel=unknown.dm("eve"))
    await until(lambda: any("moot admit" in each.text for each in unknown.direct("eve")))
    assert models.calls == [] and unknown.cards() == []

    assert (await moot.run("admit", unknown.id)).out == f"{unknown.workspace} is admitted.\n"
    await unknown.ask("eve", QUESTION)
    assert "No workspace waits" in (await moot.run("admit")).err


async def test_a_workspace_that_is_shut_out_spends_nothing_more_though_it_has_debates(deploy, platform, models):
    moot = await deploy(platform, models)
    await moot.serve()
    team = await platform.new_team()
    unstarted, card = await team.ask("ana", "Tabs or spaces?"), await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "What do we decide?")
    spent = len(models.calls)

    assert "is shut out" in (await moot.run("admit", "--revoke", team.workspace)).out
    await (await team.click("ana", unstarted, "Quick answer")).told("moot admit")
    await (await team.debate("ana", QUESTION, mode="quick")).told("moot admit")
    assert len(models.calls) == spent and (await moot.run("admit")).out == ""


async def test_a_mention_that_is_delivered_again_is_refused_once(service):
    mention = partial(Router(service, None).mention, Actor("slack:T2", Person(id="eve"), request="Ev1"), QUESTION)
    refusal = await mention(None, None, None)
    assert "moot admit slack:T2" in refusal.parts[0].text
    assert await mention(None, None, None) is None


async def test_a_request_is_still_new_if_the_answer_to_noting_it_was_lost(runtime, monkeypatch):
    await runtime.redis.ping()  # so that the next answer is not a handshake's
    connection = runtime.redis.connection_pool.connection_class
    read = connection.read_response
    lost = []

    async def lose_the_first(*arguments, **more):
        answer = await read(*arguments, **more)
        if not lost:
            lost.append(answer)
            raise ConnectionError
        return answer

    monkeypatch.setattr(connection, "read_response", lose_the_first)
    assert await runtime.workspaces.first_sight("slack:T1", "Ev1")
    assert lost == ["OK"]
    assert not await runtime.workspaces.first_sight("slack:T1", "Ev1")


async def test_admit_says_what_is_wrong_with_a_name_and_then_changes_nothing(terminal):
    ran = await terminal.run("admit", "slack:T1", "Acme")
    assert ran.code == 2 and "“Acme” is not a workspace's id" in ran.err
    assert "check the id" in (await terminal.run("admit", "slack:T1")).err


async def test_a_workspace_with_debates_stays_admitted_once_they_are_deleted(runtime, service, begin):
    debate = await begin()
    assert await admitted(service, "slack:T1", "slack:T2") == ["slack:T1"]
    await runtime.delete("slack:T1", debate.id)
    assert await admitted(service, "slack:T1") == ["slack:T1"]


@pytest.mark.parametrize(("earlier", "expected"), [(["slack:T1"], ["slack:T1"]), (["slack:T1", "slack:T2"], [])])
async def test_after_an_upgrade_the_next_to_install_is_not_the_first(runtime, service, earlier, expected):
    for workspace in earlier:
        await runtime.workspaces.keep_installation(workspace, Installed(token="xoxb").model_dump_json())
    await service.access.installations.save("slack:T3", Installed(token="xoxb"))
    assert await admitted(service, *earlier, "slack:T3") == expected


async def test_uninstalling_ends_a_wait_and_gives_nobody_the_first_place(service):
    for workspace in ("slack:T1", "slack:T2"):
        await service.access.installations.save(workspace, Installed(token="xoxb"), "Acme\n\x1bLtd")
    assert await service.access.waiting() == {"slack:T2": "Acme Ltd"}
    for workspace in ("slack:T1", "slack:T2"):
        await service.access.installations.remove(workspace)
    assert await service.access.waiting() == {}
    await service.access.installations.save("slack:T2", Installed(token="xoxb"))
    assert await admitted(service, "slack:T1", "slack:T2") == ["slack:T1"]


async def test_an_export_keeps_who_is_admitted_shut_out_and_waiting(runtime, service, begin):
    await begin()
    await service.access.set_status(["slack:T1"], "revoked")
    await service.access.set_status(["2"], "admitted")
    assert await admitted(service, "discord:3") == []
    lines = [line async for line in service.backup.export(pytest.fail)]
    await runtime.redis.flushall()

    await service.backup.restore(read_export(lines))
    assert list(await service.access.waiting()) == ["discord:3"]
    await service.access.installations.save("slack:T4", Installed(token="xoxb"))
    assert await admitted(service, "slack:T1", "discord:2", "discord:3", "slack:T4") == ["discord:2"]
