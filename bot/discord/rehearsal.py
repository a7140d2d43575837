"""`moot doctor --rehearse` in a Discord channel."""

import asyncio
import io
import secrets
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import suppress
from dataclasses import dataclass, replace

import discord

from bot.chat.findings import Finding
from bot.chat.rehearsal.samples import NOTICE, Script, script
from bot.discord import access, api, doctor, errors, markup, renderer
from bot.discord.publisher import Posting
from bot.settings.settings import Settings
from bot.views.posts import File, Form, Post
from bot.views.words import Wording
from engine.record import events as ev
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.words import Refusal
from jobs.service import Blocked, Body, Missing, Place, Rejected, Throttled, Uncertain

LAST_CLEAN_UP_SECONDS = 20


class Failed(Exception):
    def __init__(self, cause: str, cure: str) -> None:
        self.cause, self.cure = cause, cure


FAILURES = (Failed, Blocked, Missing, Rejected, Throttled, Uncertain, Refusal, *errors.UNANSWERED)


@dataclass
class Sent:
    place: Place
    label: str
    id: str = ""  # unless Discord refused it, or its answer was lost


async def rehearse(settings: Settings, channel_id: str) -> AsyncIterator[Finding]:
    api.point_at(settings)
    async with api.rest_client() as client:
        if failure := await doctor.sign_in(client, settings):
            yield failure
            return
        try:
            channel = await client.fetch_channel(int(channel_id))
        except errors.UNANSWERED as error:
            cure = "Check the id, that the bot is in that server, and that it has View Channel there."
            yield Finding("fail", f"Discord: open the channel: {_explained(error).cause}", cure)
            return
        if not isinstance(channel, discord.TextChannel):
            yield Finding("fail", f"Discord: {channel_id} is not a text channel", "Give one that can have threads.")
            return
        rehearsal = Rehearsal(client, Posting(client, settings.discord_token), channel)
        try:
            async for finding in rehearsal.run(script()):
                yield finding
        except BaseException:  # as when it is cancelled, after which nothing can be reported
            with suppress(TimeoutError):
                await asyncio.wait_for(rehearsal.clean_up(), LAST_CLEAN_UP_SECONDS)
            raise


