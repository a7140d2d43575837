"""PDFs, page by page. PDFium keeps columns of prose in order, and anydoc keeps a table's cells in their columns."""

import ctypes
import io
import logging
import re
from collections import Counter

import anydoc
import pypdf
import pypdfium2 as pdfium
from pypdfium2 import raw

from engine.evidence.files.found import Found
from engine.evidence.files.images import add_image
from engine.evidence.files.limits import LONGEST_SIDE, MOST_IMAGES, MOST_PAGES
from engine.text.plain import clip
from engine.text.words import Refusal

logging.getLogger("pypdf").setLevel(logging.ERROR)

FEW_CHARACTERS = 200  # a scan may carry a stamp or a page number as text


def add_pdf(found: Found, data: bytes) -> None:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Refusal("material.locked", name=found.name) from error
        raise
    with document:
        if len(document) > MOST_PAGES:
            raise Refusal("material.many_pages", name=found.name, limit=MOST_PAGES)
        _add_pages(found, document, pypdf.PdfReader(io.BytesIO(data)))


def _add_pages(found: Found, document: pdfium.PdfDocument, annotated: pypdf.PdfReader) -> None:
    texts, scans, illustrated = [], [], []
    for index, page in enumerate(document):
        text, pictured = _prose(page), _share_in_pictures(page)
        drawn = not text and any(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]))
        if drawn or (pictured > 0.5 and len(text) < FEW_CHARACTERS):
            scans.append(index)
        elif pictured > 0.05:
            illustrated.append(str(index + 1))
        lines = [_with_tables(document, index, text), *_annotations(annotated.pages[index])]
        if any(lines):
            texts.append("\n".join([f"[Page {index + 1}]", *filter(None, lines)]))
        page.close()
    found.text("\n\n".join(texts))
    for index in scans[:MOST_IMAGES]:
        page = document[index]
        add_image(found, page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil(), f"p. {index + 1}")
    if len(scans) > MOST_IMAGES:
        found.note("material.many_images", count=len(scans) - MOST_IMAGES, limit=MOST_IMAGES)
    if illustrated:
        found.note("material.page_pictures", pages=clip(", ".join(illustrated), 80))


def _share_in_pictures(page: pdfium.PdfPage) -> float:
    boxes = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(area / (page.get_width() * page.get_height()))


def _prose(page: pdfium.PdfPage) -> str:
    """A raised number is parted from what it follows: as a footnote's mark if a line begins with it, or as a power."""
    characters = page.get_textpage()
    text: str = characters.get_text_range()
    pieces, start = [], 0
    for match in re.finditer(r"[-−]?\d+", text):
        for at in range(max(match.start(), 1), match.end()):
            if not text[at - 1].isspace() and _is_raised(characters, at):
                mark = text[at : match.end()]
                is_footnote = re.search(rf"^{mark}[ .)]? ?[^\W\d]", text[match.end() :], re.MULTILINE)
                pieces += [text[start:at], f" [{mark}]" if is_footnote else f"^{mark}"]
                start = match.end()
                if re.match(r"\r\n[ .,;)]", text[start : start + 3]):  # the step down was taken for a new line
                    start += 2
                break
    # PDFium puts U+FFFE or U+0002 for a hyphen at the end of a line.
    return re.sub("[\ufffe\x02]", "-", "".join([*pieces, text[start:]])).strip()


def _is_raised(characters: pdfium.PdfTextPage, at: int) -> bool:
    def baseline_and_height(position: int) -> tuple[float, float]:
        index = raw.FPDFText_GetCharIndexFromTextIndex(characters, position)
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(characters, index, x, y)
        _, bottom, _, top = characters.get_charbox(index, loose=True)
        return y.value, top - bottom

    (base, height), (own_base, own_height) = baseline_and_height(at - 1), baseline_and_height(at)
    return own_height < 0.9 * height and 0.15 * height < own_base - base < height


def _with_tables(document: pdfium.PdfDocument, index: int, prose: str) -> str:
    """anydoc's reading, if the page has a table. If that reading loses a word, only its tables are added."""
    if not prose:
        return prose
    with pdfium.PdfDocument.new() as single:
        single.import_pages(document, [index])
        single.save(saved := io.BytesIO())
    try:
        markdown = anydoc.to_markdown_bytes(saved.getvalue(), "pdf", ocr="reject")
    except anydoc.ConvertError:
        return prose
    markdown = markdown.replace("\\_", "_").strip()
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    in_order = " ".join(_words(prose))
    across = [row for row in rows if sum(bool(_words(cell)) for cell in row.split("|")) > 1]
    if not any(" ".join(_words(row)) in in_order for row in across):  # no table, or columns of prose taken for one
        return prose
    if Counter(_words(prose)) <= Counter(_words(markdown)):
        return markdown
    return "\n".join([prose, "[The same page's tables, in their columns]", *rows])


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _annotations(page: pypdf.PageObject) -> list[str]:
    lines = []
    for reference in page.annotations or ():
        annotation = reference.get_object()
        kind = annotation.get("/Subtype")
        if kind == "/Widget":
            if value := annotation.get_inherited("/V", ""):
                lines.append(f"[Form field] {annotation.get_inherited('/T', '')}: {value}")
        elif kind == "/StrikeOut":
            lines.append("[Comment] Some words on this page are struck out.")
        if kind not in ("/Widget", "/Link", "/Popup") and annotation.get("/Contents"):
            lines.append(f"[Comment] {annotation['/Contents']}")
    return list(dict.fromkeys(lines))
