"""Discord's part of `moot doctor`: its checks, the ids behind names in the policy, and the rehearsal."""

import io
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

import discord
from discord.http import Route
from yarl import URL

from bot.chat.findings import Finding, why_no_greeting
from bot.chat.rehearsal import REPORT, WORKSPACE, Failed, Rehearsal, Sent, Step
from bot.chat.rehearsal.samples import NOTICE, OFFER
from bot.discord import access, api, errors, markup, renderer
from bot.discord.access import INVITED_WITH, missing
from bot.discord.errors import UNANSWERED
from bot.discord.publisher import DiscordPublisher
from bot.settings.ids import Name
from bot.settings.settings import Settings
from bot.views.posts import File
from bot.views.words import Wording
from engine.record.options import Person
from engine.text.plain import clip
from jobs.service import Attachment, Blocked, Missing, Rejected, Throttled, Uncertain

WOULD_ADD = {
    "read_message_history": "reading threads, searching history, and finding a post whose answer was lost",
    "attach_files": "the plain-text fallback for a long post that Discord refuses",
    "add_reactions": "a reaction on each reply that a debate takes in",
}
MOST_SERVERS = 200  # one page

HELLO = 10  # the gateway's first opcode


async def check(settings: Settings) -> AsyncIterator[Finding]:
    api.point_at(settings)
    async with api.rest_client() as client:
        if failure := await _sign_in(client, settings):
            yield failure
            return
        assert client.application
        invite = discord.utils.oauth_url(client.application.id, permissions=INVITED_WITH)
        yield Finding("ok", f"Discord: signed in as {client.user}", f"Invite it: {invite}")
        for finding in _of_application(client.application, settings):
            yield finding
        async for finding in _of_permissions(client):
            yield finding
    yield await _gateway(settings)


async def _gateway(settings: Settings) -> Finding:
    """Checks that the gateway greets. It does not identify, so it starts no session and is sent no events."""
    address = URL(settings.discord_gateway_url).with_query(v=10, encoding="json")
    if why := await why_no_greeting(str(address), {"op": HELLO}):
        advice = f"Let WebSockets through to {address.host}: check DISCORD_GATEWAY_URL, the firewall and HTTPS_PROXY."
        return Finding("fail", f"Discord: the gateway cannot be opened: {why}", advice)
    return Finding("ok", "Discord: the gateway answers")


async def _sign_in(client: discord.Client, settings: Settings) -> Finding | None:
    """Signs the client in. Returns why that failed, or None."""
    try:
        await client.login(settings.discord_token)
    except discord.LoginFailure:
        return Finding(
            "fail", "Discord refuses DISCORD_TOKEN", "Reset the token on the Bot page of the Developer Portal."
        )
    except (discord.NotFound, TypeError, LookupError, ValueError):  # discord.py takes any body for the JSON it wants
        what = f"What answers at {settings.discord_api_url} is not Discord's API"
        return Finding("fail", what, "Check DISCORD_API_URL, which ends in /api/v10, and HTTPS_PROXY.")
    except UNANSWERED:
        return Finding(
            "fail", f"Discord does not answer at {settings.discord_api_url}", "Check the network and DISCORD_API_URL."
        )
    return None


def _of_application(application: discord.AppInfo, settings: Settings) -> Iterator[Finding]:
    if application.bot_public and settings.config.policy.allow_outsiders:
        yield Finding(
            "warn",
            "Discord: the bot is public and allow_outsiders is on, so anyone can add it and spend your keys",
            "Turn allow_outsiders off, and let each server in with `moot admit`.",
        )
    if application.interactions_endpoint_url:
        yield Finding(
            "warn",
            "Discord: an Interactions Endpoint URL is set, so no command or click reaches Moot",
            "Clear it on the General Information page.",
        )
    flags = application.flags
    has_intent = flags.gateway_message_content or flags.gateway_message_content_limited
    if settings.config.discord_message_content and not has_intent:
        yield Finding(
            "fail",
            "Discord: the Message Content intent is off",
            "Turn it on on the Bot page, or unset discord_message_content.",
        )
    if not settings.config.discord_message_content:
        turn_on = "" if has_intent else "Turn it on on the Bot page. "
        yield Finding(
            "warn",
            "Discord: the optional Message Content intent would add reading threads, searching history, "
            "and offers to debate",
            f"{turn_on}Set discord_message_content = true in moot.toml.",
        )
    if not (flags.gateway_guild_members or flags.gateway_guild_members_limited):
        yield Finding(
            "warn",
            "Discord: the optional Server Members intent would add roles in --voters",
            "Turn it on on the Bot page.",
        )


