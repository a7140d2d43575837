"""Reads XLSX a row at a time. No library that tells what is hidden or struck out is quick enough for long sheets."""

import datetime
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import accumulate
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring

from engine.materials.files.colours import invisible_styles
from engine.materials.files.found import Row
from engine.materials.files.number_formats import BUILT_IN, writer_for
from engine.materials.files.package import Package
from engine.materials.files.row_forms import END, Read, RowForms, cut_after_rows, in_whole_rows

Place = tuple[int, int]  # a row and a column, from 0
_TRUE = ("1", "true")
COLOURED = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.IGNORECASE)  # a format
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


@dataclass
class Declared:
    """A table that the workbook itself declares: a defined table or a pivot table."""

    rows: range
    columns: range
    headers: int  # of its rows
    totals: set[int]
    is_closed: bool  # otherwise, rows and columns that were typed next to it may belong to it
    labels: int = 0  # of a pivot table's columns
    depths: dict[int, int] = field(default_factory=dict)  # of a pivot table's rows


@dataclass
class Sheet:
    rows: dict[int, Row] = field(default_factory=dict)  # no blank rows, and each ends with its last value
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    tables: list[Declared] = field(default_factory=list)
    levels: dict[int, int] = field(default_factory=dict)  # of the rows that are outlined or indented
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    struck: dict[Place, str] = field(default_factory=dict)  # with what is left of each
    invisible: dict[Place, str] = field(default_factory=dict)  # the same for cells that have the colour of their fill
    comments: list[str] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)


