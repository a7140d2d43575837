"""Connects Moot to Slack: the Bolt app, over HTTP or Socket Mode, for one workspace or many."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.authorization.async_authorize import AsyncAuthorize
from slack_bolt.listener.async_listener_start_handler import AsyncListenerStartHandler
from slack_bolt.oauth.async_oauth_settings import AsyncOAuthSettings
from slack_sdk.signature import SignatureVerifier

from bot.chat import shutdown
from bot.chat.findings import Finding
from bot.chat.platform import FrontEnd, Platform
from bot.chat.router import Router
from bot.settings.ids import Name
from bot.settings.settings import Settings
from bot.slack import doctor
from bot.slack.access import BotToken, OAuthStore, workspace_of
from bot.slack.api import SlackApi
from bot.slack.listeners import Listeners
from bot.slack.manifest import SCOPES
from bot.slack.publisher import SlackPublisher
from engine.network import proxy_for
from jobs.service import Blocked, Installations, Publisher, Service

RECONNECTING_SECONDS = 25
STARTED_AT_ONCE = 2
PING_SECONDS = 5  # also the SDK's pause between two tries to connect


class _Authorize(AsyncAuthorize):
    """Finds the bot token for a request: `token` if there is one, and otherwise the workspace's own."""

    def __init__(self, api: SlackApi, token: str, installations: Installations) -> None:
        self._api = api
        self._token = token
        self._installations = installations
        self._own: AuthorizeResult | None = None

    async def own(self) -> AuthorizeResult:
        if self._own is None:
            who = await self._api.client(self._token).auth_test()
            self._own = AuthorizeResult(
                enterprise_id=who.get("enterprise_id"),
                team_id=who.get("team_id"),
                bot_token=self._token,
                bot_id=who.get("bot_id"),
                bot_user_id=who.get("user_id"),
            )
        return self._own

    async def __call__(self, *, enterprise_id: str | None, team_id: str | None, **_: Any) -> AuthorizeResult | None:
        if self._token:
            return await self.own()
        found = await self._installations.find(workspace_of(team_id))
        if found is None:
            return None
        return AuthorizeResult(
            enterprise_id=enterprise_id,
            team_id=team_id,
            bot_token=found.token,
            bot_id=found.bot_id,
            bot_user_id=found.bot_user_id,
        )


class _Hold(AsyncListenerStartHandler):
    """Keeps the process from stopping while a listener runs. Bolt calls it in the listener's own task.

    Only a few listeners start in each pass of the event loop, so that in a burst acknowledgements go before work.
    """

    def __init__(self) -> None:
        self._starting = asyncio.Semaphore(STARTED_AT_ONCE)

    async def handle(self, request: object, response: object) -> None:
        shutdown.hold()
        async with self._starting:
            await asyncio.sleep(0)


async def _forget_addresses(handler: AsyncSocketModeHandler) -> None:
    """Keeps clearing the socket's address, which is good for one try, so that the SDK asks for a new one."""
    while True:
        await asyncio.sleep(1)
        handler.client.wss_uri = None


