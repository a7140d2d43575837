import pytest
from discord.http import Route

from bot.discord import api
from bot.discord.publisher import DiscordPublisher
from tests.standins.discord_gateway import TOKEN


@pytest.fixture
def discord(discord):
    discord.checks_its_answers = True
    return discord


@pytest.fixture
async def client(discord, monkeypatch):
    """discord.py in this process, signed in to the stand-in."""
    monkeypatch.setattr(Route, "BASE", discord.env["DISCORD_API_URL"])
    async with api.rest_client() as client:
        await client.login(TOKEN)
        yield client


@pytest.fixture
def publisher(client):
    return DiscordPublisher(None, client, TOKEN)
