"""Slack's part of `moot doctor`: its checks, the ids behind names in the policy, and the rehearsal."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any

from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.chat.findings import Finding, why_no_greeting
from bot.chat.publisher import patiently
from bot.chat.rehearsal import LONGEST_WAIT, REPORT, WORKSPACE, Failed, Rehearsal, Sent, Step
from bot.chat.rehearsal.samples import OFFER
from bot.settings.ids import Name
from bot.settings.settings import Settings
from bot.slack import renderer
from bot.slack.api import SILENCE, Client, SlackApi, granted_scopes
from bot.slack.errors import SDK_ERRORS, PlatformError, code_of, translated
from bot.slack.manifest import NEEDED
from bot.slack.markup import attachment_of
from bot.slack.publisher import SlackPublisher
from bot.views.posts import File, Post
from bot.views.words import Wording
from engine.network import proxy_for, tls
from jobs.service import Attachment, Blocked, Missing, Throttled, Uncertain

REINSTALL = "Update the app with `moot manifest`, and install it again."
VERIFY = "No mention or reply arrives until that URL is verified under Event Subscriptions, while `moot serve` runs."
WOULD_ADD = {
    "chat:write.public": "posting in a public channel that the bot could not join",
    "channels:join": "joining a public channel without an invitation",
    "channels:history": "reading threads and searching history in public channels, and not posting twice",
    "groups:history": "reading threads and searching history in private channels, and not posting twice",
    "im:write": "finding a direct message whose answer was lost, so that it is not sent twice",
    "im:history": "reading what people write to the bot in a direct message",
    "channels:read": "search, lists, history and past decisions across public channels",
    "groups:read": "search and lists across private channels",
    "users:read": "each person's name and language, and telling guests from members",
    "usergroups:read": "user groups in --voters",
    "files:read": "reading attached files",
    "files:write": "exports",
    "app_mentions:read": "answering @Moot",
    "reactions:write": "a reaction on each reply that a debate takes in",
}
SHARING_SECONDS = 5  # that Slack may take to show an uploaded file


async def check(settings: Settings) -> AsyncIterator[Finding]:
    client = Client(
        settings.slack_bot_token or None,
        base_url=settings.slack_api_url.rstrip("/") + "/",
        timeout=10,
        retry_handlers=[],
        ssl=tls(),
    )
    client.proxy = proxy_for(client.base_url)
    if settings.slack_app_token:
        yield await _socket_mode(client, settings)
    elif settings.slack_signing_secret:
        yield Finding("ok", "Slack: requests are taken at /slack/events", VERIFY)
    if settings.slack_oauth:
        later = "Each one after the first waits for `moot admit`."
        yield Finding("ok", "Slack: workspaces install Moot at /slack/install", later)
        return
    try:
        who = await client.auth_test()
    except SDK_ERRORS as error:
        cure = "Copy the Bot User OAuth Token (xoxb-…) from OAuth & Permissions."
        yield _refused(error, settings, "SLACK_BOT_TOKEN", cure)
        return
    yield Finding("ok", f"Slack: signed in to {who.get('team')}")
    granted = granted_scopes(who)
    if missing := [scope for scope in NEEDED if scope not in granted]:
        yield Finding("fail", f"Slack: missing scopes {', '.join(missing)}", REINSTALL)
    for scope, gain in WOULD_ADD.items():
        if scope not in granted:
            yield Finding("warn", f"Slack: the optional scope {scope} would add {gain}", REINSTALL)
    yield await _read_back(client)


async def _socket_mode(client: AsyncWebClient, settings: Settings) -> Finding:
    """Connects until Slack's greeting. Slack shares events among connections, so a running bot may miss one."""
    try:
        address = (await client.apps_connections_open(app_token=settings.slack_app_token))["url"]
    except SDK_ERRORS as error:
        return _refused(error, settings, "SLACK_APP_TOKEN", "Make an app-level token (xapp-…) with connections:write.")
    if why := await why_no_greeting(address, {"type": "hello"}):
        advice = f"Let WebSockets through to {URL(address).host}: check the firewall and HTTPS_PROXY."
        return Finding("fail", f"Slack: Socket Mode cannot connect: {why}", advice)
    return Finding("ok", "Slack: Socket Mode can connect")


