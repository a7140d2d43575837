"""Slack's Web API for any workspace, with its errors in the terms of a `Publisher`."""

from typing import Any

import aiohttp
from pydantic_core import to_json
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from engine.evidence.documents import check_size
from engine.network import Connector, tls
from engine.text.words import Refusal
from jobs.service import Attachment, Blocked, Installations, Missing, Rejected, Throttled, Uncertain

PlatformError = (Blocked, Missing, Rejected, Throttled, Uncertain)
_BLOCKED = {
    "not_in_channel": "blocked.slack_invite",
    "channel_not_found": "blocked.slack_invite",
    "is_archived": "blocked.archived",
    "restricted_action": "blocked.slack_restricted",
    "missing_scope": "blocked.slack_scope",
} | dict.fromkeys(("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"), "blocked.token")
_MISSING = ("message_not_found", "thread_not_found", "cannot_reply_to_message", "invalid_thread_ts")
_UNCERTAIN = ("internal_error", "fatal_error", "service_unavailable", "request_timeout", "")


def translated(error: SlackApiError) -> Exception:
    response = error.response
    data = getattr(response, "data", None)
    code = data.get("error", "") if isinstance(data, dict) else ""
    if getattr(response, "status_code", 0) == 429 or code in ("ratelimited", "rate_limited"):
        return Throttled(float(response.headers.get("Retry-After", 1)))
    if key := _BLOCKED.get("restricted_action" if code.startswith("restricted_action") else code):
        return Blocked(key, scope=str(response.get("needed", "")))
    if code in _MISSING:
        return Missing()
    if code in _UNCERTAIN:
        return Uncertain()
    return Rejected(code)


class SlackApi:
    """`token` is the one bot token; without it, each workspace's own is taken from `installations`."""

    def __init__(self, base_url: str, token: str, installations: Installations) -> None:
        self.base_url = base_url.rstrip("/") + "/"
        self.token = token
        self.installations = installations
        self.session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=20),
            connector=Connector(limit=200),
            json_serialize=lambda body: to_json(body).decode(),
        )

    def client(self, token: str | None = None) -> AsyncWebClient:
        # The SDK's own retry after a connection error can double a post.
        return AsyncWebClient(token, base_url=self.base_url, session=self.session, ssl=tls(), retry_handlers=[])

    async def token_of(self, workspace: str) -> str:
        if self.token:
            return self.token
        if not (installed := await self.installations.find(workspace)):
            raise Blocked("blocked.token")
        return installed.token

    async def call(self, workspace: str, method: str, /, **arguments: Any) -> Any:
        """`method` is the SDK's name for it, such as `chat_postMessage`."""
        try:
            return await getattr(self.client(await self.token_of(workspace)), method)(**arguments)
        except SlackApiError as error:
            raise translated(error) from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Uncertain from error

    async def call_as_member(self, workspace: str, channel: str, method: str, /, **arguments: Any) -> Any:
        """For what only a member may do. The bot joins a public channel when it first needs to."""
        try:
            return await self.call(workspace, method, **arguments)
        except Blocked as blocked:
            if blocked.key != "blocked.slack_invite":
                raise
        await self.call(workspace, "conversations_join", channel=channel)
        return await self.call(workspace, method, **arguments)

    async def download(self, workspace: str, attachment: Attachment) -> bytes:
        unreadable = Refusal("material.undownloaded", name=attachment.name)
        host = URL(attachment.url).host or ""
        # A file shared from another service has that service's address, which must not get the token.
        if host != URL(self.base_url).host and not host.endswith((".slack.com", ".slack-gov.com")):
            raise unreadable
        data = bytearray()
        headers = {"Authorization": f"Bearer {await self.token_of(workspace)}"}
        try:
            async with self.session.get(attachment.url, headers=headers, allow_redirects=False) as response:
                if response.status != 200:
                    raise unreadable
                async for chunk in response.content.iter_any():
                    data += chunk
                    check_size(attachment.name, len(data))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise unreadable from error
        return bytes(data)
