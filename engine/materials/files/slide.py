"""Takes out a PPTX slide's unseen text: what is beside the slide, under a box, or in its background's colour."""

from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from engine.materials.files.boxes import Box, area, holds, meet, overlap, sides
from engine.materials.files.colours import BLACK, WHITE
from engine.materials.files.slide_looks import POINT, SWITCHED_OFF, WORDS, SlideLooks

LOWEST_BAR = 6 * POINT  # a thinner black box is a rule
_RECTANGLE = f"self::sp[spPr/prstGeom/@prst='rect'][not({SWITCHED_OFF})]"
_COLOURED_RUNS = ".//r[rPr/solidFill | rPr/noFill | rPr/highlight][t[normalize-space()]]"


class Slide:
    def __init__(self, looks: SlideLooks) -> None:
        self._looks = looks
        moving = set(looks.root.xpath("timing//spTgt/@spid"))
        self._still = [each for each in looks.shapes if each.xpath("string(*/cNvPr/@id)") not in moving]
        boxes = {shape: box for shape in self._still if (box := looks.box(shape)) and area(box)}
        self._worded = {shape: box for shape, box in boxes.items() if shape.xpath(WORDS)}
        self._covers = {shape: box for shape, box in boxes.items() if shape.xpath(_RECTANGLE) and looks.fill(shape)}
        self._paper = cache(self._find_paper)

    def drop_blacked_out(self) -> bool:
        """Empties each text box or cell that has a black bar over a part of it. Returns whether there was any."""
        blacked = []
        for cover, bar in self._covers.items():
            width, height = sides(bar)
            if self._looks.fill(cover) != BLACK or cover in self._worded or not LOWEST_BAR < height < width:
                continue
            if any(overlap(bar, box) > area(box) / 2 for _, box in self._beside(cover, behind=False)):
                continue  # it is a label's background
            for shape, box in self._beside(cover, behind=True):
                if not holds(bar, box) and overlap(bar, box) > 0.8 * area(bar):
                    blacked += self._under(bar, shape, box)
        return _drop([run for each in blacked for run in each.iter("r", "fld")])

    def drop_unseen(self, size: Any) -> bool:
        """Takes out what is not seen on a slide of that size. Returns whether it had any words."""
        unseen = [run for shape in self._still for run in shape.xpath(_COLOURED_RUNS) if self._is_invisible(run, shape)]
        for cover, over in self._covers.items():
            behind = self._beside(cover, behind=True)
            unseen += [shape for shape, box in behind if holds(over, box) and self._fits(shape, box)]
        if size is not None:
            edges = (0, 0, int(size.get("cx")), int(size.get("cy")))
            unseen += [each for each in self._looks.shapes if not meet(self._looks.box(each) or edges, edges)]
        return _drop(unseen)

    def _beside(self, shape: Any, *, behind: bool) -> list[tuple[Any, Box]]:
        """The shapes with words that lie further back, or else those that lie further to the front."""
        return [(each, self._worded[each]) for each in shape.itersiblings(preceding=behind) if each in self._worded]

    def _fits(self, shape: Any, box: Box) -> bool:
        """Whether a shape's text seems to stay within it."""
        is_shrunk = shape.find("txBody/bodyPr/normAutofit") is not None
        return is_shrunk or self._looks.text_height(shape) <= 1.5 * sides(box)[1]

    def _under(self, bar: Box, shape: Any, box: Box) -> list[Any]:
        """The cells of a table that a bar may cover, or else the shape itself, unless its text ends above the bar."""
        if shape.tag == "sp":
            is_from_top = self._looks.inherited(shape, "txBody/bodyPr/@anchor")[:1] in ([], ["t"])
            return [] if is_from_top and bar[1] > box[1] + 1.3 * self._looks.text_height(shape) else [shape]
        rows = shape.xpath("self::graphicFrame//tbl/tr")
        xs = list(accumulate(map(float, shape.xpath(".//gridCol/@w")), initial=box[0]))
        ys = list(accumulate((float(row.get("h", 0)) for row in rows), initial=box[1]))
        has_grown = box[3] - ys[-1] > LOWEST_BAR  # then its rows are not where it says
        return [
            cell
            for row, (top, bottom) in zip(rows, pairwise(ys), strict=True)
            for at, cell in enumerate(row.findall("tc")[: len(xs) - 1])
            if xs[at] < bar[2] and bar[0] < xs[min(at + int(cell.get("gridSpan", 1)), len(xs) - 1)]
            if has_grown or (top < bar[3] and (bar[1] < bottom or cell.get("rowSpan")))
        ]

    def _is_invisible(self, run: Any, shape: Any) -> bool:
        if run.xpath(
            "rPr[ln/*[contains(name(), 'Fill')][name() != 'noFill'] | effectLst/* | effectDag/* | hlinkClick]"
        ):
            return False
        if run.xpath("rPr/noFill | rPr/solidFill/*/alpha[@val = 0]"):
            return True
        ink = self._looks.colour(run.find("rPr/solidFill"))
        cell = next(run.iterancestors("tc"), None)
        paper = self._paper(shape) if cell is None else self._looks.colour(cell.find("tcPr/solidFill"))
        if (highlight := run.find("rPr/highlight")) is not None:
            is_coloured = self._looks.inherited(shape, "style/fontRef/* | txBody/lstStyle//solidFill")
            if run.find("rPr/solidFill") is None and paper == WHITE and not is_coloured:
                ink = BLACK
            paper = self._looks.colour(highlight)
        return bool(ink) and ink == paper

    def _find_paper(self, shape: Any) -> str:
        """The colour behind a shape's text, or "" if that is not known."""
        looks = self._looks
        if shape.tag != "sp" or not (box := looks.box(shape)) or not self._fits(shape, box):
            return ""
        if (fill := looks.fill(shape)) is not None:
            return fill
        for each in [*looks.shapes[: looks.shapes.index(shape)][::-1], *looks.fixed]:
            under = looks.box(each)
            if looks.fill(each) is not None and (under is None or overlap(box, under)):
                return str(looks.fill(each)) if each in self._covers and holds(self._covers[each], box) else ""
        return looks.background()


def _drop(elements: list[Any]) -> bool:
    """Removes the elements. Returns whether they had any words."""
    had_words = any(each.xpath(WORDS) for each in elements)
    for each in dict.fromkeys(elements):
        each.getparent().remove(each)
    return had_words
