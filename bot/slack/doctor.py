"""Slack's checks for `moot doctor`."""

from collections.abc import AsyncIterator

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.findings import Finding
from bot.settings.settings import Settings
from bot.slack.errors import translated
from bot.slack.manifest import NEEDED, SCOPES
from engine.network import proxy_for, tls
from jobs.service import Blocked

REINSTALL = "Update the app with `moot manifest`, and install it again."


async def check(settings: Settings) -> AsyncIterator[Finding]:
    client = AsyncWebClient(
        settings.slack_bot_token or None,
        base_url=settings.slack_api_url.rstrip("/") + "/",
        timeout=10,
        retry_handlers=[],
        ssl=tls(),
    )
    client.proxy = proxy_for(client.base_url)
    try:
        if settings.slack_app_token:
            await client.apps_connections_open(app_token=settings.slack_app_token)
            yield Finding("ok", "Slack: Socket Mode can connect")
    except SlackApiError as error:
        yield _refused(error, "SLACK_APP_TOKEN", "Make an app-level token (xapp-…) with connections:write.")
    except (aiohttp.ClientError, TimeoutError):
        pass  # reported below
    if settings.slack_oauth:
        yield Finding("ok", "Slack: workspaces install Moot at /slack/install")
        if not settings.config.policy.deployment.model_fields_set:
            anyone = "Slack: any workspace that finds that address can install Moot, and gets caps of its own"
            yield Finding(
                "warn", anyone, "Set a cap under [policy.deployment], or keep /slack/install behind a sign-in."
            )
        return
    try:
        who = await client.auth_test()
    except SlackApiError as error:
        yield _refused(error, "SLACK_BOT_TOKEN", "Copy the Bot User OAuth Token (xoxb-…) from OAuth & Permissions.")
        return
    except (aiohttp.ClientError, TimeoutError):
        yield Finding(
            "fail", f"Slack does not answer at {settings.slack_api_url}", "Check the network and SLACK_API_URL."
        )
        return
    yield Finding("ok", f"Slack: signed in to {who.get('team')}")
    headers = {name.lower(): value for name, value in who.headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(" ", "").split(",")
    if missing := [scope for scope in SCOPES if scope not in granted]:
        yield Finding(
            "fail" if set(missing) & set(NEEDED) else "warn", f"Slack: missing scopes {', '.join(missing)}", REINSTALL
        )
    yield await _read_back(client)


def _refused(error: SlackApiError, token: str, cure: str) -> Finding:
    meaning, cause = translated(error)
    if isinstance(meaning, Blocked):
        return Finding("fail", f"Slack refuses {token}: {cause.code}", cure)
    advice = "Slack may be down, or a proxy in the way. Check SLACK_API_URL and HTTPS_PROXY, and run this again."
    return Finding("fail", f"Slack: {token} could not be tried ({cause})", advice)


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
            f"Slack: the bot cannot read back ({error.response.get('error')}), so a lost answer can double a post",
            REINSTALL,
        )
    except (aiohttp.ClientError, TimeoutError):
        return Finding("warn", "Slack: reading back got no answer", "Check the network, and run this again.")
    return Finding("ok", "Slack: the bot can read its posts back")
