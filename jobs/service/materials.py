"""Turns a chat message's files and quoted content into a debate's material.

None of it counts as its sender's own words, so the moderator never reads it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime

from pydantic import BaseModel

from engine.materials.files.limits import MOST_FILES, MOST_IMAGES, check_size
from engine.materials.places import Party, working_for
from engine.materials.uploads import Upload, leave_out_images, read_uploads
from engine.record.sources import BETWEEN, Material, Materials, Message, Origin, digest_of
from engine.text.plain import clean, clip
from engine.text.secrets import redact
from engine.text.words import Notice, Refusal, Words, notice
from jobs.service.actor import Actor


class Quoted(BaseModel):
    """A forward, a preview, an embed, a table, a linked message, or a bot's post."""

    name: str  # whose it is, or who brought it
    text: str
    place: str = ""  # the other channel that it was read from
    by: str = ""  # the id of a linked message's writer, who may withdraw it
    at: float | None = None  # when it was written, if the platform says
    preface: list[Notice] = []  # Moot's lines before it, such as on a gap in its thread


class Attachment(BaseModel):
    """A file that was posted in chat, before it is downloaded."""

    name: str
    size: int
    url: str
    place: str = ""  # the channel of the linked message that it came with
    by: str = ""  # the id of whoever posted it, if it is from a conversation


Download = Callable[[str, Attachment], Awaitable[bytes]]
"""Fetches a workspace's file, and raises a Refusal if it cannot."""


def byline(name: str, at: float | None) -> str:
    """The label before a message, such as `Ana (2026-12-31 14:05 UTC):`."""
    if at is None:
        return f"{name}:"
    return f"{name} ({datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC):"


def bracketed(say: Words, note: Notice) -> str:
    """Words a notice as a line of Moot's own among people's messages."""
    return f"[{say.text(note)}]"


def as_one_source(title: str, origin: Origin, talk: Sequence[tuple[str, str]]) -> Material:
    """Joins messages into one source. Each is given as the id of whoever may withdraw it, and its text."""
    source = Material(title, origin, BETWEEN.join(text for _, text in talk))
    source.messages = [Message(key=f"message:{digest_of(text)}", by=by, characters=len(text)) for by, text in talk]
    return source


async def add_quoted(materials: Materials, quoted: Sequence[Quoted], language: str) -> None:
    """Adds the quoted messages to `materials` as one source, with their secrets removed."""
    say = Words(language)
    writers = {clean(_written(say, each)): each.by for each in quoted}
    if not writers:
        return
    redacted = await asyncio.to_thread(list, map(redact, writers))
    talk = [(by, text) for by, (text, _) in zip(writers.values(), redacted, strict=True)]
    source = as_one_source(say("material.quoted"), "quoted", talk)
    source.places = sorted({each.place for each in quoted if each.place})
    materials.sources.append(source)
    if removed := sum(count for _, count in redacted):
        materials.notes.append(notice("material.secrets", name=source.title, count=removed))


def _written(say: Words, quoted: Quoted) -> str:
    space = "\n\n" if "\n" in quoted.text else " "  # a table or a list must begin its own line
    preface = [bracketed(say, note) for note in quoted.preface]
    return "\n".join([*preface, byline(quoted.name, quoted.at) + space + quoted.text])


async def read_attachments(actor: Actor, attachments: list[Attachment], download: Download) -> Materials:
    """Downloads and reads files, one at a time to bound memory. A file that is refused becomes a note."""
    working_for.set(Party(actor.workspace, actor.person.id))
    materials = Materials()
    for number, attachment in enumerate(attachments, 1):
        try:
            if number > MOST_FILES:
                raise Refusal("material.many_files", name=clip(attachment.name, 120), limit=MOST_FILES)
            check_size(attachment.name, attachment.size)
            read = await read_uploads([Upload(attachment.name, await download(actor.workspace, attachment))])
        except Refusal as refusal:
            materials.notes.append(refusal.notice)
        else:
            for source in read.sources:
                source.places = [attachment.place] if attachment.place else []
                source.by = [attachment.by] if attachment.by else []
            materials.sources += read.sources
            materials.notes += read.notes
    leave_out_images(materials, MOST_IMAGES)
    return materials


async def say_reading(actor: Actor, attachments: list[Attachment]) -> None:
    """Tells the actor that their files are being read."""
    if attachments:
        await actor.meanwhile(notice("material.reading", names=clip(", ".join(each.name for each in attachments), 200)))
