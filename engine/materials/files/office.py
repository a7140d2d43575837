"""Reads Word, PowerPoint, OpenDocument, RTF and EPUB files, by turning each into HTML."""

import posixpath
import re
from urllib.parse import unquote

import anydoc

from engine.materials.files.binary import check_ppt, shown_doc
from engine.materials.files.found import Found
from engine.materials.files.ooxml import slides_html, word_html
from engine.materials.files.opendocument import shown_document
from engine.materials.files.package import Package
from engine.materials.files.pages import page_of, page_text
from engine.materials.files.rtf import shown_rtf
from engine.text.plain import clean, decode
from engine.text.words import Refusal

_STRIKE = re.compile(r"\\.|~~((?:\\.|[^\\\n])+?)~~")  # an escaped sign is passed over


def add_document(found: Found, data: bytes, form: anydoc.Format | None) -> None:
    if as_html := {"docx": word_html, "pptx": slides_html, "epub": _book_html}.get(form or ""):
        markup = as_html(found, data)
    else:
        found.note("material.words_only")
        markup = other_html(found, data, form)
    found.text(page_text(found, markup))


def _book_html(found: Found, data: bytes) -> str:
    """Joins an EPUB's chapters in their order, and adds the style sheets that they link to."""
    package = Package(data)

    def beside(part: str, link: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(link)))

    main = package.read("META-INF/container.xml").find(".//rootfile").get("full-path")
    book = package.read(main)
    items = {each.get("id"): each for each in book.iter("item")}
    locks = "META-INF/encryption.xml"
    locked = package.read(locks).xpath("//CipherReference/@URI") if locks in package else []
    pieces = []
    sheets = []
    for item in dict.fromkeys(items[each.get("idref")] for each in book.iter("itemref")):
        part = beside(main, item.get("href"))
        if part in map(unquote, locked):
            raise Refusal("material.locked", name=found.name)
        is_picture = item.get("media-type", "").startswith("image/")
        markup = "<img>" if is_picture else clean(decode(package.archive.read(part)))
        # In HTML, an element such as <title/> would stay open and take in the rest.
        markup = re.sub(r"<(?!br\b)(\w+)(\s[^<>]*)?/>", r"<\1\2></\1>", markup)
        sheets += [beside(part, link) for link in page_of(markup).xpath("//link[@rel='stylesheet']/@href")]
        pieces.append(re.sub(r"</?link\b[^<>]*>", "", markup))  # their sheets follow
    styles = [package.archive.read(sheet) for sheet in dict.fromkeys(sheets) if sheet in package]
    return "<hr>".join(pieces + [f"<style>{clean(each.decode(errors='replace'))}</style>" for each in styles])


def other_html(found: Found, data: bytes, form: anydoc.Format | None) -> str:
    from markdown_it import MarkdownIt

    if form == "rtf":
        data = shown_rtf(found, data)
    elif form in ("odt", "odp"):
        data = shown_document(found, data)
    elif form == "doc":
        data = shown_doc(found, data)
    elif form == "ppt":
        check_ppt(found, data)
    try:
        markdown = anydoc.to_markdown_bytes(data, form, ocr="reject")
    except anydoc.EncryptedError as error:
        raise Refusal("material.locked", name=found.name) from error
    except anydoc.ResourceLimitError as error:
        raise Refusal("material.intricate", name=found.name) from error
    # CommonMark would not see every strike that anydoc writes, as in a~~(b)~~c.
    tag = "template" if form == "doc" else "s"
    markdown = _STRIKE.sub(lambda match: f"<{tag}>{match[1]}</{tag}>" if match[1] else match[0], markdown)
    if "<template>" in markdown:
        found.note("material.unseen_words")
    # Without references, which would swallow a footnote of one word.
    markup: str = MarkdownIt("js-default", {"html": True}).disable("reference").render(markdown)
    if form in ("ppt", "odp") and "<blockquote>" in markup:  # how anydoc writes a slide's notes
        found.note("material.speaker_notes")
        markup = markup.replace("<blockquote>", "<template>").replace("</blockquote>", "</template>")
    return markup
