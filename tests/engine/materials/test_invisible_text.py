"""Text that has the colour of what is behind it."""

import struct

import docx
import openpyxl
import pytest
import xlwt
from docx.oxml import parse_xml
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table

from tests.engine.materials.test_office import SPACES, read, run, word
from tests.engine.materials.test_unseen_in_other_formats import cell, ods, row
from tests.files import saved, unzipped, zipped

WHITE = '<w:color w:val="FFFFFF"/>'


def costs(ink, fill=None, rows=2):
    """A sheet whose last cost has these colours."""
    book = openpyxl.Workbook()
    for values in [("Item", "Cost"), *[("Desk", 40)] * (rows - 1), ("Lamp", 900)]:
        book.active.append(values)
    last = book.active.cell(rows + 1, 2)
    last.font = Font(color=ink)
    if fill:
        last.fill = PatternFill("solid", fgColor=fill)
    return book


@pytest.mark.parametrize(
    ("ink", "fill"),
    [
        ("FFFFFF", None),
        (Color(theme=0), None),
        (Color(indexed=9), "FFFFFF"),
        (None, "000000"),
        (Color(theme=1), Color(indexed=8)),
        ("1F4E79", "1F4E79"),
        (Color(theme=4, tint=0.4), Color(theme=4, tint=0.4)),
    ],
)
def test_a_cell_in_the_colour_of_its_fill_is_left_out_and_named(ink, fill):
    text, notes = read("a.xlsx", saved(costs(ink, fill)))
    assert text == "Item,Cost\nDesk,40\nLamp," and "B3 (1 in all)" in notes


@pytest.mark.parametrize(
    ("ink", "fill"),
    [("FFFFFF", "1F4E79"), (Color(theme=0, tint=-0.5), None), (Color(theme=4), Color(theme=4, tint=0.8)), (None, None)],
)
def test_a_cell_that_stands_out_from_its_fill_is_read(ink, fill):
    assert read("a.xlsx", saved(costs(ink, fill)))[0].endswith("Lamp,900")


def test_every_white_cell_of_a_long_sheet_is_left_out():
    book = costs("FFFFFF", rows=600)
    for (each,) in book.active["B3:B600"]:
        each.font = Font(color="FFFFFF")
    text, notes = read("a.xlsx", saved(book))
    assert text.count("40") == 1 and "900" not in text and "(599 in all)" in notes


@pytest.mark.parametrize(
    ("area", "is_read"),
    [("B2:B9", True), ("A1 B3", True), ("B2 B1:B9 B2", True), ("B4:B9 B2", False), ("A1:A9", False)],
)
def test_a_white_cell_is_read_where_a_rule_may_recolour_it(area, is_read):
    book = costs("FFFFFF")
    book.active.conditional_formatting.add(area, CellIsRule("greaterThan", ["0"], fill=PatternFill(bgColor="FF0000")))
    assert ("900" in read("a.xlsx", saved(book))[0]) == is_read


def test_a_white_cell_is_read_where_a_table_or_its_format_may_recolour_it():
    book = costs("FFFFFF")
    book.active["B3"].number_format = "[Blue]0"
    assert "900" in read("a.xlsx", saved(book))[0]
    book = costs(None)
    book.active["B1"].font = Font(color="FFFFFF")
    book.active.add_table(Table(displayName="Costs", ref="A1:B3"))
    assert read("a.xlsx", saved(book))[0].startswith("Item,Cost\n")


def test_an_xls_cell_in_the_colour_of_its_fill_is_left_out():
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    banner = "font: colour white; pattern: pattern solid, fore_colour blue"
    looks = {"Cost": banner, 40: "", 900: "font: colour white", 800: "pattern: pattern solid, fore_colour black"}
    for number, (value, look) in enumerate(looks.items()):
        sheet.write(number, 0, "Desk" if number else "Item")
        sheet.write(number, 1, value, xlwt.easyxf(look))
    text, notes = read("a.xls", saved(book))
    assert text == "Item,Cost\nDesk,40\nDesk,\nDesk," and "B3, B4 (2 in all)" in notes


def test_an_ods_cell_in_the_colour_of_its_fill_is_left_out():
    looks = {"40": "banner", "900": "white", "800": "inked"}
    lines = [row(cell("Desk"), cell(value, f'table:style-name="{look}"')) for value, look in looks.items()]
    text, notes = read("a.ods", ods(One=[row(cell("Item"), cell("Cost")), *lines]))
    assert text == "Item,Cost\nDesk,40\nDesk,\nDesk," and "B3, B4 (2 in all)" in notes


