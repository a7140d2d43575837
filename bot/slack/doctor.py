"""Slack's checks for `moot doctor`."""

from collections.abc import AsyncIterator

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.chat.findings import Finding, why_no_greeting
from bot.settings.ids import Name
from bot.settings.settings import Settings
from bot.slack.api import Client, SlackApi, granted_scopes
from bot.slack.errors import PlatformError, translated
from bot.slack.manifest import NEEDED
from engine.network import proxy_for, tls
from jobs.service import Blocked

FAILURES = (SlackApiError, SlackRequestError, aiohttp.ClientError, TimeoutError)
REINSTALL = "Update the app with `moot manifest`, and install it again."
VERIFY = "No mention or reply arrives until that URL is verified under Event Subscriptions, while `moot serve` runs."
WOULD_ADD = {
    "chat:write.public": "posting in a public channel that the bot could not join",
    "channels:join": "joining a public channel without an invitation",
    "channels:history": "reading threads in public channels, and finding a post whose answer was lost",
    "groups:history": "reading threads in private channels, and finding a post whose answer was lost",
    "im:write": "finding a direct message whose answer was lost, so that it is not sent twice",
    "im:history": "reading what people write to the bot in a direct message",
    "channels:read": "search, lists and past decisions across public channels",
    "groups:read": "search and lists across private channels",
    "users:read": "each person's name and language, and telling guests from members",
    "usergroups:read": "user groups in --voters",
    "files:read": "reading attached files",
    "files:write": "exports",
    "app_mentions:read": "answering @Moot",
    "reactions:write": "a reaction on each reply that a debate takes in",
}
WORKSPACE = "doctor"  # there is one token, so any name will do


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
    else:
        yield Finding("ok", "Slack: requests are taken at /slack/events", VERIFY)
    if settings.slack_oauth:
        later = "Each one after the first waits for `moot admit`."
        yield Finding("ok", "Slack: workspaces install Moot at /slack/install", later)
        return
    try:
        who = await client.auth_test()
    except FAILURES as error:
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
    try:
        address = (await client.apps_connections_open(app_token=settings.slack_app_token))["url"]
    except FAILURES as error:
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
        if not (channels := (await client.users_conversations(limit=1))["channels"]):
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
    except FAILURES:
        return Finding("warn", "Slack: reading back got no answer", "Check the network, and run this again.")
    return Finding("ok", "Slack: the bot can read its posts back")


async def look_up(settings: Settings, name: Name) -> dict[str, str]:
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
