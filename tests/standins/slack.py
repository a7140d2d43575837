"""A stand-in for Slack: the Web API, response URLs, files, OAuth and Socket Mode."""

import asyncio
import hmac
import itertools
import json
import time
from collections import Counter
from dataclasses import dataclass
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from bot.slack.manifest import manifest
from tests.standins import slack_rules, slack_scopes, slack_spec
from tests.standins.chat import Message, Platform, Refused
from tests.standins.loopback import hang_up, until
from tests.standins.slack_methods import REFUSED_BLOCK, Channel, Methods, UnusableFile
from tests.standins.slack_team import BOT, OWN_TEAM, SlackTeam

TOKEN, APP_TOKEN, SECRET = "xoxb-test", "xapp-test", "signing-secret"
SIGN_IN_PAGE = "<!DOCTYPE html><html><title>Slack</title><p>You need to sign in to see this page.</p></html>"


@dataclass
class File:
    id: str
    name: str
    data: bytes
    url: str
    channel: str = ""
    share: Message = None  # the message that Slack made for an upload
    completed: bool = False
    early_uses: int = 0  # how many more times a block that names it is refused, while Slack processes it

    def described(self):
        addresses = {"url_private": self.url, "url_private_download": f"{self.url}/download"}
        return {"id": self.id, "name": self.name, "size": len(self.data), **addresses}


