"""A stand-in for Discord: what it keeps, and the routes of its REST API."""

import functools
import itertools
import operator
import re
import time
from collections import defaultdict

from aiohttp import web

from tests.standins import discord_payloads as payloads
from tests.standins import discord_permissions as may
from tests.standins import discord_rules
from tests.standins.chat import Message, Platform, Refused
from tests.standins.discord_gateway import MESSAGE_CONTENT, TOKEN, Gateway
from tests.standins.discord_payloads import BOT, DM, THREADS
from tests.standins.discord_rest import BASE, Call, NotIndexed, Problem, Rest, route
from tests.standins.discord_team import DiscordTeam

NONCE_SECONDS = 120
CHANNEL = "/channels/{channel_id}"
MESSAGE = CHANNEL + "/messages/{message_id}"
REACTION = MESSAGE + "/reactions/{emoji_name}/@me"
THREAD_MEMBER = CHANNEL + "/thread-members/{user_id}"


class Discord(Gateway, Rest, Platform):
    name = "discord"

    def __init__(self):
        super().__init__()
        self.channels, self.commands, self.files, self.nonces = {}, [], {}, {}
        self.archived, self.closed_dms, self.nonce_seconds = set(), set(), NONCE_SECONDS
        self.unindexed_searches = 0  # how many more are answered with 202
        self._with_word = defaultdict(set)
        self.thread_members = defaultdict(set)
        self.application, self.developers = {}, {}  # what differs from a new application; the team that owns it
        self._serial = itertools.count(1)

    def routes(self):
        return [web.get("/gateway", self.serve_gateway), web.get("/cdn/{id}/{name}", self._cdn), *self.rest_routes()]

    @property
    def env(self):
        return {"DISCORD_TOKEN": TOKEN, "DISCORD_API_URL": self.url + BASE, "DISCORD_GATEWAY_URL": self.gateway_url}

    def snowflake(self, at=None):
        return str((int((at or time.time()) * 1000) - 1_420_070_400_000) << 22 | next(self._serial))

    async def new_team(self, *, ours=True):
        """The application's owner owns a server that is `ours`."""
        team = DiscordTeam(self, self.snowflake(), ours=ours)
        self.teams[team.id] = team
        await self.dispatch("GUILD_CREATE", team.guild())
        team.channel = await team.new_channel()
        return team

    def store(self, message):
        self.index(message)
        super().store(message)

    def index(self, message):
        for word in _words(message.text):
            self._with_word[word].add(message)

    def add_thread(self, channel, thread, name, minutes=1_440, kind=payloads.PUBLIC_THREAD):
        self.channels[thread] = payloads.thread(self.channels[channel], thread, name, minutes, kind)
        return payloads.channel(self.channels[thread])

    def add_dm(self, user):
        """It has the id of its recipient."""
        self.channels[user] = {"id": user, "type": DM, "recipients": [payloads.user(user, "someone")]}
        return payloads.channel(self.channels[user])

    def attach(self, name, data):
        self.files[file := self.snowflake()] = data
        url = f"{self.url}/cdn/{file}/{name}"
        return {"id": file, "filename": name, "size": len(data), "url": url, "proxy_url": url}

    def as_payload(self, message):
        """As the gateway and a channel's history show it to the bot."""
        exempt = message.author == "bot" or BOT in message.raw["mentions"]
        in_dm = self.channels.get(message.channel, {}).get("type") == DM
        payload = payloads.message(message, readable=exempt or in_dm or bool(self.intents & MESSAGE_CONTENT))
        if message.id in self.channels and message.id != message.channel:
            payload["flags"] |= payloads.HAS_THREAD
        return payload

    def granted(self, channel, user=BOT["id"]):
        """A thread has the permissions of its channel."""
        found = self.channels[channel]
        if found["type"] == DM:
            return may.REACT | may.VIEW | may.SEND | may.ATTACH | may.HISTORY
        room = self.channels[found["parent_id"]] if found["type"] in THREADS else found
        return may.granted(room, user, self.teams[room["guild_id"]].roles_of(user))

    def _channel(self, channel, needed=0):
        if channel not in self.channels:
            raise Problem(404, 10003)
        granted = self.granted(channel)
        if not granted & may.VIEW:
            raise Problem(403, 50001)
        if needed & ~granted:
            raise Problem(403, 50013)
        return payloads.channel(self.channels[channel])

    def _to_send_in(self, channel):
        return may.SEND_IN_THREADS if self._channel(channel)["type"] in THREADS else may.SEND

    def _message(self, channel, message_id):
        if not (message := self.find(channel, message_id)):
            raise Problem(404, 10008)
        return message

    def _require_active(self, channel):
        if channel in self.archived:
            raise Problem(400, 50083)

    def _written(self, message, call):
        if call.files or "attachments" in call.body:
            message.raw["files"] = [self.attach(name, data) for name, data in call.files.items()]
        return discord_rules.read(message, call.body, call.files)

    async def _cdn(self, request):
        return await self.send_file(request, self.files[request.match_info["id"]])

    @route("GET", "/users/@me")
    async def get_user(self, call):
        return BOT | {"mfa_enabled": False, "locale": "en-US"}

    @route("GET", "/users/{user_id}")
    async def get_other_user(self, call, user):
        for team in self.teams.values():
            if user in team.members:
                return team.member(user)["user"]
        raise Problem(404, 10013)

    @route("GET", "/oauth2/applications/@me")
    async def get_application(self, call):
        return payloads.application(self.developers) | self.application

    @route("PUT", "/applications/{application_id}/commands")
    async def put_commands(self, call, application):
        discord_rules.check_commands(self.require, call.body)
        fixed = {"application_id": application, "version": "1", "description": "", "default_member_permissions": None}
        self.commands = [{"id": self.snowflake(), **fixed, **each} for each in call.body]
        return self.commands

    @route("GET", "/guilds/{guild_id}")
    async def get_guild(self, call, guild):
        return payloads.guild(guild, self.teams[guild].roles()) | {"owner_id": self.teams[guild].owner}

    @route("GET", "/users/@me/guilds")
    async def list_guilds(self, call):
        fixed = {"name": "Test", "icon": None, "banner": None, "owner": False, "features": []}
        granted = {guild: team.roles_of(BOT["id"]).values() for guild, team in self.teams.items()}
        return [
            {"id": guild, "permissions": str(functools.reduce(operator.or_, bits)), **fixed}
            for guild, bits in granted.items()
            if int(guild) > int(call.query.get("after", 0))
        ]

    @route("GET", "/guilds/{guild_id}/channels")
    async def list_channels(self, call, guild):
        return self.teams[guild].guild()["channels"]

    @route("GET", "/guilds/{guild_id}/members")
    async def list_members(self, call, guild):
        if not self.application.get("flags", 0) & payloads.SERVER_MEMBERS:
            raise Problem(403, 50001)
        team = self.teams[guild]
        later = sorted((each for each in team.members if int(each) > int(call.query.get("after", 0))), key=int)
        return [team.member(each) for each in later[: int(call.query.get("limit", 1))]]

    @route("GET", "/guilds/{guild_id}/members/search")
    async def find_members(self, call, guild):
        members = map(self.teams[guild].member, self.teams[guild].members)
        return [each for each in members if each["user"]["username"].lower().startswith(call.query["query"].lower())]

    @route("GET", "/guilds/{guild_id}/members/{user_id}")
    async def get_member(self, call, guild, user):
        if guild not in self.teams:
            raise Problem(404, 10004)
        if user not in self.teams[guild].members:
            raise Problem(404, 10007)
        return self.teams[guild].member(user)

    @route("POST", "/users/@me/channels")
    async def create_dm(self, call):
        return self.add_dm(str(call.body["recipient_id"]))

    @route("GET", CHANNEL)
    async def get_channel(self, call, channel):
        return self._channel(channel)

    @route("PATCH", CHANNEL)
    async def edit_thread(self, call, channel):
        thread = self._channel(channel)
        if thread["thread_metadata"]["locked"]:
            self._channel(channel, may.MANAGE_THREADS)
        (self.archived.add if call.body["archived"] else self.archived.discard)(channel)
        if "name" in call.body:  # whoever began a thread may rename it
            self.channels[channel]["name"] = call.body["name"]
        return thread

    @route("DELETE", CHANNEL)
    async def delete_thread(self, call, channel):
        thread = self._channel(channel, may.MANAGE_THREADS)
        self.require(thread["type"] in THREADS, "a channel was deleted")
        del self.channels[channel]
        self.messages.pop(channel, None)
        return thread

    @route("POST", MESSAGE + "/threads", 201)
    async def create_thread(self, call, channel, message):
        self.require(1 <= discord_rules.units(call.body["name"]) <= 100, "bad thread name")
        if self._channel(channel, may.CREATE_THREADS)["type"] != payloads.TEXT_CHANNEL:
            raise Problem(400, 50024)
        self._message(channel, message)
        if "filtered" in call.body["name"]:
            raise Problem(400, 200001)
        if message in self.channels:
            raise Problem(400, 160004)
        thread = self.add_thread(channel, message, call.body["name"], call.body["auto_archive_duration"])
        await self.dispatch("THREAD_CREATE", thread)
        return thread

    @route("PUT", THREAD_MEMBER, 204)
    async def add_thread_member(self, call, thread, user):
        self._channel(thread, may.SEND_IN_THREADS)
        self._require_active(thread)
        self.thread_members[thread].add(user)

    @route("GET", THREAD_MEMBER)
    async def get_thread_member(self, call, thread, user):
        self._channel(thread)
        if user not in self.thread_members[thread]:
            raise Problem(404, 10007)
        return {"id": thread, "user_id": user, "join_timestamp": payloads.WHEN, "flags": 0}

    @route("POST", CHANNEL + "/messages")
    async def create_message(self, call, channel):
        body = call.body
        await self.wait_if_held("request", body)
        self._channel(channel, self._to_send_in(channel) | (may.ATTACH if call.files else 0))
        if channel in self.closed_dms:
            raise Problem(403, 50007)
        if "message_reference" in body and not self.granted(channel) & may.HISTORY:
            raise Problem(403, 160002)
        discord_rules.check_message(self.require, body)
        earlier = self.nonces.get(body["nonce"]) if body.get("enforce_nonce") else None
        if earlier and time.time() - earlier.at < self.nonce_seconds:
            return payloads.message(earlier)
        message = self._written(Message(self.snowflake(), channel, {}), call)
        fault = self.fault_for(message)
        if fault == "429" or self.over_rate(channel, 1, 7):
            raise Problem(429)
        if fault == "refuse":
            raise Problem(400, 50035, at=("components", 0))
        if fault != "500" or int(message.id) % 2:
            self.nonces[body.get("nonce")] = message
            self.archived.discard(channel)
            self.store(message)
            if asked := self.requests.get(str(body.get("message_reference", {}).get("message_id"))):
                asked.replies.append(message)
        if fault:
            raise Problem(500) if fault == "500" else Refused(fault)
        await self.wait_if_held("answer", body)
        return payloads.message(message)

    @route("PATCH", MESSAGE)
    async def edit_message(self, call, channel, message_id):
        self._channel(channel, may.ATTACH if call.files else 0)
        message = self._message(channel, message_id)
        self._require_active(channel)
        discord_rules.check_message(self.require, call.body, before=message.raw)
        message.selected.clear()
        return payloads.message(self._written(message, call))

    @route("DELETE", MESSAGE, 204)
    async def delete_message(self, call, channel, message_id):
        self._channel(channel)
        message = self._message(channel, message_id)
        self.require(message.author == "bot", "someone else's message was deleted")
        self.messages[channel].remove(message)

    @route("PUT", REACTION, 204)
    async def add_reaction(self, call, channel, message_id, emoji):
        self._channel(channel, may.REACT | may.HISTORY)
        self._require_active(channel)
        self._message(channel, message_id).reactions.add(emoji)

    @route("DELETE", REACTION, 204)
    async def remove_reaction(self, call, channel, message_id, emoji):
        self._channel(channel)
        self._message(channel, message_id).reactions.discard(emoji)

    @route("GET", CHANNEL + "/messages/{message_id}")
    async def get_message(self, call, channel, message_id):
        self._channel(channel, may.HISTORY)
        return self.as_payload(self._message(channel, message_id))

    @route("GET", CHANNEL + "/messages")
    async def list_messages(self, call, channel):
        self._channel(channel)
        if not self.granted(channel) & may.HISTORY:
            return []
        after, before = int(call.query.get("after", 0)), int(call.query.get("before", 2**64))
        limit = int(call.query.get("limit", 50))
        found = sorted((each for each in self.messages[channel] if after < int(each.id) < before), key=_number)
        if "around" in call.query:
            place = sum(_number(each) < int(call.query["around"]) for each in found)
            found = found[max(place - limit // 2, 0) : place + (limit + 1) // 2]
        return [self.as_payload(each) for each in reversed(found[:limit] if "after" in call.query else found[-limit:])]

    @route("GET", "/guilds/{guild_id}/messages/search")
    async def search_messages(self, call, guild):
        """The newest messages with every word, as it is spelled. The reference promises no more."""
        if not self.intents & MESSAGE_CONTENT:
            raise Problem(403, 50001)
        if self.unindexed_searches:
            self.unindexed_searches -= 1
            raise NotIndexed
        rooms = call.query["channel_id"]
        for room in rooms:
            self._channel(room, may.HISTORY)
        wanted = _words(call.query["content"])
        found = []
        for each in min((self._with_word[word] for word in wanted), key=len):
            place = self.channels.get(each.channel, {})
            if (each.channel in rooms or place.get("parent_id") in rooms) and wanted <= _words(each.text):
                found.append(each)
        kept = (each for each in sorted(found, key=_number, reverse=True) if each in self.messages[each.channel])
        shown = list(itertools.islice(kept, int(call.query.get("limit", 25))))
        places = [self.channels[channel] for channel in {each.channel for each in shown}]
        return {
            "messages": [[self.as_payload(each) | {"hit": True}] for each in shown],
            "threads": [payloads.channel(each) for each in places if each["type"] in THREADS],
            "total_results": len(found),
            "doing_deep_historical_index": False,
        }

    @route("POST", "/interactions/{interaction_id}/{interaction_token}/callback")
    async def acknowledge(self, call, interaction, token):
        asked, kind, data = self.requests[token], call.body["type"], call.body.get("data")
        self.require(asked.acknowledged_after is None, "acknowledged twice")
        if time.time() - asked.at > 3:
            raise Problem(404, 10062)
        if kind == 9:
            discord_rules.check_modal(self.require, data)
            asked.form = data
        self.require(kind in (6, 9) or data["flags"] & 64, "an answer for one person is public")
        asked.acknowledged_after = time.time() - asked.at
        if kind == 4:
            self._tell(asked, Call(call.method, call.route, call.ids, call.query, data))
        return {"interaction": {"id": interaction, "type": 2}}

    @route("POST", "/webhooks/{webhook_id}/{webhook_token}")
    async def follow_up(self, call, application, token):
        asked = self.requests[token]
        if asked.acknowledged_after is None:
            raise Problem(404, 10015)
        return payloads.message(self._tell(asked, call))

    @route("PATCH", "/webhooks/{webhook_id}/{webhook_token}/messages/@original")
    async def edit_original(self, call, application, token):
        """After a click, that is the message that was clicked. Only an edit that leaves it as it is is known here."""
        asked = self.requests[token]
        if asked.acknowledged_after is None or asked.message is None:
            raise Problem(404, 10015)
        self.require(set(call.body) <= {"allowed_mentions", "tts"}, "a private message is changed")
        asked.message.selected.clear()
        return payloads.message(asked.message)

    def _tell(self, asked, call):
        discord_rules.check_message(self.require, call.body)
        self.require(call.body.get("flags", 0) & 64, "an answer for one person is public")
        message = self._written(Message(self.snowflake(), asked.channel, {}), call)
        asked.files |= message.files
        asked.replies.append(message)
        return message


def _number(message):
    return int(message.id)


@functools.lru_cache(maxsize=100_000)
def _words(text):
    return frozenset(re.findall(r"\w+", text.lower()))
