"""Moot in a folder that may be another app's, and the addresses at which it listens."""

import os

import pytest

from bot.settings.settings import Settings, SettingsError
from tests.standins.loopback import free_port
from tests.standins.models import Models
from tests.standins.slack import APP_TOKEN

REDIS = "redis://127.0.0.1:1"
GATEWAY = "http://127.0.0.1:2/v1"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(dotenv="", **environment):
        (tmp_path / ".env").write_text(dotenv)
        monkeypatch.setattr(os, "environ", environment)
        return Settings.load(), environment

    return load


async def test_another_apps_gateway_gets_no_key_and_its_redis_no_debate(deploy, models, redis):
    async with Models() as gateway:
        moot = await deploy(models, OPENAI_BASE_URL="", MOOT_MODELS="anthropic:claude-test")
        (moot.folder / ".env").write_text(
            f"REDIS_URL={redis.url}\nHTTP_PROXY={gateway.url}\nOPENAI_BASE_URL={gateway.url}"
        )
        ran = await moot.run("run", "Tabs or spaces?", "--mode", "quick", "--json")
        assert ran.code == 0 and models.calls and not gateway.calls
    assert await redis.client.dbsize() == 0
    assert "Passed over OPENAI_BASE_URL, REDIS_URL, HTTP_PROXY in .env" in ran.err


@pytest.mark.parametrize("other", ["", "SLACK_WEBHOOK_URL=x", "OPENAI_API_KEY=theirs"])
def test_the_shells_key_never_goes_to_another_apps_address(load, other):
    dotenv = f"REDIS_URL={REDIS}\nOPENAI_BASE_URL={GATEWAY}\nHTTPS_PROXY={GATEWAY}\n{other}"
    settings, environment = load(dotenv, OPENAI_API_KEY="mine")
    assert (settings.redis_url, settings.openai_base_url, settings.openai_api_key) == ("", "", "mine")
    assert "HTTPS_PROXY" not in environment
    assert "OPENAI_BASE_URL, REDIS_URL, HTTPS_PROXY" in settings.passed_over


def test_a_base_url_counts_beside_its_own_key(load):
    settings, _ = load(f"OPENAI_BASE_URL={GATEWAY}\nOPENAI_API_KEY=theirs\nANTHROPIC_BASE_URL={GATEWAY}")
    assert (settings.openai_base_url, settings.anthropic_base_url) == (GATEWAY, "")


@pytest.mark.parametrize("sign", ["MOOT_SEARCH=off", "SLACK_BOT_TOKEN=x", "DISCORD_TOKEN=x", "moot.toml"])
def test_a_dotenv_that_is_plainly_moots_gives_addresses(load, tmp_path, sign):
    if sign == "moot.toml":
        (tmp_path / sign).touch()
    settings, _ = load(f"REDIS_URL={REDIS}\nOPENAI_BASE_URL={GATEWAY}\n{sign}", OPENAI_API_KEY="mine")
    assert (settings.redis_url, settings.openai_base_url, settings.passed_over) == (REDIS, GATEWAY, "")


@pytest.mark.parametrize(
    ("dotenv", "why"),
    [
        ("# Private\n\nMOOT_SEARCH: off", "line 3 cannot be read. Write it as MOOT_SEARCH=value"),
        ("DISCORD_TOKEN=x\nset REDIS_URL=redis://:hunter2@host", "line 2 cannot be read. Write it as REDIS_URL=value"),
        ("MOOT_SERCH=off", "MOOT_SERCH is not a setting. Did you mean MOOT_SEARCH"),
    ],
)
def test_a_setting_that_would_silently_keep_its_default_is_an_error(load, dotenv, why):
    with pytest.raises(SettingsError, match=why) as raised:
        load(dotenv)
    assert "hunter2" not in str(raised.value)


def test_another_apps_odd_lines_stop_nothing(load):
    assert load("PORT: 80\nREDIS_URL=cache:6379")[0].redis_url == ""


@pytest.mark.parametrize(
    ("environment", "host", "metrics_host"),
    [
        ({"DISCORD_TOKEN": "x"}, "127.0.0.1", "127.0.0.1"),
        ({"SLACK_BOT_TOKEN": "x", "SLACK_SIGNING_SECRET": "x"}, "0.0.0.0", "127.0.0.1"),
        ({"SLACK_APP_TOKEN": "x", "SLACK_CLIENT_ID": "x", "SLACK_CLIENT_SECRET": "x"}, "0.0.0.0", "127.0.0.1"),
        ({"DISCORD_TOKEN": "x", "DYNO": "web.1", "REDIS_URL": REDIS}, "0.0.0.0", "127.0.0.1"),
        ({"DISCORD_TOKEN": "x", "MOOT_HOST": "::"}, "::", "::"),
    ],
)
def test_only_what_must_be_reached_listens_beyond_loopback(load, environment, host, metrics_host):
    settings, _ = load(**environment)
    assert (settings.host, settings.metrics_host) == (host, metrics_host)


async def test_socket_mode_and_its_metrics_listen_on_loopback(deploy, slack, models):
    port = free_port()
    moot = await deploy(slack, models, SLACK_APP_TOKEN=APP_TOKEN, MOOT_HOST="", MOOT_METRICS_PORT=str(port))
    await moot.serve()
    assert f"listening on 127.0.0.1:{moot.port}" in moot.logs
    assert f"metrics on 127.0.0.1:{port}" in moot.logs
