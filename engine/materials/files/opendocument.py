"""Finds what is hidden or struck out in ODT, ODP and ODS, since the libraries that read those do not tell."""

import io
import re
import zipfile
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import groupby, islice
from typing import Any

from lxml import etree

from engine.materials.files.found import Found
from engine.materials.files.package import Package
from engine.materials.files.xlsx import Sheet
from engine.text.words import Refusal

Name = tuple[str, bool]  # a style's name, and whether it is for characters, since others may have that name too
Looks = defaultdict[Name, dict[str, str]]  # each style's properties, with those that it inherits
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DEFAULT_STYLE = f"{_TABLE}default-cell-style-name"
_ERROR_CELL = "*[@{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type='error']"
_COLOURED_FORMATS = "*[contains(local-name(), '-style')][*[local-name()='text-properties' or local-name()='map']]"
_SWITCHED_OFF = ".//*[@*[local-name()='display']='none' or @*[local-name()='is-hidden']='true']"


def shown_document(found: Found, data: bytes) -> bytes:
    """Returns an ODT or ODP file without its comments, and without what is hidden or struck out."""
    package = Package(data)
    if "META-INF/manifest.xml" in package and package.read("META-INF/manifest.xml").xpath("//encryption-data"):
        raise Refusal("material.locked", name=found.name)
    looks = _looks(package)
    *_, body = _parsed(package, "body")
    if body.find(".//{*}changed-region") is not None:
        found.note("material.tracked_changes")
    etree.strip_elements(body, "{*}annotation", "{*}tracked-changes", with_tail=False)
    hidden = []
    for number, slide in enumerate(body.iterfind("*/{*}page"), 1):
        if _look_of(slide, looks).get("visibility") == "hidden":
            hidden.append(str(number))
            slide.clear()
    if hidden:
        found.note("material.hidden_slides", slides=", ".join(hidden))
    for each in body.xpath(_SWITCHED_OFF):  # a section, a shape, or a field that hides itself or its paragraph
        found.note("material.hidden_words")
        paragraphs = each.iterancestors("{*}p", "{*}h") if each.tag.endswith("}hidden-paragraph") else iter(())
        next(paragraphs, each).clear(keep_tail=True)
    for key in sorted(_blank(body, looks, {})):
        found.note(key)
    with zipfile.ZipFile(shown := io.BytesIO(), "w") as archive:
        for part in package.archive.NameToInfo:
            content = etree.tostring(body.getroottree()) if part == "content.xml" else package.archive.read(part)
            archive.writestr(part, content)
    return shown.getvalue()


def unseen_in_ods(package: Package) -> dict[str, Sheet]:
    """Returns sheets that hold only what is hidden or struck out, by their names."""
    looks = _looks(package)
    pieces = iter(partial(package.archive.open("content.xml").read, 2**20), b"")
    if any(re.search(rb"conditional-format[ >]", piece) for piece in pieces):  # they come after the rows
        for look in looks.values():
            look["recoloured"] = "true"
    sheets: dict[str, Sheet] = {}
    for name, lines in groupby(_parsed(package, "table-column", "table-row"), _sheet_name):
        sheet = sheets[name] = Sheet()
        defaults: list[str] = []  # the columns' styles
        rows = range(0)
        for line in lines:
            is_hidden = line.get(f"{_TABLE}visibility", "visible") != "visible"
            if line.tag.endswith("column"):
                columns = _repeated(line, "columns", len(defaults))
                defaults += [line.get(_DEFAULT_STYLE, "")] * len(columns)
                sheet.hidden_columns.update(columns if is_hidden else ())
                continue
            rows = _repeated(line, "rows", rows.stop)
            if is_hidden and any(map(_has_value, line)):  # a million may be hidden and empty
                sheet.hidden_rows.update(rows)
            if errors := len(line.findall(_ERROR_CELL)):
                sheet.notes["material.error_cells"] += errors
            for column, rest in _struck(line, looks, defaults):
                sheet.struck |= {(number, column): rest for number in rows}
            line.clear()
    return sheets


