"""What Moot leaves on disk."""

import asyncio
import os
import stat
import sys
from contextlib import suppress

import psutil
import pytest

from engine.speakers.assistant import Assistant, AssistantSpeaker
from engine.speakers.base import Request
from tests.standins.loopback import until

LOOK_UP = """
import asyncio
from engine.materials import sql
from engine.materials.database import Database, Table
from engine.record.sources import Material
from engine.record.tool_results import Column
table = Table(Material("pay", "file", "name,salary\\nAna,90000\\n", id="S1", table=True), [Column(name="name")])
asyncio.run(sql.run_query(Database(), [table], "SELECT sum(hash(range)) FROM S1, range(1000000000000)", 1000))
"""
ASSISTANTS_TURN = """
import asyncio
from engine.speakers.assistant import Assistant, AssistantSpeaker
from engine.speakers.base import Request
speaker = AssistantSpeaker("slow", Assistant(command=["tail", "-f", "{prompt_file}"]))
asyncio.run(speaker.speak(Request("", ("Ana earns 90000.",), {}, "Prose")))
"""


@pytest.mark.parametrize("work", [LOOK_UP, ASSISTANTS_TURN], ids=["look-up", "assistant"])
async def test_a_killed_process_leaves_no_file_in_the_temporary_folder(tmp_path, work):
    worker = await asyncio.create_subprocess_exec(
        sys.executable, "-c", work, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    try:
        children = await until(psutil.Process(worker.pid).children)
    finally:
        worker.kill()
        await worker.wait()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


async def test_an_assistant_can_read_its_prompt_from_a_path():
    speaker = AssistantSpeaker("cat", Assistant(command=["cat", "{prompt_file}", "-"]))
    assert (await speaker.speak(Request("", ("REST or GraphQL?",), {}, "Prose"))).text == "REST or GraphQL?"


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def readable_by_others(folder):
    return [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]


async def test_transcripts_and_exports_are_private_to_their_user(usual_umask, deploy, models, tmp_path):
    moot = await deploy(models, config=f'obsidian_vault = "{tmp_path / "vault"}"')
    archive, vault, out = tmp_path / "data" / "archive", tmp_path / "vault" / "Moot", tmp_path / "out"
    archive.mkdir(parents=True)  # as an earlier release left it
    ran = await moot.run("run", "REST or GraphQL?", "--mode", "roundtable", "--rounds", "1", "--json", "--out", out)
    await moot.run("show", ran.json["id"], "--format", "html", "--out", out / "report.html")
    assert [len(list(folder.iterdir())) for folder in (archive, vault, out)] == [2, 2, 2]
    assert [readable_by_others(folder) for folder in (archive, vault, out)] == [[], [], []]
