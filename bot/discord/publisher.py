"""Posts and edits a debate's messages in Discord, over REST with the bot's token."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import aiohttp
import discord

from bot.chat.publishing import ChatPublisher
from bot.discord import rendering
from bot.discord.access import named
from bot.views.posts import Post
from engine.record.state import Debate
from jobs.service import Blocked, Body, Missing, Page, Place, Rate, Rejected, Service, Throttled, Uncertain

ARCHIVED, HAS_THREAD, LOCKED = 50083, 160004, 160005
CLOCK_SLACK = 120


class DiscordPublisher(ChatPublisher):
    def __init__(self, service: Service, client: discord.Client, token: str) -> None:
        super().__init__(service)
        self._client = client
        self._token = token
        self._signing_in = asyncio.Lock()

    def pages(self, post: Post) -> list[Page]:
        return rendering.pages(post)

    def link(self, debate: Debate, card: str) -> str:
        guild = debate.workspace.partition(":")[2]
        return f"https://discord.com/channels/{guild if guild.isdigit() else '@me'}/{debate.opened.channel}/{card}"

    def rates(self, place: Place, editing: bool) -> list[Rate]:
        # discord.py keeps these too, but for its own process only.
        where = f"discord:{'edits' if editing else 'posts'}:{place.thread or place.channel or place.user}"
        return [
            Rate(where, 1, burst=5),
            Rate(f"{place.workspace}:all", 1 / 15, burst=10),
            Rate("discord:all", 1 / 35, burst=10),
        ]

    async def open_thread(self, debate: Debate, card: str) -> str:
        async with self._calling("view_channel", "create_public_threads"):
            channel = await self._client.fetch_channel(int(debate.opened.channel))
            assert isinstance(channel, discord.TextChannel)
            try:
                await channel.create_thread(
                    name=rendering.short(debate.question, 100),
                    message=discord.Object(int(card)),
                    auto_archive_duration=10_080,
                )
            except discord.HTTPException as error:
                if error.status != 400:
                    raise
                if error.code != HAS_THREAD:  # too many threads, or a filter dislikes the name
                    return debate.opened.channel
        return card  # a thread takes its message's id

    async def send(self, place: Place, label: str, body: Body) -> str:
        async with self._calling(*_needed(place)):
            message = await (await self._channel(place)).send(nonce=label, **rendering.arguments(body, label))
        return str(message.id)

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None:
        async with self._calling(*_needed(place)):
            target = (await self._channel(place)).get_partial_message(int(message))
            try:
                await target.edit(**rendering.arguments(body, label, editing=True))
            except discord.HTTPException as error:
                if error.code != ARCHIVED or not isinstance(
                    thread := await self._client.fetch_channel(target.channel.id), discord.Thread
                ):
                    raise
                await thread.edit(archived=False)
                await target.edit(**rendering.arguments(body, label, editing=True))

    async def find(self, place: Place, label: str, since: float, bookmark: str) -> str | None:
        try:
            async with self._calling("read_message_history"):
                after = datetime.fromtimestamp(since - CLOCK_SLACK, UTC)
                async for message in (await self._channel(place)).history(after=after, limit=1_000):
                    if message.author == self._client.user and rendering.has_label(message, label):
                        return str(message.id)
        except Blocked:
            pass  # the nonce still stops a double for a few minutes
        return None

    async def close(self) -> None:
        await self._client.close()

    async def _channel(self, place: Place) -> discord.PartialMessageable:
        if place.user:
            direct = await self._client.create_dm(discord.Object(int(place.user)))
            return self._client.get_partial_messageable(direct.id)
        return self._client.get_partial_messageable(int(place.thread or place.channel))

    @asynccontextmanager
    async def _calling(self, *permissions: str) -> AsyncIterator[None]:
        try:
            async with self._signing_in:
                if self._client.user is None:
                    await self._sign_in()
            yield
        except discord.LoginFailure as error:
            raise Blocked("blocked.token") from error
        except discord.RateLimited as error:
            raise Throttled(error.retry_after) from error
        except discord.HTTPException as error:
            raise _translated(error, permissions) from error
        except (aiohttp.ClientError, OSError) as error:
            raise Uncertain from error

    async def _sign_in(self) -> None:
        try:
            await self._client.login(self._token)
        except BaseException:
            if self._client.user is None:  # each try opens a session of its own
                await self._client.http.close()
                self._client.http.connector = discord.utils.MISSING
            raise


def _needed(place: Place) -> tuple[str, ...]:
    return ("view_channel", "send_messages_in_threads" if place.thread else "send_messages")


def _translated(error: discord.HTTPException, permissions: tuple[str, ...]) -> Exception:
    if error.code == LOCKED:
        return Blocked("blocked.archived")
    match error.status:
        case 401:
            return Blocked("blocked.token")
        case 403:
            return Blocked("blocked.discord", permissions=named(*permissions))
        case 404:
            return Missing()
        case 429:
            return Throttled(60)
    return Uncertain() if error.status >= 500 else Rejected(str(error.code))
