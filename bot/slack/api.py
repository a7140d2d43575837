"""Calls Slack's Web API and downloads files, for any workspace. Failures are raised as a `Publisher`'s errors."""

import logging
from collections.abc import Awaitable, Callable
from functools import lru_cache, partial
from typing import Any, Self

import aiohttp
from pydantic_core import to_json
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from bot.chat import downloads
from bot.chat.connections import Connector
from bot.chat.publisher import patiently
from bot.slack.errors import Cause, translated
from engine.network import tls
from engine.text.words import Refusal
from jobs.service import Attachment, Blocked, Uncertain

SILENCE = 20  # seconds that a request may take
DOMAINS = (".slack.com", ".slack-files.com", ".slack-gov.com")
REDIRECTS = (301, 302, 303, 307, 308)
MOST_REDIRECTS = 5
log = logging.getLogger(__name__)


class Client(AsyncWebClient):
    async def api_call(self, api_method: str, **arguments: Any) -> AsyncSlackResponse:
        try:
            return await super().api_call(api_method, **arguments)
        except (AttributeError, UnicodeDecodeError) as error:  # the SDK takes any body for a JSON object
            raise SlackRequestError(f"{api_method} was answered by something that is not Slack's API") from error


def granted_scopes(answer: AsyncSlackResponse) -> list[str]:
    """The token's scopes, which Slack lists in the headers of each answer."""
    headers = {name.lower(): value for name, value in answer.headers.items()}
    return str(headers.get("x-oauth-scopes", "")).replace(" ", "").split(",")


class SlackApi:
    def __init__(self, base_url: str, token_of: Callable[[str], Awaitable[str]]) -> None:
        """`token_of` gives a workspace's bot token, or raises Blocked."""
        self.base_url = base_url.rstrip("/") + "/"
        self._token_of = token_of
        self._scopes: dict[str, list[str]] = {}  # by workspace
        self._kept_client = lru_cache(1_000)(self.client)
        self.session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=SILENCE),
            connector=Connector(limit=200),
            json_serialize=lambda body: to_json(body).decode(),
        )

    @classmethod
    def with_token(cls, base_url: str, token: str) -> Self:
        """Makes an API that uses this token for every workspace."""

        async def token_of(workspace: str) -> str:
            return token

        return cls(base_url, token_of)

    def client(self, token: str | None = None) -> AsyncWebClient:
        # The SDK's own retry after a connection error can double a post.
        return Client(token, base_url=self.base_url, session=self.session, ssl=tls(), retry_handlers=[])

    async def call(self, workspace: str, method: str, /, **arguments: Any) -> Any:
        """Makes one request. `method` is the SDK's name for it, such as `chat_postMessage`."""
        client = self._kept_client(await self._token_of(workspace))
        try:
            answer = await getattr(client, method)(**arguments)
        except SlackApiError as error:
            failure, cause = translated(error)
        except (aiohttp.ClientError, TimeoutError, SlackRequestError) as error:
            cause = Cause(arguments.get("api_method", method.replace("_", ".", 1)), type(error).__name__)
            failure = Uncertain(str(cause))
        else:
            if any(scopes := granted_scopes(answer)):
                self._scopes[workspace] = scopes
            return answer
        log.warning("a request to Slack failed: %s", cause)
        raise failure from cause

    async def call_patiently(self, workspace: str, method: str, /, **arguments: Any) -> Any:
        """Makes a request, and waits out a short rate limit."""
        return await patiently(lambda: self.call(workspace, method, **arguments))

    async def every(self, workspace: str, method: str, key: str, /, **arguments: Any) -> list[Any]:
        """Reads all pages of a method's answer, and joins their lists under `key`."""
        found: list[Any] = []
        cursor = None
        while True:
            page = await self.call_patiently(workspace, method, limit=999, cursor=cursor, **arguments)
            found += page[key]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return found

    async def call_as_member(self, workspace: str, channel: str, method: str, /, **arguments: Any) -> Any:
        """Makes a request, and if the bot is not in the channel, joins it and tries again."""
        try:
            return await self.call(workspace, method, **arguments)
        except Blocked as blocked:
            if blocked.key != "blocked.slack_invite":
                raise
        await self.call(workspace, "conversations_join", channel=channel)
        return await self.call(workspace, method, **arguments)

    def may(self, workspace: str, scope: str) -> bool:
        """Whether the token has the scope, by Slack's latest answer. True until Slack has said otherwise."""
        return scope in self._scopes.get(workspace, [scope])

    def is_slacks(self, url: URL) -> bool:
        """Whether the token may be sent there. A file shared from another service has that service's address."""
        api = URL(self.base_url)
        if (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port):
            return True
        return url.scheme == "https" and f".{url.host}".endswith(DOMAINS)

    async def upload(self, workspace: str, name: str, data: bytes, note: Callable[[str], Awaitable[None]]) -> str:
        """Uploads a file that is shared nowhere, and returns its id. `note` is given the id before the data leaves."""
        ticket = await self.call_patiently(workspace, "files_getUploadURLExternal", filename=name, length=len(data))
        file = str(ticket["file_id"])
        await note(file)
        try:
            async with self.session.post(ticket["upload_url"], data=data, raise_for_status=True):
                pass
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Uncertain from Cause("the upload", type(error).__name__)
        await self.call_patiently(workspace, "files_completeUploadExternal", files=[{"id": file, "title": name}])
        return file

    async def download(self, workspace: str, attachment: Attachment) -> bytes:
        """Downloads an attached file, or raises a Refusal.

        It follows redirects itself, because aiohttp drops the token at another host, and a Grid's files need it.
        """
        unreadable = Refusal("material.undownloaded", name=attachment.name)
        headers = {"Authorization": f"Bearer {await self._token_of(workspace)}"}
        get = partial(self.session.get, headers=headers, allow_redirects=False, timeout=downloads.until_silence())
        try:
            url = URL(attachment.url)
            for _ in range(MOST_REDIRECTS + 1):
                if not self.is_slacks(url):
                    break
                async with get(url) as response:
                    if response.status == 200:
                        return await _file_in(response, attachment)
                    if response.status not in REDIRECTS:
                        break
                    url = url.join(URL(response.headers["Location"], encoded=True))  # as it is: it may be signed
        except Refusal:  # it is a ValueError too, as a malformed address is
            raise
        except (aiohttp.ClientError, TimeoutError, KeyError, ValueError) as error:
            raise unreadable from error
        raise unreadable


async def _file_in(response: aiohttp.ClientResponse, attachment: Attachment) -> bytes:
    """Reads a file from the response, and refuses Slack's sign-in page, which comes with status 200 too."""
    data = await downloads.receive(response, attachment.name)
    if response.content_type == "text/html" and len(data) != attachment.size:
        raise Refusal("material.slack_sign_in", name=attachment.name)
    return data
