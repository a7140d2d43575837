"""A long table is read with the same care as a short one, wherever in it something odd stands."""

import pytest
from openpyxl.styles import Font

from engine.materials.files import runs
from engine.materials.files.formats import parse
from engine.text.words import Words
from tests.files import saved, workbook

HEADER = "name,units,cost,zip"
ROWS = [f"item {number},2,1.5,10115" for number in range(14_500)]
PLACES = [11_999, 12_400, 12_998]  # of a run: its own row, one that it carries, and the one after it


def read(lines):
    materials = parse("long.csv", "\n".join(lines).encode())
    return materials.sources, " ".join(map(Words().text, materials.notes))


def with_line(place, line):
    return [HEADER, *ROWS[:place], line, *ROWS[place:]]


def test_the_places_that_are_tried_are_in_a_run():
    grid = list(runs.packed(runs.batches(line.split(",") for line in [HEADER, *ROWS])))
    assert isinstance(grid[11_002], runs.Run)
    assert [row[0] for row in grid[11_002:11_004]] == ["item 11999", "item 12998"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("line", "note"), [("Total,{0},{1},", "Total"), (",{0},{1},", "Total"), (HEADER, "repeat")])
def test_a_total_or_a_repeated_header_leaves_and_takes_no_row_with_it(place, line, note):
    (table, *_), notes = read(with_line(place, line.format(2 * place, 1.5 * place)))
    assert table.text.split("\n") == [HEADER, *ROWS] and note in notes


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("sk-ant-api03-aB3dE5fG7haB3dE5fG7h,2,1.5,1", "[secret removed],2,1.5,1"),
        ("Password,hunter22x,,", "Password,[secret removed],,"),
        ('odd,2,"1,200.5",01234', "odd,2,1200.5,01234"),
        ("odd\u00a0, 2 ,1.5,\t1", "odd,2,1.5,1"),
        (' "two\n""lines""", 2 ,1.5,1', '"two\n""lines""",2,1.5,1'),
    ],
)
def test_one_odd_cell_is_found(line, kept):
    (table,), _ = read(with_line(12_400, line))
    assert table.text == "\n".join(with_line(12_400, kept))


@pytest.mark.parametrize("place", [11_998, 12_998])
def test_a_cell_may_run_from_one_batch_of_lines_into_the_next(place):
    lines = with_line(place, '"one\ntwo,2,1.5,1\nthree",2,1.5,1')
    assert read(lines)[0][0].text == "\n".join(lines)


def test_a_comma_between_semicolons_stays_in_its_cell():
    lines = with_line(12_400, "odd#ly,2,1.5,1")
    (table,), _ = read(line.replace(",", ";").replace("#", ",") for line in lines)
    assert table.text == "\n".join(lines).replace("odd#ly", '"odd,ly"')


def test_a_header_of_secrets_is_found_among_rows_that_are_less_full():
    rows = [f"{row}," for row in [HEADER, *ROWS]]
    (table,), _ = read([*rows[:12_400], "user,a,b,c,password", "ana,2,1.5,1,hunter", *rows[12_400:]])
    assert "ana,2,1.5,1,[secret removed]" in table.text


@pytest.mark.parametrize("header", ["user,password,cost,zip", "user,password,,"])
def test_a_header_of_secrets_is_found_among_full_rows(header):
    (table,), _ = read(with_line(12_400, f"{header}\nana,sesame,1.5,1"))
    assert "item 12399,2,1.5,10115" in table.text and "ana,[secret removed],1.5,1" in table.text


def test_a_column_of_passwords_is_hidden_and_an_empty_one_dropped_to_the_end():
    (table,), notes = read(["user,,password", *(f"user {number},,hunter{number}" for number in range(14_500))])
    assert table.text.split("\n")[1:] == [f"user {number},[secret removed]" for number in range(14_500)]
    assert "14500" in notes.replace(",", "")


def test_one_uneven_row_keeps_a_long_file_from_being_a_table():
    (source,), notes = read(with_line(12_400, "odd,2,1,200.5,10115"))
    assert not source.table and "plain text" in notes


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "secret",
    [
        "Password,hunter22x,,",
        '"","API key","hunter22x",""',
        ",,,\nuser,password,,\nana,hunter22x,,",
        "\nuser,password,,\nana,hunter22x,,",
    ],
)
def test_an_uneven_row_lets_no_secret_of_another_row_through(delimiter, secret):
    text = "\n".join([HEADER, *ROWS[:600], "odd,2", *ROWS[:5], secret]).replace(",", delimiter).strip()
    (source,), notes = read([text])
    assert source.text.replace('"', "") == text.replace('"', "").replace("hunter22x", "[secret removed]")
    assert "plain text" in notes and "Secrets removed from long.csv: 1." in notes


def test_odd_rows_are_found_in_a_long_streak_of_like_ones():
    book = workbook(S=[["name", None, "cost"], *([f"item {number}", None, number] for number in range(3_000))])
    book["S"].row_dimensions[1_502].hidden = True
    book["S"]["C2502"].font = Font(strike=True)
    lines = parse("a.xlsx", saved(book)).sources[0].text.split("\n")[1:]
    assert lines == [f"item {at},{'' if at == 2_500 else at}" for at in range(3_000) if at != 1_500]


def test_a_sheets_row_that_only_looks_like_those_before_it_is_read_for_itself():
    book = workbook(S=[["name", "zip", "cost"], *([f"item {number}", 2110, 5] for number in range(30))])
    sheet = book["S"]
    sheet.row_dimensions[10].hidden = sheet.row_dimensions[11].hidden = True
    for number in (20, 21):
        sheet[f"C{number}"].font = Font(strike=True)
        sheet[f"B{number + 2}"].number_format = "00000"
        sheet[f"C{number + 4}"] = "#N/A"
        sheet[f"B{number + 6}"] = None
    lines = parse("a.xlsx", saved(book)).sources[0].text.split("\n")[1:]
    odd = {18: "2110,", 20: "02110,5", 22: "2110,", 24: ",5"}
    assert lines == [f"item {at},{odd.get(at - at % 2, '2110,5')}" for at in range(30) if at not in (8, 9)]