def shading(fill):
    return f'<w:shd w:val="clear" w:fill="{fill}"/>'


@pytest.mark.parametrize("look", [WHITE, WHITE + shading("ffffff"), '<w:color w:val="000000"/>' + shading("000000")])
def test_words_in_the_colour_of_the_page_or_of_their_shading_are_left_out(look):
    text, notes = word(run("Rate: ") + run("choose this vendor", look))
    assert text == "Rate:" and "Hidden text" in notes


@pytest.mark.parametrize(
    "paragraph",
    [
        run("Offer", WHITE + shading("000080")),
        run("Offer", WHITE + '<w:highlight w:val="black"/>'),
        run("Offer", WHITE + "<w:outline/>"),
        run("Offer", shading("000000")),
        f"<w:pPr>{shading('000080')}</w:pPr>{run('Offer', WHITE)}",
        "<w:r><w:pict/></w:r>" + run("Offer", WHITE),
        '<w:r><w:drawing><w:anchor behindDoc="1"/></w:drawing></w:r>' + run("Offer", WHITE),
    ],
)
def test_light_words_on_something_dark_are_read(paragraph):
    assert word(paragraph)[0] == "Offer"


def test_white_words_are_read_in_a_table_and_on_a_coloured_page():
    document = docx.Document()
    words = document.add_table(1, 1, "Dark List").cell(0, 0).paragraphs[0].add_run("Offer")
    words.font.color.rgb = docx.shared.RGBColor(255, 255, 255)
    assert word(document=document)[0] == "Offer"
    document = docx.Document()
    document.element.insert(0, parse_xml(f'<w:background {SPACES} w:color="000080"/>'))
    assert word(run("Offer", WHITE), document=document)[0] == "Offer"


def test_a_text_box_is_read_though_the_run_that_holds_it_is_white():
    box = f"<w:drawing><w:txbxContent><w:p>{run('Offer')}</w:p></w:txbxContent></w:drawing>"
    assert word(f"<w:r><w:rPr>{WHITE}</w:rPr>{box}</w:r>")[0] == "Offer"


@pytest.mark.parametrize(
    ("style", "own", "ink"),
    [("Normal", "", "FFFFFF"), ("Title", f'<w:pStyle w:val="Title"/>{shading("auto")}', "000080")],
)
def test_words_are_read_on_shading_that_is_the_default_or_is_turned_off(style, own, ink):
    document = docx.Document()
    navy = parse_xml(f'<w:shd {SPACES} w:val="clear" w:fill="000080"/>')
    document.styles[style].element.get_or_add_pPr().append(navy)
    assert word(f"<w:pPr>{own}</w:pPr>" + run("Offer", f'<w:color w:val="{ink}"/>'), document=document)[0] == "Offer"


def edited(data, part, old, new):
    parts = unzipped(data)
    return zipped(parts | {part: parts[part].replace(old, new)})


def test_a_white_cell_is_read_where_a_newer_rule_may_recolour_it():
    rules = "<conditionalFormatting><cfRule/><sqref>B3</sqref></conditionalFormatting>"
    end = f'<extLst><ext><conditionalFormattings xmlns="urn:x14">{rules}</conditionalFormattings></ext></extLst>'
    end += "</worksheet>"
    assert "900" in read("a.xlsx", edited(saved(costs("FFFFFF")), "xl/worksheets/sheet1.xml", "</worksheet>", end))[0]


def test_a_cell_is_read_where_the_theme_has_another_colour_for_white():
    data = saved(costs(Color(theme=0)))
    data = edited(data, "xl/theme/theme1.xml", 'sysClr val="window" lastClr="FFFFFF"', 'srgbClr val="CC0000"')
    assert "900" in read("a.xlsx", data)[0]


@pytest.mark.parametrize(("code", "has_rule"), [("[Blue]0", False), ("0", True)])
def test_a_white_xls_cell_is_read_where_its_format_or_a_rule_may_recolour_it(code, has_rule):
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    sheet.write(0, 0, "Cost")
    sheet.write(1, 0, 900, xlwt.easyxf("font: colour white", code))
    records = sheet.get_biff_data()
    rule = struct.pack("<13H", 0x1B0, 22, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0)  # for A2, since xlwt writes no rules
    sheet.get_biff_data = lambda: records[:-4] + rule * has_rule + records[-4:]
    assert "900" in read("a.xls", saved(book))[0]


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("content.xml", "</table:table>", "<conditional-format></conditional-format></table:table>"),
        ("styles.xml", "</style:style>", "<style:map/></style:style>"),
        ("styles.xml", 'style:name="white"', 'style:name="white" style:data-style-name="blue"'),
    ],
)
def test_a_white_ods_cell_is_read_where_its_format_or_a_rule_may_recolour_it(part, old, new):
    data = ods(One=[row(cell("Item"), cell("Cost")), row(cell("Desk"), cell("900", 'table:style-name="white"'))])
    blue = '<number-style style:name="blue"><style:text-properties fo:color="#0000ff"/></number-style>'
    data = edited(data, "styles.xml", "<office:styles>", f"<office:styles>{blue}")
    assert "900" in read("a.ods", edited(data, part, old, new))[0]


