"""A workbook is read as its sender sees it."""

import datetime

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests import databases
from tests.engine.materials.test_layouts import sheet
from tests.engine.materials.test_tables import read
from tests.files import saved, unzipped, workbook, zipped

FEES = [["Vendor", "Fee"], ["Alder", 40], ["Birch", 55]]


def test_what_is_hidden_or_struck_out_is_left_out_and_named_without_its_content():
    rows = [["Item", "Margin", "Fee"], ["Desk", 7771, 30], ["Void", 7772, 7773], ["Draft", 1, 7774], ["Lamp", 2, 12]]
    book = workbook(S=[*rows, ["Rug", 3, 7775]], Pay=[["Di", 7776]], Old=[["Cy", 7777]])
    cells = book["S"]
    book["Pay"].sheet_state = "veryHidden"
    book["Old"].sheet_state = "hidden"
    cells.column_dimensions["B"].hidden = True
    cells.row_dimensions[4].hidden = True
    cells["A3"].font = cells["C3"].font = Font(strike=True)
    cells["C6"].number_format = ";;;"
    cells["B2"].comment = cells["A4"].comment = Comment("Was 7778.", "Bo")
    (table,), notes = read("a.xlsx", saved(book))
    assert table.text == "Item,Fee\nDesk,30\nLamp,12\nRug,"
    assert all(place in notes for place in ("out: Pay, Old.", "out: 4 (1 in all)", "out: B (1", "A3, C3, C6"))
    assert not any(content in notes for content in ("777", "Void", "Draft", "Margin"))


@pytest.mark.parametrize(
    ("runs", "font"),
    [
        ([TextBlock(InlineFont(strike=True), "60 days "), "30 days"], Font()),
        (["60 days ", TextBlock(InlineFont(b=True), "30 days")], Font(strike=True)),
    ],
)
def test_only_the_struck_out_part_of_a_cell_is_left_out(runs, font):
    book = workbook(S=[["Term", "Fee"], [CellRichText(runs), 40]])
    book["S"]["A2"].font = font
    (table,), notes = read("a.xlsx", saved(book))
    assert table.text == "Term,Fee\n30 days,40" and "A2" in notes


def test_a_footnotes_mark_joins_no_figure():
    marked = CellRichText(["120", TextBlock(InlineFont(vertAlign="superscript"), "1")])
    assert sheet([*FEES, ["Cedar", marked]])[0][0].text.endswith("Cedar,120^1")


