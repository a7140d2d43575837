"""What large files add to the time before the first call, against a library that only loads and summarises them.

Each baseline is a process of its own. Memory is the peak resident size of `moot run` with its children, without Redis.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from statistics import median

import duckdb
import psutil

from engine.materials import sql
from engine.materials.database import Database, Table
from engine.record.sources import Material
from tests.bench import ledger
from tests.bench.neighbours import long_pdf, to_first_call
from tests.bench.rig import QUESTION, Figure, rig
from tests.deployment import Deployment, RedisServer
from tests.files import saved, workbook
from tests.standins.models import Models

ROWS = 1_000_000
QUERY = "SELECT region, sum(amount) FROM S1 GROUP BY 1"
LEEWAY = 50  # milliseconds
BASELINES = {
    ".csv": "import duckdb; duckdb.execute(f\"CREATE TABLE t AS FROM '{path}'; SUMMARIZE t\").fetchall()",
    ".xlsx": """
from python_calamine import CalamineWorkbook
_, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
print([(len(set(column)), min(column), max(column)) for column in zip(*rows)])""",
    ".pdf": "import pypdfium2; [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]",
}


async def peak_of(process):
    """Waits for the process to end. Returns the most MiB that it held with its children."""
    most = 0
    family = []
    for look in count():
        with suppress(psutil.NoSuchProcess):
            if look % 10 == 0:  # looking for children takes long
                root = psutil.Process(process.pid)
                family = [root, *root.children()]
            most = max(most, sum(each.memory_info().rss for each in family if each.is_running()))
        if process.returncode is not None:
            break
        await asyncio.sleep(0.02)
    assert process.returncode == 0
    return most / 2**20


async def baseline(path):
    began = time.time()
    code = f"path = {str(path)!r}\n{BASELINES[path.suffix]}"
    peak = await peak_of(await asyncio.create_subprocess_exec(sys.executable, "-c", code, stdout=-3))
    return time.time() - began, peak


async def in_the_terminal(path=None):
    """Seconds to the first call that reads the file, and the peak of memory."""
    with tempfile.TemporaryDirectory() as name:
        async with Models() as models, RedisServer(name) as redis:
            async with Deployment(Path(name), models, REDIS_URL=redis.url) as moot:
                began = time.time()
                files = ["--file", path] if path else []
                peak = await peak_of(await moot.spawn("run", QUESTION, "--mode", "quick", "--json", *files))
            call, *_ = [each for each in models.calls if not path or path.name in each.prompt]
            assert "could not be" not in call.prompt
            return call.at - began, peak


async def added_by(path, what, target):
    (alone, _), (seconds, peak), (bare, bare_peak) = [
        await in_the_terminal(),
        await in_the_terminal(path),
        await baseline(path),
    ]
    yield Figure(f"{what}, added before the first call, terminal", seconds - alone, bare, "s", at_most=target)
    if path.suffix == ".csv":
        yield Figure("Its peak memory", peak, bare_peak, "MiB", at_most=2.5)
    if path.suffix != ".pdf":
        async with rig(0) as bench:
            await to_first_call(bench, {})  # the first debate of a worker imports much
            added = await to_first_call(bench, {path.name: path.read_bytes()}) - await to_first_call(bench, {})
        yield Figure("The same in Slack", added, bare, "s", at_most=target)


async def later_query(path):
    source = Material(path.name, "file", path.read_text(), id="S1", table=True)
    pairs = []
    with closing(Database()) as database, duckdb.connect() as bare:
        table = Table(source, (await sql.profile(database, source, sample=True)).columns)
        bare.execute(f"CREATE TABLE S1 AS FROM '{path}'")
        for _ in range(9):
            began = time.time()
            assert "North" in (await sql.run_query(database, [table], QUERY, 1_000)).result
            between = time.time()
            bare.execute(QUERY).fetchall()
            pairs.append((1e3 * (between - began), 1e3 * (time.time() - between)))
    own, alone = map(median, zip(*pairs, strict=True))
    return Figure("A later query on it, within 50 ms", own, alone, "ms", at_most=round(1 + LEEWAY / alone, 1))


async def measure():
    with tempfile.TemporaryDirectory() as name:
        csv, xlsx, pdf, sheets = (Path(name, each) for each in ("a.csv", "a.xlsx", "a.pdf", "sheets.xlsx"))
        csv.write_bytes(ledger.as_csv(ROWS))
        async for figure in added_by(csv, "A million rows of CSV", 2):
            yield figure
        yield await later_query(csv)
        xlsx.write_bytes(ledger.as_xlsx(ROWS))
        async for figure in added_by(xlsx, "A million rows of XLSX", 1.5):
            yield figure
        pdf.write_bytes(long_pdf(300))
        async for figure in added_by(pdf, "A PDF of 300 pages", 2):
            yield figure
        sheets.write_bytes(saved(workbook(**{f"S{n}": list(ledger.orders(n % 5 + 2)) for n in range(51)})))
        (seconds, _), (alone, _) = await in_the_terminal(sheets), await in_the_terminal()
        yield Figure("51 tiny sheets, to the first call, against no file", seconds, alone, "s", at_most=2)
