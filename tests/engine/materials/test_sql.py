"""Profiles and queries, in the real child process."""

import csv
import io
from dataclasses import replace

import pytest

from engine.materials import sql
from engine.materials.database import Table
from engine.materials.files.formats import parse
from engine.materials.pasted_tables import pasted_tables
from engine.record.sources import Material, Source, for_storage, with_texts
from tests import databases
from tests.files import saved, workbook


def material(*rows):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return Material("sheet", "file", written.getvalue(), id="S1", table=True)


async def loaded(source):
    return Table(source, (await databases.profile(source)).columns)


@pytest.fixture(scope="module")
async def table():
    return await loaded(material(["n", "price"], *([number, "$0.10"] for number in range(300))))


async def described(columns):
    profile = await databases.profile(material(list(columns), *zip(*columns.values(), strict=True)), sample=True)
    return dict(zip(columns, profile.text.split("\n")[1:], strict=False))


async def test_numbers_and_dates_are_read_as_people_mean_them_or_left_as_text():
    cases = {
        ("$1,200", "(300)", "-$0.50"): ("DOUBLE (in $", "total 899.5;"),
        ("($5)", "$(5)", "−5"): ("DOUBLE", "total -15;"),
        ("12%", "0.5%", ""): ("12% is 12", "total 12.5;", "1 empty"),
        ("1,200", "300", "2,000"): ("commas part thousands", "total 3500;"),
        ("12,000원", "500원", "1원"): ("in 원", "total 12501;"),
        ("1.5", "2.125", "1e-02"): ("DOUBLE", "total 3.635;"),
        ("1.200", "300", "2.500"): ("LEFT AS TEXT",),
        ("12%", "0.5", "3%"): ("LEFT AS TEXT",),
        ("$5", "€5", "$6"): ("LEFT AS TEXT", "$ €"),
        ("5", "n/a", "7"): ("LEFT AS TEXT", "n/a"),
        ("$5k", "$2m", "$3k"): ("LEFT AS TEXT",),
        ("01234", "02134", "10001"): ("LEFT AS TEXT",),
        ("12345678901234567890", "1", "2"): ("LEFT AS TEXT",),
        ("2026-01-31", "2026/2/1", "2026.03.01"): ("DATE", "from 2026-01-31 to 2026-03-01"),
        ("01/02/2026", "13/02/2026", ""): ("day first", "from 2026-02-01"),
        ("01/02/2026", "02/13/2026", ""): ("month first", "from 2026-01-02"),
        ("01/02/2026", "03/04/2026", ""): ("LEFT AS TEXT", "day or the month"),
        ("01/02/26", "13/04/26", ""): ("LEFT AS TEXT",),
        ("2026-02-30", "2026-02-01", "2026-02-02"): ("LEFT AS TEXT", "2026-02-30"),
        ("5 Jan 2026", "March 3, 2026", ""): ("DATE", "to 2026-03-03"),
        ("2026-01-01 09:30", "2026-01-02", ""): ("TIMESTAMP",),
        ("", "", ""): ("all empty",),
    }
    lines = await described({f"column {number}": cells for number, cells in enumerate(cases)})
    for line, wanted in zip(lines.values(), cases.values(), strict=True):
        assert all(each in line for each in wanted), line


async def test_decimal_commas_in_a_column_of_text_put_other_commas_in_doubt():
    fee = ("1,200 €", "900 €")
    assert "LEFT AS TEXT" in (await described({"fee": fee, "kg": ("1,5", "n/a")}))["fee"]
    assert "total 2100;" in (await described({"fee": fee, "host": ("192.168.100.200", "10.0.0.1")}))["fee"]


async def test_decimal_commas_are_read_and_put_other_commas_in_doubt():
    lines = await described({"price": ("1.200,50 €", "3,5 €"), "weight": ("1,200", "2,500")})
    assert "total 1204;" in lines["price"] and "LEFT AS TEXT" in lines["weight"]


