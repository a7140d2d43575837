"""The tools that compute, in their real child processes."""

import asyncio
import re
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from engine.materials import sql
from engine.materials.database import Database, Table
from engine.record.sources import Material
from engine.tools import python
from engine.tools.python import PYTHON, Code
from engine.tools.sql import SQL, Query
from tests import databases


class Floor:
    """As much of a floor as these tools use."""

    result_room = 1_000

    def __init__(self, *tables):
        self.transcript = SimpleNamespace(tables={table.source.id: table for table in tables})
        self.database = Database()


@pytest.fixture(scope="module")
async def floor():
    rows = "".join(f"{number},$0.10,2026-01-31\n" for number in range(300))
    source = Material("sheet", "file", f"n,price,day\n{rows}", id="S1", table=True)
    floor = Floor(Table(source, (await databases.profile(source)).columns))
    yield floor
    floor.database.close()


async def ran(code, floor=None):
    if floor:
        return await PYTHON.run(floor, Code(code=code))
    with closing((floor := Floor()).database):
        return await ran(code, floor)


async def failure(code, floor=None):
    found = await ran(code, floor)
    assert not found.result and found.query == code
    return found.remark


def test_sql_is_offered_with_a_table_and_python_always(floor):
    assert SQL.is_offered(floor) and not SQL.is_offered(Floor()) and PYTHON.is_offered(Floor())


def test_importing_the_tools_loads_neither_the_interpreter_nor_the_database():
    code = "import sys, engine.tools.python, engine.tools.sql; print({'pydantic_monty', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


async def test_queries_that_come_together_each_get_their_own_result(floor):
    queries = ["SELECT max(n) AS n FROM S1", "SELECT 1", "SELECT nothing FROM S1", "SELECT 6 * 7 AS n"]
    calls = [asyncio.create_task(SQL.run(floor, Query(query=query))) for query in queries]
    await asyncio.sleep(0)
    calls.pop(1).cancel()
    most, wrong, constant = await asyncio.gather(*calls)
    assert (most.result, most.title, most.computed) == ("n: 299", "SQL: sheet", True)
    assert "nothing" in wrong.remark and not wrong.result
    assert constant.result == "n: 42"


async def test_the_result_is_what_was_printed_and_then_the_last_expression():
    found = await ran("cost = 1200 * 36\nprint(f'Plan A: ${cost:,}')\ncost / 2")
    assert (found.result, found.title) == ("Plan A: $43,200\n21600.0", "Python")
    assert found.computed and not found.cut and not found.remark


async def test_a_mistake_is_named_so_that_it_can_be_mended():
    assert re.search(r"line 2.*ZeroDivisionError", await failure("x = 0\nprint(1 / x)"), re.DOTALL)
    assert "SyntaxError" in await failure("print(1")
    assert "printed nothing" in await failure("x = 1")


async def test_the_description_is_true_of_the_modules_and_the_syntax():
    text = PYTHON.description.text
    present = re.split(", | and ", re.sub(r" \(.*?\)", "", re.search(r"You can import (.*?), and nothing", text)[1]))
    absent = ["numpy", "pandas", "scipy", "fractions", "heapq", "operator"]
    attempts = [f"try:\n import {name}\n print('{name}')\nexcept ImportError:\n pass" for name in present + absent]
    assert (await ran("\n".join(attempts))).result.split() == present
    assert "yield" in await failure("def f():\n yield 1") and "del" in await failure("x = [1]\ndel x[0]")
    draws = [(await ran("import random\nrandom.random()")).result for _ in range(2)]
    assert draws[0] == draws[1] != ""


async def test_code_gets_every_row_of_a_query_as_plain_values(floor):
    code = """
rows = sql("SELECT *, 1.5 AS rate, NULL AS gap, [0.5] AS parts FROM S1")
print(len(rows), round(sum(row["price"] * row["rate"] for row in rows), 2))
print(rows[7]["n"], rows[7]["day"].month, rows[7]["gap"], rows[7]["parts"])
"""
    found = await ran(code, floor)
    assert (found.result, found.title) == ("300 45.0\n7 1 None [0.5]", "Python: sheet")


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("sql('FROM range(100001)')", "more than 100,000 rows"),
        ("sql('SELECT 1 AS a, 2 AS a')", "same name"),
        ("sql('SELECT nothing FROM S1')", "nothing"),
        ("sql('DELETE FROM S1')", "Only one SELECT"),
        ("while True:\n sql('SELECT 1')", "only 100 times"),
    ],
)
async def test_a_query_that_cannot_be_answered_whole_is_an_error(floor, code, why):
    assert why in (await failure(code, floor)).partition("Error: ")[2]


async def test_a_programs_queries_share_one_limit_of_time(monkeypatch):
    monkeypatch.setattr(sql, "QUERY_SECONDS", 0.3)
    endless = "try:\n sql('SELECT sum(hash(range)) FROM range(1000000000000)')\nexcept ValueError:\n sql('SELECT 1')"
    assert "seconds in all" in await failure(endless)


async def test_code_reaches_no_file_socket_or_environment(tmp_path, web, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # one of the few that the child inherits
    (tmp_path / "private").write_text("hidden")
    page = web.add("page", "hidden")
    attempts = [
        f"open('{tmp_path}/private').read()",
        f"open('{tmp_path}/new', 'w').write('x')",
        f"pathlib.Path('{tmp_path}/private').read_text()",
        f"os.listdir('{tmp_path}')",
        "os.environ['HOME']",
        "os.getenv('HOME')",
        "os.system('true')",
        "import socket",
        "import subprocess",
        f"import urllib.request; urllib.request.urlopen('{page}')",
        "sql.__globals__",
        f"""sql("FROM read_text('{tmp_path}/private')")""",
        f"""sql("FROM read_text('{page}')")""",
        """sql("SELECT getenv('HOME')")""",
    ]
    tried = [f"try:\n {each}\n print('reached')\nexcept Exception:\n print('refused')" for each in attempts]
    found = await ran("\n".join(["import os, pathlib", *tried]))
    assert found.result.split() == ["refused"] * len(attempts)
    assert [path.name for path in tmp_path.iterdir()] == ["private"] and not web.visits


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("while True:\n try:\n  pass\n except BaseException:\n  pass", "TimeoutError|timed out|killed"),
        ("'x' * 10**10", "MemoryError"),
        ("10**10**10", "MemoryError"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("x = []\nfor _ in range(5000): x = [x]\nx", "RecursionError"),
        ("while True: print('x' * 100_000)", "MemoryError"),
        ("raise ValueError('x' * 10**6)", "ValueError"),
        ("x = ['x' * 10**6]\nfor _ in range(30): x = [x, x]\nx", "too much memory"),  # small until it is written out
    ],
)
async def test_runaway_code_costs_only_its_own_call(code, why, monkeypatch):
    if "Timeout" in why:
        monkeypatch.setattr(python, "SECONDS", 0.5)
    monkeypatch.setattr("engine.materials.database.MEMORY", 150 * 2**20)
    remark = await failure(code)
    assert re.search(why, remark) and len(remark) < 1_000
    monkeypatch.undo()
    assert (await ran("6 * 7")).result == "42"


async def test_long_output_is_cut_between_figures_and_says_so():
    for code in ["for _ in range(999): print(123456)", "print(*[123456] * 999)"]:
        found = await ran(code)
        assert found.cut and "CUT" in found.remark and len(found.result) <= 1_000
        assert set(found.result.split()) == {"123456"}
