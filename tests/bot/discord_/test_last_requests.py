"""A request that comes just before the gateway's socket closes is still answered."""

import asyncio

import pytest
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.chat.shutdown import Requests
from bot.discord.platform import MootClient
from jobs.limits.roster import Roster
from jobs.runtime import Runtime
from jobs.service import Service
from jobs.storage.connection import Connection
from tests.standins.discord_gateway import TOKEN
from tests.standins.loopback import until

QUESTION = "Alder or Birch?"


@pytest.fixture
async def runtime(redis):
    runtime = Runtime(Connection(redis.url), Roster([]))
    yield runtime
    await runtime.close()


async def test_a_mention_that_comes_as_the_socket_closes_goes_back_to_its_writer(discord, runtime, monkeypatch):
    monkeypatch.setattr(Route, "BASE", discord.env["DISCORD_API_URL"])
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(discord.gateway_url))
    team = await discord.new_team()
    requests = Requests()
    requests.watch()
    ready = asyncio.Event()
    running = asyncio.create_task(MootClient(Service(runtime)).run_until_it_fails(TOKEN, ready.set))
    await until(ready.is_set)

    async def stop_meanwhile(call):
        if call.route == "/users/@me/channels":
            running.cancel()
            await until(lambda: discord.socket is None)

    discord.before_call.append(stop_meanwhile)
    requests.cut_short()
    await team.say("ana", f"{team.at('moot')} {QUESTION}")
    with pytest.raises(asyncio.CancelledError):
        await running
    told = "".join(each.text for each in team.direct("ana"))
    assert "Moot is restarting" in told and QUESTION in told
