"""A stand-in for Slack: the Web API, response URLs, files, OAuth and Socket Mode."""

import asyncio
import hmac
import itertools
import json
import time
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from bot.slack.manifest import manifest
from tests.standins import slack_rules, slack_scopes
from tests.standins.chat import Message, Platform, Refused
from tests.standins.loopback import hang_up, until
from tests.standins.slack_team import BOT, SlackTeam

TOKEN, APP_TOKEN, SECRET = "xoxb-test", "xapp-test", "signing-secret"


@dataclass
class Channel:
    team: str
    private: bool = False
    members: set = field(default_factory=set)


class Slack(Platform):
    name = "slack"

    def __init__(self):
        super().__init__()
        self.channels, self.files, self.homes, self.tokens = {}, {}, {}, {TOKEN: None}
        self.install(manifest(None))
        self.events_url, self.socket, self.acks, self.serial = None, None, set(), itertools.count(1)
        self.latest = {}  # each user's last request

    def install(self, app):
        """Grants what the manifest asks for, and no more."""
        self.scopes = set(app["oauth_config"]["scopes"]["bot"])
        self.subscriptions = set(app["settings"]["event_subscriptions"]["bot_events"])
        self.scopes_needed = set()  # by what has happened since, whether granted or not

    def _allows(self, scope):
        if scope is None:
            return True
        self.scopes_needed.add(scope)
        return scope in self.scopes

    def _kind_of(self, channel):
        if channel in self.channels:
            return "private" if self.channels[channel].private else "public"
        return "direct" if channel.startswith(("U", "D")) else "public"

    def _would_send(self, kind, payload):
        if kind == "events_api":
            event = payload["event"]
            name = slack_scopes.subscription(event["type"], self._kind_of(event.get("channel", "")))
            return name in self.subscriptions and self._allows(slack_scopes.EVENTS[name])
        if kind == "slash_commands" or payload["type"] == "message_action":
            return self._allows(slack_scopes.COMMANDS)
        return True

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.post("/respond/{id}", self._respond),
            web.get("/socket", self._socket),
            web.route("*", "/files/{id}", self._file),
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
        team = SlackTeam(self, f"T{next(self.serial)}")
        self.teams[team.id], team.channel = team, await team.new_channel()
        return team

    def add_channel(self, team, private, members):
        self.channels[channel := f"C{next(self.serial)}"] = Channel(team, private, set(members))
        return channel

    def timestamp(self):
        return f"{int(time.time())}.{next(self.serial):06}"

    async def deliver(self, kind, payload, secret=SECRET):
        """Sends what Slack would send, and returns the HTTP status. None if the app is not entitled to it."""
        if not self._would_send(kind, payload):
            return None
        if self.socket is not None:
            await self.socket.send_json(
                {"envelope_id": (envelope := str(next(self.serial))), "type": kind, "payload": payload}
            )
            return await until(lambda: envelope in self.acks and 200)
        form = {"slash_commands": payload, "interactive": {"payload": json.dumps(payload)}}.get(kind)
        body, now = urlencode(form) if form else json.dumps(payload), str(int(time.time()))
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": "v0=" + hmac.new(secret.encode(), f"v0:{now}:{body}".encode(), "sha256").hexdigest(),
        }
        async with self.session.post(self.events_url, data=body, headers=headers) as response:
            return response.status

    async def _socket(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"type": "hello"})
        self.socket = socket
        async for message in socket:
            self.acks.add(message.json()["envelope_id"])
        self.socket = None
        return socket

    async def _respond(self, request):
        asked, body = self.requests[request.match_info["id"]], await request.json()
        if len(asked.replies) >= 5:
            return web.Response(status=404, text="used_url")
        slack_rules.check_message(self.require, body)
        if asked.message and body.get("replace_original") is not False:
            slack_rules.read(asked.message, body)
        asked.replies.append(slack_rules.read(Message(self.timestamp(), asked.channel, body), body))
        return web.Response(text="ok")

    async def _file(self, request):
        if request.method == "POST":
            self.files[request.match_info["id"]] = await request.read()
            return web.Response(text="OK")
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in self.tokens or not self._allows(slack_scopes.DOWNLOADING):
            raise web.HTTPFound("/sign-in")
        return web.Response(body=self.files[request.match_info["id"]])

    async def _api(self, request):
        method, token = request.match_info["method"], request.headers.get("Authorization", "").removeprefix("Bearer ")
        body = {
            **request.query,
            **(await request.json() if request.content_type == "application/json" else await request.post()),
        }
        try:
            if method == "apps.connections.open":
                answer = (
                    {"url": f"ws{self.url.removeprefix('http')}/socket"}
                    if token == APP_TOKEN
                    else self._refuse("invalid_auth")
                )
            elif method != "oauth.v2.access" and token not in self.tokens:
                raise Refused("invalid_auth")
            elif not self._allows(slack_scopes.for_method(method, self._kind_of(body.get("channel", "")))):
                raise Refused("missing_scope")
            elif (channel := self.channels.get(body.get("channel"))) and self.tokens[token] not in (None, channel.team):
                raise Refused("channel_not_found")
            else:
                answer = getattr(self, method.replace(".", "_"))(body)
        except Refused as refusal:
            if str(refusal) == "lose the answer":
                return hang_up(request)
            status = {"ratelimited": 429, "internal_error": 500}.get(str(refusal), 200)
            return web.json_response({"ok": False, "error": str(refusal)}, status=status, headers={"Retry-After": "1"})
        await asyncio.sleep(0)
        return web.json_response({"ok": True, **answer}, headers={"x-oauth-scopes": ",".join(self.scopes)})

    def _refuse(self, error):
        raise Refused(error)

    def _channel(self, body, *, as_member=False):
        if body["channel"][0] in "UD" and body["channel"] not in self.channels:
            return Channel("", members={BOT})  # the bot's own DM with someone
        channel = self.channels.get(body["channel"])
        if channel is None or (channel.private and BOT not in channel.members):
            raise Refused("channel_not_found")
        return self._refuse("not_in_channel") if as_member and BOT not in channel.members else channel

    def auth_test(self, body):
        return {"team": "Test", "team_id": "T0", "user_id": BOT, "bot_id": "B1", "url": self.url}

    def oauth_v2_access(self, body):
        self.tokens[token := f"xoxb-of-{body['code']}"] = body["code"]
        return {
            "access_token": token,
            "team": {"id": body["code"]},
            "bot_user_id": BOT,
            "app_id": "A1",
            "authed_user": {"id": "UANA"},
        }

    def chat_postMessage(self, body):
        channel, thread = self._channel(body), body.get("thread_ts") or ""
        if BOT not in channel.members and not self._allows(slack_scopes.POSTING_UNINVITED):
            raise Refused("not_in_channel")
        slack_rules.check_message(self.require, body)
        self.require(body.get("unfurl_links") is False and body.get("unfurl_media") is False, "links would unfurl")
        message = slack_rules.read(
            Message(
                self.timestamp(), body["channel"].replace("U", "D", body["channel"][0] == "U"), body, thread=thread
            ),
            body,
        )
        if (
            thread
            and not self.find(message.channel, thread)
            and not any(each.thread == thread for each in self.messages[message.channel])
        ):
            raise Refused("thread_not_found")
        fault = self.fault_for(message)
        if (
            fault == "429"
            or self.over_rate(message.channel, 1, 10)
            or (channel.team and self.over_rate(channel.team, 6, 100))
        ):
            raise Refused("ratelimited")
        if fault == "refuse":
            raise Refused("invalid_blocks")
        if fault != "500" or int(message.id[-1]) % 2:  # an internal error may have posted
            self.store(message)
        return (
            self._refuse("internal_error" if fault == "500" else fault)
            if fault
            else {"ts": message.id, "channel": message.channel}
        )

    def chat_update(self, body):
        channel = self._channel(body)
        slack_rules.check_message(self.require, body)
        if self.over_rate(f"edits:{channel.team}", 50 / 60, 15):
            raise Refused("ratelimited")
        slack_rules.read(self.find(body["channel"], body["ts"]) or self._refuse("message_not_found"), body)
        return {"ts": body["ts"]}

    def chat_postEphemeral(self, body):
        self._channel(body)
        slack_rules.check_message(self.require, body)
        self.latest[body["user"]].replies.append(
            slack_rules.read(Message(self.timestamp(), body["channel"], body), body)
        )
        return {}

    def views_open(self, body):
        asked, view = self.requests[body["trigger_id"]], body["view"]
        if asked.form or time.time() - asked.at > 3:
            raise Refused("expired_trigger_id")
        slack_rules.check_view(self.require, view)
        asked.form = view
        return {}

    def views_publish(self, body):
        slack_rules.check_view(self.require, body["view"])
        self.homes[body["user_id"]] = slack_rules.read(Message("", "", {}), body["view"])
        return {}

    def conversations_history(self, body, thread=""):
        self._channel(body, as_member=True)
        found = [
            each
            for each in self.messages[body["channel"]]
            if thread in (each.thread, each.id) and float(each.id) > float(body.get("oldest", 0))
        ]
        start, size, labelled = (
            int(body.get("cursor") or 0),
            int(body.get("limit", 100)),
            body.get("include_all_metadata") in ("1", "true"),
        )
        hidden = () if labelled else ("event_payload",)
        messages = [
            {"ts": each.id, **each.raw}
            | (
                {"bot_id": "B1", "metadata": {k: v for k, v in each.raw.get("metadata", {}).items() if k not in hidden}}
                if each.author == "bot"
                else {}
            )
            for each in found[start : start + size]
        ]
        more = start + size < len(found)
        return {
            "messages": messages,
            "has_more": more,
            "response_metadata": {"next_cursor": str(start + size) if more else ""},
        }

    def conversations_replies(self, body):
        return self.conversations_history(body, body["ts"])

    def conversations_join(self, body):
        self._channel(body).members.add(BOT)
        return {}

    def conversations_open(self, body):
        return {"channel": {"id": "D" + body["users"][1:]}}

    def conversations_info(self, body):
        return {
            "channel": {"name": body["channel"].lower(), "is_channel": True, "is_private": self._channel(body).private}
        }

    def conversations_members(self, body):
        return {"members": sorted(self._channel(body).members)}

    def users_conversations(self, body):
        return {"channels": [{"id": name} for name, channel in self.channels.items() if BOT in channel.members]}

    def users_info(self, body):
        name, _, team = body["user"][1:].lower().partition("_")
        profile = {
            "name": name,
            "team_id": team.upper(),
            "locale": "ko-KR" if name == "minji" else "en-US",
            "is_restricted": name == "guest",
        }
        return {"user": profile}

    def files_getUploadURLExternal(self, body):
        return {"upload_url": f"{self.url}/files/{body['filename']}", "file_id": body["filename"]}

    def files_completeUploadExternal(self, body):
        self._channel({"channel": body["channel_id"]}, as_member=True)
        (file,) = json.loads(body["files"])
        asked = next(each for each in reversed(self.requests.values()) if each.channel == body["channel_id"])
        asked.files[file["id"]] = self.files[file["id"]]
        return {"files": [file]}
