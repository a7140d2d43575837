"""Finds the text on a PPTX slide that is not seen: beside the slide, under a shape, or in its background's colour."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from engine.materials.files.boxes import Box, area, holds, meet, overlap, sides
from engine.materials.files.colours import BLACK, WHITE
from engine.materials.files.package import Package

LOWEST_BAR = 6 * 12_700  # six points: a thinner black box is a rule
_SHAPES = "cSld/spTree/*[self::sp or self::grpSp or self::graphicFrame or self::pic or self::AlternateContent]"
_FILL = "*[contains(name(), 'Fill')]"
_WORDS = "boolean(.//t[normalize-space()])"


class Slide:
    def __init__(self, package: Package, part: str, size: Any, template: Callable[[str], Any]) -> None:
        """`template` reads a layout, a master or a theme."""
        self.root = package.read(part)
        self._edges = None if size is None else (0, 0, int(size.get("cx")), int(size.get("cy")))
        layouts = package.related(part, "slideLayout")
        masters = [master for each in layouts for master in package.related(each, "slideMaster")]
        themes = [theme for each in masters for theme in package.related(each, "theme")]
        self._behind = [template(each) for each in layouts + masters if each in package]
        self._themes = [template(each) for each in themes if each in package]
        self._boxes = {shape: self._box(shape) for shape in self.root.xpath(_SHAPES)}  # from the back to the front
        self._worded = {shape for shape in self._boxes if shape.xpath(_WORDS)}
        self._fill = cache(self._find_fill)
        self._paper_of = cache(self._find_paper)
        self._moving = set(self.root.xpath("timing//spTgt/@spid"))

    def drop_blacked_out(self) -> bool:
        """Empties each shape that has a black box over a part of it, since only a layout could tell over which."""
        covers = [
            (cover, box) for cover, box in self._covers if cover not in self._worded and sides(box)[1] > LOWEST_BAR
        ]
        bars = [(cover, box) for cover, box in covers if self._fill(cover) == BLACK]
        shapes = [
            shape
            for bar, box in bars
            for shape, under in self._under(bar)
            if shape.tag != "grpSp" and not holds(box, under) and overlap(box, under) > 0.8 * area(box)
        ]
        return _drop([run for shape in shapes for run in shape.iter("r", "fld")])

    def drop_unseen(self) -> bool:
        """Takes out what is not seen. Returns whether that had any words."""
        shapes = [shape for cover, box in self._covers for shape, under in self._under(cover) if holds(box, under)]
        shapes += [shape for shape, box in self._boxes.items() if box and self._edges and not meet(box, self._edges)]
        coloured = ((shape, run) for shape in self._boxes for run in shape.xpath(".//r[rPr/solidFill | rPr/highlight]"))
        return _drop([run for shape, run in coloured if self._is_invisible(run, shape)] + shapes)

    @cached_property
    def _covers(self) -> list[tuple[Any, Box]]:
        """The opaque rectangles that never leave their place."""
        is_plain = "self::sp[spPr/prstGeom/@prst='rect'][not(*/cNvPr[@hidden='1' or @hidden='true'])]"
        plain = ((shape, box) for shape, box in self._boxes.items() if box and shape.xpath(is_plain))
        return [(shape, box) for shape, box in plain if self._fill(shape) and not self._moves(shape)]

    @cached_property
    def _fixed(self) -> list[tuple[Any, Box | None]]:
        """The shapes that the layout and the master put behind the slide's own."""
        return [(each, self._box(each)) for root in self._behind for each in root.xpath(f"{_SHAPES}[not(*/nvPr/ph)]")]

    def _under(self, cover: Any) -> list[tuple[Any, Box]]:
        """The shapes with words that lie further back."""
        earlier = ((shape, self._boxes[shape]) for shape in cover.itersiblings(preceding=True) if shape in self._worded)
        return [(shape, box) for shape, box in earlier if box and area(box) and not self._moves(shape)]

    def _moves(self, shape: Any) -> bool:
        return bool(self._moving) and shape.xpath("string(*/cNvPr/@id)") in self._moving

    def _is_invisible(self, run: Any, shape: Any) -> bool:
        if run.xpath("rPr[ln/solidFill | effectLst/* | hlinkClick]") or self._moves(shape):
            return False
        ink = self._colour(run.find("rPr/solidFill"))
        if (highlight := run.find("rPr/highlight")) is not None:
            is_default = run.find("rPr/solidFill") is None and self._paper(run, shape) == WHITE
            return (BLACK if is_default else ink) == (self._colour(highlight) or None)
        return bool(ink) and ink == self._paper(run, shape)

    def _paper(self, run: Any, shape: Any) -> str:
        """The colour behind a run, or "" if that is not known. `shape` is the run's own, or its outermost group."""
        for cell in run.iterancestors("tc"):
            return self._colour(cell.find("tcPr/solidFill"))
        return self._paper_of(shape)

    def _find_paper(self, shape: Any) -> str:
        if shape.tag != "sp" or not (box := self._boxes[shape]):
            return ""
        if (fill := self._fill(shape)) is not None:
            return fill if shape.xpath("not(txBody/bodyPr[@wrap='none'])") else ""
        others = [(each, self._boxes[each]) for each in shape.itersiblings(preceding=True) if each in self._boxes]
        for each, under in others + self._fixed:
            if (under is None or overlap(box, under)) and (each.tag != "sp" or self._fill(each) is not None):
                is_all_behind = under and holds(under, box) and (each, under) in self._covers
                return str(self._fill(each)) if is_all_behind else ""
        for root in (self.root, *self._behind):
            for background in root.iterfind("cSld/bg/*"):
                is_plain = background.tag == "bgRef" and background.get("idx") == "1001"
                return self._colour(background if is_plain else background.find("solidFill"))
        return WHITE

    def _find_fill(self, shape: Any) -> str | None:
        """A shape's colour, "" if it has no single opaque one, and None if it has no fill."""
        for each in self._inherited(shape):
            for fill in each.xpath(f"spPr/{_FILL}"):
                return None if fill.tag == "noFill" else self._colour(fill) if fill.tag == "solidFill" else ""
            for fill in each.xpath("style/fillRef[@idx != 0]"):
                return self._colour(fill) if fill.get("idx") == "1" else ""
        return None

    def _colour(self, holder: Any) -> str:
        """Names the colour that an element holds, so that it has one name however it is written."""
        if holder is None or not len(holder) or holder.find("*/alpha") is not None:
            return ""
        name = holder[0].get("lastClr") or holder[0].get("val", "")
        if holder[0].tag == "schemeClr":
            maps = (each for root in (self.root, *self._behind) for each in root.xpath("clrMap | clrMapOvr/*[@bg1]"))
            name = next(maps, {}).get(name, name)
            known = (each for theme in self._themes for each in theme.iterfind("*/clrScheme/*") if each.tag == name)
            name = next(map(self._colour, known), name)
        name = {"white": WHITE, "black": BLACK}.get(name, name.upper())
        return name and name + "".join(f" {each.tag} {each.get('val')}" for each in holder[0])

    def _inherited(self, shape: Any) -> list[Any]:
        """Lists a shape, and then the placeholders in its layout and master from which it takes its place and fill."""
        chain = [shape]
        for root in self._behind if shape.find("*/nvPr/ph") is not None else ():
            own = chain[-1].find("*/nvPr/ph")
            key, default = ("idx", "0") if root.tag == "sldLayout" else ("type", "body")
            places = root.iterfind("cSld/spTree/sp/*/nvPr/ph")
            same = (each for each in places if each.get(key, default) == own.get(key, default))
            chain += [next(each.iterancestors("sp")) for each in same][:1]
        return chain

    def _box(self, shape: Any) -> Box | None:
        """Where a shape lies, unless it is turned."""
        for place in (place for each in self._inherited(shape) for place in each.xpath("xfrm | */xfrm")):
            numbers = place.xpath("off/@x") + place.xpath("off/@y") + place.xpath("ext/@cx") + place.xpath("ext/@cy")
            if place.get("rot", "0") != "0" or len(numbers) != 4:
                return None
            left, top, width, height = map(float, numbers)
            return left, top, left + width, top + height
        return None


def _drop(elements: list[Any]) -> bool:
    """Empties the elements. Returns whether they had any words."""
    had_words = any(each.xpath(_WORDS) for each in elements)
    for each in elements:
        each.clear()
    return had_words
