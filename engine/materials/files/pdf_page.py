"""Reads one page of a PDF as a person sees it: its text, what else is on it, and its picture."""

import ctypes
import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageFilter
from pypdfium2 import raw

from engine.materials.files.boxes import Box, area, holds, meet, middle, sides
from engine.materials.files.found import LOWERED
from engine.materials.files.limits import LONGEST_SIDE
from engine.text.plain import clean

# No text has these two, so they can stand in for such letters.
HIDDEN = "\ufdd0"
STRUCK = "\ufdd1"
FAINT = 24  # of 255: a smaller difference in colour is not seen
THIN = 3  # points
_BY_HAND = (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_FREETEXT)
_BULLET_OR_STOP = re.compile(r"^\W?$|\.$")  # a small gap after one parts no cells
_FIGURE = re.compile(r"[-−($€£]*\d[\d.,]*[%)]*")
_PIECE = re.compile(r"\d+|[^\s\d]+")


class Drawn(NamedTuple):
    box: Box
    order: float = math.inf  # an annotation lies over everything
    shade: float = math.nan  # from 0 for black to 255, if it is filled with one opaque colour
    part: Any = None


class Page:
    def __init__(self, sheet: pdfium.PdfPage, has_layered_groups: bool, side: int = 1_200) -> None:
        """`side` is the longer side of its picture, in pixels."""
        self._sheet = sheet
        self._box = sheet.get_bbox()
        self._turn = sheet.get_rotation()
        self._scale = side / max(sheet.get_size())
        drawn = [_drawn(part, order) for order, part in enumerate(sheet.get_objects())]
        self._texts = [each for each in drawn if each.part.type == raw.FPDF_PAGEOBJ_TEXT]
        self.shapes = [each for each in drawn if each.part.type not in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM)]
        pictures = [each for each in drawn if each.part.type == raw.FPDF_PAGEOBJ_IMAGE]
        pictured = sum(area(each.box) for each in pictures)
        self.is_one_picture = pictured > area(self._box) / 2
        # A scan's OCR has no ink, or lies under a picture of the whole page. Other text under a picture is covered.
        is_inkless = any(math.isnan(each.shade) for each in self._texts)
        self._has_ocr = self.is_one_picture and (is_inkless or pictured > 0.9 * area(self._box))
        self.has_hidden_layer = self._drop_hidden_layers(has_layered_groups, pictures if self._has_ocr else [])
        self._letters = sheet.get_textpage()
        self._lines = [each for each in self.shapes if each.box[3] - each.box[1] < THIN and not each.shade > 230]
        self._redactions: list[Box] = []
        self._struck: list[Box] = []
        self.has_fields = self.is_marked = False
        self.remarks = list(dict.fromkeys(self._read_annotations()))
        self._solids = [each for each in self.shapes if min(sides(each.box)) >= THIN]
        self._doubtful = [each for each in self._texts if self._may_be_hidden(each)]
        if self._has_ocr:
            self._doubtful = [each for each in self._doubtful if not self._is_ocr(each.box)]
        text = self._letters.get_text_range()
        count = self._letters.count_chars()
        if len(text) != count:  # a letter's place in the text must be its index
            text = "".join(chr(raw.FPDFText_GetUnicode(self._letters, at) or 0xFFFD) for at in range(count))
        self.all_text = "\n".join([text, *self.remarks])  # hidden and struck-out words too
        self.text = self._as_seen(re.sub("[\ufffe\x02]", "-", text))  # PDFium's two marks for a hyphen that ends a line
        self.is_marked |= STRUCK in self.text

    def laid_out(self) -> tuple[str, bool]:
        """Returns the text, with `^` before raised numbers and cells in columns, and whether it may be a table."""
        pieces = self._pieces
        lines = [""]
        levels = [0]
        gaps = set()
        last: Box = (0, 0, 0, 0)
        end = 0
        was_raised = False
        for (start, stop, box), (*_, following) in pairwise([*pieces, (0, 0, last)]):
            between = self.text[end:start]
            words = self.text[start:stop]
            height = box[3] - box[1]
            is_beside = box[1] < last[3] and last[1] < box[3] and box[0] > last[0]
            if "\n" in between and not is_beside:
                lines.append("")
                levels.append(round(box[1]))
            elif is_beside and box[0] - last[2] > (3 if _BULLET_OR_STOP.search(lines[-1]) else 1.2) * height:
                if _FIGURE.fullmatch(lines[-1]):  # its row's label may be on the line above
                    lines[-1] = lines[-1].rjust(self._column(last[2]))
                lines[-1] = f"{lines[-1]}  ".ljust(self._column(box[0]))
                gaps.add(len(lines))
            elif " " in between or (between and box[0] - last[2] > 0.15 * height):
                lines[-1] += " "
            is_raised = _is_raised(box, last) or _is_raised(box, following) or (was_raised and box[1::2] == last[1::2])
            if is_raised and not was_raised and re.match(r"[-−]?\d", self.text[start : start + 2]):
                lines[-1] += "^"
            elif was_raised and not is_raised and words[0].isalnum() and lines[-1][-1:].isdigit():
                lines[-1] += " "
            is_lowered = is_beside and not between and height < 0.9 * sides(last)[1] and box[1] < last[1]
            lines[-1] += words.translate(LOWERED) if is_lowered and words.isdecimal() else words
            last = box
            end = stop
            was_raised = is_raised
        # Cells that were written column by column, or sideways, leave no gaps in a line.
        shared = Counter(levels)
        cells = sum(
            shared[at] > 1 and len(line) < 20 and line[-1:] != "." for at, line in zip(levels, lines, strict=True)
        )
        sideways = sum(not self._is_upright(each[0]) for each in pieces[::4])
        is_table = len(gaps) > 2 or any(row + 1 in gaps for row in gaps) or cells > 2
        text = "\n".join(lines).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return clean(text).strip(), is_table or sideways > len(pieces) / 8 or bool(self._turn and pieces)

    def _column(self, x: float) -> int:
        """How many letters of a line lie to the left of that place."""
        return int(min(x - self._box[0], 2_000) / 6)

    def is_out_of_order(self) -> bool:
        """Whether the text goes back up to a place over what came before. Running heads and feet may."""
        body = middle(self._box, 4 / 5)
        boxes = [box for *_, box in self._pieces]
        usual = statistics.median([sides(box)[1] for box in boxes] or [0])
        boxes = [box for box in boxes if meet(box, body) or sides(box)[1] > 1.3 * usual]
        return any(
            earlier[3] < box[1] and earlier[0] < box[2] and box[0] < earlier[2]
            for at, (last, box) in enumerate(pairwise(boxes), 1)
            if last[3] < box[1]
            for earlier in boxes[:at]
        )

    def has_figure(self) -> bool:
        """Whether the page shows more than text, rules, bullets, frames, shading and a logo."""
        body = middle(self._box, 4 / 5)
        for box, _, shade, part in self._solids:
            width, height = sides(box)
            is_bullet = width < 7 and shade <= 200
            if part and 5 < width < 15 and abs(width - height) < 1 and not is_bullet:  # a tick box
                return True
            is_logo = not meet(box, body) and area(box) > 200
            if part and area(box) > 40 and not is_logo and not shade > 200:
                is_frame = _has_four_corners(part) and any(meet(box, text.box) for text in self._texts)
                if not is_frame:
                    return True
        return False

    def picture(self) -> Image.Image:
        """Renders the page without what is struck, marked for redaction, or too faint for a person to see."""
        picture = Image.composite(*self._rendered()) if self._doubtful else self._render()
        for box in [*self._redactions, *self._struck]:
            picture.paste("black", self._pixels(box))
        return picture.rotate(-self._turn, expand=True)

    def _read_annotations(self) -> list[str]:
        """Notes what the annotations cover or mark. Returns a line for each comment and form field."""
        remarks = []
        for index in range(raw.FPDFPage_GetAnnotCount(self._sheet)):
            note = raw.FPDFPage_GetAnnot(self._sheet, index)
            kind = raw.FPDFAnnot_GetSubtype(note)
            boxes = _boxes(note)
            is_unseen = raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
            if kind == raw.FPDF_ANNOT_REDACT:
                self._redactions += boxes
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:  # its comment is often a copy of the words
                self._lines += [Drawn(middle(box, 0.1)) for box in boxes]
            elif not is_unseen and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
                self.shapes += map(Drawn, boxes)
                self.is_marked |= kind in _BY_HAND
                self.has_fields |= kind == raw.FPDF_ANNOT_WIDGET
                if value := _string(raw.FPDFAnnot_GetFormFieldValue, self._sheet.formenv, note):
                    name = _string(raw.FPDFAnnot_GetFormFieldName, self._sheet.formenv, note)
                    remarks.append((boxes[0], f"[Form field] {name}: {value}"))
                elif comment := _string(raw.FPDFAnnot_GetStringValue, note, b"Contents"):
                    author = _string(raw.FPDFAnnot_GetStringValue, note, b"T")
                    remarks.append((boxes[0], f"[Comment{author and ' by ' + author}] {comment}"))
            raw.FPDFPage_CloseAnnot(note)
        return [line for box, line in remarks if not any(meet(box, each) for each in self._redactions)]

    def _drop_hidden_layers(self, has_layered_groups: bool, scans: list[Drawn]) -> bool:
        """Takes out the text of each layer that the page looks the same without. Returns whether there was any."""
        layers = defaultdict(list)
        for each in self._texts:
            if (layer := _layer(each.part, has_layered_groups)) and area(each.box) and meet(each.box, self._box):
                is_under_a_scan = any(scan.order > each.order and meet(scan.box, each.box) for scan in scans)
                if not (is_under_a_scan or math.isnan(each.shade)):  # either may be OCR
                    layers[layer].append(each)
        dropped = {each.order for texts in layers.values() if self._drop_if_unseen(texts) for each in texts}
        self._texts = [each for each in self._texts if each.order not in dropped]
        return bool(dropped)

    def _drop_if_unseen(self, texts: list[Drawn]) -> bool:
        """Renders only the texts' part of the page, with and without them. Leaves them off if nothing changes."""
        gaps = (min((each.box[at] - self._box[at]) * way for each in texts) for at, way in enumerate((1, 1, -1, -1)))
        crop = [max(gap - 3 / self._scale, 0) for gap in gaps]
        render = partial(self._sheet.render, self._scale, -self._turn % 360, crop)
        shown = render().to_pil()
        _show(texts, False)
        is_unseen: bool = render().to_pil() == shown
        _show(texts, not is_unseen)
        return is_unseen

    def _may_be_hidden(self, text: Drawn) -> bool:
        """Whether the text's colour or place could hide it. This quick test spares most pages a rendering."""
        if math.isnan(text.shade) or not holds(self._box, text.box) or len(self._solids) > 500:
            return True
        near = [each for each in self._solids if meet(text.box, each.box)]
        if text.shade > 200 and not any(holds(each.box, text.box) for each in near):
            return True
        return not all(each.order < text.order and abs(each.shade - text.shade) > 60 for each in near)

    def _as_seen(self, text: str) -> str:
        """Replaces hidden and struck-out letters with HIDDEN and STRUCK.

        A letter is hidden if the page looks the same without it, unless it is a scan's OCR of what stands there.
        """
        crossing = {}
        for each in self._texts if self._lines else ():
            band = middle(each.box, 0.6)
            crossing[bytes(each.part.raw)] = [
                line.box for line in self._lines if meet(line.box, band) and not self._lies_behind_a_box(line, each)
            ]
        if not (self._doubtful or self._redactions or any(crossing.values())):
            return text
        doubtful = {bytes(each.part.raw) for each in self._doubtful}
        if doubtful:
            *_, ink = self._rendered()
        seen = list(text)
        for at in (match.start() for match in re.finditer(r"\S", text)):
            owner = bytes(raw.FPDFText_GetTextObject(self._letters, at))
            if not (self._redactions or owner in doubtful or crossing.get(owner)):
                continue
            box = self._letters.get_charbox(at)
            cell = self._letters.get_charbox(at, loose=True)
            if any(meet(middle(box, 0.5), each) for each in self._redactions):
                seen[at] = HIDDEN
            elif owner in doubtful and not _is_inked(ink, self._pixels(box)):
                is_speck = not text[at].isalnum() and HIDDEN not in seen[at - 2 : at + 1] and meet(box, self._box)
                if not (self._has_ocr and (is_speck or self._is_ocr(cell))):
                    seen[at] = HIDDEN
            elif self._is_upright(at) and any(meet(middle(cell, 0.25), line) for line in crossing.get(owner, ())):
                seen[at] = STRUCK
                self._struck.append(cell)
        return "".join(seen)

    def _lies_behind_a_box(self, line: Drawn, text: Drawn) -> bool:
        """Whether a filled rectangle lies between the two, as a chart's label has over its grid."""
        between = (each for each in self._solids if line.order < each.order < text.order and not math.isnan(each.shade))
        return line.order < text.order and any(
            holds(each.box, middle(text.box, 0.6)) and _has_four_corners(each.part) for each in between
        )

    @cached_property
    def _pieces(self) -> list[tuple[int, int, Box]]:
        return list(self._cut())

    def _cut(self) -> Iterator[tuple[int, int, Box]]:
        """Yields where each word or number starts and stops, and its box. One that changes height is cut there."""
        rect = raw.FS_RECTF()
        letters = self._letters.raw

        def cell(at: int) -> Box:
            raw.FPDFText_GetLooseCharBox(letters, at, rect)
            return rect.left, rect.bottom, rect.right, rect.top

        for line in re.finditer(r"\S(?:.*\S)?", self.text):
            start, end = line.span()
            first = cell(start)
            last = cell(end - 1)
            owners = {bytes(raw.FPDFText_GetTextObject(letters, at)) for at in (start, end - 1)}
            # A line that was written in one go, and is too full to have a gap, is prose. It is one piece, for speed.
            is_prose = len(owners) == 1 and last[2] - first[0] < 0.53 * (first[3] - first[1]) * (end - start)
            for match in [line] if is_prose and first[1] == last[1] else _PIECE.finditer(self.text, start, end):
                first = cell(match.start())
                last = cell(match.end() - 1)
                # PDFium may give the figures of two cells without a space between them.
                has_gap = match[0].isdecimal() and last[2] - first[0] > 0.7 * sides(first)[1] * len(match[0])
                if first[1] == last[1] and not has_gap:
                    yield match.start(), match.end(), (first[0], first[1], last[2], last[3])
                else:
                    yield from ((at, at + 1, cell(at)) for at in range(*match.span()))

    def _is_upright(self, letter: int) -> bool:
        """Whether a letter stands upright. A level line through a sideways one is a table's rule, and no strike."""
        return not 0.1 < raw.FPDFText_GetCharAngle(self._letters, letter) < 6.2

    def _is_ocr(self, box: Box) -> bool:
        """Whether a scan shows something all along that box, with no stretch that is blank or blacked out."""
        columns = bytes(self._edges.crop(self._pixels(middle(box, 0.5))).getprojection()[0])
        columns = columns[2:-2] or columns  # a black box has edges too
        longest = min(len(columns), int(sides(box)[1] * self._scale) + 2)
        return bytes(longest) not in columns

    @cached_property
    def _edges(self) -> Image.Image:
        return self._render(bare=True).convert("L").filter(ImageFilter.FIND_EDGES).point(_is_seen)

    def _render(self, *, bare: bool = False) -> Image.Image:
        """Renders the page unturned, so that pixels and letters share axes. `bare` omits text that may be hidden."""
        _show(self._doubtful, not bare)
        picture: Image.Image = self._sheet.render(self._scale, rotation=-self._turn % 360).to_pil()
        _show(self._doubtful, True)
        return picture

    def _rendered(self) -> tuple[Image.Image, Image.Image, Image.Image]:
        """Renders the page with and without the text that may be hidden, and a mask of where the two differ."""
        shown = self._render()
        bare = self._render(bare=True)
        return shown, bare, ImageChops.difference(shown, bare).convert("L").point(_is_seen)

    def _pixels(self, box: Box) -> tuple[int, int, int, int]:
        left, right = (min(max((x - self._box[0]) * self._scale, -9), LONGEST_SIDE + 9) for x in box[::2])
        bottom, top = (min(max((self._box[3] - y) * self._scale, -9), LONGEST_SIDE + 9) for y in box[1::2])
        return int(left), int(top), int(right) + 1, int(bottom) + 1


