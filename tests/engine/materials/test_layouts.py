"""Totals, currencies, headers and the other things that a table says by its layout."""

import pytest

from engine.materials.files.totals import find_totals
from engine.materials.pasted_tables import pasted_tables, without_totals
from engine.materials.uploads import Upload, read_uploads
from engine.record.sources import Source, for_storage, with_texts
from engine.text.words import Words
from tests import databases
from tests.engine.materials.test_tables import read
from tests.files import saved, workbook


def sheet(rows, merges=(), formats=None):
    book = workbook(S=rows)
    for cells in merges:
        book["S"].merge_cells(cells)
    for cell, code in (formats or {}).items():
        book["S"][cell].number_format = code
    return read("a.xlsx", saved(book))


@pytest.mark.parametrize(
    "table",  # ! marks a total, and ? a row in doubt
    [
        "Eng|CI|100 / |Cloud|200 / !Eng Total||300 / Sales|CRM|50 / |Ads|70 / !Sales Total||120 / !Grand Total||420",
        "Eng|100 / Eng|200 / !Eng Total|300 / Ops|5 / !Ops Total|5",
        "Eng|100 / Eng|200 / !Total Eng|300 / Ops|5 / !Total Ops|5",
        "A|1 / B|2 / !Subtotal|3 / C|4 / D|5 / !Subtotal|9 / !Total EU|12 / E|6 / F|7 / !Subtotal|13 / !Total|25",
        "A|40 / B|55 / C|5 / D|9 / !|109",
        "A|10|20 / B|1|2 / !|11|22",
        "2024|10 / 2025|20 / !|30",
        "Seats|1000 / Support|200 / !Subtotal|1200 / VAT 20%|240 / !Amount due|1440",
        "A|$1,200 / B|($300) / !*Total*|*$900*",
        "A|1.200,50 € / B|300,00 € / !Gesamt|1.500,50 €",
        "A|1\u202f200,50 € / B|950,00 € / !Total TTC|2\u202f150,50 €",
        "A|1.200 / B|950 / !Summe|2.150",
        "가|1,000원 / 나|500원 / !합계|1,500원",
        "A|33.33 / B|33.33 / C|33.33 / !Total|100.00",
        "A|10|4% / B|30|8% / !Total|40|7%",
        "!Total|95 / A|40 / B|55",
        "A|40 / B|55 / Total Energies|70",
        "A|40 / Total Energies|40 / B|7",
        "A|1 / B|2 / C|3",
        "A|40 / B|55 / |7",
        "A|40 / B|55 / ?Total|70",
        "A|40 / B|55 / ?Total spend|96",
        "A|10|20 / B|1|2 / ?|11|5",
        "Eng|100 / |200 / ?|300 / Ops|7",
        "A|40 / B|55 / C|5 / ?Yhteensä|100",
        "A|1|5|6 / B|3|6|8 / ?Yhteensä|2|11|14",
        "A|40 / B|55 / !Gesamtergebnis|95",
    ],
)
def test_totals_are_told_by_label_and_arithmetic(table):
    lines = table.split(" / ")
    totals = find_totals([line.lstrip("!?").split("|") for line in lines])
    assert totals.apart == [line[1:].split("|") for line in lines if line[0] == "!"]
    assert totals.doubtful == [line[1:].split("|") for line in lines if line[0] == "?"]
    assert len(totals.kept) + len(totals.apart) == len(lines)


async def test_the_asker_is_told_which_rows_were_set_apart():
    (table, rest), notes = read("g.csv", "Team,Fee\nEng,100\nEng,200\nEng Total,300\nOps,5\nOps Total,5\n")
    profile = (await databases.profile(table)).text
    assert "total 305;" in profile and "BEWARE" not in profile
    assert "Eng Total | 300; Ops Total | 5" in notes and rest.text == "Eng Total | 300\nOps Total | 5"


@pytest.mark.parametrize(("name", "warned"), [("Total", True), ("Total Energies", False)])
async def test_a_row_in_doubt_stays_and_both_are_warned(name, warned):
    sources, notes = read("v.csv", f"Vendor,Fee\nAlder,40\nBirch,55\n{name},70")
    (stored,), texts = for_storage(sources)
    (table,) = with_texts([Source.model_validate_json(stored.model_dump_json())], texts)
    profile = (await databases.profile(table)).text
    assert "total 165;" in profile
    assert (f"includes them: {name} | 70" in profile, "may be totals" in notes) == (warned, warned)


def test_a_pasted_table_loses_its_total():
    (pasted,) = pasted_tables(["| Vendor | Fee |\n|---|---|\n| A | $1,200 |\n| B | $300 |\n| *Total* | *$1,500* |"])
    table, (note,) = without_totals(pasted)
    assert table.text == 'Vendor,Fee\nA,"$1,200"\nB,$300\n' and "$1,500" in Words().text(note)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("#,##0.00 [$€-407]", "Fee (€)"),
        ('"$"#,##0_);("$"#,##0)', "Fee ($)"),
        ('#,##0"원"', "Fee (원)"),
        ("[$CHF] 0", "Fee (CHF)"),
        ("[$-407]0.00", "Fee"),
        ("0.00_€", "Fee"),
    ],
)
def test_a_columns_currency_joins_its_name(code, name):
    (table,), _ = sheet([["Vendor", "Fee"], ["A", 1.234], ["B", -5]], formats={"B2": code, "B3": code})
    assert table.text == f"Vendor,{name}\nA,1.234\nB,-5"


