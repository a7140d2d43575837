"""Finds what is hidden or struck out in DOC, PPT, XLS and XLSB, since the libraries that read those do not tell.

Records and offsets are named as in Microsoft's [MS-DOC], [MS-PPT] and [MS-XLSB].
"""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from struct import iter_unpack, unpack_from
from typing import Any

from engine.materials.files.found import Found
from engine.materials.files.package import Package
from engine.materials.files.xlsx import COLOURED, Sheet
from engine.text.words import Refusal

_STRIKE = b"\x37\x08\x01"  # sprmCFStrike
_UNSEEN = re.compile(rb"(\x3c\x08|\x00\x08|\x53\x2a)[\x01\x81]")  # sprmCFVanish, sprmCFRMarkDel and sprmCFDStrike
_UNSEEN_IN_SHORT = re.compile(rb"[\xb8\x82\xe6][\x01\x81]")  # the same three as a Prm0
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by the top three bits of a sprm; 0 if the operand tells its own
_SLIDE_FLAGS = re.compile(rb"\0\0\xf9\x03\x10\0\0\0.{10}(.)", re.DOTALL)  # in a SlideShowSlideInfoAtom
_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")  # its kind and its size
_ROW = 0
_ERRORS = (3, 11)  # a cell's, and a formula's
_FONT = 43
_FORMAT = 44
_COLUMNS = 60
_SHEET = 156


