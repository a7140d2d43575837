"""Chooses a file's reader. The content decides before the name does. A reader is imported when it is needed."""

import io
import re
import zipfile
from codecs import BOM_UTF8
from typing import Literal

from engine.materials.files import limits
from engine.materials.files.found import Found
from engine.materials.files.mail import COMPOUND, Attachment, add_mail, header_names, is_mail
from engine.materials.files.separated import add_csv
from engine.record.sources import Materials
from engine.text.plain import clean, decode
from engine.text.words import Notice, Refusal

Kind = Literal["pdf", "package", "image", "mime", "text"]
_PACKAGE = (b"PK\x03\x04", COMPOUND, b"{\\rtf")
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0", re.DOTALL)
_UNSEEN = re.compile(r"\.(hidden_\w+|unseen_\w+|struck|blacked_out)$")  # the keys of notes on what is not seen


def kind_of(data: bytes) -> Kind:
    if data[:1_024].removeprefix(BOM_UTF8).lstrip().startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(_PACKAGE):
        return "package"
    if _IMAGE.match(data):
        return "image"
    return "mime" if b"content-type" in header_names(data) else "text"  # which may hold files of any kind


def parse(name: str, data: bytes, charset: str | None = None, html: bool = False) -> Materials:
    """Reads a file, and those that are attached to it. Raises a Refusal if nothing of it can be read."""
    materials, attachments = _parse(name, data, charset, html)
    # Those of an attached mail join the list, so one limit bounds both their number and their nesting.
    for count, (title, content, encoding) in enumerate(attachments, 1):
        try:
            if count > limits.MOST_FILES:
                raise Refusal("material.many_attachments", name=name, limit=limits.MOST_FILES)
            read, nested = _parse(title, content, encoding)
        except Refusal as refusal:
            if refusal.notice not in materials.notes:
                materials.notes.append(refusal.notice)
            continue
        materials.sources += read.sources
        materials.notes += read.notes
        attachments += nested
    return materials


def _parse(name: str, data: bytes, charset: str | None, html: bool = False) -> tuple[Materials, list[Attachment]]:
    found = Found(name)
    attachments = []
    try:
        match kind_of(data):
            case "pdf":
                from engine.materials.files.pdf import add_pdf

                add_pdf(found, data)
            case "image":
                from engine.materials.files.images import add_image_file

                add_image_file(found, data)
            case _ if is_mail(name, data):
                attachments = add_mail(found, data)
            case "package":
                _add_package(found, data)
            case _:
                _add_text(found, data, charset, html)
    except Refusal:
        raise
    except RecursionError as error:
        raise Refusal("material.intricate", name=name) from error
    except Exception as error:  # parsers fail on damaged files in every way there is
        raise Refusal("material.unreadable", name=name) from error
    if not found.materials.sources:
        if any(isinstance(note, Notice) and _UNSEEN.search(note.key) for note in found.materials.notes):
            raise Refusal("material.all_unseen", name=name)
        raise Refusal("material.no_text" if data.strip() else "material.empty_file", name=name)
    return found.materials, attachments


def plain_text(data: bytes, charset: str | None = None) -> str:
    return clean(decode(data, _declared(data, charset)))


def _declared(data: bytes, charset: str | None) -> str | None:
    """The encoding that a web server gave as `charset`, or else the one that the page itself names."""
    in_page = re.search(rb"<meta[^>]{0,100}charset=[\"']?([\w-]+)", data[:2_000], re.IGNORECASE)
    return charset or (in_page[1].decode() if in_page else None)


def is_page(name: str, text: str) -> bool:
    return limits.suffix_of(name) in (".html", ".htm") or bool(re.match(r"(?i)\s*<(!doctype html|html)", text))


def _add_text(found: Found, data: bytes, charset: str | None, html: bool) -> None:
    text = found.decoded(data, _declared(data, charset))
    if html or is_page(found.name, text):
        from engine.materials.files.pages import page_text

        found.text(page_text(found, text))
    elif limits.is_table(found.name):
        add_csv(found, text)
    else:
        found.text(text)


def _add_package(found: Found, data: bytes) -> None:
    import anydoc

    if data.startswith(b"PK"):
        limit = limits.LARGEST_UNPACKED_TABLE if limits.is_table(found.name) else limits.LARGEST_UNPACKED
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > limit:
            raise Refusal("material.unpacks_large", name=found.name, limit=limit // limits.MIB)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise Refusal("material.locked", name=found.name)
    form = anydoc.format_from_bytes(data)
    if form in ("xlsx", "ods") or (form is None and limits.is_table(found.name)):
        from engine.materials.files.workbooks import add_workbook

        add_workbook(found, data)
    else:
        from engine.materials.files.office import add_document

        add_document(found, data, form)