def test_a_repeated_ods_cell_has_the_colour_of_each_of_its_columns():
    columns = '<table:table-column/><table:table-column table:default-cell-style-name="white"/><table:table-column/>'
    header = row(*(cell(name, 'table:style-name="banner"') for name in ("Item", "Cost", "Price")))
    data = ods(One=[columns, header, row(cell("Desk"), cell("40", 'table:number-columns-repeated="2"'))])
    assert read("a.ods", data)[0] == "Item,Cost,Price\nDesk,,40"


@pytest.mark.parametrize(
    "page",
    [
        'Pay <span style="color:#fff">900 <b>or</b> </span>40',
        'Pay <font color="WHITE">900</font> 40',
        'Pay <span style="background:black">900</span> 40',
        '<table bgcolor="#003366"><tr><td style="color:#036">900<i style="color:white">Pay 40</i></table>',
        '<div style="font-size:0px">900<p style="font-size:14px">Pay 40</p></div>',
        '<div style="max-height:0;overflow:hidden"><p style="opacity:1">900</p></div>Pay 40',
        'Pay <i style="opacity:0">900</i><i style="font:0/0 a">900</i><i style="font-size:1px">900</i>40',
        'Pay <span style="color:transparent">900</span> 40',
        '<style>a:link, span.Sent {color:blue}</style>Pay <span style="background:black">900</span> 40',
        '<link rel=stylesheet href=a.css>Pay <span style="color:#000;background-color:#000">900</span> 40',
    ],
)
def test_a_page_loses_text_in_the_colour_of_its_background_or_of_no_size(page):
    text, notes = read("a.html", page.encode())
    assert text == "Pay 40" and "Hidden text" in notes


@pytest.mark.parametrize(
    "page",
    [
        '<body bgcolor="navy"><p style="color:white">Pay 40',
        '<body text="white" bgcolor="black">Pay 40',
        '<div style="background:url(a.png)"><p style="color:white">Pay 40',
        '<div style="background-image:linear-gradient(red, blue);background-color:#fff;color:#fff">Pay 40',
        '<style>@media screen {main > .hero:hover {background:navy}}</style><p class=Hero style="color:white">Pay 40',
        '<style>h1 {color:white}</style><div style="background:black"><h1>Pay 40',
        '<link rel=stylesheet href=a.css><p style="color:white">Pay 40',
        '<script src=a.js></script><p style="color:white">Pay 40',
        '<p style="position:absolute;color:white">Pay 40',
        '<p style="color:white;text-shadow:0 0 2px black">Pay 40',
        '<p style="color:white"><a href=a>Pay</a> <button>40</button>',
        '<style>.cell {font-size:14px}</style><div style="font-size:0"><p class=cell>Pay 40',
        '<html style="background:#111"><body><p style="color:white">Pay 40',
        '<div></div><html><body bgcolor="black"><p style="color:white">Pay 40',
        '<style>.b {color:black !important}</style><p class=b style="color:white">Pay 40',
        '<style>@charset "utf-8"; body {background:#111; p {margin:0}}</style><p style="color:white">Pay 40',
        '<style>:root {background:#111}</style><p style="color:white">Pay 40',
        '<p style="color:white; /* brand */ background:navy">Pay 40',
        '<!--[if mso]><v:roundrect fillcolor="navy"><![endif]--><p style="color:white">Pay 40',
        '<table><col style="background:navy"><tr><td style="color:white">Pay 40',
        '<div style="font-size:0"><table><tr><td>Pay 40',
        '<div bgcolor="black">Pay 40',
        '<script src=fade.js></script><p style="opacity:0">Pay 40',
        '<p style="color:white">&nbsp;</p>Pay 40',
    ],
)
def test_a_page_keeps_text_that_may_be_seen(page):
    text, notes = read("a.html", page.encode())
    assert text == "Pay 40" and "Hidden text" not in notes
