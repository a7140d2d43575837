"""A debate's database lasts as long as its run, and heavy work is shared fairly."""

import asyncio
import sys
import threading
from contextlib import closing, suppress

import psutil
import pytest

from engine.materials import database, sql
from engine.materials.database import Database, Table
from engine.materials.places import Party, Places, working_for
from engine.record.sources import Material
from tests.standins.loopback import until

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000)"
PAY = Material("pay", "file", "name,salary\nAna,90000\n", id="S1", table=True)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def process_of(held):
    return psutil.Process(held._child._process.pid)


async def loaded(held):
    return Table(PAY, (await sql.profile(held, PAY, sample=False)).columns)


async def test_a_table_stays_loaded_for_its_own_debate_alone():
    with closing(Database()) as own, closing(Database()) as other:
        await loaded(own)
        query = "SELECT salary FROM S1"
        assert (await sql.run_query(own, [], query, 100)).result == "salary: 90000"
        assert "does not exist" in (await sql.run_query(other, [], query, 100)).remark
        process = process_of(own)
    await until(lambda: not is_running(process))


async def test_past_the_limit_a_database_is_closed_and_loads_its_table_again(monkeypatch):
    with closing(Database()) as first, closing(Database()) as second:
        table = await loaded(first)
        process = process_of(first)
        monkeypatch.setattr(database, "IDLE_MEMORY", 1.5 * process.memory_info().rss)
        await loaded(second)
        await until(lambda: not is_running(process))
        assert (await sql.run_query(first, [table], "SELECT salary FROM S1", 100)).result == "salary: 90000"


async def test_a_cancelled_query_ends_its_process():
    held = Database()
    await loaded(held)
    process = process_of(held)
    query = asyncio.create_task(sql.run_query(held, [], ENDLESS, 100))
    await asyncio.sleep(0)
    query.cancel()
    await until(lambda: not is_running(process))


async def test_a_busy_database_ends_with_its_worker():
    code = f"""
import asyncio
from engine.materials import database, sql
sql.QUERY_SECONDS = 100
asyncio.run(sql.run_query(database.Database(), [], "{ENDLESS}", 100))
"""
    worker = await asyncio.create_subprocess_exec(sys.executable, "-c", code)
    try:
        (child,) = await until(psutil.Process(worker.pid).children)
        await until(lambda: sum(child.cpu_times()[:2]) > 0.5)
    finally:
        worker.kill()
        await worker.wait()
    await until(lambda: not is_running(child))


@pytest.mark.parametrize("newcomer", [Party("other", "bo"), Party("busy", "bo")])
async def test_a_newcomer_does_not_wait_behind_another_partys_jobs(newcomer):
    places = Places(6)
    done = threading.Event()
    working_for.set(Party("busy", "ana"))
    many = [places.submit(done.wait) for _ in range(20)]
    working_for.set(newcomer)
    try:
        assert await asyncio.wait_for(asyncio.wrap_future(places.submit(lambda: "served")), 30) == "served"
        assert sum(job.running() for job in many) == 2
    finally:
        done.set()
    assert all(await asyncio.gather(*map(asyncio.wrap_future, many)))


@pytest.mark.parametrize("is_cut_short", [False, True], ids=["ended", "cancelled, as an erasure does"])
async def test_a_database_ends_with_its_debates_run(chamber, models, is_cut_short):
    before = set(psutil.Process().children())
    held = models.hold(lambda call: True)
    run = asyncio.create_task(chamber.hold("quick", tables=[PAY.text]))
    await until(lambda: models.calls)
    (process,) = set(psutil.Process().children()) - before
    if is_cut_short:
        run.cancel()
    held.gate.set()
    await asyncio.wait([run])
    await until(lambda: not is_running(process))
