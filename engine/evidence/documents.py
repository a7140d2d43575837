"""The text in the files that people bring."""

import asyncio
import io
import logging
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from engine.evidence.tables import table_text
from engine.record.sources import Material, Materials
from engine.text.plain import clean, clip, decode
from engine.text.secrets import redact
from engine.text.words import Refusal, notice

MOST_FILES = 10
LARGEST_FILE = 10 * 2**20
LARGEST_UNPACKED = 50 * 2**20
LONGEST_TEXT = 2_000_000
MOST_PAGES = 500

logging.getLogger("pypdf").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


def check_size(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise Refusal("material.too_large", name=name, limit=LARGEST_FILE // 2**20)


async def read_uploads(uploads: Iterable[Upload], *, strict: bool = True) -> Materials:
    """A file that cannot be read raises a Refusal or, unless `strict`, becomes a note."""
    materials = Materials()
    for count, upload in enumerate(uploads, 1):
        name = clip(clean(upload.name), 120)
        try:
            if count > MOST_FILES:
                raise Refusal("material.many_files", name=name, limit=MOST_FILES)
            text, blank_pages = await asyncio.to_thread(extract, name, upload.data)
        except Refusal as refusal:
            if strict:
                raise
            materials.notes.append(refusal.notice)
            continue
        if blank_pages:
            materials.notes.append(notice("material.blank_pages", name=name, count=blank_pages))
        await add_source(materials, Material(name, "file", text))
    return materials


async def add_source(materials: Materials, source: Material) -> None:
    source.text, removed = await asyncio.to_thread(redact, source.text)
    materials.sources.append(source)
    if removed:
        materials.notes.append(notice("material.secrets", name=source.title, count=removed))


def extract(name: str, data: bytes, charset: str | None = None, *, html: bool = False) -> tuple[str, int]:
    """A file's text, and how many of its pages had none. The content decides the format before the name does."""
    check_size(name, len(data))
    suffix, blank_pages = PurePath(name).suffix.lower(), 0
    try:
        if data.lstrip()[:5] == b"%PDF-":
            text, blank_pages = _pdf(name, data)
        elif data[:4] == b"PK\x03\x04":
            text = _docx(name, data)
        else:
            text = plain_text(data, charset)
            if html or suffix in (".html", ".htm") or re.match(r"\s*<(!doctype html|html)", text, re.IGNORECASE):
                text = _html(text)
            elif suffix in (".csv", ".tsv"):
                text = table_text(text)
    except Refusal:
        raise
    except Exception as error:  # parsers fail on damaged files in every way there is
        raise Refusal("material.unreadable", name=name) from error
    if len(text) > LONGEST_TEXT:
        raise Refusal("material.too_long", name=name, limit=f"{LONGEST_TEXT:,}")
    if not (text := clean(text).strip()):
        raise Refusal("material.empty" if blank_pages else "material.no_text", name=name)
    return text, blank_pages


def plain_text(data: bytes, charset: str | None = None) -> str:
    """`charset` is what a web server said. A page may say it too."""
    declared = re.search(rb"<meta[^>]{0,100}charset=[\"']?([\w-]+)", data[:2_000], re.IGNORECASE)
    return clean(decode(data, charset or (declared[1].decode() if declared else None)))


def _pdf(name: str, data: bytes) -> tuple[str, int]:
    import pypdf

    reader, pages, unpacked = pypdf.PdfReader(io.BytesIO(data)), [], 0
    if reader.is_encrypted and not reader.decrypt(""):
        raise Refusal("material.locked", name=name)
    if len(reader.pages) > MOST_PAGES:
        raise Refusal("material.many_pages", name=name, limit=MOST_PAGES)
    try:
        for page in reader.pages:  # measured before any page is parsed, which is the slow part
            contents = page.get_contents()
            _check_unpacked(name, unpacked := unpacked + (len(contents.get_data()) if contents is not None else 0))
    except pypdf.errors.LimitReachedError:
        _check_unpacked(name, LARGEST_UNPACKED + 1)
    pages = [page.extract_text().strip() for page in reader.pages]
    return "\n\n".join(pages), pages.count("")


def _docx(name: str, data: bytes) -> str:
    import docx
    from docx.table import Table

    _check_unpacked(name, sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    blocks = []
    for block in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(block, Table):
            blocks.append("\n".join(" | ".join(cell.text for cell in row.cells) for row in block.rows))
        else:
            # The paragraph's own `text` leaves out what was typed with Track Changes on.
            blocks.append("".join(run.text for run in block._p.xpath(".//w:r")))
    return "\n\n".join(filter(None, blocks))


def _check_unpacked(name: str, size: int) -> None:
    if size > LARGEST_UNPACKED:
        raise Refusal("material.unpacks_large", name=name, limit=LARGEST_UNPACKED // 2**20)


def _html(text: str) -> str:
    import trafilatura

    page = text if re.search("<html", text, re.IGNORECASE) else f"<html><body>{text}</body></html>"
    return trafilatura.extract(page, include_comments=False, favor_recall=True) or trafilatura.html2txt(page)
