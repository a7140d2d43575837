"""People using Slack: each method sends what Slack would send for it."""

import asyncio
import re
import time

from tests.standins import slack_rules
from tests.standins.chat import Message, Request, Team
from tests.standins.loopback import until

BOT = "UBOT"
OWN_TEAM = "T0"  # the workspace of the one bot token
OTHER_ORGANISATION = "TOTHER"
_VISITORS = {"outsider": OTHER_ORGANISATION, "sibling": "TSIBLING"}  # the second is in the same Enterprise Grid


class SlackTeam(Team):
    def __init__(self, platform, team_id):
        self.platform, self.id, self.workspace = platform, team_id, f"slack:{team_id}"
        self.shared = False  # whether its channel is shared with another organisation

    def team_of(self, user):
        return _VISITORS.get(user, self.id)

    def user_id(self, user):
        return "UADMIN" if user == "admin" else f"U{user.upper()}_{self.team_of(user)}"

    def at(self, user):
        return f"<@{BOT}>" if user == "moot" else f"<@{self.user_id(user)}|{user}>"

    async def new_group(self, name, users):
        """Returns its mention."""
        group = f"S{next(self.platform.serial)}"
        self.platform.groups[group] = [BOT if user == "moot" else self.user_id(user) for user in users]
        self.platform.handles[group] = name
        return f"<!subteam^{group}|@{name}>"

    async def new_channel(self, members=None, *, bot_may_post=True):
        """With `members`, a private one."""
        inside = [*map(self.user_id, members or ()), *[BOT] * bool(members and bot_may_post)]
        return self.platform.add_channel(self.id, bool(members) or not bot_may_post, inside)

    async def named_channel(self, name, members=None):
        """A channel that the bot is in."""
        channel = await self.new_channel(members)
        self.platform.channels[channel].name = name
        self.platform.channels[channel].members.add(BOT)
        return channel

    async def let_in(self, user, channel):
        self.platform.channels[channel].members.add(self.user_id(user))

    async def shut_out(self, user, channel):
        self.platform.channels[channel].members.discard(self.user_id(user))

    async def make_private(self, channel, members):
        self.platform.channels[channel].private = True
        self.platform.channels[channel].members = {BOT, *map(self.user_id, members)}

    def thread(self, card):
        return [each for each in self.platform.messages[card.channel] if each.thread == card.id]

    def dm(self, user):
        """The channel in which the user writes to the bot."""
        return "D" + self.user_id(user)[1:]

    def direct(self, user):
        return self.platform.messages[self.dm(user)]

    def permalink(self, message):
        link = f"https://team.slack.com/archives/{message.channel}/p{message.id.replace('.', '')}"
        return f"{link}?thread_ts={message.thread}&cid={message.channel}" if message.thread else link

    def forward(self, text, files=None, at=None):
        """The fields of a message that forwards this."""
        shared = {"is_share": True, "is_msg_unfurl": True, "author_name": "di", "text": _bare(text)}
        shared["ts"] = self.platform.timestamp(at)
        shared["files"] = [self.platform.add_file(name, data).described() for name, data in (files or {}).items()]
        return {"attachments": [shared]}

    def alert(self, title, text):
        """The fields of another bot's message."""
        return {"bot_id": "B7", "username": "Alerts", "attachments": [{"title": title, "text": text}]}

    async def preview(self, message, title, text):
        previous = message.raw
        message.raw = previous | {"attachments": [{"from_url": message.text, "title": title, "text": text}]}
        change = {"subtype": "message_changed", "message": message.raw, "previous_message": previous}
        await self._message_event(message.channel, change | {"hidden": True, "ts": self.platform.timestamp()})

    def links(self, message):
        return slack_rules.links(message.raw)

    def mentions(self, message):
        return slack_rules.mentions(message.raw)

    def delete(self, message):
        self.platform.messages[message.channel].remove(message)

    async def debate(self, user, question, channel=None, **options):
        flags = [f"--{name}" if value is True else f"--{name} {value}" for name, value in options.items()]
        return await self._command(user, channel, "/debate", " ".join([question, *flags]))

    async def moot(self, user, name, argument="", channel=None):
        return await self._command(user, channel, "/moot", f"{name} {argument}")

    async def press(self, user, message, button):
        if button["type"] == "static_select" and not await self.is_new_choice(user, message, button["selected_option"]):
            return Request(user, message.channel, message)
        clicked = {"ts": message.id, **({"thread_ts": message.thread} if message.thread else {})}
        payload = {"type": "block_actions", "message": clicked, "actions": [button | {"block_id": "b"}]}
        return await self._interact(Request(user, message.channel, message), payload)

    async def submit(self, request, **given):
        view, state = await until(lambda: request.form, explain=lambda: request.replies), {}
        for block in (each for each in view["blocks"] if each["type"] == "input"):
            element, value = block["element"], given.get(block["block_id"])
            if "options" in element:
                picks = (
                    [
                        next(option for option in element["options"] if option["text"]["text"].startswith(each))
                        for each in ([value] if isinstance(value, str) else value or ())
                    ]
                    or [element["initial_option"]] * ("initial_option" in element)
                    if value or "initial_option" in element
                    else element.get("initial_options", [])
                )
                entry = (
                    {"selected_options": picks}
                    if "multi" in element["type"]
                    else {"selected_option": picks[0] if picks else None}
                )
            elif element["type"] == "file_input":
                picks = [self.platform.add_file(name, data).described() for name, data in (value or {}).items()]
                entry = {"files": picks}
            elif element["type"] == "multi_users_select":
                entry = {"selected_users": (picks := [self.user_id(each) for each in value or ()])}
            elif element["type"] == "users_select":
                entry = {"selected_user": (picks := self.user_id(value) if value else element.get("initial_user"))}
            else:
                entry = {"value": (picks := value or element.get("initial_value"))}
            assert picks or block["optional"], f"Slack would not submit without {block['block_id']}"
            state[block["block_id"]] = {element["action_id"]: {"type": element["type"], **entry}}
        sent = Request(request.user, request.channel, replies=request.replies)
        return await self._interact(sent, {"type": "view_submission", "view": view | {"state": {"values": state}}})

    async def say(self, user, text, files=None, under=None, channel=None, **fields):
        """Writes a message. Returns it, and the request in which the bot's private answer arrives."""
        slack, channel = self.platform, under.channel if under else channel or self.channel
        direct = slack.kind_of(channel) == "direct"
        assert slack.takes_direct_messages or not direct, "the messages tab is read-only"
        mentions = f"<@{BOT}>" in text and not direct
        if mentions:
            slack.channels[channel].members.add(BOT)  # Slack offers to invite it, and the writer agrees
        event = {"user": self.user_id(user), "text": _bare(text), "ts": slack.timestamp(), "team": self.team_of(user)}
        if self.shared:
            event["user_team"] = self.team_of(user)
        if under:
            event["thread_ts"] = under.id
            event["parent_user_id"] = BOT if under.author == "bot" else self.user_id(under.author)
        for name, data in (files or {}).items():
            file = slack.add_file(name, data, channel)
            stub = {"id": file.id, "mode": "file_access", "file_access": "check_file_info"}
            event.setdefault("files", []).append(stub if self.shared else file.described())
        event |= fields
        slack.store(
            message := Message(event["ts"], channel, event, text, thread=under.id if under else "", author=user)
        )
        slack.latest[event["user"]] = request = Request(user, channel)
        events = [self._message_event(channel, ({"subtype": "file_share"} if files else {}) | event)]
        if mentions:
            events.append(self.event({"type": "app_mention", "channel": channel, **event}))
        for each in [asyncio.gather(*events)] if slack.latency else events:  # at a distance, they travel together
            await each
        return message, request

    async def wrote(self, user, text, at, under=None, channel=None):
        """A message from the past, of which no event tells."""
        slack, channel = self.platform, under.channel if under else channel or self.channel
        raw = {"user": self.user_id(user), "text": _bare(text), "ts": slack.timestamp(at)}
        slack.store(message := Message(raw["ts"], channel, raw, text, thread=under.id if under else "", author=user))
        return message

    async def edit(self, message, text):
        previous, now = message.raw, self.platform.timestamp()
        message.text = text
        message.raw = previous | {"text": _bare(text), "edited": {"user": previous["user"], "ts": now}}
        change = {"subtype": "message_changed", "message": message.raw, "previous_message": previous}
        await self._message_event(message.channel, change | {"hidden": True, "ts": now})

    async def take_back(self, message):
        """Its writer deletes it."""
        self.delete(message)
        change = {"subtype": "message_deleted", "deleted_ts": message.id, "previous_message": message.raw}
        await self._message_event(message.channel, change | {"hidden": True, "ts": self.platform.timestamp()})

    async def _message_event(self, channel, event):
        kind = {"public": "channel", "private": "group", "direct": "im"}[self.platform.kind_of(channel)]
        await self.event({"type": "message", "channel": channel, "channel_type": kind, **event})

    async def debate_this(self, user, message):
        return await self._interact(
            Request(user, message.channel),
            {"type": "message_action", "callback_id": "debate_this", "message": self.platform.listed(message)},
        )

    async def event(self, event):
        envelope = {
            "type": "event_callback",
            "team_id": self.id,
            "authorizations": [{"enterprise_id": self.platform.grid, "team_id": self.id, "user_id": BOT}],
            "is_ext_shared_channel": self.shared,
            "event_id": f"Ev{next(self.platform.serial)}",
            "event": event,
        }
        for _ in range(2):  # Slack retries
            await self.platform.deliver("events_api", envelope)

    async def _command(self, user, channel, command, text):
        request = Request(user, channel or self.channel)
        payload = {
            "command": command,
            "text": _escaped(text),
            "team_id": self.id,
            "channel_id": request.channel,
            "user_id": self.user_id(user),
            "user_name": user,
        }
        if user == "outsider":
            payload["team_id"] = OTHER_ORGANISATION
        elif self.platform.grid:
            payload["enterprise_id"] = self.platform.grid
        return await self._send(request, "slash_commands", payload)

    async def _interact(self, request, payload):
        who = {
            "team": {"id": self.id},
            "enterprise": self.platform.grid and {"id": self.platform.grid},
            "user": {"id": self.user_id(request.user), "username": request.user, "team_id": self.team_of(request.user)},
        }
        where = {} if payload["type"] == "view_submission" else {"channel": {"id": request.channel}}
        return await self._send(request, "interactive", payload | who | where)

    async def _send(self, request, kind, payload):
        slack, trigger = self.platform, f"{next(self.platform.serial)}.{time.time()}"
        slack.requests[trigger] = slack.latest[self.user_id(request.user)] = request
        respond = {} if payload.get("type") == "view_submission" else {"response_url": f"{slack.url}/respond/{trigger}"}
        assert await slack.deliver(kind, payload | respond | {"trigger_id": trigger}) == 200
        request.acknowledged_after = time.time() - request.at
        return request


def _bare(text):
    return re.sub(r"(<(?:[@#]|!subteam\^)\w+)\|@?\w+>", r"\1>", _escaped(text))


def _escaped(text):
    pieces = re.split(r"(<(?:[@#]|!subteam\^)\w+(?:\|@?\w+)?>)", text)
    pieces[::2] = [piece.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") for piece in pieces[::2]]
    return re.sub(r"https?://\S+", r"<\g<0>>", "".join(pieces))