@pytest.mark.parametrize(
    ("name", "data", "wanted"),
    [
        ("a.xlsx", [1.006, 3.673, 12.288], "total 16.967;"),
        ("a.xlsx", [2e15, 1e15], "total 3000000000000000;"),
        ("a.xlsx", [2, 3], "BIGINT"),
        ("a.xlsx", ["1.006", "3.673"], "LEFT AS TEXT"),
        ("a.csv", "item,kg\nA,1.125\nB,2", "LEFT AS TEXT"),
        ("a.csv", "item,kg\nA,1.125\nB,0.250", "total 1.375;"),
        ("a.csv", "item;kg;size\nA;1,125;1,5\nB;2;3", "total 3.125;"),
        ("a.csv", "item;kg\nA;1,125\nB;2", "LEFT AS TEXT"),
        ("a.csv", 'item,kg,floors\nA,"1,200","1,2"\nB,900,3', "LEFT AS TEXT"),
        ("a.csv", "item;fee;kg\nA;1,200 €;1,5\nB;900 €;2", "LEFT AS TEXT"),
        ("a.csv", "item;fee;kg\nA;1,200;1,5\nB;(300);2", "LEFT AS TEXT"),
        ("a.csv", "item;fee;kg\nA;1,200 €;1,5\nB;0,5 €;2", "total 1.7;"),
        ("a.csv", "item;fee;kg\nA;$1,200;1.5\nB;$900;2", "total 2100;"),
        ("a.csv", 'item,fee\nA,"$1,200"\nB,$900', "total 2100;"),
        ("a.xlsx", [1.234, "1,5 €"], "LEFT AS TEXT"),
        ("a.csv", "item,code\nA,12345678901234567890\nB,2", "LEFT AS TEXT"),
    ],
)
async def test_a_stored_column_is_what_the_files_reader_found_it_to_be(name, data, wanted):
    if name == "a.xlsx":
        data = saved(workbook(S=[["item", "kg"], *(["A", each] for each in data)]))
    (source,), texts = for_storage(parse(name, data.encode() if name == "a.csv" else data).sources)
    (table,) = with_texts([Source.model_validate_json(source.model_dump_json())], texts)
    assert wanted in (await databases.profile(table)).text.split("\n")[2]


async def test_awkward_headers_and_cells_can_be_queried():
    awkward = await loaded(material(["cell", "Cell", "", 'a "b"', "order"], [1, 2, "x,\ny", 4, 5]))
    (found,) = await databases.run_queries([awkward], ["FROM s1"])
    assert found.result == 'cell: 1 | Cell_2: 2 | column3: x, y | a "b": 4 | order: 5'


async def test_a_table_with_no_rows_has_a_profile_and_a_broken_one_says_so():
    assert "0 rows" in (await databases.profile(material(["a", "b"]), sample=True)).text
    broken = await databases.profile(material(["a", "b"], [1, 2, 3]), sample=True)
    assert not broken.columns and "could not be loaded" in broken.text


async def test_a_result_is_exact_and_says_when_it_was_cut(table):
    queries = ["SELECT sum(price) AS spent FROM S1; -- all", "SELECT n FROM S1", "SELECT repeat('x', 200) FROM S1"]
    total, many, wide = await databases.run_queries([table], queries)
    assert (total.result, total.cut, total.computed, total.title) == ("spent: 30", False, True, "SQL: sheet")
    assert many.cut and many.result.count("\n") == 99 and "CUT" in many.remark
    assert wide.cut and len(wide.result) <= 1_000


async def test_a_result_is_titled_only_by_the_tables_that_its_query_read(table):
    queries = ["SELECT 79798 AS cost", "WITH S1 AS (SELECT 5) FROM S1", "SELECT 'FROM S1'"]
    assert all(each.result and each.title == "SQL" for each in await databases.run_queries([table], queries))


async def test_a_query_reaches_no_file_server_or_setting_and_changes_nothing(table, tmp_path, web):
    (tmp_path / "private.csv").write_text("word\nhidden\n")
    queries = [
        f"FROM read_csv('{tmp_path}/private.csv')",
        f"FROM glob('{tmp_path}/*')",
        f"FROM read_text('{web.add('page', 'hidden')}')",
        f"COPY S1 TO '{tmp_path}/out.csv'",
        "SET enable_external_access = true",
        "LOAD httpfs",
        "SELECT 1; DELETE FROM S1",
        "SELECT nothing FROM S1",
        "",
    ]
    *refused, count = await databases.run_queries([table], [*queries, "SELECT count(*) AS n FROM S1"])
    assert all(not each.result and each.remark.startswith("It failed") for each in refused)
    assert count.result == "n: 300" and not (tmp_path / "out.csv").exists()


