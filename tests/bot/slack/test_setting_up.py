import json
from pathlib import Path

import aiohttp
import pytest
from yarl import URL

from bot.slack.manifest import manifest
from tests.standins.loopback import until
from tests.standins.slack import APP_TOKEN
from tests.standins.slack_spec import needs_specs

QUESTION = "REST or GraphQL for our public API?"


async def test_a_bad_signature_is_refused_and_the_home_tab_shows_what_awaits_me(deploy, slack, models):
    await (await deploy(slack, models)).serve()
    team = await slack.new_team()
    command = {"command": "/debate", "text": QUESTION, "team_id": team.id, "channel_id": team.channel, "user_id": "U1"}
    assert await slack.deliver("slash_commands", command, secret="wrong") == 401
    async with slack.session.post(slack.events_url, data="{") as unsigned:
        assert unsigned.status == 401

    slack.refuse("conversations.replies", "missing_scope")  # where reading back is refused, a lost post is made again
    slack.fail_once("lose the answer", lambda message: "Brief" in message.text)
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "Verdict")
    assert team.headings(card)[:3] == ["Brief", "Brief", "Round 1: Blind answers"] and team.cards() == [card]
    await team.event({"type": "app_home_opened", "tab": "home", "user": team.user_id("bo"), "channel": "D1"})
    assert f"Awaiting your vote\n• {QUESTION}" in (await until(lambda: slack.homes))[team.user_id("bo")].text


async def test_socket_mode_works_while_discord_is_down(deploy, slack, discord, models):
    moot = await deploy(
        slack, discord, models, SLACK_APP_TOKEN=APP_TOKEN, SLACK_SIGNING_SECRET="", DISCORD_TOKEN="revoked"
    )
    await moot.serve()
    assert await moot.health() == {"redis": True, "slack": True, "discord": False}
    card = await (team := await slack.new_team()).ask("ana", QUESTION)
    await team.click("ana", card, "Quick answer")
    await (await team.click("bo", await team.sees(card, "What do we decide?"), "REST")).told("Your vote")
    assert slack.acks


async def test_health_fails_while_socket_mode_is_cut_off_for_good(deploy, slack, models):
    moot = await deploy(slack, models, SLACK_APP_TOKEN=APP_TOKEN)
    await moot.serve()
    slack.app_token = "xapp-another"
    await slack.socket.close()
    await until(lambda: slack.calls["apps.connections.open"] >= 2)
    assert not await moot.health()
    await until(lambda: "slack is down" in moot.logs, 60)
    assert not await moot.health()


async def test_socket_mode_comes_back_though_its_address_is_spent(deploy, slack, models):
    moot = await deploy(slack, models, SLACK_APP_TOKEN=APP_TOKEN)
    await moot.serve()
    slack.takes_sockets = False
    await slack.socket.close()
    await until(lambda: slack.calls["apps.connections.open"] >= 2 and not slack.tickets)
    assert not await moot.health()

    slack.takes_sockets = True
    assert await until(moot.health, 90) == {"redis": True, "slack": True}
    await (await (await slack.new_team()).debate("ana", "help")).told("--mode")
    assert slack.acks and "slack is down" not in moot.logs  # a fresh address was enough


async def test_empty_oauth_settings_leave_the_bot_token_in_use(deploy, slack, models):
    await (await deploy(slack, models, SLACK_CLIENT_ID="", SLACK_CLIENT_SECRET="")).serve()
    assert QUESTION in (await (await slack.new_team()).ask("ana", QUESTION)).text


async def test_workspaces_install_through_oauth_and_uninstalling_removes_the_token(deploy, redis, slack, models):
    moot = await deploy(
        slack, models, REDIS_URL=redis.url, SLACK_BOT_TOKEN="", SLACK_CLIENT_ID="1.2", SLACK_CLIENT_SECRET="s"
    )
    await moot.start()
    teams, base = [await slack.new_team() for _ in range(2)], f"http://127.0.0.1:{moot.port}/slack"
    async with aiohttp.ClientSession() as browser:
        for team in teams:
            async with browser.get(f"{base}/install", allow_redirects=False) as redirect:
                state, cookie = (
                    URL(redirect.headers["Location"]).query["state"],
                    redirect.headers["Set-Cookie"].split(";")[0],
                )
            for status in (200, 401):  # a state is good once
                async with browser.get(
                    f"{base}/oauth_redirect?code={team.id}&state={state}", headers={"Cookie": cookie}
                ) as done:
                    assert done.status == status
    await moot.run("admit", teams[1].workspace)
    for team in teams:  # the stand-in refuses one workspace's token in the other's channels
        await team.sees(await team.ask("ana", QUESTION, mode="quick"), "Verdict")

    assert "xoxb" not in (await moot.run("export")).out
    await teams[0].event({"type": "app_uninstalled"})

    async def one_left():
        return await redis.client.keys("moot:*:installation") == [f"moot:{teams[1].workspace}:installation"]

    await until(one_left)


