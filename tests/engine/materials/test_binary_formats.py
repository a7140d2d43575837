"""What the sender does not see in DOC, PPT, XLS and XLSB files, which are laid out as Microsoft's references say."""

import struct

import pytest
import xlwt
from aspose.email_foss import cfb

from engine.materials.files.formats import parse
from engine.text.words import Refusal
from tests.engine.materials.test_office import read
from tests.files import saved, zipped

HIDDEN = b"\x3c\x08\x01"
DELETED = b"\x00\x08\x81"


def compound(streams):
    root = cfb.CFBStorage("Root Entry", children=[cfb.CFBStream(name, bytes(data)) for name, data in streams.items()])
    return cfb.CFBWriter.to_bytes(cfb.CFBDocument(root))


def doc(look, style=b"", changes=0, flags=0):
    """Holds "Pay 90040", whose 900 has that look. Style 1 is for characters. `changes` is a fast save's Prm."""
    body = bytearray(2_048)
    struct.pack_into("<HH6xH", body, 0, 0xA5EC, 0xC1, 0x200 | flags)
    struct.pack_into("<I", body, 0x4C, 10)
    body[1_024:1_034] = b"Pay 90040\r"
    struct.pack_into("<4I3B", body, 1_536, 1_024, 1_028, 1_031, 1_034, 0, 100, 0)
    body[1_736 : 1_737 + len(look)] = bytes([len(look)]) + look
    body[2_047] = 3
    named = struct.pack("<5HH", 0xFFE, 0xFFF2, 1, 0, 0, 1) + "A\0".encode("utf-16-le")
    named += struct.pack("<H", len(style)) + style + bytes(len(style) % 2)
    table = b""
    for at, part in {
        0xA2: struct.pack("<3H16xH", 18, 2, 10, len(named)) + named,
        0xFA: struct.pack("<3I", 1_024, 1_034, 3),
        0x1A2: struct.pack("<BI2IHIH", 2, 16, 0, 10, 0, 2**30 + 2_048, changes),
    }.items():
        struct.pack_into("<II", body, at, len(table), len(part))
        table += part
    return compound({"WordDocument": body, "1Table": table})


@pytest.mark.parametrize(
    "data",
    [
        doc(HIDDEN),
        doc(DELETED + b"\x37\x08\x00"),  # and said not to be struck out
        doc(b"\x35\x08\x01\x53\x2a\x01"),  # bold, and struck out twice
        doc(b"\x30\x4a\1\0", style=HIDDEN),
    ],
    ids=["hidden", "deleted", "struck", "styled"],
)
def test_a_doc_file_loses_what_is_hidden_deleted_or_struck_out(data):
    text, notes = read("a.doc", data)
    assert text == "Pay 40" and "hidden, struck out or marked as deleted were left out" in notes


@pytest.mark.parametrize(
    "data",
    [doc(b"\x3c\x08\x00"), doc(b"\x16\x68" + HIDDEN + b"\0"), doc(b"\x35\x08\x01", style=HIDDEN), doc(b"", flags=4)],
    ids=["shown", "a revision's number", "an unused style", "a fast save"],
)
def test_a_doc_file_keeps_words_that_only_seem_hidden(data):
    text, notes = read("a.doc", data)
    assert text == "Pay 90040" and "marked as deleted" not in notes


@pytest.mark.parametrize("value", [b"\0", b"\x81"], ids=["off", "unlike the style"])
def test_a_doc_file_keeps_words_that_are_brought_back_from_a_hidden_style(value):
    assert read("a.doc", doc(b"\x30\x4a\1\0" + HIDDEN[:2] + value, style=HIDDEN))[0] == "Pay 90040"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (doc(b"", changes=0x0182, flags=4), "cannot tell what is hidden"),
        (doc(b"", flags=0x100), "password"),
        (doc(b"").replace(b"\xec\xa5\xc1", b"\xdc\xa5\x65"), "Word 95"),
    ],
    ids=["a fast save", "locked", "old"],
)
def test_a_doc_file_that_cannot_be_read_is_refused_for_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        parse("a.doc", data)


def ppt(flags):
    def record(kind, body, version=0):
        return struct.pack("<HHI", version, kind, len(body)) + body

    words = record(0xF9F, struct.pack("<I", 4)) + record(0xFA8, b"Plan")
    return compound({"PowerPoint Document": record(0x3EE, record(0x3F9, struct.pack("<10xH4x", flags)) + words, 15)})


