"""What a message shows besides its writer's own words. It is material: the moderator never reads it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import BaseModel

from engine.evidence.documents import add_source
from engine.record.sources import Material, Materials
from engine.text.plain import clean
from engine.text.words import Notice, Words


class Quoted(BaseModel):
    """A forward, a preview, an embed, a table, a linked message, or a bot's post."""

    name: str  # whose it is, or who brought it
    text: str
    place: str = ""  # the other channel that it was read from
    at: float | None = None  # when it was written, if the platform says
    preface: list[Notice] = []  # Moot's lines before it, such as on a gap in its thread


def byline(name: str, at: float | None) -> str:
    """What stands before a message, such as `Ana (2026-12-31 14:05 UTC):`."""
    if at is None:
        return f"{name}:"
    return f"{name} ({datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC):"


def bracketed(say: Words, note: Notice) -> str:
    """A line of Moot's own among people's messages."""
    return f"[{say.text(note)}]"


async def add_quoted(materials: Materials, quoted: Sequence[Quoted], language: str) -> None:
    say = Words(language)
    if text := "\n\n".join(dict.fromkeys(_written(say, each) for each in quoted)):
        source = Material(say("material.quoted"), "quoted", clean(text))
        source.places = sorted({each.place for each in quoted if each.place})
        await add_source(materials, source)


def _written(say: Words, quoted: Quoted) -> str:
    space = "\n\n" if "\n" in quoted.text else " "  # a table or a list must begin its own line
    preface = [bracketed(say, note) for note in quoted.preface]
    return "\n".join([*preface, byline(quoted.name, quoted.at) + space + quoted.text])
