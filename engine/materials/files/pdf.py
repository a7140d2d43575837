"""Reads PDFs. A page whose look says more than its text is also kept as a picture, for a model to read."""

import re

import pypdfium2 as pdfium
from pypdfium2 import raw

from engine.materials.files.found import Found
from engine.materials.files.images import add_image
from engine.materials.files.limits import LONGEST_SIDE, MOST_IMAGES, MOST_PAGES
from engine.materials.files.pdf_page import HIDDEN, STRUCK, Page
from engine.record.sources import PagePlace, digest_of
from engine.text.plain import clean, ranges
from engine.text.secrets import redact
from engine.text.words import Refusal

# Hebrew to Sinhala, their presentation forms, and glyphs with no known letter, other than Word's two bullets.
_IN_DOUBT = re.compile(r"(?![\uf0a7\uf0b7])[\u0590-\u0dff\ufb1d-\ufdcf\ufe70-\ufefc\ue000-\uf8ff\ufffd\3-\10\16-\37]")
_LAYERED_GROUP = re.compile(rb"/OC\s*(\d+ \d+ R|<<)")  # PDFium does not tell which group of objects is in a layer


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
        document.init_forms()
        _add_pages(found, document, bool(_LAYERED_GROUP.search(data)))


def _add_pages(found: Found, document: pdfium.PdfDocument, has_layered_groups: bool) -> None:
    blocks = []
    wanted = []
    has_text = False
    noted: dict[str, list[int]] = {"covered_words": [], "struck_words": [], "secret_pages": [], "pages_past_limit": []}
    for number, sheet in enumerate(document, 1):
        page = Page(sheet, has_layered_groups)
        text, is_table = page.laid_out()
        text += f"\n{HIDDEN}" if page.has_hidden_layer else ""
        has_text = has_text or bool(text or page.remarks)
        is_scan = (page.is_one_picture and len(text) < 200) or (page.shapes and not text)  # a stamp may be text
        signs = {  # the most pressing first
            "a scan": is_scan,
            "struck or marked words": page.is_marked,
            "letters in doubt": _IN_DOUBT.search(page.text),
            "form fields": page.has_fields,
            "a table or columns": is_table,
            "a figure": page.has_figure(),
            "text out of order": not is_table and page.is_out_of_order(),
            "covered words": page.shapes and HIDDEN in text,
        }
        for mark, key, what in ((HIDDEN, "covered_words", "hidden text"), (STRUCK, "struck_words", "struck-out words")):
            if mark in text:
                text = re.sub(rf"{mark}(?:\s*{mark})*", f"[{what} left out]", text)
                noted[key].append(number)
        if reasons := [reason for reason, sign in signs.items() if sign]:
            why = f"{', '.join(reasons)}. Ticks, order, cells, pictures or letters may be lost or wrong"
            text = f"[Page {number} was not looked at, so its text may mislead: {why}]\n{text}".strip()
            wanted.append((list(signs).index(reasons[0]), number, text, page.all_text))
        if text or page.remarks:
            blocks.append("\n".join(filter(None, [f"[Page {number}]", text, *page.remarks])))
        sheet.close()
    whole = found.text("\n\n".join(blocks)) if has_text else ""

    room = MOST_IMAGES
    for rank, number, text, all_text in sorted(wanted):
        if redact(clean(all_text))[1] or (whole and text not in whole):  # a text that has changed has lost a secret
            noted["secret_pages"].append(number)
        elif not room:
            noted["pages_past_limit"].append(number)
        else:
            room -= 1
            page = Page(document[number - 1], has_layered_groups, LONGEST_SIDE)
            picture = add_image(found, page.picture(), f"p. {number}")
            if whole:
                picture.page = PagePlace(digest_of(whole), number, rank, start := whole.find(text), start + len(text))
    for key, numbers in noted.items():
        if numbers:
            found.note(f"material.{key}", pages=ranges(numbers), limit=MOST_IMAGES)