async def _of_permissions(client: discord.Client) -> AsyncIterator[Finding]:
    try:
        servers: list[Any] = await client.http.get_guilds(MOST_SERVERS, with_counts=False)
    except UNANSWERED:
        yield Finding("warn", "Discord: the bot's permissions could not be read", "Run this again in a minute.")
        return
    for permission, gain in WOULD_ADD.items():
        if lacking := [each["name"] for each in servers if not _grants(each, permission)]:
            name = missing(discord.Permissions.none(), [permission])
            yield Finding(
                "warn",
                f"Discord: the optional permission {name} would add {gain}, in {clip(', '.join(lacking), 200)}",
                "Open the invitation above again, unless the channels that Moot uses grant it themselves.",
            )


def _grants(server: Any, permission: str) -> bool:
    granted = discord.Permissions(int(server["permissions"]))
    return granted.administrator or bool(getattr(granted, permission))


async def ids_named(settings: Settings, name: Name) -> dict[str, str]:
    """The ids of the servers, channels or people that have this name, each with a description."""
    api.point_at(settings)
    found: dict[str, str] = {}
    async with api.rest_client() as client:
        with suppress(discord.LoginFailure, *UNANSWERED):
            await client.login(settings.discord_token)
            async for guild in client.fetch_guilds(with_counts=False):
                found |= await _in_server(client, guild, name)
    return found


async def _in_server(client: discord.Client, guild: discord.Guild, name: Name) -> dict[str, str]:
    server = f"the Discord server {guild.name}"
    if name.setting == "discord_servers":
        return {str(guild.id): server} if name.is_one_of(guild.name) else {}
    if name.setting == "channels":
        channels = await guild.fetch_channels()
        return {str(each.id): f"#{each.name} in {server}" for each in channels if name.is_one_of(each.name)}
    search = Route("GET", "/guilds/{guild_id}/members/search", guild_id=guild.id)
    found = {}
    for member in await client.http.request(search, params={"query": name.bare, "limit": 100}):
        user = member["user"]
        if name.is_one_of(user["username"], user.get("global_name"), member.get("nick")) and not user.get("bot"):
            found[user["id"]] = f"{user['username']} in {server}"
    return found


