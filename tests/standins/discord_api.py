"""A stand-in for Discord: the REST API and the gateway."""

import itertools
import json
import re
import time

from aiohttp import web

from tests.standins import discord_rules, discord_spec
from tests.standins.chat import Message, Platform, Refused
from tests.standins.discord_team import APPLICATION, BOT, DiscordTeam
from tests.standins.loopback import hang_up

TOKEN = "discord-token"
PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15
NONCE_SECONDS = 120


class Problem(Exception):
    def __init__(self, status, code=0):
        self.status, self.code = status, code


def _json(data, status=200, **headers):
    return web.Response(
        body=json.dumps(data).encode(), status=status, headers={"Content-Type": "application/json", **headers}
    )


class Discord(Platform):
    name = "discord"

    def __init__(self):
        super().__init__()
        self.channels, self.commands, self.files, self.nonces = {}, [], {}, {}
        self.socket, self.intents, self.connections, self.privileged_allowed = None, 0, 0, False
        self.archived, self.denied, self.closed_dms, self.nonce_seconds = set(), set(), set(), NONCE_SECONDS
        self._serial, self._sequence = itertools.count(1), itertools.count(1)

    def routes(self):
        return [
            web.get("/gateway", self._gateway),
            web.get("/cdn/{name}", self._cdn),
            web.route("*", "/api/v10/{path:.*}", self._rest),
        ]

    @property
    def env(self):
        return {
            "DISCORD_TOKEN": TOKEN,
            "DISCORD_API_URL": f"{self.url}/api/v10",
            "DISCORD_GATEWAY_URL": f"ws{self.url.removeprefix('http')}/gateway",
        }

    def snowflake(self):
        return str((int(time.time() * 1000) - 1_420_070_400_000) << 22 | next(self._serial))

    async def new_team(self):
        team = DiscordTeam(self, self.snowflake())
        self.teams[team.id] = team
        await self.dispatch("GUILD_CREATE", team.guild())
        team.channel = await team.new_channel()
        return team

    async def dispatch(self, name, data):
        if self.socket is not None:
            await self.socket.send_json({"op": 0, "t": name, "s": next(self._sequence), "d": data})

    def as_payload(self, message, *, readable=True):
        author = BOT if message.author == "bot" else message.raw["author"]
        blank = {
            "timestamp": "2026-01-01T00:00:00+00:00",
            "edited_timestamp": None,
            "tts": False,
            "pinned": False,
            "type": 0,
            "flags": message.raw.get("flags", 0),
            "mention_everyone": False,
        }
        kept = {key: message.raw.get(key) or [] for key in ("embeds", "components", "mentions", "mention_roles")}
        visible = readable or author is BOT or self.intents & 1 << 15 or BOT in kept["mentions"]
        text = (
            {"content": message.raw.get("content") or "", "attachments": message.raw.get("files", [])}
            if visible
            else {"content": "", "attachments": []}
        )
        return {"id": message.id, "channel_id": message.channel, "author": author, **blank, **kept, **text}

    async def _cdn(self, request):
        return web.Response(body=self.files[request.match_info["name"]])

    async def _gateway(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            match frame.json():
                case {"op": 1}:
                    await socket.send_json({"op": 11})
                case {"op": 2, "d": identify}:
                    if identify["token"] != TOKEN or (identify["intents"] & PRIVILEGED and not self.privileged_allowed):
                        await socket.close(code=4004 if identify["token"] != TOKEN else 4014)
                        break
                    self.socket, self.intents, self.connections = socket, identify["intents"], self.connections + 1
                    guilds = [{"id": guild, "unavailable": True} for guild in self.teams]
                    ready = {
                        "user": BOT,
                        "guilds": guilds,
                        "session_id": "s",
                        "resume_gateway_url": self.env["DISCORD_GATEWAY_URL"],
                    }
                    await self.dispatch("READY", ready | {"application": {"id": APPLICATION, "flags": 0}})
                    for team in self.teams.values():
                        await self.dispatch("GUILD_CREATE", team.guild())
                case {"op": 6}:
                    await socket.send_json({"op": 9, "d": False})
        self.socket = None if self.socket is socket else self.socket
        return socket

    async def _rest(self, request):
        path, files = request.match_info["path"], {}
        if request.content_type.startswith("multipart"):
            form = await request.post()
            body, files = (
                json.loads(form["payload_json"]),
                {each.filename: each.file.read() for name, each in form.items() if name.startswith("files")},
            )
        else:
            body = await request.json() if request.can_read_body else dict(request.query)
        route, ids = re.sub(r"/\d+", "", path).replace("/@me", "").replace("/", "_"), re.findall(r"/(\d+)", path)
        try:
            if not path.startswith(("interactions", "webhooks")):
                if request.headers.get("Authorization") != f"Bot {TOKEN}":
                    raise Problem(401)
                if self.over_rate("global", 50, 50):
                    raise Problem(429)
            answer = getattr(self, f"{request.method.lower()}_{route}")(
                *ids, body=body, **({"files": files} if files else {})
            )
            for name, data in getattr(self, "_to_dispatch", ()):
                await self.dispatch(name, data)
            self._to_dispatch = []
            return _json(answer)
        except Refused as refusal:
            return (
                hang_up(request)
                if str(refusal) == "lose the answer"
                else _json({"code": 50035, "message": str(refusal)}, 400)
            )
        except Problem as problem:
            return _json(
                {"code": problem.code, "message": "Refused", "retry_after": 0.5, "global": False},
                problem.status,
                Via="1.1 google",
            )

    def _channel(self, channel):
        if channel not in self.channels:
            raise Problem(404, 10003)
        if channel in self.denied or self.channels[channel].get("parent_id") in self.denied:
            raise Problem(403, 50013)
        return self.channels[channel]

    def get_users(self, body):
        return BOT

    def get_oauth2_applications(self, body):
        public = {"bot_public": True, "bot_require_code_grant": False, "verify_key": "", "flags": 0}
        return {"id": APPLICATION, "name": "Moot", "description": "", "icon": None, "owner": BOT, **public}

    def put_applications_commands(self, application, body):
        discord_rules.check_commands(self.require, body)
        self.commands = [
            {"id": self.snowflake(), "application_id": application, "description": "", **each} for each in body
        ]
        return self.commands

    def post_users_channels(self, body):
        user = str(body["recipient_id"])
        return self.channels.setdefault(user, {"id": user, "type": 1, "recipients": [BOT | {"id": user}]})

    def get_channels(self, channel, body):
        return self._channel(channel)

    def patch_channels(self, channel, body):
        self.archived -= {channel} if body.get("archived") is False else set()
        return self._channel(channel)

    def post_channels_messages_threads(self, channel, message, body):
        self.require(1 <= discord_rules.units(body["name"]) <= 100, "bad thread name")
        if self._channel(channel)["type"] != 0:
            raise Problem(400, 50024)
        if not self.find(channel, message):
            raise Problem(404, 10008)
        if "filtered" in body["name"]:
            raise Problem(400, 200001)
        if message in self.channels:
            raise Problem(400, 160004)
        thread = self.add_thread(channel, message, body["name"], body["auto_archive_duration"])
        self._to_dispatch = [("THREAD_CREATE", thread)]
        return thread

    def add_thread(self, channel, thread, name, minutes=1_440):
        metadata = {
            "archived": False,
            "auto_archive_duration": minutes,
            "archive_timestamp": "2026-01-01T00:00:00+00:00",
            "locked": False,
        }
        facts = {"owner_id": BOT["id"], "message_count": 0, "member_count": 0, "thread_metadata": metadata}
        self.channels[thread] = {
            "id": thread,
            "type": 11,
            "guild_id": self.channels[channel]["guild_id"],
            "parent_id": channel,
            "name": name,
            **facts,
        }
        return self.channels[thread]

    def post_channels_messages(self, channel, body, files=None):
        self._channel(channel)
        if channel in self.closed_dms:
            raise Problem(403, 50007)
        discord_rules.check_message(self.require, body)
        discord_spec.check(self.require, discord_spec.POST, body)
        if (
            body.get("enforce_nonce")
            and (earlier := self.nonces.get(body["nonce"]))
            and time.time() - earlier.at < self.nonce_seconds
        ):
            return self.as_payload(earlier)
        message = discord_rules.read(Message(self.snowflake(), channel, {}), body, files)
        fault = self.fault_for(message)
        if fault == "429" or self.over_rate(channel, 1, 7):
            raise Problem(429)
        if fault == "refuse":
            raise Refused("Invalid Form Body")
        if fault != "500" or int(message.id) % 2:
            self.nonces[body.get("nonce")] = message
            self.archived.discard(channel)
            self.store(message)
            if asked := self.requests.get(str(body.get("message_reference", {}).get("message_id"))):
                asked.replies.append(message)
        if fault:
            raise Problem(500) if fault == "500" else Refused(fault)
        return self.as_payload(message)

    def patch_channels_messages(self, channel, message_id, body, files=None):
        self._channel(channel)
        if not (message := self.find(channel, message_id)):
            raise Problem(404, 10008)
        if channel in self.archived:
            raise Problem(400, 50083)
        discord_rules.check_message(self.require, body, before=message.raw)
        discord_spec.check(self.require, discord_spec.EDIT, body)
        return self.as_payload(discord_rules.read(message, body, files))

    def get_channels_messages(self, channel, body):
        self._channel(channel)
        found = [
            each
            for each in self.messages[channel]
            if int(body.get("after", 0)) < int(each.id) < int(body.get("before", 2**64))
        ]
        found = found[: int(body["limit"])] if "after" in body else found[-int(body["limit"]) :]
        return [self.as_payload(each, readable=False) for each in reversed(found)]

    def post_interactions_callback(self, interaction, token, body):
        asked = self.requests[interaction]
        self.require(asked.acknowledged_after is None, "acknowledged twice")
        if time.time() - asked.at > 3:
            raise Problem(404, 10062)
        asked.acknowledged_after = time.time() - asked.at
        if body["type"] == 9:
            discord_rules.check_modal(self.require, body["data"])
            asked.form = body["data"]
        self.require(body["type"] in (6, 9) or body["data"]["flags"] & 64, "an answer for one person is public")
        return {"interaction": {"id": interaction, "type": 2}}

    def post_webhooks(self, application, token, body, files=None):
        asked = self.requests[token]
        if asked.acknowledged_after is None:
            raise Problem(404, 10015)
        discord_rules.check_message(self.require, body)
        discord_spec.check(self.require, discord_spec.FOLLOW_UP, body)
        self.require(body.get("flags", 0) & 64, "an answer for one person is public")
        message = discord_rules.read(Message(self.snowflake(), asked.channel, {}), body, files)
        asked.files |= message.files
        asked.replies.append(message)
        return self.as_payload(message)