@pytest.mark.parametrize("oauth", [False, True])
async def test_over_http_the_request_url_is_verified_and_then_events_arrive(deploy, slack, models, oauth):
    slack.install(manifest("https://moot.example"))
    not_installed = {"SLACK_BOT_TOKEN": "", "SLACK_CLIENT_ID": "1.2", "SLACK_CLIENT_SECRET": "s"}
    moot = await deploy(slack, models, **(not_installed if oauth else {}))
    await moot.serve()
    team = await slack.new_team()
    home = {"type": "app_home_opened", "tab": "home", "user": team.user_id("bo"), "channel": "D1"}
    assert await slack.deliver("events_api", {"event": home}) is None
    assert not await slack.verify_request_url(secret="wrong")
    assert await slack.verify_request_url()
    assert "Event Subscriptions" in (await moot.run("doctor")).out
    if not oauth:
        await team.event(home)
        await until(lambda: slack.homes)


async def test_the_manifest_has_the_address_and_the_docs_give_each_scope_a_reason(terminal):
    app = json.loads((await terminal.run("manifest", "--url", "https://moot.example/")).out)
    assert app["settings"]["interactivity"]["request_url"] == "https://moot.example/slack/events"
    docs = (Path(__file__).parents[3] / "docs/setup.md").read_text()
    assert all(f"`{scope}`" in docs for scope in app["oauth_config"]["scopes"]["bot"])


@needs_specs
async def test_the_manifest_asks_for_every_scope_that_moot_uses_and_no_other(deploy, slack, models):
    moot = await deploy(slack, models)
    slack.install((await moot.run("manifest")).json)
    await moot.serve()
    team = await slack.new_team()

    # A mention with a file. The answer to a direct message is lost.
    answers = models.hold(lambda call: call.asks_for("headline"))
    _, request = await team.say("ana", f"{team.at('moot')} {QUESTION} --mode quick", {"survey.md": b"Most use REST."})
    await team.click("ana", await request.told("survey.md"), "Send and debate")
    (card,) = await until(team.cards)
    await (await team.click("bo", card, "Follow")).told()
    slack.fail_once("lose the answer", lambda message: message.channel.startswith("D"))
    answers.gate.set()
    verdict = await team.sees(card, "Verdict")
    await (await team.click("ana", verdict, "Data (JSON)")).file()
    await team.tell("bo", card, "We are three now.")

    # A lost answer in a private channel, and a search over both channels from a third.
    slack.fail_once("lose the answer", lambda message: "Brief" in message.text)
    await team.sees(await team.ask("ana", QUESTION, await team.new_channel(["ana"]), mode="quick"), "Verdict")
    await (await team.moot("ana", "search", "GraphQL", await team.new_channel())).told(QUESTION)

    # A public channel that the bot cannot join.
    slack.refuse("conversations.join", "too_many_members")
    await team.ask("ana", QUESTION, await team.new_channel(), voters=await team.new_group("eng", ["bo"]))

    await until(lambda: slack.scopes_needed >= slack.scopes, explain=lambda: slack.scopes - slack.scopes_needed)
    assert slack.scopes_needed == slack.scopes


async def test_doctor_tries_everything_and_says_how_to_fix_it(deploy, slack, discord, models):
    moot = await deploy(slack, discord, models)
    await (await slack.new_team()).new_channel(["ana"])
    well = await moot.run("doctor")
    assert well.code == 0 and "can read its posts back" in well.out and "oauth2/authorize?client_id=" in well.out

    slack.scopes.remove("chat:write")
    ill = await moot.run(
        "doctor", OPENAI_API_KEY="wrong", DISCORD_TOKEN="wrong", REDIS_URL="redis://:hunter2@127.0.0.1:1"
    )
    assert ill.code == 1 and "hunter2" not in ill.out
    assert all(
        text in ill.out
        for text in ("Check REDIS_URL", "Set a valid key", "missing scopes chat:write", "Reset the token")
    )
