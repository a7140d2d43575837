"""Finds text in a web page or a mail that has the colour of its background, or no size.

Only the elements' own styles are believed. Whatever a style sheet or a script may change counts as unknown.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any

import tinycss2
from tinycss2.ast import WhitespaceToken
from tinycss2.color3 import RGBA, parse_color

Look = dict[str, str]  # the traits in _DEFAULT, each of which is "" if it is unknown
Restyled = defaultdict[str, set[str]]  # by trait, the tags, classes and ids for which it is unknown. "*" is for all
FAINT = 0.03  # of a colour's range: a smaller difference is not seen
LONGEST_VALUE = 100
_DEFAULT = {"color": "black", "background": "white", "font": "medium", "opacity": "1"}
_PLAIN = {*_DEFAULT, "background-color", "font-size"}  # each sets the trait that its name begins with
_LAYERING = re.compile("background-image|position|transform|grid-area|text-shadow|box-shadow|-webkit-text-(f|str).*")
_NO_SIZE = re.compile(r"(0(\.0*)?([a-z]+|%)?|1px)(/.*)?")
_OWN_LOOK = ("button", "input", "select", "textarea", "mark", "svg", "dialog")
_OUTSIDE = re.compile(r"<link\b[^<>]*stylesheet|@import|<script\b(?![^<>]*json)|color-scheme[^<>{};]{1,20}dark")
# Outlook's shapes and a table's columns paint behind other elements. The parser drops the attributes of <html>.
_BACKDROP = re.compile(r"<v:\w*(rect|fill|background)|<(col|colgroup|html)\b[^<>]*\s(class|id|bgcolor|style)=")


def blank_invisible(page: Any, markup: str) -> bool:
    """Takes such text out of the page that was parsed from that markup. Returns whether there was any."""
    if not page.xpath("boolean(//*[@style or @color or @bgcolor])"):
        return False
    restyled = _restyled(page, markup.lower())
    style_of = cache(_style)  # for this page alone, since a style may hold a whole picture
    looks = {None: _DEFAULT}
    blanked = False
    for element in page.iter("*"):
        style = style_of(element.get("style", ""))
        look = looks[element] = _look(element, style, looks[element.getparent()], restyled)
        if element.tag not in ("style", "script", "title") and _is_invisible(look):
            blanked |= any(map(str.strip, element.xpath("text()")))
            element.text = element.text and " "
            for child in element:
                child.tail = child.tail and " "
    return blanked


def _restyled(page: Any, markup: str) -> Restyled:
    """Finds what sheets and scripts may change. A trait that ends in "!" is unknown even where an element sets it."""
    has_lost_body = re.search(r"<body\s+\w", markup) and not page.xpath("//body/@*")  # it came after other content
    if _OUTSIDE.search(markup) or has_lost_body:
        return defaultdict(set, {trait: {"*"} for trait in (*_DEFAULT, "opacity!")})
    restyled: Restyled = defaultdict(set)
    if _BACKDROP.search(markup):
        restyled["background"].add("*")
    for sheet in page.xpath("//style/text()"):
        for names, each in _declarations(re.sub("<!--|-->", "", sheet.lower()), set()):
            is_layering = _is_layering(each.name, tinycss2.serialize(each.value).strip())
            if is_layering or each.name in _PLAIN:
                trait = "background" if is_layering else each.name.partition("-")[0]
                restyled[trait + "!" * each.important] |= names
    return restyled


def _declarations(content: Any, names: set[str]) -> Iterator[tuple[set[str], Any]]:
    """Yields a sheet's declarations, each with a tag, class or id for each kind of element that it may apply to."""
    for node in tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True):
        if node.type == "declaration":
            yield names, node
        elif node.type == "qualified-rule":
            selectors = (list(each) for is_comma, each in groupby(node.prelude, lambda t: t == ",") if not is_comma)
            yield from _declarations(node.content, set(map(_subject, selectors)))
        elif node.type == "at-rule" and node.content:
            yield from _declarations(node.content, names)


def _subject(selector: list[Any]) -> str:
    """The last tag, class or id in a selector's last part, such as "hero" in `main > p.hero:hover`."""
    name = "*"
    for before, token in pairwise([WhitespaceToken(0, 0, " "), *selector]):
        if token.type != "whitespace" and (before.type == "whitespace" or before in (">", "+", "~")):
            name = "*"
        if token.type in ("ident", "hash") and before != ":":
            name = token.value
    return name


def _is_layering(name: str, value: str) -> bool:
    """Whether a declaration may put something else behind text, or move the text on to something else."""
    return value != "none" and (bool(_LAYERING.fullmatch(name)) or (name.startswith("margin") and "-" in value))


def _style(text: str) -> dict[str, str]:
    return {each.name: tinycss2.serialize(each.value).strip() for _, each in _declarations(text.lower(), set())}


def _look(element: Any, style: dict[str, str], inherited: Look, restyled: Restyled) -> Look:
    """Applies an element's attributes, then the sheets, then its own style, and then the sheets' important rules."""
    if element.tag in _OWN_LOOK:
        return dict.fromkeys(_DEFAULT, "") | {"opacity": inherited["opacity"]}
    look = dict(inherited)
    if element.tag == "a" and "href" in element.attrib:
        look["color"] = ""
    elif element.tag in ("font", "body"):
        look["color"] = element.get("color") or element.get("text") or look["color"]
    if element.tag == "table" or element.get("size"):  # in an old page, a table resets the size
        look["font"] = ""
    if element.tag in ("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"):
        look["background"] = element.get("bgcolor", look["background"])
    names = {"*", element.tag, *f"{element.get('class', '')} {element.get('id', '')}".lower().split()}
    look |= {trait: "" for trait in look if not restyled[trait].isdisjoint(names)}
    for name, value in style.items():
        is_inherited = value in ("inherit", "none") or (value == "transparent" and name != "color")
        if name in _PLAIN and not is_inherited:
            look[name.partition("-")[0]] = value[:LONGEST_VALUE]
    if "background" in element.attrib or any(map(_is_layering, style, style.values())):
        look["background"] = ""
    is_shut = style.get("overflow") == "hidden" and style.get("max-height") in ("0", "0px")
    if is_shut or inherited["opacity"] == "0":
        look["opacity"] = "0"
    return look | {trait: "" for trait in look if not restyled[f"{trait}!"].isdisjoint(names)}


def _is_invisible(look: Look) -> bool:
    if look["opacity"] == "0" or _NO_SIZE.fullmatch(look["font"]):
        return True
    ink = _colour(look["color"])
    paper = _colour(look["background"])
    if ink is None or paper is None or paper.alpha < 1:
        return False
    return all(abs(one - other) * ink.alpha < FAINT for one, other in zip(ink[:3], paper[:3], strict=True))


@lru_cache(1_024)
def _colour(value: str) -> RGBA | None:
    colour = parse_color(value)
    return colour if isinstance(colour, RGBA) else None
