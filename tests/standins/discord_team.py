"""People using Discord: each method sends what the gateway would send for it."""

import re
import zlib

from tests.standins import discord_rules
from tests.standins.chat import Message, Request, Team
from tests.standins.loopback import until

APPLICATION = "100000000000000001"
BOT = {"id": "100000000000000002", "username": "Moot", "discriminator": "0", "avatar": None, "bot": True}
ADMIN = "100000000000000003"
VIEW = 1 << 10
ORDINARY = VIEW | 1 << 11 | 1 << 15 | 1 << 16 | 1 << 35 | 1 << 38
_MEMBER = {"roles": [], "joined_at": "2026-01-01T00:00:00+00:00", "deaf": False, "mute": False, "flags": 0}


class DiscordTeam(Team):
    def __init__(self, platform, guild):
        self.platform, self.id, self.workspace, self._users = platform, guild, f"discord:{guild}", {BOT["id"]: BOT}

    def user_id(self, user):
        return self._user(user)["id"]

    def _user(self, name):
        user_id = ADMIN if name == "admin" else str(2 * 10**17 + zlib.crc32(f"{name}{self.id}".encode()))
        return self._users.setdefault(user_id, {"id": user_id, "username": name, "discriminator": "0", "avatar": None})

    def at(self, user):
        return f"<@{BOT['id'] if user == 'moot' else self.user_id(user)}>"

    def guild(self):
        own = [each for each in self.platform.channels.values() if each.get("guild_id") == self.id]
        everyone = {"id": self.id, "name": "@everyone", "permissions": str(ORDINARY), "position": 0}
        return {
            "id": self.id,
            "name": "Test",
            "owner_id": "1",
            "roles": [everyone],
            "members": [_MEMBER | {"user": BOT}],
            "member_count": 1,
            "channels": [each for each in own if each["type"] != 11],
            "threads": [each for each in own if each["type"] == 11],
        }

    async def new_channel(self, members=None, *, bot_may_post=True, kind=0):
        discord, overwrites = self.platform, []
        if members:
            overwrites = [{"id": self.id, "type": 0, "allow": "0", "deny": str(VIEW)}]
            overwrites += [
                {"id": each, "type": 1, "allow": str(VIEW), "deny": "0"}
                for each in [BOT["id"], *map(self.user_id, members)]
            ]
        channel = {
            "id": discord.snowflake(),
            "type": kind,
            "guild_id": self.id,
            "name": "room",
            "position": 0,
            "permission_overwrites": overwrites,
        }
        discord.channels[channel["id"]] = channel
        discord.denied |= set() if bot_may_post else {channel["id"]}
        await discord.dispatch("CHANNEL_CREATE", channel)
        return channel["id"]

    def thread(self, card):
        return self.platform.messages[card.id]

    def direct(self, user):
        return self.platform.messages[self.user_id(user)]

    def links(self, message):
        return discord_rules.links(message.raw)

    def mentions(self, message):
        return discord_rules.mentions(message.raw)

    def delete(self, message):
        self.platform.messages[message.channel].remove(message)

    async def debate(self, user, question, channel=None, **options):
        given = ({"question": question} if question else {}) | options
        return await self._command(Request(user, channel or self.channel), "debate", given)

    async def moot(self, user, name, argument="", channel=None):
        return await self._command(Request(user, channel or self.channel), "moot", argument, name)

    async def press(self, user, message, button):
        return await self._interact(Request(user, message.channel, message), 3, button)

    async def submit(self, request, **given):
        modal, components = await until(lambda: request.form, explain=lambda: request.replies), []
        for field in (label["component"] for label in modal["components"]):
            value = given.get(field["custom_id"])
            if options := field.get("options"):
                picks = [
                    next(o["value"] for o in options if o["label"].startswith(each))
                    for each in ([value] if isinstance(value, str) else value or ())
                ]
                entry = {"values": picks or [option["value"] for option in options if option["default"]]}
            else:
                entry = {"value": value or field.get("value") or ""}
            assert any(entry.values()) or not field["required"], (
                f"Discord would not submit without {field['custom_id']}"
            )
            components.append(
                {"type": 18, "component": {"type": field["type"], "custom_id": field["custom_id"], **entry}}
            )
        return await self._interact(
            Request(request.user, request.channel, request.message),
            5,
            {"custom_id": modal["custom_id"], "components": components},
        )

    async def say(self, user, text, files=None, under=None):
        """Writes a message. Returns it, and the request in which the bot's answer arrives."""
        discord, channel = self.platform, self.channel
        if under:
            await discord.dispatch(
                "THREAD_CREATE", discord.channels.get(under.id) or discord.add_thread(channel, under.id, "talk")
            )
            channel = under.id
        discord.files |= files or {}
        links = {name: f"{discord.url}/cdn/{name}" for name in files or ()}
        attached = [
            {"id": discord.snowflake(), "filename": name, "size": len(files[name]), "url": url, "proxy_url": url}
            for name, url in links.items()
        ]
        raw = {
            "content": text,
            "author": self._user(user),
            "files": attached,
            "mentions": list(self._mentioned(text).values()),
        }
        discord.store(message := Message(discord.snowflake(), channel, raw, text, author=user))
        discord.requests[message.id] = request = Request(user, channel)
        await discord.dispatch(
            "MESSAGE_CREATE", discord.as_payload(message, readable=False) | {"guild_id": self.id, "member": _MEMBER}
        )
        return message, request

    async def debate_this(self, user, message):
        data = {
            "name": "Debate this",
            "type": 3,
            "target_id": message.id,
            "resolved": {"messages": {message.id: self.platform.as_payload(message)}},
        }
        return await self._interact(Request(user, message.channel), 2, {"id": "1", **data})

    def _mentioned(self, text):
        return {each: self._users[each] for each in re.findall(r"<@(\d+)>", text) if each in self._users}

    async def _command(self, request, name, given, subcommand=None):
        declared = next(each for each in self.platform.commands if each["name"] == name)["options"]
        if subcommand:
            declared = next(each for each in declared if each["name"] == subcommand)["options"]
            given = {declared[0]["name"]: given} if given else {}
        options = []
        for key, value in given.items():
            option = next(each for each in declared if each["name"] == key)
            assert value in [choice["value"] for choice in option.get("choices", [{"value": value}])], (
                "Discord offers no such choice"
            )
            options.append({"name": key, "type": option["type"], "value": value})
        options = [{"name": subcommand, "type": 1, "options": options}] if subcommand else options
        data = {
            "id": "1",
            "name": name,
            "type": 1,
            "options": options,
            "resolved": {"users": self._mentioned(str(given))},
        }
        return await self._interact(request, 2, data)

    async def _interact(self, request, kind, data):
        discord, user = self.platform, self._user(request.user)
        discord.requests[interaction := discord.snowflake()] = request
        channel = discord.channels[request.channel]
        payload = {
            "id": interaction,
            "token": interaction,
            "application_id": APPLICATION,
            "type": kind,
            "data": data,
            "version": 1,
            "channel": channel,
            "channel_id": request.channel,
            "locale": "ko" if request.user == "minji" else "en-US",
            "app_permissions": str(VIEW if request.channel in discord.denied else ORDINARY),
            "attachment_size_limit": 10 * 2**20,
        }
        payload |= (
            {"guild_id": self.id, "member": _MEMBER | {"user": user, "permissions": str(ORDINARY)}}
            if "guild_id" in channel
            else {"user": user}
        )
        await discord.dispatch(
            "INTERACTION_CREATE",
            payload | ({"message": discord.as_payload(request.message)} if request.message else {}),
        )
        await until(lambda: request.acknowledged_after, 5)
        return request
