"""What the doctor says of scopes, permissions and intents that Moot can do without."""

import re

from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.discord import doctor as discord_doctor
from bot.settings.settings import Settings
from bot.slack import doctor as slack_doctor
from bot.slack.manifest import NEEDED, SCOPES
from tests.standins import discord_permissions as may
from tests.standins.discord_payloads import SERVER_MEMBERS

ADD_REACTIONS, ADMINISTRATOR, MESSAGE_CONTENT = 1 << 6, 1 << 3, 1 << 19


def settings_for(platform):
    return Settings(**{name.lower(): value for name, value in platform.env.items()})


async def test_each_missing_slack_scope_is_a_warning_that_says_what_it_would_add(slack):
    slack.scopes = set(NEEDED)
    found = [finding async for finding in slack_doctor.check(settings_for(slack))]
    warned = re.findall(r"scope (\S+) would add \w", " ".join(each.text for each in found))
    assert set(warned) == {*SCOPES, "reactions:write"} - set(NEEDED) and "fail" not in {each.level for each in found}
    assert any("channels:history" in each.text and "searching history" in each.text for each in found)

    slack.scopes |= set(warned)
    assert not [each async for each in slack_doctor.check(settings_for(slack)) if "scope" in each.text]


async def test_so_is_each_discord_permission_and_intent(discord, monkeypatch):
    monkeypatch.setattr(Route, "BASE", Route.BASE)  # so that both are put back
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    team, settings = await discord.new_team(), settings_for(discord)
    discord.application = {"bot_public": False}
    team.roles_of = lambda user: {team.id: may.VIEW | may.SEND | may.HISTORY}
    signed_in, *found, gateway = [finding async for finding in discord_doctor.check(settings)]
    assert gateway.level == "ok"
    assert int(re.search(r"permissions=(\d+)", signed_in.advice)[1]) & ADD_REACTIONS
    assert {each.level for each in found} == {"warn"} and "searching history" in found[0].text
    assert [re.search("optional (.+) would add", each.text)[1] for each in found] == [
        *("Message Content intent", "Server Members intent", "permission Attach Files", "permission Add Reactions")
    ]

    discord.application["flags"] = SERVER_MEMBERS | MESSAGE_CONTENT
    settings.config.discord_message_content = True
    team.roles_of = lambda user: {team.id: ADMINISTRATOR}
    assert [finding.level async for finding in discord_doctor.check(settings)] == ["ok", "ok"]
