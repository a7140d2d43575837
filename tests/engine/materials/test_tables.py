import csv
import datetime
import io

import pytest
from openpyxl.comments import Comment

from engine.materials.files.formats import parse
from engine.materials.uploads import Upload, read_uploads
from engine.text.words import Words
from tests import databases
from tests.files import saved, workbook

CLEAN = 'plan,seats,cost\n"Pro, yearly",12,1200.5\nBasic,3,40'


def read(name, data):
    materials = parse(name, data.encode() if isinstance(data, str) else data)
    return materials.sources, " ".join(map(Words().text, materials.notes))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        'plan,seats,cost\r\n\r\n"Pro, yearly",12,"1,200.5"\r\n,,\r\nBasic,3,40\r\n',
        "sep=;\nplan;seats;cost\nPro, yearly;12;1200,5\nBasic;3;40\n;\n",
        "plan;seats;cost\nPro, yearly;12;1.200,5\nBasic;3;40",
        "plan\tseats\tcost\nPro, yearly\t12\t1 200,5\nBasic\t3\t40",
        ",plan,seats,cost,\n" + ',"Pro, yearly",12,1200.5,\n,Basic,3,40,',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    (table,), _ = read("plans.csv", text)
    assert (table.title, table.table, table.text) == ("plans.csv", True, CLEAN)


@pytest.mark.parametrize(
    ("above", "below", "kept"),
    [
        ("Plans for 2026\n\n", "", "Plans for 2026"),
        ("Plans,,\nExported,today,\n,,\n", "", "Plans\nExported | today"),
        ("", "\nTotal,15,1240.5\n\nPrices exclude tax", "Total | 15 | 1240.5\nPrices exclude tax"),
    ],
)
def test_lines_around_a_table_are_kept_apart(above, below, kept):
    (table, rest), notes = read("plans.csv", above + CLEAN + below)
    assert (table.text, rest.text, rest.table) == (CLEAN, kept, False) and "kept apart" in notes


@pytest.mark.parametrize(
    "text",
    [
        "Coach 590,50\nTrain 504,20",
        "Coach, return;590,50",
        "Price\n1,200\n3,400",
        "Price, net\n1,200\n3,400",
        "item,price\nCoach,1,200\nTrain,900",
        "item,price\nCoach,1,200\nTrain,1,900",
        'item,size,price\nMonitor,"27 inch,300\n' + "Desk,big,200\n" * 15_000 + "Lamp,small,9",
    ],
    ids=lambda text: text[:30],
)
def test_a_table_that_could_be_misread_stays_as_it_is(text):
    (source,), notes = read("prices.csv", text)
    assert (source.table, source.text) == (False, text) and "plain text" in notes


def test_a_number_with_two_readings_stays_and_is_named():
    (table,), notes = read("prices.csv", "item;price\nCoach;1.200\nTrain;900")
    assert table.text == "item,price\nCoach,1.200\nTrain,900" and "stays as written: price" in notes


@pytest.mark.parametrize("typed", ["1,200 €", "€1,200", "-€ 1,200", "(1,200 €)", "1,200%", "1,200원", "1.200 €"])
@pytest.mark.parametrize(("delimiter", "other"), [(";", "1,5"), (";", "2"), ("\t", "1,5"), ("\t", "1,50 €")])
def test_an_amount_with_two_readings_stays_and_is_named(typed, delimiter, other):
    (table,), notes = read("a.csv", f"item;fee;other\nA;{typed};{other}\nB;900;3".replace(";", delimiter))
    assert typed in table.text and table.numerals[1] == "doubtful" and "stays as written: fee." in notes


def test_amounts_with_decimal_commas_put_a_bare_number_in_doubt():
    (table,), notes = read("a.csv", 'item,kg,fee\nA,"1,200","1,50 €"\nB,900,2 €')
    assert '"1,200"' in table.text and "stays as written: kg." in notes


