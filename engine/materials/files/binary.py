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

_WORD_97 = 0xC0
_FAST_SAVED = 0x4
_ENCRYPTED = 0x100
_SECOND_TABLE = 0x200
_STRIKE = b"\x37\x08"  # sprmCFStrike
_DOUBLE_STRIKE = b"\x53\x2a"
_VANISH = b"\x3c\x08"
_DELETED = b"\x00\x08"
_UNLIKE_THE_STYLE = 0x81
_CODE_STYLES = ("HTML Preformatted", "Source Code", "Preformatted Text")  # in these, anydoc tells of no strike
_UNSEEN = re.compile(b"(%b)[\x01\x81]" % b"|".join(map(re.escape, (_VANISH, _DELETED, _DOUBLE_STRIKE))))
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
    version, flags = unpack_from("<H6xH", body, 2)
    if version < _WORD_97:
        raise Refusal("material.old_word", name=found.name)
    if flags & _ENCRYPTED:
        raise Refusal("material.locked", name=found.name)
    table = streams["1table" if flags & _SECOND_TABLE else "0table"]
    start, size = unpack_from("<II", body, 0x1A2)  # Clx, in which a "fast save" keeps its changes of formatting
    if flags & _FAST_SAVED and _hides(table.data[start : start + size]):
        raise Refusal("material.unknown_formatting", name=found.name, form="DOCX")
    start, size = unpack_from("<II", body, 0xFA)  # PlcBteChpx, whose second half numbers the pages of formatting
    for (number,) in iter_unpack("<I", table.data[start + size // 2 + 2 : start + size]):
        page = number % 2**22 * 512
        runs = body[page + 511]
        offsets = page + 4 * runs + 4
        for half in set(body[offsets : offsets + runs]) - {0}:
            _strike_if_unseen(body, page + 2 * half)
    start, size = unpack_from("<II", body, 0xA2)  # the styles
    styles = _UNSEEN.sub(_STRIKE + b"\1", table.data[start : start + size])
    for name in _CODE_STYLES:
        styles = re.sub(re.escape(name.encode("utf-16-le")), b"_\0" * len(name), styles, flags=re.IGNORECASE)
    table.data = table.data[:start] + styles + table.data[start + size :]
    streams["worddocument"].data = bytes(body)
    document.root.name = "Root Entry"  # the writer refuses some names that Word allows
    return bytes(cfb.CFBWriter.to_bytes(document))


def _strike_if_unseen(body: bytearray, start: int) -> None:
    """Rewrites a run's formatting, which is a length and then properties of two bytes, each with its value."""
    places = {}
    at = start + 1
    while at + 2 <= start + body[start]:
        places[bytes(body[at : at + 2])] = at
        at += 2 + (_OPERAND_SIZES[body[at + 1] >> 5] or body[at + 2] + 1)
    is_on = {name for name, at in places.items() if body[at + 2] in (1, _UNLIKE_THE_STYLE)}
    if is_on & {_DELETED, _DOUBLE_STRIKE}:
        body[start : start + 4] = b"\3" + _STRIKE + b"\1"
    elif _VANISH in places and not (_STRIKE in is_on and body[places[_VANISH] + 2] != 1):
        # It keeps its value, since that may bring back text that a style hides.
        body[places[_VANISH] : places[_VANISH] + 2] = _STRIKE


def _hides(changes: bytes) -> bool:
    """Whether a Clx may hide text. It ends with eight bytes for each piece of text, of which the last two are a Prm."""
    short = (changes[end - 2 : end] for end in range(len(changes), 2, -8))
    return bool(_UNSEEN.search(changes)) or any(map(_UNSEEN_IN_SHORT.fullmatch, short))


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
    main = next(iter(package.related("", "officeDocument")), "")
    if not main.lower().endswith(".bin"):
        raise Refusal("material.unknown_formatting", name=found.name, form="XLSX")
    for part in package.related(main, "styles"):
        for kind, body in _records(package, part, _FONT, _FORMAT):
            is_struck = kind == _FONT and body[2] & 8
            if is_struck or (kind == _FORMAT and set(_wide(body, 2)) == {";"}):
                raise Refusal("material.unknown_formatting", name=found.name, form="XLSX")
    parts = package.links(main)
    sheets = {}
    for _, listed in _records(package, main, _SHEET):
        link = _wide(listed, 8)
        sheet = sheets[_wide(listed, 12 + 2 * len(link))] = Sheet()
        for kind, body in _records(package, parts[link], _ROW, _COLUMNS, *_ERRORS):
            sheet.notes["material.error_cells"] += kind in _ERRORS
            if kind == _ROW and (body[11] & 16 or body[8:10] == bytes(2)):  # hidden, or of no height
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