class Rehearsal:
    def __init__(self, client: discord.Client, posting: Posting, channel: discord.TextChannel) -> None:
        self._client = client
        self._posting = posting
        self._channel = channel
        self._began = time.time()
        self._sent: list[Sent] = []
        self._thread = ""

    async def run(self, script: Script) -> AsyncIterator[Finding]:
        yield await _tried(f"permissions in #{self._channel.name}", self._check_permissions())
        (name, first), *later = script.cards.items()
        card = self._new(Place(f"discord:{self._channel.guild.id}", str(self._channel.id)))
        yield await _tried(f"post the {name}", self._send(card, renderer.pages(first)[0].body))
        if not card.id:
            if (cleaned := await self.clean_up()).level != "ok":  # a post whose answer was lost may be there
                yield cleaned
            return
        for name, post in later:
            yield await _tried(f"edit it into the {name}", self._edit(card, renderer.pages(post)[0].body))
        yield await _tried("read the channel back", self._read_back(card))
        yield (opened := await _tried("open a thread", self._open_thread(card)))
        if opened.level == "ok":
            async for finding in self._in_thread(replace(card.place, thread=card.id), script):
                yield finding
        yield _of_forms(script.forms)
        yield await self.clean_up()

    async def _in_thread(self, place: Place, script: Script) -> AsyncIterator[Finding]:
        for name, post in script.replies.items():
            yield await _tried(f"post and edit the {name}", self._post_and_edit(place, post))
        too_long = "\n".join([NOTICE] * (renderer.PLAIN_SIZE // len(NOTICE) + 1))
        yield await _tried("post the plain fallback with its file", self._send(self._new(place), {"plain": too_long}))
        if posted := [each for each in self._sent if each.place == place and each.id]:
            yield await _tried("read the thread back", self._read_back(posted[-1]))
        for name, file in script.files.items():
            yield await _tried(f"upload {name}, and download it", self._upload(self._new(place), file))

    def _new(self, place: Place) -> Sent:
        self._sent.append(Sent(place, f"rehearsal-{secrets.token_hex(6)}"))
        return self._sent[-1]

    async def _check_permissions(self) -> None:
        if lacking := await access.fetch_lacking(self._client, self._channel.id, access.BESIDES_POSTING):
            raise Failed(f"the bot lacks {lacking}", "Grant them to the bot's role, in the channel's settings.")

    async def _send(self, sent: Sent, body: Body) -> None:
        sent.id = await self._posting.send(sent.place, sent.label, body)

    async def _edit(self, sent: Sent, body: Body) -> None:
        await self._posting.edit(sent.place, sent.id, sent.label, body)

    async def _post_and_edit(self, place: Place, post: Post) -> None:
        for page in renderer.pages(post):
            await self._send(sent := self._new(place), page.body)
            await self._edit(sent, page.body)

    async def _open_thread(self, card: Sent) -> None:
        assert self._client.user
        itself = Person(id=str(self._client.user.id), name="Moot")  # so that nobody is notified
        opened = ev.Opened(question="Rehearsal", channel=card.place.channel, asker=itself)
        self._thread = card.id  # it may exist even if the request fails
        if await self._posting.open_thread(Debate(opened), card.id) != card.id:
            cure = "Close some of the server's threads, or exempt Moot from AutoMod. Until then debates have no thread."
            raise Failed("Discord refused it", cure)

    async def _read_back(self, sent: Sent) -> None:
        if await self._posting.find(sent.place, sent.label, self._began) != sent.id:
            raise Failed("the post was not found", "Grant Read Message History. Without it a post can be doubled.")

    async def _upload(self, sent: Sent, file: File) -> None:
        thread = self._client.get_partial_messageable(int(sent.place.thread))
        upload = discord.File(io.BytesIO(file.data), file.name)
        try:
            message = await thread.send(f"{NOTICE}\n{sent.label}", file=upload)
        except discord.Forbidden as error:
            raise Failed(errors.described(error), "Grant Send Messages in Threads and Attach Files.") from error
        sent.id = str(message.id)
        if await markup.download(sent.place.workspace, markup.attachment_of(message.attachments[0])) != file.data:
            raise Failed("it came back changed", "Check any proxy between Moot and Discord.")

    async def clean_up(self) -> Finding:
        """Goes on after a failure, so that as little as possible is left."""
        thread_is_gone = await self._delete_thread()
        left = [each for each in reversed(self._sent) if not (thread_is_gone and each.place.thread)]
        tries = [await _tried("delete what was posted", self._delete(each)) for each in left]
        if failure := next((each for each in tries if each.level == "fail"), None):
            return replace(failure, advice=f"Delete the rehearsal's messages in #{self._channel.name} by hand.")
        if thread_is_gone:
            return Finding("ok", "Discord: delete what was posted")
        with suppress(*errors.UNANSWERED):
            await self._client.http.edit_channel(self._thread, archived=True)
        cure = "Deleting a thread takes Manage Threads, which Moot needs for nothing else."
        return Finding("warn", "Discord: the messages are deleted, and an empty thread named Rehearsal is left", cure)

    async def _delete_thread(self) -> bool:
        try:
            if self._thread:
                await self._client.http.delete_channel(self._thread)
        except errors.UNANSWERED as error:
            return isinstance(error, discord.NotFound)
        return True

    async def _delete(self, sent: Sent) -> None:
        if message := sent.id or await self._posting.find(sent.place, sent.label, self._began):
            with suppress(discord.NotFound):
                await self._client.http.delete_message(sent.place.thread or sent.place.channel, message)


def _of_forms(forms: dict[str, Form]) -> Finding:
    for name, form in forms.items():
        if limit := renderer.over_limit(form):
            return Finding("fail", f"Discord: the {name} form breaks the limit of {limit}", "Report it as a bug.")
        renderer.modal(form)
    advice = "Discord judges a form only when someone opens it. Type /debate with no question to try one."
    return Finding("ok", f"Discord: {len(forms)} forms are within its documented limits", advice)


async def _tried(what: str, step: Awaitable[None]) -> Finding:
    try:
        await step
    except FAILURES as error:
        failed = _explained(error)
        return Finding("fail", f"Discord: {what}: {failed.cause}", failed.cure)
    return Finding("ok", f"Discord: {what}")


def _explained(error: Exception) -> Failed:
    if isinstance(error, Failed):
        return error
    if isinstance(error, Refusal):
        return Failed(str(error), "Check that this machine can reach Discord's file server.")
    refusal = error if isinstance(error, discord.HTTPException) else error.__cause__
    if isinstance(error, Throttled | discord.RateLimited):
        return Failed("it is rate limited", "Wait a minute, and rehearse again.")
    if not isinstance(refusal, discord.HTTPException):
        return Failed("no answer came", "Check the network, and rehearse again.")
    cause = errors.described(refusal)
    if refusal.status >= 500:
        return Failed(cause, "Discord is having trouble. Rehearse again later.")
    if refusal.status == 404:
        return Failed(cause, "Someone deleted it meanwhile. Rehearse again.")
    blocked = error if isinstance(error, Blocked) else errors.cause(refusal)
    if blocked.key == "blocked.discord_refused":
        return Failed(cause, "Look the code up among Discord's JSON error codes. If it is 50035, report it as a bug.")
    return Failed(cause, Wording()(blocked.key, **blocked.values))
