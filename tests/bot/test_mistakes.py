"""What an operator is told about mistaken settings and services that misbehave. All in this process."""

import asyncio
import os

import pytest
from aiohttp import web
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.app import doctor, server
from bot.chat.findings import Finding
from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError
from bot.slack import api
from tests.standins.loopback import Server
from tests.standins.slack import APP_TOKEN


class Impostor(Server):
    """Gives every request the same answer, or none."""

    def __init__(self, **answer):
        self.answer, self.requests = answer, 0

    def routes(self):
        return [web.route("*", "/{path:.*}", self._answer)]

    async def _answer(self, request):
        self.requests += 1
        return web.Response(**self.answer) if self.answer else await asyncio.Future()


@pytest.fixture
def load(tmp_path, monkeypatch, models):
    """Settings as an operator's folder gives them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Route, "BASE", Route.BASE)  # so that both are put back
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    for name in list(os.environ):
        if name.lower() in (*Settings.model_fields, "ssl_cert_file", "https_proxy", "http_proxy"):
            monkeypatch.delenv(name)

    def load(*stand_ins, config="", dotenv="", **env):
        values = {"MOOT_DATA_DIR": tmp_path / "data", "MOOT_SEARCH": "off", **models.env}
        for stand_in in stand_ins:
            values |= stand_in.env
        (tmp_path / ".env").write_text(dotenv + "".join(f"{name}={value}\n" for name, value in (values | env).items()))
        (tmp_path / "moot.toml").write_text(config)
        return Settings.load()

    return load


async def printed(findings):
    return "\n".join([f"{each.level}: {each.text} | {each.advice}" async for each in findings])


async def test_a_placeholder_for_a_key_is_named_wherever_it_would_be_used(load, slack, discord):
    names = ("OPENAI_API_KEY", "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "DISCORD_TOKEN")
    settings = load(slack, discord, **dict.fromkeys(names, "x-…"))
    said = await printed(doctor.examine(settings))
    assert all(f"fail: {name} holds '…'" in said for name in names) and "ok: anthropic:claude-test answers" in said
    assert "SLACK_BOT_TOKEN holds" in await printed(doctor.rehearse(settings, "C1"))
    with pytest.raises(SettingsError, match="DISCORD_TOKEN holds"):
        await server.serve(settings)
    with pytest.raises(SettingsError, match="OPENAI_API_KEY holds"):
        speakers.models(settings, print, ["openai:gpt-test"])
    with pytest.raises(SettingsError, match="BRAVE_API_KEY holds"):
        speakers.search_provider(load(MOOT_SEARCH="brave", BRAVE_API_KEY="…"))


@pytest.mark.parametrize("status", [200, 404])
@pytest.mark.parametrize("kind", ["text/plain", "text/html"])
async def test_an_address_that_leads_to_a_page_is_named(load, slack, discord, status, kind):
    async with Impostor(status=status, text="Not here", content_type=kind) as page:
        settings = load(slack, discord, SLACK_API_URL=page.url, DISCORD_API_URL=page.url, SLACK_APP_TOKEN=APP_TOKEN)
        for platform in doctor.platforms.configured(settings).values():
            said = await printed(platform.examine())
            assert f"{type(platform).__name__.upper()}_API_URL" in said and "ok:" not in said
        assert "SLACK_API_URL" in await printed(doctor.rehearse(settings, "C1"))


async def test_a_bot_token_alone_is_not_said_to_take_requests(load, slack):
    said = await printed(doctor.examine(load(slack, SLACK_SIGNING_SECRET="")))
    assert "fail: Slack needs SLACK_APP_TOKEN" in said and "/slack/events" not in said


async def test_no_check_ends_another(load, slack, discord, monkeypatch):
    async def broken(settings):
        yield Finding("ok", "It began")
        raise KeyError("a secret")

    monkeypatch.setattr(doctor.storage, "check", broken)
    monkeypatch.setattr(doctor, "PATIENCE", 0.2)
    async with Impostor() as silent:
        settings = load(slack, discord, SLACK_API_URL=silent.url, DISCORD_API_URL=silent.url, MOOT_MODELS="nobody")
        said = await printed(doctor.examine(settings))
    assert "Redis could not be checked (KeyError" in said and "a secret" not in said
    assert "Slack gave no answer" in said and "Discord gave no answer" in said and "Web search: off" in said


async def test_a_rehearsal_stops_at_the_first_silence(load, slack, monkeypatch):
    monkeypatch.setattr(api, "SILENCE", 0.5)
    async with Impostor() as silent:
        said = await printed(doctor.rehearse(load(slack, SLACK_API_URL=silent.url), "C1"))
    failure, summary = said.splitlines()
    assert "Slack gave no answer" in failure and "stops here" in failure and "The rehearsal failed" in summary


async def test_a_silence_in_the_middle_stops_it_too_and_it_tidies_up(load, slack, monkeypatch):
    async def unanswered(self, *arguments, **options):
        raise TimeoutError

    monkeypatch.setattr(api.Client, "chat_update", unanswered)
    channel = (await slack.new_team()).channel
    *_, failure, tidied, _ = (await printed(doctor.rehearse(load(slack), channel))).splitlines()
    assert "stops here" in failure and "can delete" in tidied and slack.messages[channel] == []
    assert slack.calls["chat.postMessage"] == 1


async def test_a_rehearsal_in_a_wrong_channel_stops_at_once(load, slack):
    private = await (await slack.new_team()).new_channel(["ana"], bot_may_post=False)
    failure, summary = (await printed(doctor.rehearse(load(slack), private))).splitlines()
    assert "Check the channel's id" in failure and "steps that worked: 0, warnings: 0, failures: 1" in summary


async def test_both_sockets_are_opened(load, slack, discord):
    chats = doctor.platforms.configured(load(slack, discord, SLACK_APP_TOKEN=APP_TOKEN))
    assert "ok: Slack: Socket Mode can connect" in await printed(chats["slack"].examine()) and not slack.tickets
    assert "ok: Discord: the gateway answers" in await printed(chats["discord"].examine())
    assert discord.connections == 0  # no session, so no events

    slack.takes_sockets = discord.reachable = False
    said = await printed(chats["slack"].examine())
    assert "Socket Mode cannot connect: the answer was HTTP 503" in said and "ticket" not in said
    assert "gateway cannot be opened: the answer was HTTP 502" in await printed(chats["discord"].examine())


async def test_what_can_never_match_is_warned_of_with_the_nearest(load):
    config = """
        [policy]
        models = ["gpt-test", "anthropic:claude-test"]
        requests_per_minute = { opnai = 5, anthropic = 5 }
        [models."openai:gpt-tset"]
        [models."openai:gpt-test"]
    """
    dotenv = "# Tokens\n\nEDITOR: hunter2\nPAGER:hunter2\nDISCORD_BOT_TOKEN=hunter2\nEDITOR=vi\n"
    said = await printed(doctor.settings.check_spelling(load(config=config, dotenv=dotenv)))
    assert said.splitlines() == [
        "warn: .env: line 3 cannot be read, and is ignored | Write it as NAME=value.",
        "warn: .env: line 4 cannot be read, and is ignored | Write it as NAME=value.",
        "warn: .env: DISCORD_BOT_TOKEN is not a setting | Did you mean DISCORD_TOKEN?",
        'warn: moot.toml: "gpt-test" in [policy] models matches no model in use | The nearest is "openai:gpt-test".',
        'warn: moot.toml: "openai:gpt-tset" in [models] matches no model in use | The nearest is "openai:gpt-test".',
        'warn: moot.toml: "opnai" in [policy] requests_per_minute matches no provider in use'
        ' | The nearest is "openai".',
    ]


def test_every_mistake_in_moot_toml_is_listed(load):
    with pytest.raises(SettingsError) as raised:
        load(config="colour = 1\n[policy]\nadmin = []\ndaily_usd = -1")
    assert {line.split(": ")[1] for line in str(raised.value).splitlines()} == {
        "colour",
        "policy.admin",
        "policy.daily_usd",
    }


async def test_a_models_failure_names_its_variable_or_its_address(load, models):
    config = f'[endpoints.own]\nbase_url = "{models.url}/v1"\napi_key_env = "OWN_KEY"'
    models.rule(lambda call: call.model == "claude-test", status=500, headers={"Retry-After": "60"})
    names = "own:gpt-test,openai:gpt-test,anthropic:claude-test"
    said = await printed(doctor.models.check(load(config=config, MOOT_MODELS=names, OPENAI_API_KEY="wrong")))
    unset, refused, failing = said.splitlines()
    assert "OWN_KEY is not set" in unset and "The key is in OPENAI_API_KEY" in refused
    assert "kept failing" in failing and f"It is at {models.url}. Check" in failing


def test_a_base_url_that_is_no_address_is_named_before_any_call(load):
    with pytest.raises(SettingsError, match="base URL of openai is no address: Invalid port"):
        speakers.models(load(OPENAI_BASE_URL="http://127.0.0.1:bad/v1"), print, ["openai:gpt-test"])