def test_a_ppt_file_is_refused_only_if_it_has_a_hidden_slide():
    assert read("a.ppt", ppt(flags=1))[0] == "Plan"
    with pytest.raises(Refusal, match=r"hidden slides.*Save it as PPTX"):
        parse("a.ppt", ppt(flags=5))


def test_an_xls_sheet_loses_what_is_hidden_or_struck_out_and_names_it():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One", cell_overwrite_ok=True)
    for number, values in enumerate([("Item", "Margin", "Cost"), *((name, 9, 40) for name in "ABCDE")]):
        for column, value in enumerate(values):
            sheet.write(number, column, value)
    sheet.row(1).hidden = sheet.col(1).hidden = True
    sheet.write(2, 2, 55, xlwt.easyxf("font: struck_out on"))
    sheet.write_rich_text(3, 0, ["Oak ", ("old ", xlwt.easyfont("struck_out on")), ("desk", xlwt.Font())])
    sheet.write(4, 2, 91_000, xlwt.easyxf(num_format_str=";;;"))
    text, notes = read("a.xls", saved(book))
    assert text == "Item,Cost\nB,\nOak desk,40\nD,\nE,40"
    assert all(each in notes for each in ("out: 2 (1 in all)", "out: B (1 in all)", "C3, A4, C5 (3 in all)"))


def test_an_xls_file_whose_formatting_cannot_be_read_is_refused_with_advice():
    book = xlwt.Workbook()
    book.add_sheet("One").write(0, 0, 1.23456789)
    data = saved(book)
    at = data.index(struct.pack("<d", 1.23456789))
    with pytest.raises(Refusal, match="Save it as XLSX"):
        parse("a.xls", data[: at - 2] + b"\xff\0" + data[at:])  # the cell's style is not there


def test_an_xls_cell_that_shows_an_error_is_counted():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    for number, text in enumerate(["Item", "Desk", "Lamp"]):
        sheet.write(number, 0, text)
    sheet.row(2).set_cell_error(1, "#DIV/0!")
    assert "show an error, which were read as empty: 1" in read("a.xls", saved(book))[1]


def record(kind, body=b""):
    return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def links(**targets):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    each = (f'<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{targets[kind]}"/>' for kind in targets)
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'


def xlsb(styles=b""):
    """A workbook with a chart, and a sheet with an error, a hidden row and a hidden column."""
    cells = record(148, struct.pack("<4I", 0, 3, 0, 1)) + record(60, struct.pack("<4IH", 1, 1, 900, 0, 1)) + record(145)
    for number, text in enumerate(["Item", "Desk", "Bribe"]):
        flags = 0x1000 if text == "Bribe" else 0  # hidden
        cells += record(0, struct.pack("<IIHH5x", number, 0, 300, flags)) + record(6, bytes(8) + wide(text))
        cells += record(6, struct.pack("<I4x", 1) + wide("Margin"))
    cells += record(0, struct.pack("<IIHH5x", 3, 0, 300, 0)) + record(3, bytes(8) + b"\x07")
    sheets = b"".join(record(156, bytes(8) + wide(kind) + wide(kind)) for kind in ("worksheet", "chartsheet"))
    targets = {"worksheet": "worksheets/sheet1.bin", "chartsheet": "chartsheets/sheet1.bin", "styles": "styles.bin"}
    parts = {
        "_rels/.rels": links(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links(**targets),
        "xl/workbook.bin": sheets + record(144) + record(132),
        "xl/styles.bin": styles + record(617, bytes(4)),
        "xl/worksheets/sheet1.bin": cells + record(146) + record(130),
        "xl/chartsheets/sheet1.bin": record(129) + record(130),
    }
    return zipped(parts)


def test_an_xlsb_file_loses_its_charts_errors_and_hidden_rows_and_columns():
    text, notes = read("a.xlsb", xlsb(record(43, struct.pack("<HH", 220, 2))))  # an italic font
    assert text == "Item\nDesk"
    assert all(each in notes for each in ("out: 3 (1 in all)", "out: B (1 in all)", "read as empty: 1"))


@pytest.mark.parametrize("styles", [record(43, struct.pack("<HH", 220, 8)), record(44, b"\xa4\0" + wide(";;;"))])
def test_an_xlsb_file_whose_styles_may_strike_out_or_hide_cells_is_refused(styles):
    with pytest.raises(Refusal, match="Save it as XLSX"):
        parse("a.xlsb", xlsb(styles))
