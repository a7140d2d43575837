"""Turns Discord's markup back into plain text."""

import re
from datetime import UTC, datetime
from typing import Any

import discord

from engine.record.options import GROUP, Person
from jobs.service import Attachment, note_mention


def unescape(text: str, names: dict[str, str], people: dict[str, Person]) -> str:
    """Writes mentions as `@name`, and adds the people and roles that are mentioned to `people`."""

    def restore(match: re.Match[str]) -> str:
        name = re.sub(r"[\s,=]+", "_", names.get(match["id"], "")) or match["id"]
        return note_mention(people, Person(id=GROUP + match["id"] if match["role"] else match["id"], name=name), name)

    text = re.sub(r"<@(?:!|(?P<role>&))?(?P<id>\d+)>", restore, text)
    text = re.sub(r"<#(\d+)>", lambda match: f"#{names.get(match[1], match[1])}", text)
    text = re.sub(r"<a?(:\w+:)\d+>", r"\1", text)
    return re.sub(r"<t:(\d{1,10})(?::\w)?>", _moment, text)


def _moment(match: re.Match[str]) -> str:
    return f"{datetime.fromtimestamp(int(match[1]), UTC):%Y-%m-%d %H:%M} UTC"


def names_in(data: Any) -> dict[str, str]:
    resolved = (data or {}).get("resolved", {})
    users = {user_id: user["username"] for user_id, user in resolved.get("users", {}).items()}
    return users | {role_id: role["name"] for role_id, role in resolved.get("roles", {}).items()}


def mentions_of(bot: int, message: discord.Message) -> list[str]:
    """The markup in a message that mentions the bot or its role, which Discord offers under the same name."""
    written = [f"<@{bot}>", f"<@!{bot}>"] if bot in message.raw_mentions else []
    written += [role.mention for role in message.role_mentions if role.tags and role.tags.bot_id == bot]
    return written


def names_of(message: discord.Message) -> dict[str, str]:
    names = {str(user.id): user.name for user in message.mentions}
    return names | {str(role.id): role.name for role in message.role_mentions}


def without_bot(message: discord.Message, bot: int) -> str:
    text = message.content
    for mention in mentions_of(bot, message):
        text = text.replace(mention, "")
    return text


def text_of(message: discord.Message, bot: int) -> str:
    """A message's plain text without the bot's mention. It asks nothing of Discord."""
    return unescape(without_bot(message, bot), names_of(message), {}).strip()


def attachment_of(file: discord.Attachment) -> Attachment:
    return Attachment(name=file.filename, size=file.size, url=file.url)
