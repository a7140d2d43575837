"""Works out where a PPTX slide's shapes lie and which colours they have, with what its layout and master give them."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from engine.materials.files.boxes import Box, sides
from engine.materials.files.colours import BLACK, WHITE
from engine.materials.files.package import Package

POINT = 12_700  # in a slide's units
WORDS = "boolean(.//t[normalize-space()])"
SWITCHED_OFF = "*/cNvPr[@hidden='1' or @hidden='true']"
_SHAPES = "cSld/spTree/*[self::sp or self::cxnSp or self::grpSp or self::graphicFrame or self::pic or Choice]"


class SlideLooks:
    def __init__(self, package: Package, part: str, template: Callable[[str], Any]) -> None:
        """`template` reads a layout, a master or a theme."""
        self.root = package.read(part)
        layouts = package.related(part, "slideLayout")
        masters = [master for each in layouts for master in package.related(each, "slideMaster")]
        themes = [theme for each in masters for theme in package.related(each, "theme")]
        self._behind = [template(each) for each in layouts + masters if each in package]
        self._themes = [template(each) for each in themes if each in package]
        self.shapes = self.root.xpath(_SHAPES)  # from the back to the front
        self.fixed = [each for root in self._behind for each in root.xpath(f"{_SHAPES}[not(*/nvPr/ph)]")]
        self.box = cache(self._box)
        self.fill = cache(self._fill)
        self.text_height = cache(self._text_height)

    def background(self) -> str:
        for root in (self.root, *self._behind):
            for background in root.iterfind("cSld/bg/*"):
                is_plain = background.tag == "bgRef" and background.get("idx") == "1001"
                return self.colour(background if is_plain else background.find("solidFill"))
        return WHITE

    def colour(self, holder: Any) -> str:
        """Names the opaque colour that an element holds, so that it has one name however it is written."""
        if holder is None or not len(holder) or holder.xpath("*/alpha[@val != 100000]"):
            return ""
        name = holder[0].get("lastClr") or holder[0].get("val", "")
        if holder[0].tag == "schemeClr":
            maps = (each for root in (self.root, *self._behind) for each in root.xpath("clrMap | clrMapOvr/*[@bg1]"))
            name = next(maps, {}).get(name, name)
            known = (each for theme in self._themes for each in theme.iterfind("*/clrScheme/*") if each.tag == name)
            name = next((self.colour(each) for each in known if each.find("schemeClr") is None), name)
        name = {"white": WHITE, "black": BLACK}.get(name, name.upper())
        return name and name + "".join(f" {each.tag} {each.get('val')}" for each in holder[0] if each.tag != "alpha")

    def inherited(self, shape: Any, path: str) -> list[Any]:
        """Finds a path in a shape, and then in the placeholders of its layout and master that it stands in."""
        chain = [shape]
        for root in self._behind if shape.find("*/nvPr/ph") is not None else ():
            own = chain[-1].find("*/nvPr/ph")
            key, default = ("idx", "0") if root.tag == "sldLayout" else ("type", "body")
            places = root.iterfind("cSld/spTree/sp/*/nvPr/ph")
            same = (each for each in places if each.get(key, default) == own.get(key, default))
            chain += [next(each.iterancestors("sp")) for each in same][:1]
        return [found for each in chain for found in each.xpath(path)]

    def _fill(self, shape: Any) -> str | None:
        """A shape's colour, "" if it has no single opaque one, and None if it has no fill."""
        if shape.tag != "sp" or shape.get("useBgFill") in ("1", "true"):
            return ""
        for fill in self.inherited(shape, "spPr/*[contains(name(), 'Fill')] | style/fillRef[@idx != 0]"):
            if fill.tag == "noFill":
                return None
            if fill.tag == "fillRef" and fill.get("idx") != "1" and (colour := self.colour(fill)):
                return f"{colour} in the theme's gradient"
            return self.colour(fill) if fill.tag in ("solidFill", "fillRef") else ""
        return None

    def _box(self, shape: Any) -> Box | None:
        """Where a shape lies, unless it is turned or is placed in other units."""
        for place in self.inherited(shape, "xfrm | */xfrm"):
            numbers = [place.xpath(f"number({path})") for path in ("off/@x", "off/@y", "ext/@cx", "ext/@cy")]
            if place.get("rot", "0") != "0" or math.isnan(sum(numbers)):
                return None
            left, top, width, height = numbers
            line = shape.xpath("sum(self::cxnSp/spPr/ln/@w)") / 2
            return left - line, top - line, left + width + line, top + height + line
        return None

    def _text_height(self, shape: Any) -> float:
        """Estimates the height of a shape's text, with each letter half as wide as it is high."""
        usual = 32 if shape.find("*/nvPr/ph") is not None else 18
        width = max(sides(self.box(shape) or (0, 0, 0, 0))[0], POINT)
        height = 0.0
        for paragraph in shape.iterfind("txBody/p"):
            size = POINT * max((int(each) / 100 for each in paragraph.xpath("*/rPr/@sz")), default=usual)
            length = len(paragraph.xpath("string()")) * size / 2
            height += 1.2 * size * (len(paragraph.findall("br")) + max(math.ceil(length / width), 1))
        return height