def shown_doc(found: Found, data: bytes) -> bytes:
    """Returns a DOC file in which hidden and deleted text is struck out, which anydoc does tell."""
    from aspose.email_foss import cfb

    document, streams = _streams(data)
    body = bytearray(streams["worddocument"].data)
    if body[11] & 1:
        raise Refusal("material.locked", name=found.name)
    table = streams["1table" if body[11] & 2 else "0table"]
    start, size = unpack_from("<II", body, 0x1A2)  # Clx, in which a "fast save" keeps its changes of formatting
    if body[10] & 4 and _hides(table.data[start : start + size]):
        raise Refusal("material.unknown_formatting", name=found.name, form="DOCX")
    start, size = unpack_from("<II", body, 0xFA)  # PlcBteChpx, whose second half numbers the pages of formatting
    for (number,) in iter_unpack("<I", table.data[start + size // 2 + 2 : start + size]):
        page = number % 2**22 * 512
        runs = body[page + 511]
        for half in set(body[page + 4 * runs + 4 :][:runs]) - {0}:
            at = page + 2 * half
            if any(map(_UNSEEN.fullmatch, _properties(body[at + 1 : at + 1 + body[at]]))):
                body[at : at + 4] = b"\3" + _STRIKE
    start, size = unpack_from("<II", body, 0xA2)  # the styles
    styles = _UNSEEN.sub(_STRIKE, table.data[start : start + size])
    table.data = table.data[:start] + styles + table.data[start + size :]
    streams["worddocument"].data = bytes(body)
    return bytes(cfb.CFBWriter.to_bytes(document))


def _hides(changes: bytes) -> bool:
    """Whether a Clx may hide text. It ends with eight bytes for each piece of text, of which the last two are a Prm."""
    short = (changes[end - 2 : end] for end in range(len(changes), 2, -8))
    return bool(_UNSEEN.search(changes)) or any(map(_UNSEEN_IN_SHORT.fullmatch, short))


def _properties(packed: bytearray) -> Iterator[bytearray]:
    at = 0
    while at + 2 < len(packed):
        size = 2 + (_OPERAND_SIZES[packed[at + 1] >> 5] or packed[at + 2] + 1)
        yield packed[at : at + size]
        at += size


def check_ppt(found: Found, data: bytes) -> None:
    """Refuses a deck with a hidden slide, since anydoc does not tell where a slide ends."""
    _, streams = _streams(data)
    if any(flags[0] & 4 for flags in _SLIDE_FLAGS.findall(streams["powerpoint document"].data)):
        raise Refusal("material.hidden_in_ppt", name=found.name)


def _streams(data: bytes) -> tuple[Any, dict[str, Any]]:
    from aspose.email_foss import cfb

    document = cfb.CFBDocument.from_reader(cfb.CFBReader(data))
    return document, {each.name.lower(): each for each in document.root.children}


def unseen_in_xlsb(found: Found, package: Package) -> dict[str, Sheet]:
    """Returns sheets that hold only their hidden rows and columns. Refuses a workbook whose styles may hide cells."""
    (main,) = package.related("", "officeDocument")
    for part in package.related(main, "styles"):
        for kind, body in _records(package, part, _FONT, _FORMAT):
            if body[2] & 8 if kind == _FONT else set(_wide(body, 2)) == {";"}:
                raise Refusal("material.unknown_formatting", name=found.name, form="XLSX")
    parts = package.links(main)
    sheets = {}
    for _, listed in _records(package, main, _SHEET):
        link = _wide(listed, 8)
        sheet = sheets[_wide(listed, 12 + 2 * len(link))] = Sheet()
        for kind, body in _records(package, parts[link], _ROW, _COLUMNS, *_ERRORS):
            sheet.notes["material.error_cells"] += kind in _ERRORS
            if kind == _ROW and body[11] & 16:
                sheet.hidden_rows.update(unpack_from("<I", body))
            elif kind == _COLUMNS:
                first, last, width = unpack_from("<III", body)
                sheet.hidden_columns.update(range(first, min(last + 1, 2**14)) if body[16] & 1 or not width else ())
    return sheets


def _records(package: Package, part: str, *kinds: int) -> Iterator[tuple[int, bytes]]:
    data = package.archive.read(part)
    end = 0
    while record := _RECORD.match(data, end):
        kind = _number(record[1])
        end = record.end() + _number(record[2])
        if kind in kinds:
            yield kind, data[record.end() : end]


def _number(sevens: bytes) -> int:
    return sevens[0] if len(sevens) == 1 else sevens[0] % 128 + 128 * _number(sevens[1:])


def _wide(body: bytes, at: int) -> str:
    (length,) = unpack_from("<I", body, at)
    return body[at + 4 : at + 4 + 2 * length].decode("utf-16-le")


def unseen_in_xls(data: bytes) -> dict[str, Sheet]:
    """Returns sheets that hold only what is hidden or struck out, by their names."""
    import xlrd

    log = io.StringIO()
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=log, verbosity=1)
    has_rules = "CONDFMT" in log.getvalue()  # xlrd tells of conditional formatting nowhere else
    coloured = {number for number, each in book.format_map.items() if COLOURED.search(each.format_str or "")}
    fonts = {number for number, font in enumerate(book.font_list) if font.struck_out}
    blanks = {number for number, each in book.format_map.items() if set(each.format_str or "") == {";"}}
    sheets = {}
    for cells in book.sheets():
        sheet = sheets[cells.name] = Sheet()
        sheet.hidden_rows = {number for number, row in cells.rowinfo_map.items() if row.hidden}
        sheet.hidden_columns = {at for at, column in cells.colinfo_map.items() if column.hidden or not column.width}
        for number, row in enumerate(cells.get_rows()):
            for column, cell in enumerate(row):
                sheet.notes["material.error_cells"] += cell.ctype == xlrd.XL_CELL_ERROR
                style = book.xf_list[cell.xf_index]
                runs = {0: style.font_index} | dict(cells.rich_text_runlist_map.get((number, column), ()))
                has_one_colour = len(runs) == 1 and not has_rules and style.format_key not in coloured
                is_invisible = has_one_colour and _has_the_colour_of_its_fill(book, style, runs[0])
                if style.format_key in blanks or is_invisible:
                    sheet.struck[number, column] = ""
                elif fonts.intersection(runs.values()):
                    shown = (slice(start, end) for start, end in pairwise([*runs, None]) if runs[start] not in fonts)
                    sheet.struck[number, column] = "".join(cell.value[each] for each in shown).strip()
    return sheets


def _has_the_colour_of_its_fill(book: Any, style: Any, font: int) -> bool:
    ink = book.colour_map.get(book.font_list[font].colour_index) or (0, 0, 0)  # the automatic colour has no entry
    fills = {0: (255, 255, 255), 1: book.colour_map.get(style.background.pattern_colour_index)}  # none, and solid
    return bool(ink == fills.get(style.background.fill_pattern))
