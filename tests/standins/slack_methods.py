"""The methods of the Slack stand-in's Web API. Tokens, scopes and arguments are checked before they are called."""

import json
import time
from collections import Counter
from dataclasses import dataclass, field

from tests.standins import slack_rules, slack_scopes
from tests.standins.chat import Message, Refused
from tests.standins.slack_team import BOT, OTHER_ORGANISATION, OWN_TEAM

REFUSED_BLOCK = "/blocks/0/elements"
EMOJI = {"eyes": "👀"}


@dataclass
class Channel:
    team: str
    private: bool = False
    members: set = field(default_factory=set)
    shared: bool = False  # with another organisation
    name: str = ""


class UnusableFile(Refused):
    def __init__(self, block):
        super().__init__("invalid_blocks")
        self.block = block


class Methods:
    def _pictures(self, body):
        """An image block takes only a picture that is uploaded whole, and that Slack has had time to process."""
        pictures = []
        for number, block in enumerate(body.get("blocks", ())):
            if block["type"] != "image":
                continue
            file = self.files.get(block["slack_file"]["id"])
            if not (file and file.completed and file.data.startswith(b"\x89PNG")):
                raise UnusableFile(number)
            if file.early_uses:
                file.early_uses -= 1
                raise UnusableFile(number)
            pictures.append((block["alt_text"], file.data))
        return pictures

    def _channel(self, name, outside=None):
        """`outside` is the method's error for a public channel that the bot is not in, if that is one."""
        if name[0] in "UD" and name not in self.channels:
            return Channel("", members={BOT})  # the bot's own DM with someone
        channel = self.channels.get(name)
        if channel is None or (channel.private and BOT not in channel.members):
            raise Refused("channel_not_found")
        if outside and BOT not in channel.members:
            raise Refused(outside)
        return channel

    def _channel_to_post_in(self, name):
        channel = self._channel(name)
        if BOT not in channel.members and not self.allows(slack_scopes.POSTING_UNINVITED):
            raise Refused("not_in_channel")
        return channel

    def _message(self, body):
        if message := self.find(body["channel"], body["ts"]):
            return message
        raise Refused("message_not_found")

    def _has_thread(self, channel, parent):
        replied = any(each.thread == parent for each in self.messages[channel])
        return bool(self.find(channel, parent)) or (replied and self.threads_outlive_parents)

    def apps_connections_open(self, body):
        self.tickets.add(ticket := str(next(self.serial)))
        return {"url": f"ws{self.url.removeprefix('http')}/socket?ticket={ticket}"}

    def auth_test(self, body):
        grid = {"enterprise_id": self.grid} if self.grid else {}
        return {"team": "Test", "team_id": OWN_TEAM, "user_id": BOT, "bot_id": "B1", "url": self.url, **grid}

    def oauth_v2_access(self, body):
        self.tokens[token := f"xoxb-of-{body['code']}"] = body["code"]
        return {
            "access_token": token,
            "team": {"id": body["code"]},
            "bot_user_id": BOT,
            "app_id": "A1",
            "authed_user": {"id": "UANA"},
        }

    def blocks_validate(self, body):
        ((kind, text),) = body.items()
        self.validated.append(surface := json.loads(text))
        if kind == "view":
            slack_rules.check_view(self.require, surface)
        else:
            slack_rules.check_message(self.require, {"blocks": surface} if kind == "blocks" else surface)
        return {}

    def chat_postMessage(self, body):
        channel = self._channel_to_post_in(body["channel"])
        slack_rules.check_message(self.require, body)
        self.require(body.get("unfurl_links") is False and body.get("unfurl_media") is False, "links would unfurl")
        name = body["channel"].replace("U", "D", body["channel"][0] == "U")
        thread = body.get("thread_ts") or ""
        if thread and not self._has_thread(name, thread):
            thread = ""  # it lands in the channel, with no error
        message = slack_rules.read(Message(self.timestamp(), name, body, thread=thread), body)
        message.pictures = self._pictures(body)

        fault = self.fault_for(message)
        if fault == "429" or self.over_rate(name, 1, 10) or (channel.team and self.over_rate(channel.team, 6, 100)):
            raise Refused("ratelimited")
        if fault == "refuse":
            raise Refused("invalid_blocks")
        if fault != "500" or int(message.id[-1]) % 2:  # an internal error may have posted
            self.store(message)
        if fault:
            raise Refused("internal_error" if fault == "500" else fault)
        return {"ts": message.id, "channel": name, "message": _shown(message, labelled=True)}

    def chat_update(self, body):
        channel = self._channel(body["channel"])
        slack_rules.check_message(self.require, body)
        if self.over_rate(f"edits:{channel.team}", 50 / 60, 15):
            raise Refused("ratelimited")
        message = self._message(body)
        if _is_rich(message.raw) and not _is_rich(body):
            raise Refused("block_mismatch")
        message.pictures = self._pictures(body)
        slack_rules.read(message, body)
        message.selected.clear()
        return {"ts": body["ts"]}

    def chat_delete(self, body):
        self._channel(body["channel"])
        self.messages[body["channel"]].remove(self._message(body))
        return {"ts": body["ts"]}

    def chat_postEphemeral(self, body):
        self._channel_to_post_in(body["channel"])
        slack_rules.check_message(self.require, body)
        message = slack_rules.read(Message(self.timestamp(), body["channel"], body), body)
        self.latest[body["user"]].replies.append(message)
        return {}

    def reactions_add(self, body):
        reactions = self._message(body | {"ts": body["timestamp"]}).reactions
        if EMOJI[body["name"]] in reactions:
            raise Refused("already_reacted")
        reactions.add(EMOJI[body["name"]])
        return {}

    def reactions_remove(self, body):
        reactions = self._message(body | {"ts": body["timestamp"]}).reactions
        if EMOJI[body["name"]] not in reactions:
            raise Refused("no_reaction")
        reactions.remove(EMOJI[body["name"]])
        return {}

    def views_open(self, body):
        asked = self.requests.get(body["trigger_id"])
        if asked is None:
            raise Refused("invalid_trigger_id")
        if asked.form:
            raise Refused("exchanged_trigger_id")
        if time.time() - asked.at > 3:
            raise Refused("expired_trigger_id")
        slack_rules.check_view(self.require, body["view"])
        inputs = [block["element"]["type"] for block in body["view"]["blocks"] if block["type"] == "input"]
        if "file_input" in inputs and not self.allows(slack_scopes.FILE_INPUT):
            raise Refused("invalid_arguments")
        asked.form = body["view"]
        return {}

    def views_publish(self, body):
        slack_rules.check_view(self.require, body["view"])
        self.homes[body["user_id"]] = slack_rules.read(Message("", "", {}), body["view"])
        return {}

    def conversations_history(self, body):
        self._channel(body["channel"], outside="not_in_channel")
        newest_first = [each for each in self.messages[body["channel"]] if _is_in_the_channel(each)]
        newest_first.sort(key=lambda each: each.id, reverse=True)
        return self._page("history", body, [], newest_first)

    def conversations_replies(self, body):
        self._channel(body["channel"], outside="channel_not_found")
        if not self._has_thread(body["channel"], body["ts"]):
            raise Refused("thread_not_found")
        parent = [each for each in self.messages[body["channel"]] if each.id == body["ts"]]
        replies = [each for each in self.messages[body["channel"]] if each.thread == body["ts"]]
        return self._page("replies", body, parent, replies)

    def _page(self, method, body, parent, messages):
        start, size = int(body.get("cursor") or 0), min(int(body.get("limit", 100)), 999)
        self._require_tier_3(method, body["channel"])
        if self.reads_sparingly:
            size = min(size, 15)
            if self.over_rate(method, 1 / self.retry_after, 1):
                raise Refused("ratelimited")
        oldest, latest = float(body.get("oldest", 0)), float(body.get("latest", "inf"))
        found = [each for each in messages if oldest < float(each.id) < latest]
        if body.get("inclusive") in ("1", "true"):
            found = [each for each in messages if oldest <= float(each.id) <= latest]
        labelled = body.get("include_all_metadata") in ("1", "true")
        more = start + size < len(found)
        replies = Counter(each.thread for each in self.messages[body["channel"]])
        return {
            "messages": [
                _with_its_thread(each, labelled, replies[each.id]) for each in [*parent, *found[start : start + size]]
            ],
            "has_more": more,
            "response_metadata": {"next_cursor": str(start + size) if more else ""},
        }

    def _require_tier_3(self, method, channel):
        """Fifty requests a minute for each method and workspace, which may come at once."""
        if channel in self.channels and self.over_rate(f"{method}:{self.channels[channel].team}", 50 / 60, 50):
            raise Refused("ratelimited")

    def listed(self, message, labelled=False):
        replies = sum(each.thread == message.id for each in self.messages[message.channel])
        return _with_its_thread(message, labelled, replies)

    def conversations_join(self, body):
        channel = self._channel(body["channel"])
        if self.kind_of(body["channel"]) != "public":
            raise Refused("method_not_supported_for_channel_type")
        channel.members.add(BOT)
        return {}

    def conversations_open(self, body):
        if "channel" in body:
            details = {"is_im": True, "user": "U" + body["channel"][1:]} if body.get("return_im") else {}
            return {"channel": {"id": body["channel"], **details}}
        return {"channel": {"id": "D" + body["users"][1:]}}

    def conversations_info(self, body):
        channel = self._channel(body["channel"])
        if self.kind_of(body["channel"]) == "direct":
            return {"channel": {"id": body["channel"], "is_im": True}}
        facts = {"is_channel": True, "is_private": channel.private, "is_member": BOT in channel.members}
        facts["is_ext_shared"] = channel.shared
        return {"channel": {"id": body["channel"], "name": channel.name or body["channel"].lower(), **facts}}

    def conversations_list(self, body):
        seen = [name for name, channel in self.channels.items() if not channel.private or BOT in channel.members]
        return {"channels": [self.conversations_info({"channel": name})["channel"] for name in seen]}

    def usergroups_list(self, body):
        return {"usergroups": [{"id": group, "handle": handle} for group, handle in self.handles.items()]}

    def usergroups_users_list(self, body):
        if body["usergroup"] not in self.groups:
            raise Refused("no_such_subteam")
        return {"users": self.groups[body["usergroup"]]}

    def conversations_members(self, body):
        return {"members": sorted(self._channel(body["channel"]).members)}

    def users_conversations(self, body):
        """Those of the token's workspace. The token that all share gives those of `team_id`, or else of all.

        Someone else's private channels are listed only if the bot is in them too.
        """
        kinds = body.get("types", "public_channel")
        if "private_channel" in kinds and not self.allows("groups:read"):
            raise Refused("missing_scope")
        joined = [name for name, channel in self.channels.items() if body.get("user", BOT) in channel.members]
        joined = [name for name in joined if not self.channels[name].private or BOT in self.channels[name].members]
        joined = [name for name in joined if f"{self.kind_of(name)}_channel" in kinds]
        team = self.tokens.get(self.caller) or body.get("team_id")
        joined = [name for name in joined if team in (None, self.channels[name].team)]
        start, size = int(body.get("cursor") or 0), int(body.get("limit", 100))
        if size > 999:
            raise Refused("invalid_limit")
        return {
            "channels": [self.conversations_info({"channel": name})["channel"] for name in joined[start:][:size]],
            "response_metadata": {"next_cursor": str(start + size) if start + size < len(joined) else ""},
        }

    def users_info(self, body):
        name, _, team = body["user"][1:].partition("_")
        profile = {
            "name": name.lower(),
            "team_id": team or OWN_TEAM,
            "locale": "ko-KR" if name == "MINJI" else "en-US",
            "tz": "Asia/Seoul" if name == "MINJI" else "Europe/London",
            "is_restricted": name == "GUEST" or body["user"] in self.made_guests,
            "is_admin": name in ("ADMIN", "BOSS"),
            "is_bot": name == "BOT",
        }
        if self.grid and team != OTHER_ORGANISATION:
            teams = [profile["team_id"], *(self.teams if name == "ADMIN" else ())]  # one admin for the whole Grid
            profile["enterprise_user"] = {"enterprise_id": self.grid, "teams": teams}
        return {"user": profile}

    def users_list(self, body):
        everyone = sorted({user for channel in self.channels.values() for user in channel.members})
        return {"members": [{"id": user, **self.users_info({"user": user})["user"]} for user in everyone]}

    def files_getUploadURLExternal(self, body):
        file = self.add_file(body["filename"], b"")
        return {"upload_url": file.url, "file_id": file.id}

    def files_completeUploadExternal(self, body):
        """Without a channel the file stays private, and no message is made for it."""
        (given,) = json.loads(body["files"])
        if "channel_id" in body:
            self._channel(body["channel_id"], outside="not_in_channel")
        file = self._file(given["id"])
        self.require(not file.completed, "an upload was completed twice")
        file.completed = True
        file.early_uses = self.early_uses
        if "channel_id" not in body:
            return {"files": [given]}
        file.channel = body["channel_id"]
        file.share = Message(self.timestamp(), file.channel, {}, thread=body.get("thread_ts", ""), author="file")
        self.messages[file.channel].append(file.share)
        if asked := [each for each in self.requests.values() if each.channel == file.channel]:
            asked[-1].files[file.name] = file.data
        return {"files": [{"id": file.id, "title": given["title"]}]}

    def files_info(self, body):
        file = self._file(body["file"])
        self._channel(file.channel, outside="not_visible")
        shares = {"public": {file.channel: [{"ts": file.share.id}]}} if file.share else {}
        return {"file": file.described() | {"shares": shares}}

    def files_delete(self, body):
        """The message that showed it stays."""
        del self.files[self._file(body["file"]).id]
        return {}

    def _file(self, file_id):
        if file_id not in self.files:
            raise Refused("file_not_found")
        return self.files[file_id]


def _is_rich(body):
    return any(block["type"] == "rich_text" for block in body.get("blocks", ()))


def _is_in_the_channel(message):
    return not message.thread or message.raw.get("subtype") == "thread_broadcast"


def _with_its_thread(message, labelled, replies):
    """A thread's first message names its thread too."""
    return _shown(message, labelled) | ({"thread_ts": message.id, "reply_count": replies} if replies else {})


def _shown(message, labelled):
    shown = {name: value for name, value in message.raw.items() if name != "thread_ts"} | {"ts": message.id}
    if message.thread:
        shown["thread_ts"] = message.thread
    if message.author == "bot":
        label = message.raw.get("metadata", {})
        shown |= {"bot_id": "B1", "metadata": label if labelled else {"event_type": label.get("event_type")}}
    return shown
