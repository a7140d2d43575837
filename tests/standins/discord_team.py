"""People using Discord: each method sends what the gateway would send for it."""

import re
import zlib
from datetime import UTC, datetime

from tests.standins import discord_payloads as payloads
from tests.standins import discord_permissions as may
from tests.standins import discord_rules
from tests.standins.chat import Message, Request, Team
from tests.standins.discord_payloads import APPLICATION, BOT, DM, OWNER, THREADS
from tests.standins.loopback import until

ADMIN = "100000000000000003"
IS_GUEST = 1 << 4
IN_GUILD, IN_BOT_DM = 0, 1


class DiscordTeam(Team):
    waits_for_the_bots_thread = True

    """Whoever is named is in the server, until they leave it."""

    def __init__(self, platform, guild, *, ours=False):
        self.platform, self.id, self.workspace = platform, guild, f"discord:{guild}"
        self.bot_role = str(int(guild) + 2**21)
        self.boss_role = str(int(guild) + 2**20)
        self._users = {BOT["id"]: BOT, OWNER["id"]: OWNER}
        self._groups = {}  # by the role's id: the role, and who has it
        self.owner = OWNER["id"] if ours else "1"
        self.members = {BOT["id"], OWNER["id"]} if ours else {BOT["id"]}

    def user_id(self, user):
        return self._user(user)["id"]

    def _user(self, name):
        user_id = ADMIN if name == "admin" else str(2 * 10**17 + zlib.crc32(f"{name}{self.id}".encode()))
        if user_id not in self._users:
            self._users[user_id] = payloads.user(user_id, name)
            self.members.add(user_id)
        return self._users[user_id]

    def leave(self, user):
        self.members.remove(self.user_id(user))

    def at(self, user):
        return f"<@{BOT['id'] if user == 'moot' else self.user_id(user)}>"

    async def new_group(self, name, users):
        """A role. Returns its mention."""
        role = payloads.role(self.platform.snowflake(), name, 0)
        self._groups[role["id"]] = (role, {BOT["id"] if user == "moot" else self.user_id(user) for user in users})
        await self.platform.dispatch("GUILD_ROLE_CREATE", {"guild_id": self.id, "role": role})
        return f"<@&{role['id']}>"

    def roles_of(self, user_id):
        held = {role: 0 for role, (_, holders) in self._groups.items() if user_id in holders}
        if self._users.get(user_id, {}).get("username") == "boss":
            held[self.boss_role] = may.MANAGE_SERVER
        return held | {self.id: may.ORDINARY} | ({self.bot_role: may.ORDINARY} if user_id == BOT["id"] else {})

    def roles(self):
        managed = payloads.role(self.bot_role, "Moot", may.ORDINARY, managed=True, tags={"bot_id": BOT["id"]})
        return [
            payloads.role(self.id, "@everyone", may.ORDINARY),
            managed,
            payloads.role(self.boss_role, "Bosses", may.MANAGE_SERVER),
            *(role for role, _ in self._groups.values()),
        ]

    def member(self, user_id):
        member = payloads.member(self._users[user_id], set(self.roles_of(user_id)) - {self.id})
        return member | {"flags": IS_GUEST} if self._users[user_id]["username"] == "guest" else member

    def guild(self):
        own = [payloads.channel(each) for each in self.platform.channels.values() if each.get("guild_id") == self.id]
        return payloads.guild(self.id, self.roles()) | {
            "owner_id": self.owner,
            "members": [self.member(BOT["id"])],
            "member_count": len(self.members),
            "channels": [each for each in own if each["type"] not in THREADS],
            "threads": [
                each | {"last_message_id": self._last_message_in(each["id"])}
                for each in own
                if each["type"] in THREADS and each["id"] not in self.platform.archived
            ],
        }

    def _last_message_in(self, channel):
        return max((each.id for each in self.platform.messages[channel]), default=None)

    async def new_channel(self, members=None, *, bot_may_post=True, kind=0):
        discord, overwrites = self.platform, []
        if members:
            overwrites.append(may.overwrite(self.id, may.ROLE, deny=may.VIEW))
            for each in [BOT["id"], *map(self.user_id, members)]:
                overwrites.append(may.overwrite(each, may.MEMBER, allow=may.VIEW))
        if not bot_may_post:
            overwrites.append(may.overwrite(self.bot_role, may.ROLE, deny=may.ORDINARY & ~may.VIEW))
        channel = {
            "id": discord.snowflake(),
            "type": kind,
            "guild_id": self.id,
            "name": "room",
            "position": 0,
            "permission_overwrites": overwrites,
        }
        channel |= {"bitrate": 64_000, "user_limit": 0} if kind == 2 else {}
        discord.channels[channel["id"]] = channel
        await discord.dispatch("CHANNEL_CREATE", payloads.channel(channel))
        return channel["id"]

    async def named_channel(self, name, members=None):
        channel = await self.new_channel(members)
        self.platform.channels[channel]["name"] = name
        return channel

    async def let_in(self, user, channel):
        await self._change(channel, user, [may.overwrite(self.user_id(user), may.MEMBER, allow=may.VIEW)])

    async def shut_out(self, user, channel):
        await self._change(channel, user, [])

    async def make_private(self, channel, members):
        hidden = may.overwrite(self.id, may.ROLE, deny=may.VIEW)
        self.platform.channels[channel]["permission_overwrites"] = [
            hidden,
            may.overwrite(BOT["id"], may.MEMBER, may.VIEW),
        ]
        for user in members:
            await self.let_in(user, channel)

    async def _change(self, channel, user, overwrites):
        stored = self.platform.channels[channel]
        others = [each for each in stored["permission_overwrites"] if each["id"] != self.user_id(user)]
        stored["permission_overwrites"] = others + overwrites
        await self.platform.dispatch("CHANNEL_UPDATE", payloads.channel(stored))

    async def overwrite(self, *, deny=0, allow=0):
        """Sets what the bot's role may do in the team's channel, in place of what was set before."""
        channel = self.platform.channels[self.channel]
        channel["permission_overwrites"] = [may.overwrite(self.bot_role, may.ROLE, allow, deny)]
        await self.platform.dispatch("CHANNEL_UPDATE", payloads.channel(channel))

    def dm(self, user):
        """The channel in which the user writes to the bot."""
        return self.platform.add_dm(self.user_id(user))["id"]

    def thread(self, card):
        return self.platform.messages[card.id]

    def direct(self, user):
        return self.platform.messages[self.user_id(user)]

    def permalink(self, message):
        return f"https://discord.com/channels/{self.id}/{message.channel}/{message.id}"

    def forward(self, text, files=None, at=None):
        """The fields of a message that forwards this."""
        attachments = [self.platform.attach(name, data) for name, data in (files or {}).items()]
        snapshot = {"type": 0, "content": text, "embeds": [], "attachments": attachments}
        written = datetime.fromtimestamp(at, UTC).isoformat() if at else payloads.WHEN
        snapshot |= {"timestamp": written, "edited_timestamp": None}
        reference = {"type": 1, "message_id": "7", "channel_id": "8", "guild_id": self.id}
        return {"flags": 1 << 14, "message_reference": reference, "message_snapshots": [{"message": snapshot}]}

    def alert(self, title, text):
        """The fields of another bot's message."""
        return {
            "author": payloads.user("13", "Alerts") | {"bot": True},
            "embeds": [{"title": title, "description": text}],
        }

    def answering(self, message, kind=19):
        """The fields of a reply to it. Of kind 21, the first message of a thread that began from it."""
        reference = {"type": 0, "message_id": message.id, "channel_id": message.channel, "guild_id": self.id}
        return {"type": kind, "message_reference": reference, "referenced_message": self.platform.as_payload(message)}

    async def preview(self, message, title, text):
        message.raw["embeds"] = [{"type": "link", "url": message.text, "title": title, "description": text}]
        await self._dispatch("MESSAGE_UPDATE", message)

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
        if "values" in button and not await self.is_new_choice(user, message, button["values"]):
            return Request(user, message.channel, message)
        return await self._interact(Request(user, message.channel, message), 3, button)

    async def _with_form(self, request):
        """When Moot is too late to open a form, it offers a button, which a person presses."""

        def offers():
            return [each for each in request.replies if "Press the button to open the form" in each.text]

        await until(lambda: request.form or offers(), explain=lambda: request.replies)
        if request.form:
            return request
        offer = offers()[0]
        (button,) = offer.buttons.values()
        return await self.press(request.user, offer, button)

    async def submit(self, request, **given):
        request = await self._with_form(request)
        modal, components = await until(lambda: request.form, explain=lambda: request.replies), []
        attachments = {}
        components += [{"type": 10, "id": 1} for each in modal["components"] if each["type"] == 10]  # a line of text
        for field in (label["component"] for label in modal["components"] if label["type"] == 18):
            value = given.get(field["custom_id"])
            if options := field.get("options"):
                picks = [
                    next(o["value"] for o in options if o["label"].startswith(each))
                    for each in ([value] if isinstance(value, str) else value or ())
                ]
                entry = {"values": picks or [option["value"] for option in options if option["default"]]}
            elif field["type"] == 19:  # a file upload
                files = [self.platform.attach(name, data) for name, data in (value or {}).items()]
                assert len(files) <= field["max_values"] <= 10
                attachments |= {file["id"]: file for file in files}
                entry = {"values": [file["id"] for file in files]}
            elif field["type"] == 5:  # a user select
                kept = [str(each["id"]) for each in field.get("default_values", ())]
                users = [value] if isinstance(value, str) else value or []
                assert len(users) <= field["max_values"] <= 25
                entry = {"values": [self.user_id(user) for user in users] or kept}
            else:
                entry = {"value": value or field.get("value") or ""}
            assert any(entry.values()) or not field["required"], (
                f"Discord would not submit without {field['custom_id']}"
            )
            components.append(
                {"type": 18, "component": {"type": field["type"], "custom_id": field["custom_id"], **entry}}
            )
        picked = {user: each for user, each in self._users.items() if user in str(components)}
        resolved = {"users": picked, "attachments": attachments}
        return await self._interact(
            Request(request.user, request.channel, request.message),
            5,
            {"custom_id": modal["custom_id"], "components": components, "resolved": resolved},
        )

    async def say(self, user, text, files=None, under=None, channel=None, **fields):
        """Writes a message. Returns it, and the request in which the bot's answer arrives."""
        discord, channel = self.platform, channel or self.channel
        if under:
            channel = await self._thread_under(under, user)
        raw = {
            "content": text,
            "author": self._user(user),
            "files": [discord.attach(name, data) for name, data in (files or {}).items()],
            "mentions": list(self._mentioned(text).values()),
            "mention_roles": re.findall(r"<@&(\d+)>", text),
        }
        discord.store(message := Message(discord.snowflake(), channel, raw | fields, text, author=user))
        discord.requests[message.id] = request = Request(user, channel)
        await self._dispatch("MESSAGE_CREATE", message)
        return message, request

    async def wrote(self, user, text, at, under=None, channel=None):
        """A message from the past, of which no event tells."""
        channel = await self._thread_under(under, user, at) if under else channel or self.channel
        raw = {"content": text, "author": self._user(user), "mentions": []}
        self.platform.store(message := Message(self.platform.snowflake(at), channel, raw, text, author=user))
        return message

    async def _thread_under(self, message, user, at=None):
        """A new thread begins with a reference to the message."""
        discord = self.platform
        names_a_thread = message.author == "bot" and re.search("Thread replies|in the thread|스레드", message.text)
        if names_a_thread and self.waits_for_the_bots_thread:
            await until(lambda: message.id in discord.channels)  # they wait for the one that it names
        if message.id not in discord.channels:
            thread = discord.add_thread(message.channel, message.id, "talk")
            if message.author != "bot":
                discord.channels[message.id]["owner_id"] = self.user_id(user)
                raw = {"author": self._user(user), "mentions": [], **self.answering(message, kind=21)}
                discord.store(Message(discord.snowflake(at), message.id, raw, author=user))
            await discord.dispatch("THREAD_CREATE", thread | {"owner_id": self.user_id(user)})
        return message.id

    async def edit(self, message, text):
        message.text = text
        self.platform.index(message)
        mentions = list(self._mentioned(text).values())
        message.raw |= {"content": text, "mentions": mentions, "edited_timestamp": datetime.now(UTC).isoformat()}
        await self._dispatch("MESSAGE_UPDATE", message)

    async def take_back(self, message):
        """Its writer deletes it."""
        self.delete(message)
        gone = {"id": message.id, "channel_id": message.channel, "guild_id": self.id}
        await self.platform.dispatch("MESSAGE_DELETE", gone)

    async def delete_thread(self, thread):
        """No event tells of the messages that go with it."""
        gone = self.platform.channels.pop(thread)
        self.platform.messages[thread].clear()
        fields = {name: gone[name] for name in ("id", "guild_id", "parent_id", "type")}
        await self.platform.dispatch("THREAD_DELETE", fields)

    async def _dispatch(self, name, message):
        discord = self.platform
        event = discord.as_payload(message)
        if discord.channels[message.channel]["type"] != DM:
            member = self.member(self.user_id(message.author))
            event |= {"guild_id": self.id, "member": {name: member[name] for name in member if name != "user"}}
        if discord.granted(message.channel) & may.VIEW:
            await discord.dispatch(name, event)

    async def debate_this(self, user, message):
        whole = payloads.message(message) | {"flags": self.platform.as_payload(message)["flags"]}
        data = {
            "name": "Debate this",
            "type": 3,
            "target_id": message.id,
            "resolved": {"messages": {message.id: whole}},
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
            "resolved": {
                "users": self._mentioned(str(given)),
                "roles": {each["id"]: each for each in self.roles() if f"<@&{each['id']}>" in str(given)},
            },
        }
        return await self._interact(request, 2, data)

    async def _interact(self, request, kind, data):
        discord, user = self.platform, self._user(request.user)
        interaction = discord.snowflake()
        discord.requests[token := f"secret-{interaction}"] = request
        channel = payloads.channel(discord.channels[request.channel])
        payload = {
            "id": interaction,
            "token": token,
            "application_id": APPLICATION,
            "type": kind,
            "data": data,
            "version": 1,
            "channel": channel,
            "channel_id": request.channel,
            "locale": "ko" if request.user == "minji" else "en-US",
            "app_permissions": str(discord.granted(request.channel)),
            "entitlements": [],
            "attachment_size_limit": 10 * 2**20,
        }
        if channel["type"] == DM:
            payload |= {"user": user, "context": IN_BOT_DM, "authorizing_integration_owners": {"0": "0"}}
        else:
            member = self.member(user["id"]) | {"permissions": str(discord.granted(request.channel, user["id"]))}
            payload |= {"member": member, "context": IN_GUILD, "authorizing_integration_owners": {"0": self.id}}
            payload |= {"guild_id": self.id, "guild": {"id": self.id, "locale": "en-US", "features": []}}
        if request.message:
            payload["message"] = payloads.message(request.message)
        await discord.dispatch("INTERACTION_CREATE", payload)
        await until(lambda: request.acknowledged_after, 5)
        return request
