"""What a message shows besides its writer's own words. It is material: the moderator never reads it."""

from collections.abc import Sequence

from pydantic import BaseModel

from engine.evidence.documents import add_source
from engine.record.sources import Material, Materials
from engine.text.plain import clean
from engine.text.words import Words


class Quoted(BaseModel):
    """A forward, a preview, an embed, a table, a linked message, or a bot's post."""

    name: str  # whose it is, or who brought it
    text: str
    place: str = ""  # the other channel that it was read from


async def add_quoted(materials: Materials, quoted: Sequence[Quoted], language: str) -> None:
    if text := "\n\n".join(dict.fromkeys(f"{each.name}:\n\n{each.text}" for each in quoted)):
        source = Material(Words(language)("material.quoted"), "quoted", clean(text))
        source.places = sorted({each.place for each in quoted if each.place})
        await add_source(materials, source)
