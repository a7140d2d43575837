"""Reads the files that people attach or link to."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from engine.materials.files.child import parse_in_child
from engine.materials.files.formats import is_page, kind_of, parse, plain_text
from engine.materials.files.limits import MOST_FILES, MOST_IMAGES, check_size
from engine.materials.sign_in_pages import LONGEST_OBSTACLE, obstacle_in
from engine.record.sources import Material, Materials
from engine.record.speakers import SpeakerRef
from engine.text.plain import clean, clip, ranges
from engine.text.secrets import redact
from engine.text.words import Notice, Refusal, notice

SMALL_TEXT = 256 * 2**10  # bytes, which are read sooner than a child process starts


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


async def read_uploads(uploads: Iterable[Upload], *, strict: bool = True) -> Materials:
    """Reads files into sources and notes. An unreadable one raises a Refusal or, unless `strict`, becomes a note."""
    materials = Materials()
    for count, upload in enumerate(uploads, 1):
        name = short_name(upload.name)
        try:
            if count > MOST_FILES:
                raise Refusal("material.many_files", name=name, limit=MOST_FILES)
            read = await _read(name, upload.data)
            await asyncio.to_thread(_refuse_if_blocked, name, upload.data, read)
        except Refusal as refusal:
            if strict:
                raise
            materials.notes.append(refusal.notice)
            continue
        file = secrets.token_hex(4)
        materials.sources += [replace(source, upload=file) for source in read.sources]
        materials.notes += read.notes
    leave_out_images(materials, MOST_IMAGES)
    return materials


async def read_linked(name: str, data: bytes, url: str, charset: str | None = None, *, html: bool = False) -> Materials:
    """Reads a linked file like an attachment, except that its images are only named. Raises a Refusal."""
    read = await _read(name, data, charset, html)
    _leave_out_pages(read, read.sources, "material.linked_pages")
    sources = [replace(each, origin="link", url=redact(url)[0]) for each in read.sources if each.origin != "image"]
    if images := len(read.sources) - len(sources):
        unread = Refusal("material.linked_images", name=name, count=images)
        if not sources:
            raise unread
        read.notes.append(unread.notice)
    return Materials(sources, notes=read.notes)


def leave_out_images(materials: Materials, room: int) -> None:
    """Keeps `room` images, and names the others in a note. Of a PDF's pages, those that most need a look stay."""
    images = [source for source in materials.sources if source.origin == "image"]
    images.sort(key=lambda image: image.page.rank if image.page else 0)
    if extra := _leave_out_pages(materials, images[max(room, 0) :], "material.pages_past_limit"):
        materials.sources = [source for source in materials.sources if not any(source is each for each in extra)]
        materials.notes.append(notice("material.many_images", name=_names(extra), count=len(extra), limit=MOST_IMAGES))


def require_sight(materials: Materials, models: Sequence[SpeakerRef], *, strict: bool = True) -> None:
    """Replaces images with a note if no model can see. If `strict` and nothing is left, raises a Refusal."""
    images = [source for source in materials.sources if source.origin == "image"]
    if any(model.sees for model in models):
        return
    images = _leave_out_pages(materials, images, "material.unseen_pages")
    if not images:
        return
    refusal = Refusal("material.unseen", name=_names(images))
    materials.sources = [source for source in materials.sources if source.origin != "image"]
    materials.notes.append(refusal.notice)
    if strict and not materials.sources:
        raise refusal


def notes_on_pages(sources: Sequence[Material], why: str) -> list[Notice]:
    """A note for each document that has pictures of its pages among these sources."""
    numbers = defaultdict(list)
    for source in sources:
        if source.page:
            numbers[source.title.rpartition(" · ")[0]].append(source.page.number)
    return [notice(why, name=name, pages=ranges(each), limit=MOST_IMAGES) for name, each in numbers.items()]


def _leave_out_pages(materials: Materials, sources: Sequence[Material], why: str) -> list[Material]:
    """Drops the pictures of pages that are among these sources, and names them. Returns the other sources."""
    materials.notes += notes_on_pages(sources, why)
    dropped = {id(source) for source in sources if source.page}
    materials.sources = [source for source in materials.sources if id(source) not in dropped]
    return [source for source in sources if not source.page]


async def add_source(materials: Materials, source: Material) -> None:
    """Adds the source without its secrets, and a note if it had any."""
    source.text, removed = await asyncio.to_thread(redact, source.text)
    materials.sources.append(source)
    if removed:
        materials.notes.append(notice("material.secrets", name=source.title, count=removed))


def extract(name: str, data: bytes, charset: str | None = None) -> tuple[str, int]:
    """Reads a file as one text, and counts the images or scanned pages that this leaves unread. It blocks."""
    check_size(name, len(data))
    read = parse(name, data, charset) if _is_small_text(data) else parse_in_child(name, data, charset).result()
    texts = [source.text for source in read.sources if source.origin != "image"]
    if not texts:
        raise Refusal("material.empty", name=name)
    return "\n\n".join(texts), len(read.sources) - len(texts)


async def _read(name: str, data: bytes, charset: str | None = None, html: bool = False) -> Materials:
    check_size(name, len(data))
    if _is_small_text(data):
        return await asyncio.to_thread(parse, name, data, charset, html)
    return await asyncio.wrap_future(parse_in_child(name, data, charset, html))


def _refuse_if_blocked(name: str, data: bytes, read: Materials) -> None:
    """Refuses a sign-in page that was saved under the name of the file that someone meant to download."""
    text = read.sources[0].text
    if len(text) > LONGEST_OBSTACLE or kind_of(data) != "text" or not is_page(name, html := plain_text(data)):
        return
    if obstacle := obstacle_in(html, text, "", ""):
        raise Refusal("material.saved_sign_in" if obstacle == "sign_in" else "material.scripts", name=name)


def _is_small_text(data: bytes) -> bool:
    return len(data) <= SMALL_TEXT and kind_of(data) == "text"


def short_name(name: str) -> str:
    """Shortens a file's name, and keeps its ending."""
    name = clean(name)
    short = clip(name, 120)
    return short + PurePath(name).suffix[:8] if short.endswith("…") else short


def _names(images: Sequence[Material]) -> str:
    return clip(", ".join(image.title.removesuffix(" (OCR)") for image in images), 200)