def test_the_points_of_an_abbreviation_put_no_number_in_doubt():
    assert read("a.csv", "item;seats\nA;5\nB;n.a.\nC;7")[1] == ""


def test_between_commas_one_column_proves_no_decimal_commas_for_another():
    (table,), notes = read("a.csv", 'item,amount,floors\nA,"1,200","1,2"\nB,"2,500",3\nC,900,4')
    assert [row[1] for row in csv.reader(io.StringIO(table.text))] == ["amount", "1,200", "2,500", "900"]
    assert "stays as written: amount" in notes


@pytest.mark.parametrize("typed", ["−9.75", "(9.75)", "9.75-", "－９．７５"])
def test_a_negative_number_is_read_however_it_was_typed(typed):
    assert read("a.csv", f"item,price\nCoach,{typed}\nTrain,9")[0][0].text == "item,price\nCoach,-9.75\nTrain,9"


def test_a_row_of_units_joins_the_header():
    assert read("a.csv", "item,seats,price\n,-,$\nCoach,2,5")[0][0].text == "item,seats,price ($)\nCoach,2,5"


def test_a_sheets_numbers_in_text_are_read_and_its_real_ones_are_untouched():
    (table,), _ = read("a.xlsx", saved(workbook(S=[["item", "price"], ["Coach", "1240,5"], ["Train", 1.234]])))
    assert table.text == "item,price\nCoach,1240.5\nTrain,1.234"


def test_a_table_without_a_header_keeps_its_first_row():
    (table,), notes = read("prices.csv", "Coach,5,a\nTrain,9,b")
    assert table.text == "column 1,column 2,column 3\nCoach,5,a\nTrain,9,b" and "read as data" in notes


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("2026-05-04,Lease,1999\n2026-05-05,Gas,80\n2026-05-06,Post,1", "2080"),
        ("04.05.2026;Pacht;-590,50\n05.05.2026;Gas;-80,25\n06.05.2026;Lohn;1.000,00", "329.25"),
        ('04/05/2026,SHOP,-12.50,,CARD,1\n05/05/2026,GAS,-7.25,,DD,2\n16/05/2026,PAY,"+ £2,300.00",,,', "2280.25"),
    ],
)
async def test_a_banks_export_with_no_header_keeps_every_row_as_numbers(text, total):
    (table,), notes = read("bank.csv", text)
    profile = (await databases.profile(table)).text
    assert "3 rows" in profile and f"total {total};" in profile and "read as data" in notes


@pytest.mark.parametrize(
    ("text", "in_doubt"),
    [
        ("Lease,1999\nGas,80", True),
        ("Ana,Oslo\nBo,Rome", True),
        ("Team,2025,2026\nOps,80,90", False),
        ("Team,2026-01-31\nOps,80", False),
    ],
)
def test_a_header_that_may_be_data_is_named(text, in_doubt):
    (table,), notes = read("a.csv", text)
    assert table.text == text and ("may be data" in notes) == in_doubt


@pytest.mark.parametrize(("other", "known"), [("2", "doubtful"), ("2.5", "number")])
def test_a_point_before_three_digits_is_in_doubt_unless_the_file_settles_it(other, known):
    (table,), notes = read("a.csv", f"item,fee,kg\nLease,3.400,{other}\nGas,875,1")
    assert table.numerals[1] == known and ("stays as written: fee" in notes) == (known == "doubtful")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Klient,Usługa,Cena\nMichał Łęcki,Naprawa ogrzewania w świetlicy,90\nBożena Kość,Sprzątanie łazienki,40",
            "cp1250",
        ),
        ("לקוח,שירות,מחיר\nדנה כהן,תיקון מזגן בחדר הישיבות,90\nיוסי לוי,החלפת מנורות,40", "cp1255"),
        ("Πελάτης,Υπηρεσία,Τιμή\nΜαρία,Επισκευή θέρμανσης,90\nΝίκος,Καθαρισμός γραφείου,40", "cp1253"),
    ],
)
def test_a_table_is_read_in_its_countrys_encoding(text, encoding):
    assert read("a.csv", text.encode(encoding))[0][0].text == text


