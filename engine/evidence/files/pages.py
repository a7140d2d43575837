"""The text of a web page."""

import re

import trafilatura
from lxml import etree

from engine.evidence.files.found import Found
from engine.evidence.files.office_parts import raised

_STRUCK = "//s | //del | //strike | //*[contains(@style, 'line-through')]"


def add_page(found: Found, text: str) -> None:
    page = trafilatura.load_html(
        text if re.search("<html", text, re.IGNORECASE) else f"<html><body>{text}</body></html>"
    )
    if page is None:
        return
    if struck := page.xpath(_STRUCK):
        found.note("material.struck")
    for each in struck:
        each.drop_tree()
    for mark in page.xpath("//sup"):
        mark.text = raised(mark.text or "")
        mark.drop_tag()
    whole = etree.tostring(page, encoding="unicode", method="html")
    found.text(trafilatura.extract(whole, include_comments=False, favor_recall=True) or trafilatura.html2txt(whole))