class Slack(Methods, Platform):
    """Its teams are the workspaces of one Enterprise Grid. With `grid` set to None there is one plain workspace."""

    name = "slack"

    def __init__(self):
        super().__init__()
        self.channels, self.files, self.homes, self.tokens = {}, {}, {}, {TOKEN: None}
        self.install(manifest(None))
        self.events_url, self.socket, self.acks, self.serial = None, None, set(), itertools.count(1)
        self.app_token, self.tickets, self.takes_sockets = APP_TOKEN, set(), True
        self.grid = "E0"
        self.files_origin = None  # where a Grid's files are, if not on this server
        self.latest = {}  # each user's last request
        self.calls, self.responses = Counter(), Counter()  # by method, and by response URL
        self.caller = None  # the token of the request that is being answered
        self.validated = []
        self.groups = {}  # each user group's people
        self.handles = {}  # and its name
        self.made_guests = set()  # users who were full members
        self.refusals = {}  # by method: a function of the arguments, which gives an error or None
        self.retry_after = 1
        self.early_uses = 1  # of each new file; counted and not timed, so that no test depends on the clock
        self.reads_sparingly = False  # as for an app outside the Marketplace: 15 messages each `retry_after`
        self.threads_outlive_parents = False

    def install(self, app):
        """Grants what the manifest asks for, and no more."""
        self.scopes = set(app["oauth_config"]["scopes"]["bot"])
        self.subscriptions = set(app["settings"]["event_subscriptions"]["bot_events"])
        self.takes_direct_messages = not app["features"]["app_home"]["messages_tab_read_only_enabled"]
        self.awaits_verification = "request_url" in app["settings"]["event_subscriptions"]
        self.scopes_needed = set()  # by what has happened since, whether granted or not

    def refuse(self, method, code, times=None, when=lambda body: True):
        """Answers the method with this error: so many times, or from now on."""
        codes = itertools.repeat(code) if times is None else itertools.repeat(code, times)
        self.refusals[method] = lambda body: next(codes, None) if when(body) else None

    def allows(self, scope):
        if scope is None:
            return True
        self.scopes_needed.add(scope)
        return scope in self.scopes

    def kind_of(self, channel):
        if channel in self.channels:
            return "private" if self.channels[channel].private else "public"
        return "direct" if channel.startswith(("U", "D")) else "public"

    def _is_in(self, channel):
        return channel not in self.channels or BOT in self.channels[channel].members

    def _would_send(self, kind, payload):
        if kind == "events_api":
            if self.awaits_verification:
                return False
            channel = payload["event"].get("channel", "")
            name = slack_scopes.subscription(payload["event"]["type"], self.kind_of(channel))
            return self._is_in(channel) and name in self.subscriptions and self.allows(slack_scopes.EVENTS[name])
        if kind == "slash_commands" or payload["type"] == "message_action":
            return self.allows(slack_scopes.COMMANDS)
        return True

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.post("/respond/{id}", self._respond),
            web.get("/socket", self._socket),
            web.route("*", "/files/{id}", self._transfer),
            web.get("/files/{id}/{way}", self._transfer),
        ]

    async def __aenter__(self):
        self.session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        return await super().__aenter__()

    async def __aexit__(self, *_):
        await self.session.close()
        await super().__aexit__()

    @property
    def env(self):
        return {"SLACK_BOT_TOKEN": TOKEN, "SLACK_SIGNING_SECRET": SECRET, "SLACK_API_URL": f"{self.url}/api/"}

    async def new_team(self):
        team = SlackTeam(self, f"T{next(self.serial)}" if self.grid else OWN_TEAM)
        self.teams[team.id], team.channel = team, await team.new_channel()
        return team

    def add_channel(self, team, private, members):
        self.channels[channel := f"C{next(self.serial)}"] = Channel(team, private, set(members))
        return channel

    def add_file(self, name, data, channel=""):
        file_id = f"F{next(self.serial):08}"
        self.files[file_id] = File(file_id, name, data, f"{self.url}/files/{file_id}", channel)
        return self.files[file_id]

    def timestamp(self, at=None):
        return f"{int(at or time.time())}.{next(self.serial):06}"

    async def deliver(self, kind, payload, secret=SECRET):
        """Sends what Slack would send, and returns the HTTP status. None if the app is not entitled to it."""
        if not self._would_send(kind, payload):
            return None
        await self.travel()
        if self.socket is not None:
            await self.socket.send_json(
                {"envelope_id": (envelope := str(next(self.serial))), "type": kind, "payload": payload}
            )
            status = await until(lambda: envelope in self.acks and 200)
        else:
            status, _ = await self._post(kind, payload, secret)
        await self.travel()
        return status

    async def verify_request_url(self, secret=SECRET):
        """What the button under Event Subscriptions does. Returns whether Slack was content."""
        challenge = f"challenge-{next(self.serial)}"
        status, answer = await self._post("events_api", {"type": "url_verification", "challenge": challenge}, secret)
        self.awaits_verification = status != 200 or challenge not in answer
        return not self.awaits_verification

    async def _post(self, kind, payload, secret):
        form = {"slash_commands": payload, "interactive": {"payload": json.dumps(payload)}}.get(kind)
        body, now = urlencode(form) if form else json.dumps(payload), str(int(time.time()))
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": "v0=" + hmac.new(secret.encode(), f"v0:{now}:{body}".encode(), "sha256").hexdigest(),
        }
        async with self.session.post(self.events_url, data=body, headers=headers) as response:
            return response.status, await response.text()

    async def _socket(self, request):
        ticket = request.query["ticket"]
        good = ticket in self.tickets
        self.tickets.discard(ticket)
        if not good or not self.takes_sockets:
            raise web.HTTPServiceUnavailable
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"type": "hello"})
        self.socket = socket
        async for message in socket:
            self.acks.add(message.json()["envelope_id"])
        self.socket = None
        return socket

    async def _respond(self, request):
        asked, body = self.requests[request.match_info["id"]], await request.json()
        self.responses[request.path] += 1
        if time.time() - asked.at > 30 * 60:
            return web.Response(status=404, text="expired_url")
        if self.responses[request.path] > 5:
            return web.Response(status=404, text="used_url")
        if code := self._injected("response_url", body):
            return web.Response(status=400, text=code)
        slack_rules.check_message(self.require, body)
        if asked.message and body.get("replace_original") is not False:
            slack_rules.read(asked.message, body)
        asked.replies.append(slack_rules.read(Message(self.timestamp(), asked.channel, body), body))
        return web.Response(text="ok")

    async def _transfer(self, request):
        file = self.files[request.match_info["id"]]
        if request.method == "POST":
            file.data = await request.read()
            return web.Response(text="OK")
        way = request.match_info.get("way")
        known = _token_of(request) in self.tokens
        if not (known and self.allows(slack_scopes.DOWNLOADING) and self._is_in(file.channel)):
            return web.Response(text=SIGN_IN_PAGE, content_type="text/html")
        if not way and file.name.endswith(".pdf"):  # as to slack-files.com
            raise web.HTTPFound(f"{file.url}/viewer")
        if self.grid and way in (None, "download"):  # as to files-origin.slack.com, which wants the token again
            raise web.HTTPFound(self.files_origin or f"{file.url}/origin")
        headers = {"Content-Type": "text/html"} if file.name.endswith(".html") else None
        return await self.send_file(request, file.data, headers)

    async def _api(self, request):
        method = request.match_info["method"]
        sent = await request.json() if request.content_type == "application/json" else await request.post()
        body = {**request.query, **sent}
        self.calls[method] += 1
        if method == "chat.postMessage":
            await self.wait_if_held("request", body)
        broken = len(self.violations)
        try:
            self._admit(method, _token_of(request), body)
            self.caller = _token_of(request)
            answer = getattr(self, method.replace(".", "_"))(body)
        except Refused as refusal:
            if str(refusal) == "lose the answer":
                return hang_up(request)
            return self._error(method, body, "invalid_arguments" if self.violations[broken:] else str(refusal), refusal)
        if method == "chat.postMessage":
            await self.wait_if_held("answer", body)
        await asyncio.sleep(0)
        return web.json_response({"ok": True, **answer}, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _admit(self, method, token, body):
        accepted = [self.app_token] if method == "apps.connections.open" else self.tokens
        if method != "oauth.v2.access" and token not in accepted:
            raise Refused("invalid_auth")
        wrong = slack_spec.wrong_arguments(method, body)
        self.require(not wrong, f"{method}: wrong arguments {wrong}")
        if not self.allows(self._scope_for(method, body)):
            raise Refused("missing_scope")
        if (channel := self.channels.get(body.get("channel"))) and self.tokens[token] not in (None, channel.team):
            raise Refused("channel_not_found")
        if code := self._injected(method, body):
            raise Refused(code)

    def _injected(self, method, body):
        return method in self.refusals and self.refusals[method](body)

    def _scope_for(self, method, body):
        return slack_spec.scope(method, self.kind_of(body.get("channel") or body.get("users", "")))

    def _error(self, method, body, code, refusal):
        if not slack_spec.may_answer(method, code):
            self.violations.append(f"{method} never answers {code}")
        answer = {"ok": False, "error": code}
        if code == "missing_scope":
            answer |= {"needed": self._scope_for(method, body), "provided": ",".join(self.scopes)}
        elif method == "blocks.validate" and code.startswith("invalid_"):
            answer["errors"] = [{"code": "failed_constraint", "message": "not allowed", "pointer": REFUSED_BLOCK}]
        elif isinstance(refusal, UnusableFile):
            answer["errors"] = [f"invalid slack file [json-pointer:/blocks/{refusal.block}/slack_file]"]
            answer["response_metadata"] = {"messages": [f"[ERROR] {answer['errors'][0]}"]}
        elif code in ("invalid_blocks", "invalid_arguments"):
            answer["response_metadata"] = {"messages": [f"[ERROR] not allowed [json-pointer:{REFUSED_BLOCK}]"]}
        if code == "ratelimited":
            return web.json_response(answer, status=429, headers={"retry-after": str(self.retry_after)})
        return web.json_response(answer, status=500 if code == "internal_error" else 200)


def _token_of(request):
    return request.headers.get("Authorization", "").removeprefix("Bearer ")