def _struck(row: Any, looks: Looks, defaults: list[str]) -> Iterator[tuple[int, str]]:
    """Yields the column of each cell that has struck-out words or is not shown, and what is left of its text."""
    etree.strip_elements(row, "{*}annotation")
    columns = range(0)
    for cell in row:
        columns = _repeated(cell, "columns", columns.stop)
        if cell.tag.endswith("covered-table-cell"):  # a merge can keep what lies under it
            cell[:] = [etree.Element("p")]
        if not len(cell) or not _has_value(cell):
            continue
        style = cell.get(f"{_TABLE}style-name") or row.get(_DEFAULT_STYLE)
        rests: dict[str, str | None] = {}  # by style, since each column may give a repeated cell another
        for column in columns:
            name = style or "".join(defaults[column : column + 1])
            if name not in rests:
                rests[name] = _rest(deepcopy(cell) if len(columns) > 1 else cell, looks, looks[name, False])
            if (rest := rests[name]) is not None:
                yield column, rest


def _rest(cell: Any, looks: Looks, look: dict[str, str]) -> str | None:
    """Blanks what a cell does not show, and returns the text that is left. Returns None if all of it is shown."""
    if "recoloured" not in look:
        look = look | {"behind": look.get("fill", "transparent").replace("transparent", "#ffffff")}
    if not _blank(cell, looks, look) and any(cell.itertext()):
        return None
    for space in cell.iter("{*}s", "{*}tab", "{*}line-break"):
        space.text = " "
    return "\n".join("".join(each.itertext()) for each in cell.iterfind("{*}p")).strip()


def _has_value(cell: Any) -> bool:
    return any("value" in key for key in cell.attrib)


def _sheet_name(line: Any) -> str:
    return str(next(line.iterancestors("{*}table")).get(f"{_TABLE}name"))


def _repeated(element: Any, what: str, start: int) -> range:
    return range(start, start + int(element.get(f"{_TABLE}number-{what}-repeated", 1)))


def _parsed(package: Package, *tags: str) -> Iterator[Any]:
    """Yields the content's elements of these kinds, each as soon as it is read."""
    wanted = [f"{{*}}{tag}" for tag in tags]
    events = etree.iterparse(package.archive.open("content.xml"), tag=wanted, resolve_entities=False)
    return (element for _, element in events)


def _looks(package: Package) -> Looks:
    # The automatic styles in styles.xml are for headers, and may have the same names as the content's.
    common = package.read("styles.xml").findall("styles") if "styles.xml" in package else []
    chains: defaultdict[Name, ChainMap[str, str]] = defaultdict(ChainMap)
    roots = [*common, *islice(_parsed(package, "automatic-styles"), 1)]
    coloured = {each.get(f"{_STYLE}name") for root in roots for each in root.xpath(_COLOURED_FORMATS)}
    for root in roots:
        for style in root.iter(f"{_STYLE}style", "style"):
            parts = style.iter("{*}text-properties", "{*}drawing-page-properties")
            own = {key.rpartition("}")[2]: value for part in parts for key, value in part.items()}
            for fill in style.xpath("*[local-name()='table-cell-properties']/@*[local-name()='background-color']"):
                own["fill"] = fill
            if style.find("{*}map") is not None or style.get(f"{_STYLE}data-style-name", "") in coloured:
                own["recoloured"] = "true"  # by a rule or a number format
            if "text-line-through-type" in own:  # LibreOffice may write only this of the two
                own.setdefault("text-line-through-style", own["text-line-through-type"])
            for_characters = style.get(f"{_STYLE}family") == "text"
            parent = chains[style.get(f"{_STYLE}parent-style-name"), for_characters]
            chains[style.get(f"{_STYLE}name"), for_characters].maps += [own, parent]
    return defaultdict(dict, {name: dict(chain) for name, chain in chains.items()})


def _look_of(element: Any, looks: Looks) -> dict[str, str]:
    names = (value for key, value in element.items() if key.endswith("}style-name"))
    return next((looks[name, element.tag.endswith(("}span", "}a"))] for name in names), {})


def _blank(element: Any, looks: Looks, inherited: dict[str, str]) -> set[str]:
    """Empties the text whose style hides it or strikes it out. Returns the notes on that."""
    look = inherited | _look_of(element, looks)
    notes = {note for child in element for note in _blank(child, looks, look)}
    automatic = "" if "char-shading-value" in look else "#000000"  # black shading turns letters white
    is_hidden = look.get("display") == "none" or look.get("background-color") == look.get("color", automatic)
    if "color" in look and look.get("use-window-font-color") != "true":
        is_hidden |= look["color"] == look.get("behind")
    if is_hidden or look.get("text-line-through-style", "none") != "none":
        if element.xpath("text()[normalize-space()]"):
            notes.add("material.hidden_words" if is_hidden else "material.struck")
        element.text = None
        for child in element:
            child.tail = None
    return notes