def _refused(error: Exception, settings: Settings, token: str, cure: str) -> Finding:
    untried = f"Slack: {token} could not be tried"
    if isinstance(error, SlackRequestError):
        what = f"what answers at {settings.slack_api_url} is not Slack's API"
        return Finding("fail", f"{untried}: {what}", "Check SLACK_API_URL and HTTPS_PROXY.")
    if not isinstance(error, SlackApiError):
        what = f"Slack does not answer at {settings.slack_api_url}"
        return Finding("fail", f"{untried}: {what}", "Check the network and SLACK_API_URL.")
    meaning, cause = translated(error)
    if isinstance(meaning, Blocked):
        return Finding("fail", f"Slack refuses {token}: {cause.code}", cure)
    advice = "Slack may be down, or a proxy in the way. Check SLACK_API_URL and HTTPS_PROXY, and run this again."
    return Finding("fail", f"{untried} ({cause})", advice)


async def _read_back(client: AsyncWebClient) -> Finding:
    try:
        listed = await client.users_conversations(limit=1)
        if not listed["channels"] and "groups:read" in granted_scopes(listed):
            listed = await client.users_conversations(limit=1, types="private_channel")
        if not (channels := listed["channels"]):
            return Finding(
                "warn",
                "Slack: reading back is untried, as the bot is in no channel",
                "/invite @Moot to one, and run this again.",
            )
        channel = channels[0]["id"]
        for message in (await client.conversations_history(channel=channel, limit=1))["messages"]:
            await client.conversations_replies(channel=channel, ts=message["ts"], limit=1)
    except SlackApiError as error:
        return Finding(
            "warn",
            f"Slack: the bot cannot read back ({translated(error)[1].code}), so a lost answer can double a post",
            REINSTALL,
        )
    except SDK_ERRORS:
        return Finding("warn", "Slack: reading back got no answer", "Check the network, and run this again.")
    return Finding("ok", "Slack: the bot can read its posts back")


async def ids_named(settings: Settings, name: Name) -> dict[str, str]:
    """The ids of the people or channels that have this name, each with a description."""
    if settings.slack_oauth or name.setting == "discord_servers":
        return {}

    api = SlackApi.with_token(settings.slack_api_url, settings.slack_bot_token)
    async with api.session:
        try:
            return await (_people(api, name) if name.setting == "admins" else _channels(api, name))
        except PlatformError:
            return {}


async def _people(api: SlackApi, name: Name) -> dict[str, str]:
    found = {}
    for user in await api.every(WORKSPACE, "users_list", "members"):
        profile = user.get("profile", {})
        known_as = [profile.get("real_name"), profile.get("display_name"), user.get("name")]
        if name.is_one_of(*known_as) and not (user.get("deleted") or user.get("is_bot")):
            found[user["id"]] = f"{', '.join(dict.fromkeys(filter(None, known_as)))} in Slack"
    return found


async def _channels(api: SlackApi, name: Name) -> dict[str, str]:
    kinds = "public_channel,private_channel"
    channels = await api.every(WORKSPACE, "conversations_list", "channels", types=kinds, exclude_archived=True)
    return {each["id"]: f"#{each['name']} in Slack" for each in channels if name.is_one_of(each["name"])}


