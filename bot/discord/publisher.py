"""Posts, edits, finds and deletes a debate's messages in Discord, over REST."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

import aiohttp
import discord

from bot.chat.connections import Connector
from bot.chat.publisher import ChatPublisher, Offers
from bot.discord import access, errors, renderer
from bot.discord.channels import DiscordChannels
from bot.discord.history import DiscordHistory
from bot.views.posts import Post
from engine.record.state import Debate
from jobs.service import (
    Blocked,
    Body,
    Channels,
    History,
    Missing,
    Page,
    Place,
    Rate,
    Rejected,
    Shared,
    Throttled,
    Uncertain,
)

CLOCK_SLACK = 120
PAUSE_SECONDS = 60


class DiscordPublisher(ChatPublisher):
    def __init__(self, offer_for: Offers, client: discord.Client, token: str) -> None:
        super().__init__(offer_for)
        self._client = client
        self._token = token
        self._signing_in = asyncio.Lock()
        self._token_refused_until = 0.0  # Discord bans an address that is refused too often

    def channels(self, workspace: str) -> Channels:
        return DiscordChannels(self._client, workspace, sign_in=self._require_sign_in)

    def history(self, workspace: str, channels: Channels, shared: Shared) -> History:
        assert isinstance(channels, DiscordChannels)
        return DiscordHistory(self._client, channels, workspace, shared)

    def pages(self, post: Post) -> list[Page]:
        return renderer.pages(post)

    def link(self, debate: Debate, card: str) -> str:
        guild = debate.workspace.partition(":")[2]
        return f"https://discord.com/channels/{guild if guild.isdigit() else '@me'}/{debate.opened.channel}/{card}"

    def rates(self, place: Place, editing: bool) -> list[Rate]:
        # discord.py keeps these too, but for its own process only.
        where = f"discord:{'edits' if editing else 'posts'}:{place.thread or place.channel or place.user}"
        if place.user:  # it takes three requests: for the member, their channel and the message
            return [Rate(where, 1, 5), Rate(f"{place.workspace}:all", 2 / 15, 5), Rate("discord:all", 3 / 35, 4)]
        return [
            Rate(where, 1, burst=5),
            Rate(f"{place.workspace}:all", 1 / 15, burst=10),
            Rate("discord:all", 1 / 35, burst=10),
        ]

    async def open_thread(self, debate: Debate, card: str) -> str:
        opened = debate.opened
        async with self._calling(Place(opened.workspace, opened.channel), "create_public_threads"):
            try:
                await self._client.http.start_thread_with_message(
                    opened.channel, card, name=renderer.short(debate.question, 100), auto_archive_duration=10_080
                )
            except discord.HTTPException as error:
                if error.code != errors.HAS_THREAD:
                    if errors.is_about_the_message(error):  # too many threads, or a filter dislikes the name
                        return opened.channel
                    raise
        with suppress(*errors.UNANSWERED):  # it only puts the thread in their sidebar
            await self._client.http.add_user_to_thread(card, opened.asker.id)
        return card  # a thread takes its message's id

    async def send(self, place: Place, label: str, body: Body) -> str:
        arguments = renderer.arguments(body, label)
        async with self._calling(place, *_to_upload(arguments.get("files"))):
            message = await (await self._channel(place)).send(nonce=label, **arguments)
        return str(message.id)

    async def edit(self, place: Place, message: str, label: str, body: Body) -> None:
        arguments = renderer.arguments(body, label, editing=True)
        async with self._calling(place, *_to_upload(arguments.get("attachments"))):
            target = (await self._channel(place)).get_partial_message(int(message))
            try:
                await target.edit(**arguments)
            except discord.HTTPException as error:
                if error.code != errors.ARCHIVED:
                    raise
                try:
                    await self._client.http.edit_channel(target.channel.id, archived=False)
                except discord.Forbidden:
                    raise error from None  # it is locked as well
                await target.edit(**renderer.arguments(body, label, editing=True))  # a file can be sent only once

    async def upload(self, place: Place, png: bytes, note: Callable[[str], Awaitable[None]]) -> str:
        """Does nothing, because a picture is sent with its message."""
        return ""

    async def remove(self, place: Place, message: str) -> None:
        with suppress(Missing):
            async with self._calling(place):
                await (await self._channel(place)).get_partial_message(int(message)).delete()

    async def rename_thread(self, place: Place, name: str) -> None:
        async with self._calling(place):
            await self._client.http.edit_channel(place.thread, name=renderer.short(name, 100), archived=False)

    async def find(self, place: Place, label: str, since: float, bookmark: str = "") -> str | None:
        after = discord.Object(int(bookmark)) if bookmark else datetime.fromtimestamp(since - CLOCK_SLACK, UTC)
        try:
            async with self._calling(place):
                async for message in (await self._channel(place)).history(after=after, limit=None):
                    if message.author == self._client.user and renderer.has_label(message, label):
                        return str(message.id)
                    bookmark = str(message.id)
        except Throttled as throttled:
            throttled.bookmark = bookmark
            raise
        except Blocked:
            pass  # the nonce still stops a double for a few minutes
        return None

    async def close(self) -> None:
        await self._client.close()

    async def _require_sign_in(self) -> None:
        async with self._calling(Place("")):
            pass

    async def _channel(self, place: Place) -> discord.PartialMessageable:
        if place.user:
            direct = await self._client.create_dm(discord.Object(int(place.user)))
            return self._client.get_partial_messageable(direct.id)
        return self._client.get_partial_messageable(int(place.thread or place.channel))

    @asynccontextmanager
    async def _calling(self, place: Place, *also_needed: str) -> AsyncIterator[None]:
        """Signs in if need be, and turns the block's errors into those that a `Publisher` raises."""
        try:
            async with self._signing_in:
                if time.monotonic() < self._token_refused_until:
                    raise Blocked("blocked.token")
                if self._client.user is None:
                    await self._sign_in()
            yield
        except discord.LoginFailure as error:
            raise self._token_refused() from error
        except discord.RateLimited as error:
            raise Throttled(error.retry_after) from error
        except discord.HTTPException as error:
            raise await self._meaning(error, place, list(also_needed)) from error
        except (aiohttp.ClientError, OSError) as error:
            raise Uncertain from error

    async def _meaning(self, error: discord.HTTPException, place: Place, also_needed: list[str]) -> Exception:
        if error.status == 401:
            return self._token_refused()
        if error.status == 404:
            return Missing()
        if error.status == 429:  # one that discord.py gave up on, such as a ban of the address
            wait = error.response.headers.get("Retry-After", "")
            return Throttled(int(wait) if wait.isdigit() else PAUSE_SECONDS)
        if error.status >= 500:
            return Uncertain()
        if errors.is_about_the_message(error):
            return Rejected(errors.reason(error))
        if error.code in errors.NO_PERMISSION and not place.user:  # neither code says which
            with suppress(*errors.UNANSWERED):
                channel = int(place.thread or place.channel)
                if lacking := await access.fetch_lacking(self._client, channel, also_needed):
                    return Blocked("blocked.discord", permissions=lacking)
        return errors.cause(error)

    def _token_refused(self) -> Blocked:
        self._token_refused_until = time.monotonic() + PAUSE_SECONDS
        return Blocked("blocked.token")

    async def _sign_in(self) -> None:
        try:
            await self._client.login(self._token)
        except BaseException:
            if self._client.user is None:  # each try opens a session of its own
                await self._client.http.close()
                self._client.http.connector = Connector()
            raise


def _to_upload(files: list[discord.File] | None) -> list[str]:
    return ["attach_files"] if files else []