async def test_an_endless_query_is_stopped_and_the_next_one_runs(table, monkeypatch):
    monkeypatch.setattr(sql, "QUERY_SECONDS", 1)
    queries = ["SELECT sum(hash(range)) FROM range(1000000000000)", "SELECT max(n) AS n FROM S1"]
    endless, plain = await databases.run_queries([table], queries)
    assert "took longer" in endless.remark and plain.result == "n: 299"


async def test_a_greedy_query_is_stopped_and_the_others_are_answered(table, monkeypatch):
    monkeypatch.setattr("engine.materials.database.MEMORY", 250 * 2**20)
    queries = ["SELECT max(n) AS n FROM S1", "SELECT repeat('x', 300000000 + n::INT) FROM S1 WHERE n < 2"]
    before, greedy, after = await databases.run_queries([table], [*queries, queries[0]])
    assert before.result == after.result == "n: 299" and "memory" in greedy.remark.lower()


async def test_a_table_that_cannot_be_loaded_fails_only_the_queries_that_name_it(table):
    broken = Table(replace(material(["a", "b"], [1, 2, 3]), id="S2"), table.columns)
    failed, plain = await databases.run_queries([table, broken], ["FROM S2", "SELECT max(n) AS n FROM S1"])
    assert failed.remark.startswith("It failed") and plain.result == "n: 299"


@pytest.mark.parametrize(
    "typed",
    [
        "Which?\n| plan | price |\n|:--|--:|\n| **A** | $1,200 |\n| B | 900 |\nThanks",
        "```\nplan | price\nA | $1,200\nB | 900\n```",
        "Which?\nplan\tprice\nA\t$1,200\nB\t900",
        "Which plan | or none?\n\nplan | price\n---|---\nA | $1,200\nB | 900",
    ],
)
def test_a_pasted_table_is_found(typed):
    assert [each.text for each in pasted_tables([typed])] == ['plan,price\nA,"$1,200"\nB,900\n']


@pytest.mark.parametrize(
    ("typed", "tables"),
    [
        ("Which?\nA\t100\nB\t200\nC\t300", ["column 1,column 2\nA,100\nB,200\nC,300\n"]),
        ("A | $100\nB | 200\nC | 300", ["column 1,column 2\nA,$100\nB,200\nC,300\n"]),
        ("A\t1\nB\t2\tx\nC\t3", ["column 1,column 2,column 3\nA,1,\nB,2,x\nC,3,\n"]),
        ("seats | 10\n--|--\nA | 1\nB | 2", ["seats,10\nA,1\nB,2\n"]),
        ("team\t2026\nA\t1\nB\t2", ["team,2026\nA,1\nB,2\n"]),
        ("team\tcost\nA\nB\t2\nC\nD\nE\tn/a\nF\t6\nThanks", ["team,cost\nA,\nB,2\nC,\nD,\nE,n/a\nF,6\n"]),
        ("team\tlead\nA\tAna\nB\nC\tCy", ["team,lead\nA,Ana\nB,\nC,Cy\n"]),
        ("a\tb\nA\t1\nB\t2\nLater\nc\td\nC\t3\nD\t4", ["a,b\nA,1\nB,2\n", "c,d\nC,3\nD,4\n"]),
        ("a\tb\nA\t1\nB\t2\nNot these:\nC\t3", ["a,b\nA,1\nB,2\n"]),
        ("\tone()\n\ttwo()\nelse\n\tthree()\n\tfour()", []),
    ],
)
def test_a_pasted_table_keeps_every_row_and_no_other(typed, tables):
    assert [each.text for each in pasted_tables([typed])] == tables


@pytest.mark.parametrize("typed", ["a | b", "ls | wc\nps | grep x\ncat f | sort", "\tone()\n\ttwo()\n\tthree()"])
def test_code_is_no_table(typed):
    assert pasted_tables([typed]) == []
