"""Puts back what the release of format 1 stored and posted. format_1/README.md says what that is."""

import itertools
import json
import re
import time
from pathlib import Path

from tests.standins import discord_rules, slack_rules
from tests.standins.chat import Message
from tests.standins.discord_team import DiscordTeam
from tests.standins.slack_methods import Channel
from tests.standins.slack_team import SlackTeam

FOLDER = Path(__file__).parent / "format_1"
EXPORT = FOLDER / "export.jsonl"
DEBATES = json.loads((FOLDER / "debates.json").read_text(encoding="utf-8"))
CAPTURED_AT = 1798218526
SHIFT = int(time.time()) - CAPTURED_AT  # taken once, so that Redis and the export agree

# The whole seconds of a time in an event. A cross-check counts its minutes from the step "began".
_TIME = re.compile(r'("at":|"deadline":|"start_at":|"step":"began","value":)(\d{10})')
_UNUSED_SERIAL = 600_000


def _moved(text, seconds):
    return _TIME.sub(lambda match: f"{match[1]}{int(match[2]) + seconds}", text)


def export_text(shift=True):
    """With `shift`, as if it had just been exported."""
    return _moved(EXPORT.read_text(encoding="utf-8"), SHIFT if shift else 0)


async def restore_redis(client, shift=True):
    """Fills an empty Redis. With `shift`, as if it had just been captured: no deadline has passed."""
    stored = json.loads((FOLDER / "redis.json").read_text(encoding="utf-8"))
    seconds = SHIFT if shift else 0
    async with client.pipeline() as pipe:
        for key, entry in stored.items():
            value = entry["value"]
            match entry["type"]:
                case "list":
                    pipe.rpush(key, *(_moved(event, seconds) for event in value))
                case "hash":
                    leases = {name: float(at) + seconds for name, at in value.items() if name.startswith("until:")}
                    pipe.hset(key, mapping=value | leases)
                case "set":
                    pipe.sadd(key, *value)
                case "zset":  # every score is a time, or 0 for now
                    pipe.zadd(key, {member: at + seconds if at else 0 for member, at in value.items()})
                case "string":
                    pipe.set(key, value)
        await pipe.execute()


async def restore_team(platform):
    """Gives a Slack or Discord stand-in the team with its channels and messages, before or after `moot serve`."""
    stored = json.loads((FOLDER / "threads.json").read_text(encoding="utf-8"))[platform.name]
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
    team.channel = stored["channel"]
    platform.teams[team.id] = team
    for fields in stored["messages"]:
        message = Message(**fields)
        platform.messages[message.channel].append(read(message, message.raw))
    if platform.name == "discord":
        await platform.dispatch("GUILD_CREATE", team.guild())
    return team


def card_of(team, name):
    """The channel message of the debate with this name."""
    (card,) = [each for each in team.cards() if DEBATES[name]["id"] in each.text]
    return card
