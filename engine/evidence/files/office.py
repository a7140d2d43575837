"""Word, PowerPoint, OpenDocument, RTF and EPUB. Each becomes HTML, and is read as a page."""

import re

import anydoc

from engine.evidence.files.found import Found
from engine.evidence.files.ooxml import slides_html, word_html
from engine.evidence.files.pages import page_text
from engine.text.words import Refusal


def add_document(found: Found, data: bytes, form: anydoc.Format | None) -> None:
    if form == "docx":
        markup = word_html(data)
    elif form == "pptx":
        markup = slides_html(found, data)
    else:
        markup = _other_html(found, data, form)
    found.text(page_text(found, markup))


def _other_html(found: Found, data: bytes, form: anydoc.Format | None) -> str:
    from markdown_it import MarkdownIt

    try:
        markdown = anydoc.to_markdown_bytes(data, form, ocr="reject")
    except anydoc.EncryptedError as error:
        raise Refusal("material.locked", name=found.name) from error
    except anydoc.ResourceLimitError as error:
        raise Refusal("material.intricate", name=found.name) from error
    found.note("material.words_only")
    # CommonMark would not see every strike that anydoc writes, as in a~~(b)~~c.
    markdown = re.sub(r"(?<!\\)~~(.+?)(?<!\\)~~", r"<s>\1</s>", markdown)
    # Without references, which would swallow a footnote of one word.
    markup: str = MarkdownIt("js-default", {"html": True}).disable("reference").render(markdown)
    if form in ("ppt", "odp") and "<blockquote>" in markup:  # how anydoc writes a slide's notes
        found.note("material.speaker_notes")
        markup = markup.replace("<blockquote>", "<template>").replace("</blockquote>", "</template>")
    return markup
