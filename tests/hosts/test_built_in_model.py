"""Which weights a command settles for, when the hub has none to give."""

import re
import sys

import pytest

from engine.speakers.local import weights
from tests.standins.hub import Hub


@pytest.fixture
async def hub():
    async with Hub() as server:
        yield server


@pytest.fixture
async def moot(deploy, slack, hub, tmp_path):
    return await deploy(slack, HF_ENDPOINT=hub.url, HF_HUB_CACHE=str(tmp_path / "hub"))


def asked_for(hub):
    assert all(re.fullmatch("[0-9a-f]{40}", each["revision"]) for each in hub.asked)
    return {(f"{each['owner']}/{each['repository']}", each["revision"]) for each in hub.asked}


@pytest.mark.parametrize(("command", "models"), [("serve", ""), ("worker", ""), ("serve", "local")])
async def test_a_server_never_falls_back_unasked(moot, hub, command, models):
    ran = await moot.run(command, MOOT_MODELS=models)
    assert ran.code == 2 and "MOOT_MODELS=local:tiny" in ran.err and asked_for(hub) == {weights.PREFERRED}


async def test_a_server_that_is_asked_goes_straight_to_the_tiny_model(moot, hub):
    ran = await moot.run("serve", MOOT_MODELS="local:tiny")
    assert "argues badly" in ran.err and asked_for(hub) == {weights.TINY}


async def test_the_terminal_falls_back(moot, hub):
    ran = await moot.run("run", "Tabs or spaces?")
    assert "falls back" in ran.err and asked_for(hub) == {weights.PREFERRED, weights.TINY}


def test_without_its_runtime_nothing_is_downloaded(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(weights.WeightsError, match=r"not installed.*ANTHROPIC_API_KEY.*pip install xllamacpp"):
        weights.obtain(tmp_path, print, may_fall_back=True)