def _drawn(part: pdfium.PdfObject, order: int) -> Drawn:
    box = part.get_bounds()
    holder = part.container
    while holder:
        box = holder.get_matrix().on_rect(*box)
        holder = holder.container
    red, green, blue, alpha, fill = (*(ctypes.c_uint() for _ in range(4)), ctypes.c_int())
    raw.FPDFPageObj_GetFillColor(part, red, green, blue, alpha)
    if part.type == raw.FPDF_PAGEOBJ_TEXT:
        fill.value = raw.FPDFTextObj_GetTextRenderMode(part) in (0, 2)
    else:
        raw.FPDFPath_GetDrawMode(part, fill, ctypes.c_int())
    shade = 0.3 * red.value + 0.6 * green.value + 0.1 * blue.value
    return Drawn(box, order, shade if fill and alpha.value == 255 else math.nan, part)


def _has_four_corners(path: pdfium.PdfObject) -> bool:
    return raw.FPDFPath_CountSegments(path) in (4, 5)


def _show(texts: list[Drawn], is_shown: bool) -> None:
    for each in texts:
        raw.FPDFPageObj_SetIsActive(each.part, is_shown)


def _layer(part: pdfium.PdfObject, has_layered_groups: bool) -> bytes:
    """Identifies the marks and groups that may put the part in a layer. Empty if there are none."""
    marks = (raw.FPDFPageObj_GetMark(part, index) for index in range(raw.FPDFPageObj_CountMarks(part)))
    layer = b""
    for mark in marks:
        name = (ctypes.c_ushort * 3)()
        if raw.FPDFPageObjMark_GetName(mark, name, 6, ctypes.c_ulong()) and name[:] == [*b"OC\0"]:
            layer += bytes(mark)
    if group := part.container:
        layer += _layer(group, has_layered_groups) + (bytes(group.raw) if has_layered_groups else b"")
    return layer