class SlackFrontEnd:
    def __init__(self, settings: Settings, service: Service, api: SlackApi) -> None:
        self._settings = settings
        self._api = api
        token = "" if settings.slack_oauth else settings.slack_bot_token
        self._authorize = _Authorize(api, token, service.access.installations)
        service.access.register_platform("slack", BotToken(settings, api))
        self._socket: AsyncSocketModeHandler | None = None
        oauth = None
        bolt_log = logging.getLogger("slack_bolt")
        bolt_log.setLevel(logging.ERROR)  # it warns that it ignores SLACK_BOT_TOKEN, which _Authorize uses
        if settings.slack_oauth:
            store = OAuthStore(service.access.installations)
            oauth = AsyncOAuthSettings(
                client_id=settings.slack_client_id,
                client_secret=settings.slack_client_secret,
                scopes=list(SCOPES),
                installation_store=store,
                state_store=store,
                install_page_rendering_enabled=False,
                authorization_url=api.base_url.removesuffix("api/") + "oauth/v2/authorize",
            )
        self._app = AsyncApp(
            name="moot",
            client=api.client(),
            authorize=self._authorize,  # type: ignore[arg-type]  # Bolt checks for this class, though its hint omits it
            oauth_settings=oauth,
            signing_secret=settings.slack_signing_secret or "unused in Socket Mode",
            logger=bolt_log,
        )
        self._app.listener_runner.listener_start_handler = _Hold()
        Listeners(Router(service, api.download), api, service.access.installations).attach(self._app)

    def routes(self) -> list[web.RouteDef]:
        routes = []
        if not self._settings.slack_app_token:
            routes.append(web.post("/slack/events", self._events))
        if self._settings.slack_oauth:
            routes += [web.get(path, self._oauth) for path in ("/slack/install", "/slack/oauth_redirect")]
        return routes

    async def run(self, ready: Callable[[], None]) -> None:
        if not self._settings.slack_oauth:
            await self._authorize.own()
        if not self._settings.slack_app_token:
            ready()
            await asyncio.Future()
        handler = AsyncSocketModeHandler(
            self._app, self._settings.slack_app_token, web_client=self._api.client(), ping_interval=PING_SECONDS
        )
        self._socket = handler
        forgetting = asyncio.create_task(_forget_addresses(handler))
        try:
            # The SDK reconnects by itself, but never gives up or says why. If it takes long, all is started anew.
            async with asyncio.timeout(RECONNECTING_SECONDS) as limit:
                handler.client.wss_uri = await handler.client.issue_new_wss_url()  # a bad token fails here
                handler.client.proxy = proxy_for(handler.client.wss_uri)  # the SDK's own choice ignores NO_PROXY
                await handler.connect_async()
                ready()
                while True:
                    if await self.is_connected():
                        limit.reschedule(asyncio.get_running_loop().time() + RECONNECTING_SECONDS)
                    await asyncio.sleep(1)
        finally:
            forgetting.cancel()
            await handler.close_async()

    async def is_connected(self) -> bool:
        """Whether the socket is open. Always true over HTTP."""
        return self._socket is None or await self._socket.client.is_connected()

    async def _events(self, request: web.Request) -> web.Response:
        if b"ssl_check=1" in (await request.read()).split(b"&"):  # Slack testing the certificate
            return web.Response()
        # Checked before Bolt parses the body, which it does first, and fails on when that is malformed.
        try:
            signed = SignatureVerifier(self._settings.slack_signing_secret).is_valid_request(
                await request.read(), dict(request.headers)
            )
        except (ValueError, TypeError):
            signed = False
        if not signed:
            return web.Response(status=401, text="The signature does not match.")
        return await to_aiohttp_response(await self._app.async_dispatch(await to_bolt_request(request)))

    async def _oauth(self, request: web.Request) -> web.Response:
        flow = self._app.oauth_flow
        assert flow
        step = flow.handle_installation if request.path == flow.install_path else flow.handle_callback
        return await to_aiohttp_response(await step(await to_bolt_request(request)))


class Slack(Platform):
    _api: SlackApi  # shared by the publisher, which closes it, and the front end
    _front_end: SlackFrontEnd

    def publisher(self, service: Service) -> Publisher:
        self._api = SlackApi(self.settings.slack_api_url, partial(self._token_of, service))
        return SlackPublisher(service.speakers.offer_for, self._api)

    def front_end(self, service: Service, app: web.Application) -> FrontEnd:
        self._front_end = SlackFrontEnd(self.settings, service, self._api)
        app.add_routes(self._front_end.routes())
        return self._front_end.run

    async def is_connected(self) -> bool:
        return await self._front_end.is_connected()

    def keys(self) -> dict[str, str]:
        used = ["slack_client_id", "slack_client_secret"] if self.settings.slack_oauth else ["slack_bot_token"]
        used.append("slack_app_token" if self.settings.slack_app_token else "slack_signing_secret")
        return {name.upper(): getattr(self.settings, name) for name in used}

    def examine(self) -> AsyncIterator[Finding]:
        return doctor.check(self.settings)

    async def look_up(self, name: Name) -> dict[str, str]:
        return await doctor.ids_named(self.settings, name)

    def rehearse(self, channel: str) -> AsyncIterator[Finding]:
        return doctor.SlackRehearsal.run(self.settings, channel)

    def missing_settings(self) -> str | None:
        if self.settings.slack_app_token or self.settings.slack_signing_secret:
            return None
        return "Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."

    async def _token_of(self, service: Service, workspace: str) -> str:
        if not self.settings.slack_oauth:
            return self.settings.slack_bot_token
        if not (installed := await service.access.installations.find(workspace)):
            raise Blocked("blocked.token")
        return installed.token


PLATFORM = Slack
