"""What anydoc drops: comments, headers, footers, the numbers of slides, and that a number is raised."""

import io
import posixpath
import re
import zipfile
from typing import Any

from lxml import etree

from engine.evidence.files.found import Found

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_SLIDES = "http://schemas.openxmlformats.org/presentationml/2006/main"
_ASIDES = {
    r"word/comments\.xml": ("Comment", "{*}comment"),
    r"word/header\d*\.xml": ("Header", "{*}hdr"),
    r"word/footer\d*\.xml": ("Footer", "{*}ftr"),
    r"ppt/comments/.*\.xml": ("Comment", "{*}cm"),
    r"content\.xml": ("Comment", "{*}annotation"),
    r"styles\.xml": ("Header or footer", "{*}header", "{*}footer"),
}
_WITH_TEXT = re.compile(r"word/(document|footnotes|endnotes)\.xml|ppt/slides/[^/]+\.xml|content\.xml")


def raised(text: str) -> str:
    """So that 10⁶ does not become 106."""
    return f"^{text}" if re.match(r"[-−+]?\d|[-−]$", text) else text


def xml(data: bytes) -> Any:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, recover=True))


def related(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that this one points to, by their ids."""
    folder, name = posixpath.split(part)
    if (listing := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return {}
    targets = {each.get("Id"): each.get("Target", "") for each in xml(archive.read(listing)).iter("{*}Relationship")}
    return {key: posixpath.normpath(posixpath.join(folder, path)).lstrip("/") for key, path in targets.items()}


def attribute(element: Any, name: str) -> str:
    """In whichever namespace."""
    return str(next((value for key, value in element.items() if key.endswith(f"}}{name}")), ""))


def words_in(element: Any) -> str:
    paragraphs = list(element.iter("{*}p", "{*}text")) or [element]
    unread = ("{*}delText", "{*}instrText", "{*}rPh")
    etree.strip_elements(element, *unread, with_tail=False)
    return " ".join(" ".join("".join(each.itertext()) for each in paragraphs).split())


def prepared(found: Found, data: bytes, form: str | None) -> tuple[bytes, list[str]]:
    """The file with its raised numbers and slides marked, and the lines that stand outside its body."""
    if form == "rtf":
        if re.search(rb"\\(header[lrf]?|footer[lrf]?|annotation)\b", data):
            found.note("material.asides")
        return re.sub(rb"(\\super\b(?:\s*\\[a-z]+-?\d*+)*+\s?)(?=-?\d)", rb"\1 ^", data).replace(b"  ^", b" ^"), []
    if not data.startswith(b"PK"):
        found.note("material.old_format")
        return data, []
    asides = []
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(marked := io.BytesIO(), "w") as copy:
        slides = _slide_numbers(archive) if form == "pptx" else {}
        for name in archive.namelist():
            part = archive.read(name)
            asides += _asides(name, part)
            if name == "word/document.xml" and b"<w:vanish/>" in part:
                found.note("material.hidden_text")
            if _WITH_TEXT.fullmatch(name):
                part = _marked(xml(part), slides.get(name))
            elif form == "epub" and name.endswith(("html", ".htm")):
                part = re.sub(rb"(<sup\b[^<>]*>)(?=-?\d)", rb"\1^", part)
            copy.writestr(name, part)
    return marked.getvalue(), list(dict.fromkeys(asides))


def _asides(name: str, part: bytes) -> list[str]:
    for pattern, (label, *tags) in _ASIDES.items():
        if re.fullmatch(pattern, name):
            return [f"[{label}] {words}" for each in list(xml(part).iter(*tags)) if (words := words_in(each))]
    return []


def _slide_numbers(archive: zipfile.ZipFile) -> dict[str, int]:
    parts = related(archive, "ppt/presentation.xml")
    listed = xml(archive.read("ppt/presentation.xml")).iterfind("{*}sldIdLst/{*}sldId")
    return {parts[attribute(each, "id")]: number for number, each in enumerate(listed, 1)}


def _marked(root: Any, slide: int | None) -> bytes:
    up = False  # one number may be split over several runs
    for run in root.iter("{*}p", "{*}r"):
        look, text = run.find("{*}rPr"), run.find("{*}t")
        was_up, up = up, look is not None and text is not None and _is_superscript(look)
        if up and not was_up:
            text.text = raised(text.text or "")
    styles = {
        attribute(each.getparent(), "name")
        for each in root.iter("{*}text-properties")
        if re.match(r"super|[1-9]", attribute(each, "text-position"))
    }
    for span in root.iter("{*}span"):
        if attribute(span, "style-name") in styles:
            span.text = raised(span.text or "")
    if slide:
        label = f"[Slide {slide}, hidden]" if root.get("show") in ("0", "false") else f"[Slide {slide}]"
        shape = f"<sp xmlns='{_SLIDES}'><txBody><p xmlns='{_DRAWING}'><r><t>{label}</t></r></p></txBody></sp>"
        root.find("{*}cSld/{*}spTree").insert(0, xml(shape.encode()))
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))


def _is_superscript(look: Any) -> bool:
    in_word = any(attribute(each, "val") == "superscript" for each in look.iter("{*}vertAlign"))
    return in_word or bool(re.match("[1-9]", look.get("baseline", "")))
