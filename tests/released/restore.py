"""Puts back what each release stored and posted. Each folder's README.md says what that is."""

import itertools
import json
import re
import time
from datetime import datetime, timedelta
from pathlib import Path

from engine.record.result import result
from engine.record.writer import Writer
from tests.standins import discord_rules, slack_rules
from tests.standins.chat import Message, id_of
from tests.standins.discord_team import DiscordTeam
from tests.standins.slack_methods import Channel
from tests.standins.slack_team import SlackTeam

# The whole seconds of a time in an event. A cross-check counts its minutes from the step "began".
_TIME = re.compile(r'("at":|"deadline":|"start_at":|"step":"began","value":)(\d{10})')
_MINUTE = re.compile(r"(?<=this team, opened )[\d-]{10} \d\d:\d\d")  # in a copy of a past decision
_UNUSED_SERIAL = 600_000


def _moved(text, seconds):
    def minute(match):
        return f"{datetime.fromisoformat(match[0]) + timedelta(seconds=seconds):%Y-%m-%d %H:%M}"

    return _MINUTE.sub(minute, _TIME.sub(lambda match: f"{match[1]}{int(match[2]) + seconds}", text))


class Release:
    def __init__(self, folder, captured_at):
        self.folder = Path(__file__).parent / folder
        self.debates = json.loads((self.folder / "debates.json").read_text(encoding="utf-8"))
        self.shift = (int(time.time()) - captured_at) // 60 * 60  # taken once, so that Redis and the export agree

    def export_text(self, shift=True):
        """With `shift`, as if it had just been exported."""
        return _moved((self.folder / "export.jsonl").read_text(encoding="utf-8"), self.shift if shift else 0)

    async def restore_redis(self, client, shift=True):
        """Fills an empty Redis. With `shift`, as if it had just been captured: no deadline has passed."""
        stored = json.loads((self.folder / "redis.json").read_text(encoding="utf-8"))
        seconds = self.shift if shift else 0
        async with client.pipeline() as pipe:
            for key, entry in stored.items():
                value = entry["value"]
                match entry["type"]:
                    case "list":
                        pipe.rpush(key, *(_moved(event, seconds) for event in value))
                    case "hash":
                        leases = {name: float(at) + seconds for name, at in value.items() if name.startswith("until:")}
                        pipe.hset(key, mapping={name: _moved(each, seconds) for name, each in value.items()} | leases)
                    case "set":
                        pipe.sadd(key, *value)
                    case "zset":  # every score is a time, or 0 for now
                        pipe.zadd(key, {member: at + seconds if at else 0 for member, at in value.items()})
                    case "string":
                        pipe.set(key, value)
            await pipe.execute()

    async def restore_team(self, platform):
        """Gives a Slack or Discord stand-in the team with its channels and messages, before or after `moot serve`."""
        stored = json.loads((self.folder / "threads.json").read_text(encoding="utf-8"))[platform.name]
        if platform.name == "slack":
            team = SlackTeam(platform, stored["team"])
            read = slack_rules.read
            platform.serial = itertools.count(_UNUSED_SERIAL)
            for name, channel in stored["channels"].items():
                platform.channels[name] = Channel(channel["team"], channel["private"], set(channel["members"]))
        else:  # its ids hold the time, so later ones differ
            team = DiscordTeam(platform, stored["team"])
            read = discord_rules.read
            platform.channels.update(stored["channels"])
            for user in ("ana", "bo", "cy"):
                team.user_id(user)
        team.channel = stored["channel"]
        platform.teams[team.id] = team
        for fields in stored["messages"]:
            message = Message(**fields)
            platform.messages[message.channel].append(
                read(message, message.raw) if message.author == "bot" else message
            )
        if platform.name == "discord":
            await platform.dispatch("GUILD_CREATE", team.guild())
        return team

    def card_of(self, team, name):
        """The channel message of the debate with this name."""
        (card,) = [each for each in team.cards() if id_of(each) == self.debates[name]["id"]]
        return card


FORMAT_1 = Release("format_1", 1798218526)
FORMAT_2 = Release("format_2", 1798761947)


def assert_kept(now, then, where="result"):
    """Every field is as it was. There may be new ones."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_kept(now[name], value, f"{where}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for place, pair in enumerate(zip(now, then, strict=True)):
            assert_kept(*pair, f"{where}[{place}]")
    else:
        assert now == then, where


def assert_same_result(debate, then, where):
    """The result has all that the release gave, which wrote a verdict's `extra` sections out as spans."""
    now = result(debate)
    document = now.model_dump(mode="json") | {"format": then["format"]}
    if now.verdict:
        document["verdict"]["extra"] = [each.model_dump() for each in Writer(debate).sections(now.verdict.extra)]
    assert_kept(document, then, where)
