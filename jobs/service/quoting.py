"""What a message shows besides its writer's own words. It is material: the moderator never reads it."""

from collections.abc import Sequence

from pydantic import BaseModel

from engine.evidence.documents import add_source
from engine.record.sources import Material, Materials
from engine.text.plain import clean
from engine.text.words import Words
from jobs.service.actor import Actor


class Quoted(BaseModel):
    """A forward, a preview, an embed, a table, a linked message, or a bot's post."""

    name: str  # whose it is, or who brought it
    text: str


async def add_quoted(materials: Materials, quoted: Sequence[Quoted], language: str) -> None:
    if text := "\n\n".join(dict.fromkeys(f"{each.name}:\n\n{each.text}" for each in quoted)):
        await add_source(materials, Material(Words(language)("material.quoted"), "quoted", clean(text)))


async def all_here_may_see(actor: Actor, channel: str, *, alone: bool = False) -> bool:
    """Whether a message of that channel may be read into a debate here. `alone`: in a direct message to the bot."""
    if channel in (actor.channel, actor.home):
        return True
    if alone:
        return await actor.sees(channel)
    return await actor.channels.is_public(channel) and await actor.channels.has_only_members(actor.channel)
