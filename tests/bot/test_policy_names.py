import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.app.doctor.settings import BY_HAND, check_policy
from bot.settings.ids import names_in
from bot.settings.settings import Config, Settings


@pytest.mark.parametrize(
    ("setting", "pasted", "plain"),
    [
        ("admins", " U123 ", "U123"),
        ("admins", 123, "123"),
        ("admins", "<@U123>", "U123"),
        ("admins", "<@W123|ana>", "W123"),
        ("admins", "<@!123>", "123"),
        ("admins", "https://acme.slack.com/team/U123", "U123"),
        ("channels", "<#C123|eng>", "C123"),
        ("channels", "<#123>", "123"),
        ("channels", "https://acme.enterprise.slack.com/archives/C123/p456?thread_ts=1.2", "C123"),
        ("channels", "https://app.slack.com/client/T9/G123", "G123"),
        ("channels", "https://discord.com/channels/9/123/456", "123"),
        ("discord_servers", "https://ptb.discord.com/channels/9/123", "9"),
    ],
)
def test_what_is_pasted_is_a_plain_id(setting, pasted, plain):
    read = Config(policy={setting: [pasted]}).policy
    assert getattr(read, setting) == [plain] and names_in(read) == []


@pytest.mark.parametrize("entry", ["@ana", "Ursula", "@123", "<@&123>", "<!subteam^S1>", "C123", ""])
def test_a_name_stays_in_its_list_so_that_the_list_still_shuts_people_out(entry):
    read = Config(policy={"admins": [entry]}).policy
    assert read.admins == [entry] and [name.entry for name in names_in(read)] == [entry]


async def test_the_doctor_fails_on_each_name_and_offers_the_id(platform, monkeypatch):
    monkeypatch.setattr(Route, "BASE", Route.BASE)  # so that both are put back
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    platform.checks_its_answers = True
    team = await platform.new_team()
    await team.new_channel(["ana", "anabel"])
    room = {"slack": team.channel.lower(), "discord": "room"}[platform.name]
    settings = Settings(**{name.lower(): value for name, value in platform.env.items()})
    lists = {"admins": ["@Ana", "@nobody", "U1"], "channels": [f"#{room}"], "discord_servers": ["Test"]}
    settings._config = Config(policy=lists)

    ana, nobody, channel, server = found = [finding async for finding in check_policy(settings)]
    assert {finding.level for finding in found} == {"fail"} and '"@Ana"' in ana.text
    assert f'"{team.user_id("ana")}"' in ana.advice and team.user_id("anabel") not in ana.advice
    assert nobody.advice == BY_HAND["admins"] and f'"{team.channel}"' in channel.advice
    assert (f'"{team.id}"' in server.advice) == (platform.name == "discord")


async def test_serve_starts_says_so_and_gives_a_name_no_rights(deploy, slack, models):
    moot = await deploy(slack, models, config='[policy]\nadmins = ["@ana", "<@UADMIN>"]\n')
    await moot.serve()
    assert any('"error"' in line and "@ana" in line and "moot doctor" in line for line in moot.logs.splitlines())
    team = await slack.new_team()
    await (await team.moot("ana", "suggest", "on")).told("Only an admin")
    await (await team.moot("admin", "suggest", "on")).told("quietly offer")