async def test_mixed_currencies_are_not_added_up():
    formats = {"B2": "$#,##0.00", "B3": "0 [$€-407]", "B4": "[$¥-411]#,##0"}
    (table,), notes = sheet([["Vendor", "Fee"], ["A", 100], ["B", 100], ["C", 15000]], formats=formats)
    assert table.text == "Vendor,Fee\nA,$100\nB,100 €\nC,¥15000" and "one currency" in notes
    assert "not all in one unit" in (await databases.profile(table)).text


@pytest.mark.parametrize(
    ("top", "second", "merges"),
    [(None, "Vendor", ["B1:C1", "D1:E1"]), ("Vendor", None, ["A1:A2", "B1:C1", "D1:E1"]), (None, "Vendor", [])],
)
def test_a_header_of_two_rows_is_joined(top, second, merges):
    (table,), notes = sheet([[top, 2025, None, 2026], [second, "H1", "H2", "H1", "H2"], ["A", 1, 2, 3, 4]], merges)
    assert table.text == "Vendor,2025 H1,2025 H2,2026 H1,2026 H2\nA,1,2,3,4" and "joined" in notes


def test_a_merged_title_is_no_header():
    (table, title), _ = sheet([["Spend"], ["Vendor", "H1", "H2"], ["A", 1, 2]], ["A1:C1"])
    assert (table.text, title.text) == ("Vendor,H1,H2\nA,1,2", "Spend")


BY_TEAM = [["Row Labels", "Sum of Fee"], ["Eng", 70], ["Ops", 30], ["Grand Total", 100]]
BY_CITY = [["Row Labels", "Sum of Fee"], ["Oslo", 45], ["Rome", 55], ["Grand Total", 100]]


@pytest.mark.parametrize(
    "rows",
    [
        [*BY_TEAM, [], *BY_CITY],
        [["Year", "(All)"], [], *BY_TEAM, [], [], ["By city"], *BY_CITY],
        [["Year", "(All)"], [], *BY_TEAM, [], ["Year", "(All)"], [], *BY_CITY],
        [[*left, None, *right] for left, right in zip(BY_TEAM, BY_CITY, strict=True)],
        [*BY_TEAM, [], *([None, None, None, *row] for row in BY_CITY)],
    ],
)
def test_two_pivot_tables_on_a_sheet_are_two_tables(rows):
    sources, notes = sheet(rows)
    assert {each.title: each.text for each in sources if each.table} == {
        "a.xlsx · S · table 1": "Row Labels,Sum of Fee\nEng,70\nOps,30",
        "a.xlsx · S · table 2": "Row Labels,Sum of Fee\nOslo,45\nRome,55",
    }
    assert "read as 2 tables" in notes


def test_the_many_pages_of_a_printed_report_are_one_table():
    (table,), _ = read("a.csv", "item,fee\nA,1\nB,2\n\n" * 20)
    assert table.text == "item,fee" + "\nA,1\nB,2" * 20


def test_a_spacer_parts_nothing():
    (table,), _ = sheet([["Vendor", "Q1"], ["A", 40], [], ["B", 5], ["C", 6]])
    assert table.text == "Vendor,Q1\nA,40\nB,5\nC,6"
    (table,), _ = sheet([["Vendor", "Q1", None, "Q2", "Q3"], ["A", 40, None, 5, 120]])
    assert table.text == "Vendor,Q1,Q2,Q3\nA,40,5,120"


async def test_an_attached_sign_in_page_is_not_read():
    wall = b"<!doctype html><title>Sign in</title><h1>Sign in</h1><p>Use your work account.</p><input type=password>"
    page = b"<!doctype html><title>Prices</title><p>Birch costs 55 a seat.</p><a href=/login>Sign in</a>"
    materials = await read_uploads([Upload("report.pdf", wall), Upload("prices.html", page)], strict=False)
    assert [source.title for source in materials.sources] == ["prices.html"]
    assert "report.pdf was not read: it is only a sign-in page" in Words().text(materials.notes[0])


def test_tables_side_by_side_may_start_on_different_rows():
    sources, notes = sheet([["a", "b"], [1, 5, None, "c", "d"], [7, 9, None, 1, 2], [4, 4, None, 5, 3]])
    assert [each.text for each in sources] == ["a,b\n1,5\n7,9\n4,4", "c,d\n1,2\n5,3"] and "totals" not in notes


@pytest.mark.parametrize(
    ("rows", "merges", "told"),
    [
        ([["a", "b", "c"], [1, 2, 3], [3, 4, 5], [None, 6, 7]], ["A3:A4"], "first column: A3:A4"),
        ([["a", "b", None, "c", "d"], [1, 2, None, 3, 4]], [], "another may begin at: c"),
        ([["a", "b"], ["A", 1], ["B", 5], ["Ask", "Bo"]], [], "counts include them: Ask | Bo"),
        ([["a", "b"], ["EU", 6], ["Oslo", 2], ["Rome", 4], ["Total", 6]], [], "EU | 6; Total | 6"),
        ([list("abcdefghij"), ["1,200.5"] * 10], [], "g, h (+2)"),
    ],
)
def test_a_shape_in_doubt_is_named(rows, merges, told):
    assert told in sheet(rows, merges)[1]