def test_a_chart_and_a_rule_that_strikes_cells_out_are_named():
    book = workbook(S=FEES)
    book["S"].add_chart(BarChart(), "D2")
    book["S"].conditional_formatting.add("A2:B3", FormulaRule(["$B2>50"], font=Font(strike=True)))
    _, notes = read("a.xlsx", saved(book))
    assert "charts or text boxes in a.xlsx · S, which were not read: 1" in notes and "conditional formatting" in notes


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("00000", 731, "Fee\nA,00731"),
        ("000\\-0000", 550100, "Fee\nA,055-0100"),
        ('"INV-"000', 4321, "Fee\nA,INV-4321"),
        ("#,##0,", 2_340_600, "Fee (thousands)\nA,2340.6"),
        ('"$"0.0,,"M"', 2_500_000, "Fee ($ M)\nA,2.5"),
        ('[>=1000000]0,,"M";[>=1000]0,"K";0', 2_500_000, "Fee\nA,2500000"),
        ("0.0%", 0.07, "Fee (%)\nA,7"),
        ('0"%"', 7, "Fee (%)\nA,7"),
        ('0.0" days"', 1.25, "Fee (days)\nA,1.25"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', -5, "Fee ($)\nA,-5"),
        ("#\\ ##0;[Red]-#\\ ##0", 1234, "Fee\nA,1234"),
        ("0.00E+00", 1234, "Fee\nA,1234"),
        ("d mmm yy", 46_053, "Fee\nA,2026-01-31"),
        ("m/d/yy h:mm", 46_053.75, "Fee\nA,2026-01-31 18:00:00"),
        ("[h]:mm", 1.5, "Fee\nA,36:00:00"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it_but_unrounded(code, value, shown):
    (table,), _ = sheet([["Vendor", "Fee"], ["A", value]], formats={"B2": code})
    assert table.text == f"Vendor,{shown}"


async def test_tonnes_and_kilograms_are_not_added_up():
    (table,), notes = sheet(FEES, formats={"B2": '0" t"', "B3": '0" kg"'})
    profile = (await databases.profile(table)).text
    assert table.text == "Vendor,Fee\nAlder,40 t\nBirch,55 kg" and "keeps its own: Fee" in notes
    assert "LEFT AS TEXT" in profile and "95" not in profile


def test_dates_that_count_from_1904_are_the_same_dates():
    book = workbook(S=[["Vendor", "Since"], ["Alder", datetime.date(2026, 1, 31)]])
    book.epoch = CALENDAR_MAC_1904
    assert read("a.xlsx", saved(book))[0][0].text == "Vendor,Since\nAlder,2026-01-31"


def test_a_stray_cell_in_the_far_corner_is_a_line_beside_the_table():
    book = workbook(S=FEES)
    book["S"]["XFD1048576"] = "oops"
    (table, rest), _ = read("a.xlsx", saved(book))
    assert (table.text, rest.text) == ("Vendor,Fee\nAlder,40\nBirch,55", "oops")


def test_a_long_sheet_with_shared_strings_and_no_addresses_is_read_whole():
    parts = parts_of(workbook(S=FEES))
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    strings = "".join(f"<si><t>item {number}</t></si>" for number in range(3_000))
    rows = "".join(f'<row><c t="s"><v>{number}</v></c><c><v>5</v></c></row>' for number in range(3_000))
    link = '<Relationship Id="text" Type="relationships/sharedStrings" Target="sharedStrings.xml"/></Relationships>'
    parts["xl/_rels/workbook.xml.rels"] = parts["xl/_rels/workbook.xml.rels"].replace("</Relationships>", link)
    parts["xl/sharedStrings.xml"] = f"<sst {space}>{strings}</sst>"
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>"
    (table,), _ = read("a.xlsx", zipped(parts))
    assert table.text.split("\n")[1:] == [f"item {number},5" for number in range(3_000)]


def parts_of(book):
    return unzipped(saved(book))


def with_part(book, kind, xml):
    link = f'<Relationships><Relationship Id="a" Type="x/{kind}" Target="/part.xml"/></Relationships>'
    return zipped(parts_of(book) | {"xl/worksheets/_rels/sheet1.xml.rels": link, "part.xml": xml})


def test_a_defined_table_is_read_by_its_range_and_takes_a_row_typed_beneath():
    book = workbook(S=[["Read", "me"], *FEES, ["Cedar", 7], ["Ask", "Bo"]])
    (table, rest), _ = read("a.xlsx", with_part(book, "table", '<table ref="A2:B4"/>'))
    assert (table.text, rest.text) == ("Vendor,Fee\nAlder,40\nBirch,55\nCedar,7", "Read | me\nAsk | Bo")


def test_a_pivot_tables_subtotals_are_set_apart_even_if_they_are_averages():
    book = workbook(S=[["City", "Mean"], ["EU", 3], ["Oslo", 2], ["Rome", 4], ["All", 3]])
    place = '<location ref="A1:B5" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/>'
    items = '<rowItems><i><x/></i><i r="1"><x/></i><i r="1"><x/></i><i t="grand"><x/></i></rowItems>'
    (table, _), notes = read("a.xlsx", with_part(book, "pivotTable", f"<pivot>{place}{items}</pivot>"))
    assert table.text == "City,Mean\nEU > Oslo,2\nEU > Rome,4" and "EU | 3; All | 3" in notes


@pytest.mark.parametrize("is_outlined", [True, False])
def test_a_group_is_set_apart_if_it_adds_up_and_is_named_if_not(is_outlined):
    book = workbook(S=[["City", "Fee"], ["EU", 6], ["Oslo", 2], ["Rome", 4], ["US", 9], ["Reno", 1]])
    for number in (3, 4, 6):
        book["S"].row_dimensions[number].outlineLevel = int(is_outlined)
        book["S"].cell(number, 1).alignment = Alignment(indent=int(not is_outlined))
    (table, _), notes = read("a.xlsx", saved(book))
    assert table.text == "City,Fee\nEU > Oslo,2\nEU > Rome,4\nUS,9\nReno,1" and "include them: US | 9" in notes


def test_comments_have_their_authors_and_a_thread_is_read_in_order():
    book = workbook(S=FEES)
    book["S"]["B2"].comment = Comment("Too high.", "Bo")
    assert read("a.xlsx", saved(book))[0][-1].text == "S B2 (Bo): Too high."
    thread = '<all><c ref="B2"><text>Why?</text></c><c ref="B2" parentId="1"><text>Tax.</text></c></all>'
    sources, _ = read("a.xlsx", with_part(workbook(S=FEES), "threadedComment", thread))
    assert sources[-1].text == "S B2: Why?\nS B2 (reply): Tax."


def test_a_workbook_is_found_wherever_its_package_puts_it():
    parts = {name.replace("xl/", ""): xml.replace("xl/", "") for name, xml in parts_of(workbook(S=FEES)).items()}
    (table,), notes = read("a.xlsx", zipped(parts))
    assert table.text == "Vendor,Fee\nAlder,40\nBirch,55" and not notes