class Xlsx:
    def __init__(self, package: Package, part: str) -> None:
        self._package = package
        book = fromstring(package.archive.read(part))
        people = [person for each in self._trees(part, "person") for person in each]
        self._people = {person.get("id"): person.get("displayName", "") for person in people}
        sheets = book.findall("{*}sheets/{*}sheet")
        self.visible = {each.attrib["name"]: "hidden" not in each.get("state", "").lower() for each in sheets}
        ids = ((each.get("name"), value) for each in sheets for key, value in each.items() if key.endswith("}id"))
        links = package.links(part)
        self._paths = {name: links[link] for name, link in ids if link in links}
        from_1904 = any(each.get("date1904") in _TRUE for each in book.iterfind("{*}workbookPr"))
        epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
        styles = next(iter(self._trees(part, "styles")), Element("none"))
        formats = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in formats}
        struck = {number for number, font in enumerate(styles.iterfind("{*}fonts//{*}font")) if _is_struck(font)}
        self._striking_rules = {str(at) for at, each in enumerate(styles.iterfind("{*}dxfs/*")) if _is_struck(each)}
        self._styles = {"0": (writer_for("", epoch), False)}
        self._invisible = invisible_styles(styles, self._trees(part, "theme"))
        self._indents: dict[str | None, int] = {}
        for number, style in enumerate(styles.iterfind("{*}cellXfs//{*}xf")):
            code = codes.get(int(style.get("numFmtId", 0)), "")
            is_gone = int(style.get("fontId", 0)) in struck or set(code) == {";"}  # that format shows nothing
            self._styles[str(number)] = (writer_for(code, epoch), is_gone)
            if COLOURED.search(code):
                self._invisible.discard(str(number))
            for alignment in style.iterfind("{*}alignment[@indent]"):
                if alignment.get("horizontal") != "right":
                    self._indents[str(number)] = int(alignment.attrib["indent"])
        self._strings = []
        for each in self._related(part, "sharedStrings")[:1]:
            with package.archive.open(each) as stream:
                self._strings = list(map(_string, _streamed(iter(partial(stream.read, 2**14), b""), "*", Element(""))))
        self._reader = cache(lambda kind, style: Read(partial(self._texts, kind, style)))

    def sheet(self, name: str) -> Sheet:
        part = self._paths[name]
        sheet = Sheet()
        root = Element("")
        self._add_rows(sheet, part, root)
        for columns in root.iterfind("*/{*}cols/{*}col"):
            if columns.get("hidden") in _TRUE or float(columns.get("width", 1)) == 0:
                sheet.hidden_columns.update(range(int(columns.attrib["min"]) - 1, int(columns.attrib["max"])))
        sheet.merges = list(map(_corners, root.iterfind("*/{*}mergeCells/*")))
        rules = root.iterfind("*/{*}conditionalFormatting/*")
        sheet.notes["material.struck_by_rule"] = sum(rule.get("dxfId") in self._striking_rules for rule in rules)
        sheet.notes["material.drawings"] = sum(map(len, self._trees(part, "drawing")))
        sheet.tables = [*map(_defined, self._trees(part, "table")), *map(_pivot, self._trees(part, "pivotTable"))]
        sheet.tables.sort(key=lambda table: (table.rows.start, table.columns.start))
        if root.find("*/{*}picture") is None:  # behind the cells
            _leave_out_invisible(sheet, root)
        printed = [each.text or "" for each in root.iterfind("*/{*}headerFooter/*")]
        sheet.notes["material.printed_lines"] = sum(map(bool, printed))
        for address, author, text in self._comments(part):
            row, column = _place(address)
            if row not in sheet.hidden_rows and column not in sheet.hidden_columns:
                sheet.comments.append(" ".join(f"{address}{f' ({author})' if author else ''}: {text}".split()))
        return sheet

    def _comments(self, part: str) -> Iterator[tuple[str, str, str]]:
        """Yields each comment's cell, author and text. A thread's plain copy for older programs is left out."""
        threads = [each for tree in self._trees(part, "threadedComment") for each in tree.iterfind("*[@ref]")]
        threaded = {each.get("ref") for each in threads}
        for tree in self._trees(part, "comments"):
            authors = {str(at): each.text or "" for at, each in enumerate(tree.iterfind("{*}authors/*"))}
            for each in tree.iterfind("{*}commentList/*"):
                if each.get("ref") not in threaded:
                    yield each.attrib["ref"], authors.get(each.get("authorId", ""), ""), _string(each[0])[0]
        for each in threads:
            state = "reply" if each.get("parentId") else "resolved" if each.get("done") in _TRUE else ""
            author = ", ".join(filter(None, [self._people.get(each.get("personId")), state]))
            yield each.attrib["ref"], author, each.findtext("{*}text", "")

    def _add_rows(self, sheet: Sheet, part: str, root: Element) -> None:
        """Adds a part's rows to the sheet, and all else in it to `root`."""
        forms = RowForms()
        number = -1
        written = b""

        def unknown(pieces: Iterable[bytes]) -> Iterator[bytes]:
            nonlocal number, written
            for piece in pieces:
                whole = forms.read_all(piece)
                for written in [piece] if whole else cut_after_rows(piece):
                    if known := whole or forms.read(written):
                        sheet.rows.update(known)
                        number = next(reversed(known))
                    else:
                        yield written

        with self._package.archive.open(part) as stream:
            for element in _streamed(unknown(in_whole_rows(stream)), "*/{*}sheetData", root):
                number = int(element.get("r", number + 2)) - 1
                readers = self._add_row(sheet, number, element)
                if readers and written.count(b"<row") == 1 and b'<row r="%d"' % (number + 1) in written:
                    forms.learn(written, sheet.rows[number], readers)

    def _texts(self, kind: str, style: str, value: str) -> tuple[str, str, bool]:
        """Returns a value's text, as `_string` does."""
        if kind == "n":
            return (self._styles.get(style) or self._styles["0"])[0](float(value)), "", False
        if kind == "s":
            return self._strings[int(value)]
        if kind == "inlineStr":
            return _unescaped(value).strip(), "", False
        return str(value in _TRUE).upper() if kind == "b" else value.strip(), "", False

    def _add_row(self, sheet: Sheet, number: int, element: Element) -> dict[int, Read]:
        """Adds a row. If there is nothing to tell of it but its values, returns a reader for each, by column."""
        space = element.tag.removesuffix("row")
        value_tag = f"{space}v"
        column = -1
        row: Row = []
        readers = {}
        is_plain = True
        level = int(element.get("outlineLevel", 0))
        for cell in element:
            address = cell.get("r")
            column = _column(address.rstrip("0123456789")) if address else column + 1
            style = cell.get("s", "0")
            _, is_gone = self._styles.get(style) or self._styles["0"]
            kind = cell.get("t", "n")
            value = cell.findtext(value_tag)
            if kind == "inlineStr" and (inline := cell.find(f"{space}is")) is not None:
                texts = _string(inline)
                is_plain &= inline.find(f"{space}r") is None
            elif not value:
                if kind != "str" and cell.find(f"{space}f") is not None:
                    sheet.notes["material.no_values"] += 1
                    is_plain = False
                continue
            elif kind == "e":
                sheet.notes["material.error_cells"] += 1
                is_plain = False
                continue
            else:
                texts = self._texts(kind, style, value)
            readers[column] = self._reader(kind, style)
            is_plain &= not is_gone
            text = texts[1] if is_gone else texts[0]
            if texts[2] or text != texts[0]:
                sheet.struck[number, column] = text
                sheet.rows[number] = row  # even if nothing is left of it, so that it leaves no gap
            if text and style in self._invisible and text != texts[1]:
                sheet.invisible[number, column] = texts[1]
            is_plain &= style not in self._invisible
            if text and not row:
                level += self._indents.get(cell.get("s"), 0)
            if text and column == len(row):
                row.append(text)
            elif text:
                row += [""] * (column + 1 - len(row))
                row[column] = text
        if is_hidden := element.get("hidden") in _TRUE or element.get("ht") == "0":
            sheet.hidden_rows.add(number)
        if level:
            sheet.levels[number] = level
        if row or is_hidden:
            sheet.rows[number] = row
        return readers if is_plain and row and not is_hidden and not level else {}

    def _related(self, part: str, kind: str) -> list[str]:
        return [each for each in self._package.related(part, kind) if each in self._package]

    def _trees(self, part: str, kind: str) -> list[Element]:
        return [fromstring(self._package.archive.read(each)) for each in self._related(part, kind)]


