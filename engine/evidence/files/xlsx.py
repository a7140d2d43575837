"""Reads XLSX a row at a time. No library that tells what is hidden or struck out is quick enough for long sheets."""

import datetime
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring

from engine.evidence.files.found import Row
from engine.evidence.files.number_formats import BUILT_IN, writer_for

Place = tuple[int, int]  # a row and a column, from 0
_TRUE = ("1", "true")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


@dataclass
class Sheet:
    rows: dict[int, Row] = field(default_factory=dict)  # no blank rows, and each ends with its last value
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    struck: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        book, parts = self._tree("xl/workbook.xml"), self._related("xl/workbook.xml")
        sheets = book.findall("{*}sheets/{*}sheet")
        self.visible = {each.attrib["name"]: each.get("state", "visible") == "visible" for each in sheets}
        ids = ((each.get("name"), value) for each in sheets for key, value in each.items() if key.endswith("}id"))
        self._paths = {name: parts[part] for name, part in ids if part in parts}
        from_1904 = any(each.get("date1904") in _TRUE for each in book.iterfind("{*}workbookPr"))
        epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
        styles = self._tree(parts["styles"]) if "styles" in parts else Element("none")
        formats = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in formats}
        struck = {number for number, font in enumerate(styles.iterfind("{*}fonts//{*}font")) if _is_struck(font)}
        self._striking_rules = {str(at) for at, each in enumerate(styles.iterfind("{*}dxfs/*")) if _is_struck(each)}
        self._styles = {"0": (writer_for("", epoch), False)}
        for number, style in enumerate(styles.iterfind("{*}cellXfs//{*}xf")):
            code = codes.get(int(style.get("numFmtId", 0)), "")
            is_gone = int(style.get("fontId", 0)) in struck or set(code) == {";"}  # that format shows nothing
            self._styles[str(number)] = (writer_for(code, epoch), is_gone)
        strings = self._streamed(parts["sharedStrings"], "*", Element("")) if "sharedStrings" in parts else ()
        self._strings = list(map(_string, strings))

    def sheet(self, name: str) -> Sheet:
        sheet, root, number = Sheet(), Element(""), -1
        for element in self._streamed(self._paths[name], "*/{*}sheetData", root):
            number = int(element.get("r", number + 2)) - 1
            self._add_row(sheet, number, element)
        for columns in root.iterfind("*/{*}cols/{*}col"):
            if columns.get("hidden") in _TRUE or float(columns.get("width", 1)) == 0:
                sheet.hidden_columns.update(range(int(columns.attrib["min"]) - 1, int(columns.attrib["max"])))
        for merge in root.iterfind("*/{*}mergeCells/*"):
            corners = merge.attrib["ref"].split(":")
            sheet.merges.append((_place(corners[0]), _place(corners[-1])))
        rules = root.iterfind("*/{*}conditionalFormatting/*")
        sheet.notes["material.struck_by_rule"] = sum(rule.get("dxfId") in self._striking_rules for rule in rules)
        parts = self._related(self._paths[name])
        sheet.notes["material.pictures"] = len(self._tree(parts["drawing"])) if "drawing" in parts else 0
        for comment in self._tree(parts["comments"]).iterfind("{*}commentList/*") if "comments" in parts else ():
            row, column = _place(comment.attrib["ref"])
            if row not in sheet.hidden_rows and column not in sheet.hidden_columns:
                sheet.comments.append(f"{comment.get('ref')}: {' '.join(_string(comment[0])[0].split())}")
        return sheet

    def _add_row(self, sheet: Sheet, number: int, element: Element) -> None:
        space = element.tag.removesuffix("row")
        value_tag, column = f"{space}v", -1
        row: Row = []
        for cell in element:
            address = cell.get("r")
            column = _column(address.rstrip("0123456789")) if address else column + 1
            write, is_gone = self._styles.get(cell.get("s", "0")) or self._styles["0"]
            kind, value = cell.get("t", "n"), cell.findtext(value_tag)
            if kind == "inlineStr" and (inline := cell.find(f"{space}is")) is not None:
                texts = _string(inline)
            elif not value:
                if kind != "str" and cell.find(f"{space}f") is not None:
                    sheet.notes["material.no_values"] += 1
                continue
            elif kind == "n":
                texts = (write(float(value)), "", False)
            elif kind == "s":
                texts = self._strings[int(value)]
            elif kind == "e":
                sheet.notes["material.error_cells"] += 1
                continue
            else:
                texts = (str(value in _TRUE).upper() if kind == "b" else value.strip(), "", False)
            text = texts[1] if is_gone else texts[0]
            if texts[2] or text != texts[0]:
                sheet.struck.append(f"{letters(column)}{number + 1}")
                sheet.rows[number] = row  # even if nothing is left of it, so that it leaves no gap
            if text and column == len(row):
                row.append(text)
            elif text:
                row += [""] * (column + 1 - len(row))
                row[column] = text
        if is_hidden := element.get("hidden") in _TRUE or element.get("ht") == "0":
            sheet.hidden_rows.add(number)
        if row or is_hidden:
            sheet.rows[number] = row

    def _tree(self, path: str) -> Element:
        return fromstring(self._archive.read(path))

    def _streamed(self, path: str, parent: str, root: Element) -> Iterator[Element]:
        """Parses a part into `root`, but takes out and yields each child of `parent`, so that they never pile up."""
        builder = TreeBuilder()
        top, parser = builder.start("", {}), XMLParser(target=builder)
        with self._archive.open(path) as stream:
            while piece := stream.read(2**14):
                parser.feed(piece)
                if (children := top.find(parent)) is not None:
                    yield from children[:-1]  # the last may be unfinished
                    del children[:-1]
        parser.close()
        root.extend(top)
        yield from top.iterfind(f"{parent}/*")

    def _related(self, path: str) -> dict[str, str]:
        """The paths of the parts that this one points to, each by its id and by its kind."""
        folder, name = posixpath.split(path)
        listing, related = f"{folder}/_rels/{name}.rels", {}
        names = {each.lower(): each for each in self._archive.namelist()}
        for each in self._tree(listing) if listing.lower() in names else ():
            target = posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/").lower()
            if target in names:
                related[each.attrib["Id"]] = related[posixpath.basename(each.attrib["Type"])] = names[target]
        return related


def letters(column: int) -> str:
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
    """Its text in a plain cell, its text in a struck-out cell, and whether some of it is struck out in either."""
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
    if "_x" in plain:
        plain = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), plain)
    return plain.strip(), own.strip(), has_struck