class DiscordRehearsal(Rehearsal):
    name = "Discord"
    errors = (Blocked, Missing, Rejected, Throttled, Uncertain, *UNANSWERED)
    cure_if_not_found = "Grant Read Message History."
    cure_if_not_downloaded = "Check that this machine can reach Discord's file server."

    def __init__(self, settings: Settings, channel: str) -> None:
        super().__init__(settings, channel)
        api.point_at(settings)
        self._client = api.rest_client()
        self.publisher = DiscordPublisher(lambda _: OFFER, self._client, settings.discord_token)

    def first_steps(self) -> Iterator[Step]:
        yield Step("sign in", self._log_in, needed=True)
        yield Step("open the channel", self._open_channel, needed=True)
        yield Step("use every permission that it needs there", self._check_permissions)

    def last_steps(self) -> Iterator[Step]:
        remark = "Discord judges a form only when someone opens it. Type /debate with no question to try one."
        yield Step(f"keep {len(self.samples.forms)} forms within its limits", self._check_forms, remark=remark)

    async def open_thread(self) -> str:
        thread = await super().open_thread()
        if thread != self.card:
            cure = "Close some of the server's threads, or exempt Moot from AutoMod. Until then debates have no thread."
            raise Failed("Discord refused it", cure)
        return thread

    async def upload(self, sent: Sent, file: File) -> Attachment:
        thread = self._client.get_partial_messageable(int(sent.place.thread))
        try:
            message = await thread.send(f"{NOTICE}\n{sent.label}", file=discord.File(io.BytesIO(file.data), file.name))
        except discord.Forbidden as error:
            raise Failed(errors.described(error), "Grant Send Messages in Threads and Attach Files.") from error
        sent.id = str(message.id)
        return markup.attachment_of(message.attachments[0])

    async def download(self, attachment: Attachment) -> bytes:
        return await api.download(WORKSPACE, attachment)

    async def clean_up(self) -> Finding:
        """Deletes the thread too if the bot may, and otherwise empties and archives it."""
        if await self._delete_thread():
            self.sent = [each for each in self.sent if not each.place.thread]
            return await super().clean_up()
        finding = await super().clean_up()
        if finding.level != "ok":
            return finding
        with suppress(*UNANSWERED):
            await self._client.http.edit_channel(self.card, archived=True)
        cure = "Deleting a thread takes Manage Threads, which Moot needs for nothing else."
        return Finding("warn", "Discord: the messages are deleted, and an empty thread named Rehearsal is left", cure)

    def explain(self, error: Exception) -> Failed:
        if isinstance(error, Throttled | discord.RateLimited):
            return Failed("it is rate limited", "Wait a minute, and rehearse again.")
        refusal = error if isinstance(error, discord.HTTPException) else error.__cause__
        if not isinstance(refusal, discord.HTTPException):
            return Failed("no answer came", "Check the network, and rehearse again.")
        cause = errors.described(refusal)
        if refusal.status >= 500:
            return Failed(cause, "Discord is having trouble. Rehearse again later.")
        if refusal.status == 404:
            return Failed(cause, "Someone deleted it meanwhile. Rehearse again.")
        blocked = error if isinstance(error, Blocked) else errors.cause(refusal)
        if blocked.key == "blocked.discord_refused":
            return Failed(cause, "Look the code up in Discord's JSON error codes. If it is 50035, report it as a bug.")
        return Failed(cause, Wording()(blocked.key, **blocked.values))

    async def _log_in(self) -> None:
        if failure := await _sign_in(self._client, self.settings):
            raise Failed(failure.text, failure.advice)
        assert self._client.user
        self.asker = Person(id=str(self._client.user.id), name="Moot")  # so that nobody is added to the thread

    async def _open_channel(self) -> None:
        try:
            channel = await self._client.fetch_channel(int(self.channel.channel))
        except UNANSWERED as error:
            cure = "Check the id, that the bot is in that server, and that it has View Channel there."
            raise Failed(self.explain(error).cause, cure) from error
        if not isinstance(channel, discord.TextChannel):
            raise Failed(f"{channel.id} is not a text channel", "Give one that can have threads.")

    async def _check_permissions(self) -> None:
        if lacking := await access.fetch_lacking(self._client, int(self.channel.channel), access.BESIDES_POSTING):
            raise Failed(f"the bot lacks {lacking}", "Grant them to the bot's role, in the channel's settings.")

    async def _check_forms(self) -> None:
        for name, form in self.samples.forms.items():
            if limit := renderer.over_limit(form):
                raise Failed(f"the {name} form breaks the limit of {limit}", REPORT)
            renderer.modal(form)

    async def _delete_thread(self) -> bool:
        """Returns whether no thread is left. One may exist even if the request that opened it failed."""
        try:
            if self.card:
                await self._client.http.delete_channel(self.card)  # a thread has its message's id
        except UNANSWERED as error:
            return isinstance(error, discord.NotFound)
        return True