def _streamed(pieces: Iterable[bytes], parent: str, root: Element) -> Iterator[Element]:
    """Parses XML into `root`, but takes out and yields each child of `parent`, so that they never pile up."""
    builder = TreeBuilder()
    top = builder.start("", {})
    parser = XMLParser(target=builder)
    for piece in pieces:
        parser.feed(piece)
        if (children := top.find(parent)) is not None:
            ended = len(children) if piece.endswith(END) else -1  # otherwise the last may be unfinished
            yield from children[:ended]
            del children[:ended]
    parser.close()
    root.extend(top)
    yield from top.iterfind(f"{parent}/*")


def _leave_out_invisible(sheet: Sheet, root: Element) -> None:
    """Empties the cells that have the colour of their fill, unless a table's style or a rule may recolour them."""
    areas = [(table.rows, table.columns) for table in sheet.tables]
    for rules in root.iterfind(".//{*}conditionalFormatting") if sheet.invisible else ():
        areas += map(_area, rules.get("sqref", rules.findtext("{*}sqref", "")).split())  # newer rules have the second
    areas.sort(key=lambda area: area[0].start)
    recoloured = cache(lambda column: [rows for rows, columns in areas if column in columns])
    reach = cache(lambda column: [0, *accumulate((rows.stop for rows in recoloured(column)), max)])
    for (number, column), rest in sheet.invisible.items():
        begun = bisect_right(recoloured(column), number, key=lambda rows: rows.start)
        if number >= reach(column)[begun]:
            sheet.struck[number, column] = sheet.rows[number][column] = rest


def _defined(table: Element) -> Declared:
    (top, left), (bottom, right) = _corners(table)
    totals = {bottom} if int(table.get("totalsRowCount", 0)) else set()
    headers = int(table.get("headerRowCount", 1))
    return Declared(range(top, bottom + 1), range(left, right + 1), headers, totals, is_closed=bool(totals))


def _pivot(pivot: Element) -> Declared:
    (location,) = pivot.iterfind("{*}location")
    (top, left), (bottom, right) = _corners(location)
    data = top + int(location.attrib["firstDataRow"])
    header = max(top, min(top + int(location.attrib["firstHeaderRow"]), data - 1))  # captions stand above it
    table = Declared(range(header, bottom + 1), range(left, right + 1), data - header, set(), is_closed=True)
    table.labels = int(location.attrib["firstDataCol"])
    for number, item in enumerate(pivot.iterfind("{*}rowItems/*"), data):
        if item.get("t", "data") == "data":
            table.depths[number] = int(item.get("r", 0)) + len(item)
        else:
            table.totals.add(number)
    return table


def _corners(element: Element) -> tuple[Place, Place]:
    corners = element.attrib["ref"].replace("$", "").split(":")
    return _place(corners[0]), _place(corners[-1])


def _area(reference: str) -> tuple[range, range]:
    """The rows and columns of a reference such as B2:C9, B:C or 2:9."""
    numbers = [int(each) - 1 for each in re.findall(r"\d+", reference)] or [0, 2**20]
    columns = list(map(_column, re.findall("[A-Z]+", reference))) or [0, 2**14]
    return range(min(numbers), max(numbers) + 1), range(min(columns), max(columns) + 1)


def letters(column: int) -> str:
    """A column's name, such as AB, from its index."""
    return (letters(column // 26 - 1) if column > 25 else "") + chr(65 + column % 26)


@cache
def _column(name: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(name))) - 1


def _place(address: str) -> Place:
    name = address.rstrip("0123456789")
    return int(address[len(name) :]) - 1, _column(name)


def _is_struck(font: Element) -> bool:
    return any(each.get("val", "1") in _TRUE for each in font.iterfind(".//{*}strike"))


def _string(element: Element) -> tuple[str, str, bool]:
    """Returns a string's text in a plain cell, its text in a struck-out cell, and whether part of it is struck."""
    plain = own = ""
    has_struck = False
    for run in element:
        if run.tag.endswith("}t"):
            plain += run.text or ""
        elif run.tag.endswith("}r") and _is_struck(run):
            has_struck = True
        elif run.tag.endswith("}r"):
            text = run.findtext("{*}t", "")
            if text[:1].isdigit() and run.find(".//*[@val='superscript']") is not None:
                text = f"^{text}"  # so that a footnote's mark joins no figure
            plain += text
            own += text if run.find("{*}rPr") is not None else ""  # a run with no font has that of its cell
    return _unescaped(plain).strip(), own.strip(), has_struck


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text