class SlackRehearsal(Rehearsal):
    name = "Slack"
    publisher: SlackPublisher
    errors = PlatformError
    cure_if_not_found = REPORT
    cure_if_not_downloaded = (
        "Check that the network lets Moot reach files.slack.com, files-origin.slack.com and slack-files.com."
    )

    def __init__(self, settings: Settings, channel: str) -> None:
        super().__init__(settings, channel)
        self._api = SlackApi.with_token(settings.slack_api_url, settings.slack_bot_token)
        self.publisher = SlackPublisher(lambda _: OFFER, self._api)

    def first_steps(self) -> Iterator[Step]:
        yield Step("be in the channel", self._join)

    def last_steps(self) -> Iterator[Step]:
        for name, post in (self.samples.cards | self.samples.replies).items():
            yield Step(f"validate the {name}, formatted and plain", partial(self._validate_post, post))
        for name, form in self.samples.forms.items():
            view = renderer.modal(form, Wording(), form.action.encode())
            yield Step(f"validate the form: {name}", partial(self._validate, view=view))

    async def find(self, sent: Sent) -> str | None:
        """Reads the message back directly, because the publisher's `find` would hide a missing scope."""
        return await self.publisher.read_back(sent.place, sent.label, self.began)

    async def upload(self, sent: Sent, file: File) -> Attachment:
        where = {"channel": sent.place.channel, "thread_ts": sent.place.thread}
        uploaded = await self._call("files_upload_v2", filename=file.name, content=file.data, **where)
        sent.id = uploaded["file"]["id"]
        return attachment_of((await self._call("files_info", file=sent.id))["file"])

    async def download(self, attachment: Attachment) -> bytes:
        return await self._api.download(WORKSPACE, attachment)

    async def delete(self, sent: Sent) -> None:
        """Deletes a message, or a file and the message that shows it, which would outlive the file."""
        try:
            if sent.id.startswith("F") and sent.shared:
                for message in await self._messages_showing(sent.id):
                    await self.publisher.remove(sent.place, message)
        finally:
            await super().delete(sent)

    def explain(self, error: Exception) -> Failed:
        code = code_of(error)
        if code.endswith("TimeoutError"):
            return Failed(f"Slack gave no answer in {SILENCE} seconds", _cure(error), stops=True)
        if code.endswith("Error"):  # the name of an exception, and none of Slack's codes
            return Failed(f"no answer came from Slack ({error.__cause__})", _cure(error))
        return Failed(str(error.__cause__ or "the message is gone"), _cure(error))

    async def _call(self, method: str, /, **arguments: Any) -> Any:
        return await patiently(partial(self._api.call, WORKSPACE, method, **arguments), LONGEST_WAIT)

    async def _join(self) -> None:
        if not self.settings.slack_bot_token:
            cure = "For this command, set it to the bot token of the channel's workspace."
            raise Failed("a rehearsal needs SLACK_BOT_TOKEN", cure, stops=True)
        try:
            info = await self._call("conversations_info", channel=self.channel.channel)
            if not info["channel"].get("is_member"):
                await self._call("conversations_join", channel=self.channel.channel)
        except Throttled:
            raise
        except PlatformError as error:
            failed = self.explain(error)
            # A bot that may not join can still post, if the channel and the token are right.
            failed.stops = not isinstance(error, Blocked) or error.key in ("blocked.slack_invite", "blocked.token")
            raise failed from error

    async def _messages_showing(self, file: str) -> list[str]:
        for _ in range(SHARING_SECONDS):
            shares = (await self._call("files_info", file=file))["file"].get("shares", {})
            if found := [each["ts"] for kind in shares.values() for each in kind.get(self.channel.channel, [])]:
                return found
            await asyncio.sleep(1)
        return []

    async def _validate_post(self, post: Post) -> None:
        for page in renderer.pages(post):
            await self._validate(blocks=page.body["blocks"])
            await self._validate(blocks=page.plain["blocks"])

    async def _validate(self, **surface: object) -> None:
        # The SDK's own method puts all this in the address, which has a limit.
        fields = {name: json.dumps(value) for name, value in surface.items()}
        await self._call("api_call", api_method="blocks.validate", data=fields)


def _cure(error: Exception) -> str:
    match error:
        case Blocked(key="blocked.slack_invite"):
            return "Check the channel's id. In a private channel, type /invite @Moot."
        case Blocked(key="blocked.slack_scope"):
            return f"The app lacks {error.values['scope']}. Update it with `moot manifest`, and install it again."
        case Blocked():
            return Wording()(error.key, **error.values)
        case Uncertain():
            return "Check the network, SLACK_API_URL and Slack's status, and rehearse again."
        case Missing():
            return "Someone deleted a message of the rehearsal. Rehearse again."
    return REPORT
