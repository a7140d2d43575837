"""Makes Discord clients, and downloads attached files."""

from typing import Any

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.chat import downloads
from bot.chat.connections import Connector
from bot.discord.errors import logging_trace
from bot.settings.settings import Settings
from engine.text.words import Refusal
from jobs.service import Attachment

LONGEST_WAIT = 30  # discord.py sits out a shorter rate limit, and allows no lower figure


def point_at(settings: Settings) -> None:
    """Sets the API's and the gateway's addresses for the whole process, as discord.py keeps them on classes."""
    Route.BASE = settings.discord_api_url.rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url)


def client_options() -> dict[str, Any]:
    """What every client is made with."""
    return {
        "allowed_mentions": discord.AllowedMentions.none(),
        "max_ratelimit_timeout": LONGEST_WAIT,
        "http_trace": logging_trace(),
        "connector": Connector(),
    }


def rest_client() -> discord.Client:
    """Makes a client that opens no gateway connection, for `login()` without `connect()`."""
    return discord.Client(intents=discord.Intents.none(), **client_options())


async def download(workspace: str, attachment: Attachment) -> bytes:
    session = aiohttp.ClientSession(connector=Connector(), timeout=downloads.until_silence(), raise_for_status=True)
    try:
        async with session, session.get(attachment.url) as response:
            return await downloads.receive(response, attachment.name)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Refusal("material.undownloaded", name=attachment.name) from error
