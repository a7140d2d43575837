"""What people wrote in Discord, as the shared code reads it."""

import re
from collections.abc import Sequence
from typing import Any

import aiohttp
import discord

from bot.discord.refusals import UNANSWERED
from engine.evidence.documents import check_size
from engine.network import Connector
from engine.record.options import GROUP, Person
from engine.text.words import Refusal
from jobs.service import Attachment, Proposal, Said, note_mention

THREAD_LIMIT = 200


def unescape(text: str, names: dict[str, str], people: dict[str, Person]) -> str:
    """Mentions as `@name`. The people and roles mentioned are added to `people`."""

    def restore(match: re.Match[str]) -> str:
        name = re.sub(r"[\s,=]+", "_", names.get(match["id"], "")) or match["id"]
        return note_mention(people, Person(id=GROUP + match["id"] if match["role"] else match["id"], name=name), name)

    return re.sub(r"<#(\d+)>", r"#\1", re.sub(r"<@(?:!|(?P<role>&))?(?P<id>\d+)>", restore, text))


def names_in(data: Any) -> dict[str, str]:
    resolved = (data or {}).get("resolved", {})
    users = {user_id: user["username"] for user_id, user in resolved.get("users", {}).items()}
    return users | {role_id: role["name"] for role_id, role in resolved.get("roles", {}).items()}


def mentions_of(bot: int, message: discord.Message) -> list[str]:
    """How a message calls on the bot, if it does. Discord's picker also offers its role, under the same name."""
    written = [f"<@{bot}>", f"<@!{bot}>"] if bot in message.raw_mentions else []
    written += [role.mention for role in message.role_mentions if role.tags and role.tags.bot_id == bot]
    return written


def text_of(message: discord.Message, people: dict[str, Person] | None = None, without: Sequence[str] = ()) -> str:
    text = message.content
    for mention in without:
        text = text.replace(mention, "")
    names = {str(user.id): user.name for user in message.mentions}
    names |= {str(role.id): role.name for role in message.role_mentions}
    return unescape(text, names, {} if people is None else people).strip()


def attachment_of(file: discord.Attachment) -> Attachment:
    return Attachment(name=file.filename, size=file.size, url=file.url)


async def gather(question: str, message: discord.Message, *, itself: bool, may_read: bool) -> Proposal:
    """A message with its files, and its thread. Without the Message Content intent, a thread cannot be read."""
    proposal = Proposal(question=question)
    messages = [message]
    if isinstance(message.channel, discord.Thread):
        try:
            earlier = [each async for each in message.channel.history(limit=THREAD_LIMIT)] if may_read else []
        except UNANSWERED:
            earlier = []
        proposal.thread_unread = len(earlier) in (0, THREAD_LIMIT)
        messages = sorted(
            [message, *(each for each in earlier if each.id != message.id and not each.author.bot)],
            key=lambda each: each.id,
        )
    for each in messages:
        if each.content and (itself or each is not message):
            proposal.messages.append(Said(name=each.author.display_name, text=text_of(each)))
        proposal.attachments += map(attachment_of, each.attachments)
    return proposal


async def download(workspace: str, attachment: Attachment) -> bytes:
    data = bytearray()
    try:
        async with (
            aiohttp.ClientSession(
                connector=Connector(), timeout=aiohttp.ClientTimeout(total=30), raise_for_status=True
            ) as session,
            session.get(attachment.url) as response,
        ):
            async for chunk in response.content.iter_any():
                data += chunk
                check_size(attachment.name, len(data))
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Refusal("material.undownloaded", name=attachment.name) from error
    return bytes(data)
