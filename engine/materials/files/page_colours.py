"""Finds text in a web page or a mail that has the colour of its background, or no size.

Only the elements' own styles are believed. Whatever a style sheet or a script may change counts as unknown.
"""

import re
from functools import lru_cache
from typing import Any

from tinycss2.color3 import RGBA, parse_color

Look = dict[str, str]  # "color", "background" and "font", each of which is "" if it is unknown
FAINT = 0.03  # of a colour's range: a smaller difference is not seen
_DEFAULT = {"color": "black", "background": "white", "font": "medium"}
_DECLARATION = re.compile(r"(?:^|;)\s*([\w-]+)\s*:([^;!]*)")
_CONDITION = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|:+[\w-]+")
_LAST_NAME = re.compile(r"[\w-]*")
_NO_SIZE = re.compile(r"0+(\.0*)?([a-z]+|%)?")
_OWN_LOOK = ("button", "input", "select", "textarea", "mark", "svg", "dialog")
_OVER_THE_COLOUR = ("background-image", "text-shadow", "-webkit-text-stroke")
_UNWRITTEN = ("style", "script", "title")


def blank_invisible(page: Any) -> bool:
    """Takes such text out of the page. Returns whether there was any."""
    if not page.xpath("boolean(//@style | //@color | //@bgcolor)"):
        return False
    restyled = _restyled(page)
    looks = {None: _DEFAULT}
    blanked = False
    for element in page.iter("*"):
        look = looks[element] = _look(element, looks[element.getparent()], restyled)
        if element.tag not in _UNWRITTEN and _is_invisible(look):
            blanked |= bool(element.xpath("text()[normalize-space(translate(., '\xa0', ''))]"))
            element.text = element.text and " "
            for child in element:
                child.tail = child.tail and " "
    return blanked


def _restyled(page: Any) -> dict[str, set[str]]:
    """For each property, the tags, classes and ids of the elements whose value a sheet may set. "" stands for all."""
    sheets = " ".join(page.xpath("//style/text()")).lower()
    outside = "//link[contains(@rel, 'stylesheet')] | //script[not(contains(@type, 'json'))]"
    if "@import" in sheets or page.xpath(f"{outside} | //meta[@name='color-scheme'][@content='dark']"):
        return {name: {""} for name in _DEFAULT}
    restyled: dict[str, set[str]] = {name: set() for name in _DEFAULT}
    for rule in sheets.split("}"):
        *_, selectors, declarations = f"{{{rule}".split("{")
        ends = (_CONDITION.sub("", each.strip())[::-1] for each in selectors.split(","))
        names = {_LAST_NAME.findall(end)[0][::-1] for end in ends} if not selectors.strip().startswith("@") else set()
        for name in restyled:
            if re.search(rf"(?<![\w-]){name}", declarations):
                restyled[name] |= names
        if re.search("position|shadow", declarations):
            restyled["background"] |= names
    return restyled


def _look(element: Any, inherited: Look, restyled: dict[str, set[str]]) -> Look:
    if element.tag in _OWN_LOOK:
        return dict.fromkeys(_DEFAULT, "")
    look = dict(inherited)
    if element.tag == "a" and element.get("href") is not None:
        look["color"] = ""
    look["color"] = element.get({"font": "color", "body": "text"}.get(element.tag, "-"), look["color"])
    look["background"] = element.get("bgcolor", look["background"])
    names = {"", element.tag, *f"{element.get('class', '')} {element.get('id', '')}".lower().split()}
    look |= {name: "" for name in look if not restyled[name].isdisjoint(names)}
    if element.get("size"):
        look["font"] = ""
    style = {name: value.strip() for name, value in _DECLARATION.findall(element.get("style", "").lower())}
    if style.keys() & {"position", "transform"} or any("margin" in name and "-" in style[name] for name in style):
        look["background"] = ""  # it may lie over anything
    for name, value in style.items():
        is_inherited = value in ("inherit", "none") or (value == "transparent" and name != "color")
        if name in ("color", "font", "font-size", "background", "background-color") and not is_inherited:
            look[name.partition("-")[0]] = value
    if element.get("background") or any(style.get(name, "none") != "none" for name in _OVER_THE_COLOUR):
        look["background"] = ""
    return look


def _is_invisible(look: Look) -> bool:
    if _NO_SIZE.fullmatch(look["font"]):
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