@pytest.mark.parametrize("typed", ["¥100", "100원", "-$100", "100\u00a0€"])
def test_a_first_row_with_an_amount_is_no_header(typed):
    (table,), _ = read("prices.csv", f"Coach,{typed}\nTrain,{typed}")
    assert table.text == f"column 1,column 2\nCoach,{typed}\nTrain,{typed}"


def test_removing_a_secret_leaves_the_cells_in_place():
    (table,), notes = read("hosts.csv", 'host,note,port\ndb,"password = ""hunter2hunter2""\nask Bo",5432\nweb,,80')
    rows = list(csv.reader(io.StringIO(table.text)))
    assert rows[1] == ["db", 'password = "[secret removed]"\nask Bo', "5432"] and "Secrets removed" in notes


@pytest.mark.parametrize("above", ["Smith,John", "a | b | c", "plain"])
@pytest.mark.parametrize("mark", [",", " | "])
def test_a_table_of_passwords_within_a_cell_is_hidden_whatever_stands_above_it(above, mark):
    (table,), _ = read("hosts.csv", f'host,note,port\nweb,"{above}",80\ndb,"user{mark}password\nbo{mark}hunter22",5432')
    assert "hunter22" not in table.text


def test_each_sheet_is_a_table_and_what_has_no_value_is_named():
    rows = [["Prices"], [], ["Region", "Since", "Price"], ["EU", datetime.date(2026, 1, 2), 0.1 + 0.2]]
    book = workbook(Q1=[*rows, [None, "#N/A", 55], ["US", None, "=C4*2"]], Old=[["a", "b"], [1, True]], Blank=[])
    sheet = book["Q1"]
    sheet.merge_cells("A4:A5")
    sheet["C5"].comment = Comment("First year only.", "Bo")
    sources, notes = read("p.xlsx", saved(book))
    assert {source.title: (source.table, source.text) for source in sources} == {
        "p.xlsx · Q1": (True, "Region,Since,Price\nEU,2026-01-02,0.3\nEU,,55\nUS,,"),
        "p.xlsx · Q1 · other lines": (False, "Prices"),
        "p.xlsx · Old": (True, "a,b\n1,TRUE"),
        "p.xlsx · comments": (False, "Q1 C5 (Bo): First year only."),
    }
    for said in ("no saved value", "show an error", "merged"):
        assert said in notes


async def test_a_table_may_be_longer_than_any_text():
    text = "day,account,amount\n" + "\n".join(f"2026-01-02,account {row},{row}.5" for row in range(100_000))
    (table,) = (await read_uploads([Upload("ledger.csv", text.encode())])).sources
    assert table.table and table.text == text and len(text) > 2_000_000


@pytest.mark.parametrize(
    ("name", "last", "is_named"),
    [("Due date", 45_300, True), ("startDate", 45_300.5, True), ("Salary", 45_300, False), ("Per day", 900, False)],
)
def test_dates_that_lost_their_format_are_named(name, last, is_named):
    materials = parse("a.csv", f"Item,{name}\nDesk,45292\nLamp,{last}".encode())
    assert materials.sources[0].text.endswith(f"Desk,45292\nLamp,{last}")
    assert any(note.key == "material.serial_dates" for note in materials.notes) == is_named


@pytest.mark.parametrize(("people", "is_named"), [(60, True), (70, False)])
def test_a_first_row_that_adds_up_the_others_is_named_whatever_its_label(people, is_named):
    rows = f"Area,People,Shops\nWales,{people},9\nNorth,10,2\nMid,20,3\nSouth,30,4"
    (table,) = parse("a.csv", rows.encode()).sources
    assert table.text == rows and ("Wales" in table.possible_totals) == is_named