def _boxes(note: Any) -> list[Box]:
    """A box for each line that an annotation marks, or else the annotation's outline."""
    lines: list[tuple[Box, Box]] = []
    while raw.FPDFAnnot_GetAttachmentPoints(note, len(lines), quad := raw.FS_QUADPOINTSF()):
        lines.append(((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)))
    raw.FPDFAnnot_GetRect(note, rect := raw.FS_RECTF())
    outline = ((rect.left, rect.right), (rect.bottom, rect.top))
    return [(min(xs), min(ys), max(xs), max(ys)) for xs, ys in lines or [outline]]


def _string(get: Callable[..., int], *of: object) -> str:
    buffer = (ctypes.c_ushort * (get(*of, None, 0) // 2))()
    get(*of, buffer, ctypes.sizeof(buffer))
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _is_inked(ink: Image.Image, pixels: tuple[int, int, int, int]) -> bool:
    """Whether half of a letter shows, and not only its tail or its neighbour's edge."""
    left, top, right, bottom = pixels
    is_thin = bottom - top <= 2  # a dash may be drawn on the row of pixels beside its own
    inked = ink.crop((left, top - is_thin, right, bottom + is_thin)).getbbox()
    return bool(inked and all(part >= whole / 2 - 1 for part, whole in zip(sides(inked), sides(pixels), strict=True)))


def _is_seen(step: int) -> int:
    return 255 * (step > FAINT)


def _is_raised(box: Box, beside: Box) -> bool:
    if box[3] == beside[3]:  # in some fonts a letter's tail makes its box deeper than its neighbour's
        return False
    height = beside[3] - beside[1]
    is_near = abs(max(box[0] - beside[2], beside[0] - box[2])) < height / 2
    return is_near and box[3] - box[1] < 0.9 * height and 0.2 * height < box[1] - beside[1] < height
