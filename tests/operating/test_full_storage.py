"""A Redis with no room on its disk, or in its memory."""

import asyncio
import json
import os
import re
import sys

import psutil
import pytest
from redis import Redis
from redis.exceptions import ConnectionError, ResponseError

import engine
from bot.local.user import local_actor
from jobs.service import Proposal
from jobs.storage import embedded
from jobs.storage.backup import Backup
from jobs.storage.connection import Connection
from jobs.storage.embedded import EmbeddedError, EmbeddedRedis
from jobs.storage.export_file import ExportedDebate, read_export
from jobs.storage.leases import LEASE_SECONDS
from jobs.storage.workspaces import WorkspaceStore
from tests.bot.test_mcp import connected
from tests.deployment import full_disk, full_memory, redis_with_a_disk_that_fills
from tests.released.restore import FORMAT_1
from tests.standins.loopback import free_port, until

QUESTION = "REST or GraphQL for our public API?"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only there can a running server's limits be set")


def servers_in(folder):
    found = psutil.process_iter(["name", "cwd"])
    return [each for each in found if each.info["cwd"] == str(folder) and "-server" in each.info["name"]]


@pytest.fixture
async def own_redis(tmp_path, monkeypatch):
    """A client of the embedded Redis that a deployment in this folder starts."""
    monkeypatch.setenv("PATH", f"{redis_with_a_disk_that_fills(tmp_path)}:{os.environ['PATH']}")
    connection = Connection(EmbeddedRedis(tmp_path / "data" / "redis").url)
    yield connection.redis
    await connection.close()


@pytest.mark.parametrize(("what", "full"), [pytest.param("disk", full_disk, marks=on_linux), ("memory", full_memory)])
async def test_people_are_refused_and_paid_replies_wait_for_room(own_redis, deploy, models, slack, what, full):
    moot = await deploy(slack, models, MOOT_METRICS_PORT=str(port := free_port()))
    await moot.serve()
    team = await slack.new_team()
    done = await team.ask("ana", QUESTION, mode="quick")
    ballot = await team.ballot(done)
    opening = models.hold(lambda call: call.round == 1)
    running = await team.ask("ana", QUESTION, mode="cross-model")
    await until(lambda: opening.hits == 2)

    async with full(own_redis):
        opening.gate.set()
        await (await team.debate("bo", "Tabs or spaces?")).told(f"out of {what}")
        await (await team.click("bo", ballot, "REST")).told("not saved")
        await (await team.moot("bo", "list")).told("REST or GraphQL")
        status, body = await moot.healthz()
        assert status == 503 and not body["redis"] and f"{what}_full" in body["problems"]
        metrics = await moot.metrics(port)
        assert metrics[f'moot_redis_full{{of="{what}"}}'] == 1 and "moot_workers" not in metrics
        exported = await moot.run("export")
        assert exported.code == 0 and exported.out.count('"kind":"debate"') == 2
        refused = await moot.run("run", QUESTION, "--json")
        assert refused.code == 1 and f"out of {what}" in refused.err
        assert len(servers_in(moot.folder / "data" / "redis")) == 1

    await team.sees(running, "What do we decide?")
    assert len(models.calls) == 6 + 13
    assert "problems" not in await moot.health()


async def test_an_mcp_client_is_told_that_redis_is_full(deploy, redis, models):
    async with connected(await deploy(models, REDIS_URL=redis.url)) as call, full_memory(redis.client):
        assert "out of memory" in (await call("debate", question=QUESTION))["error"]
    assert models.calls == []


async def test_a_debate_that_was_stored_just_before_redis_filled_is_not_called_unsaved(deploy, redis, models, slack):
    await (await deploy(slack, models, REDIS_URL=redis.url)).start()
    team = await slack.new_team()
    with Redis.from_url(redis.url) as plain:
        slack.fail_once(None, lambda post: plain.config_set("maxmemory", 1))  # as its message is posted
        request = await team.debate("ana", QUESTION, mode="quick")
        await request.told("Your debate is saved")
        plain.config_set("maxmemory", 0)
    await team.sees(team.cards()[0], "Verdict")
    assert len(team.cards()) == 1 and "not saved" not in request.text


async def test_a_worker_whose_lease_lapsed_while_redis_was_full_keeps_its_paid_replies(deploy, redis, models, slack):
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    await asyncio.gather(moot.start(), moot.worker())
    opening = models.hold(lambda call: call.round == 1)
    card = await (team := await slack.new_team()).ask("ana", QUESTION, mode="cross-model")
    await until(lambda: opening.hits == 2)
    async with full_memory(redis.client):
        opening.gate.set()
        await asyncio.sleep(LEASE_SECONDS + 1)
        await until(lambda: "Redis's memory is full" in moot.logs)
    await team.sees(card, "What do we decide?")
    assert len(models.calls) == 13


@on_linux
async def test_the_last_command_leaves_a_server_running_that_could_not_write_all_it_has(own_redis, tmp_path):
    server = EmbeddedRedis(tmp_path / "data" / "redis")
    (command := server.running()).__enter__()
    async with full_disk(own_redis):
        command.__exit__(None, None, None)
        assert await own_redis.get("the first write to fail") == "1"
    await until(lambda: _has_written(own_redis))
    with server.running():
        pass
    await until(lambda: not server.is_running)


async def _has_written(client):
    return (await client.info())["aof_last_write_status"] == "ok"


def test_a_server_that_has_lost_its_socket_gets_no_twin(tmp_path, monkeypatch):
    with (server := EmbeddedRedis(tmp_path)).running() as url:
        socket = url.removeprefix("unix://")
        os.rename(socket, f"{socket}.moved")
        try:
            with monkeypatch.context() as patch, pytest.raises(EmbeddedError, match="does not answer"):
                patch.setattr(embedded, "SILENT_SECONDS", 0.1)
                server.ensure()
            assert len(servers_in(tmp_path)) == 1
        finally:
            os.rename(f"{socket}.moved", socket)


async def test_at_maxmemory_debates_of_any_age_can_be_deleted(deploy, redis, models, slack):
    await FORMAT_1.restore_redis(redis.client)
    old = FORMAT_1.debates["slack-voting"]
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    overdue = (await moot.run("run", QUESTION, "--mode", "quick", "--vote", "0.1s", "--json")).json["id"]
    async with full_memory(redis.client):
        for arguments in ([overdue], [old["id"], "--workspace", old["workspace"]]):
            deleted = await moot.run("delete", *arguments)
            assert deleted.code == 0, deleted.err
            left = await redis.client.keys(f"moot:*{arguments[0]}*")
            assert {key.rpartition(":")[2] for key in left} <= {"meta", "posted"}  # until its posts are taken down
        assert "at maxmemory" in (await moot.run("doctor")).out


@pytest.mark.parametrize("key", ["log", "texts"])
async def test_an_export_that_lacks_an_evicted_key_fails_and_says_how_to_mend_it(deploy, redis, models, key):
    moot = await deploy(models, REDIS_URL=redis.url)
    (moot.folder / "notes.txt").write_text("Partners use Java.")
    asking = ("run", QUESTION, "--mode", "quick", "--file", "notes.txt", "--json")
    kept, evicted = [(await moot.run(*asking)).json["id"] for _ in range(2)]
    await redis.client.delete(f"moot:local:debate:{evicted}:{key}")
    exported = await moot.run("export")
    assert exported.code == 1 and kept in exported.out and json.loads(exported.out.splitlines()[-1]) == {"kind": "end"}
    assert (await moot.run(*re.search(r"`moot (.*)`", exported.err)[1].split())).code == 0
    assert (await moot.run("export")).code == 0


@pytest.mark.parametrize("evicted", ["moot:workspaces", "moot:slack:T1:all"])
async def test_an_export_has_the_debates_whose_list_was_evicted(runtime, begin, evicted):
    ids = {(await begin()).id for _ in range(3)}
    await runtime.redis.delete(evicted)
    faults = []
    lines = [line async for line in Backup(runtime.connection, {}).export(faults.append)]
    assert ["3 debates of slack:T1 are missing" in str(each) for each in faults] == [True] * evicted.endswith("all")
    assert {each.debate.id for each in read_export(lines) if isinstance(each, ExportedDebate)} == ids


async def test_an_import_stops_at_maxmemory(runtime, begin, deploy):
    debate, backup = await begin(), Backup(runtime.connection, {})
    lines = [line async for line in backup.export(pytest.fail)]
    _, exported = read_export(lines)
    moot = await deploy(REDIS_URL=runtime.connection.url)
    (moot.folder / "all.jsonl").write_text("\n".join(lines))
    await runtime.delete(debate.workspace, debate.id)
    async with full_memory(runtime.redis):
        with pytest.raises(ResponseError, match="maxmemory"):
            await backup.restore([exported])
        stopped = await moot.run("import", "all.jsonl")
        assert stopped.code == 1 and "run it again" in stopped.err and "out of memory" in stopped.err
    assert "Debates imported: 1." in (await moot.run("import", "all.jsonl")).out


async def test_a_paid_reply_outwaits_redis_in_a_process_whose_other_commands_do_not(runtime, redis):
    impatient = Connection(redis.url, patience=0)
    await impatient.redis.ping()
    await redis.kill()
    waiting = asyncio.create_task(impatient.patient_script("pace", ["paused"], -1, 60, 0, 1))
    with pytest.raises(ConnectionError):
        await impatient.script("read", ["anything"])
    await redis.start()
    await waiting
    assert await runtime.redis.exists("paused")
    await impatient.close()


async def test_a_confirmed_debate_is_not_called_unsaved_for_a_draft_that_stays(service, monkeypatch):
    async def refuse(*_):
        raise ResponseError("MISCONF Errors writing to the AOF file")

    service.speakers.use_models([engine.model("openai:gpt", base_url="http://127.0.0.1:1")])
    draft = await service.drafts.save(local_actor(), Proposal(question=QUESTION), None)
    monkeypatch.setattr(WorkspaceStore, "drop_draft", refuse)
    assert (await service.drafts.confirm(local_actor(), draft.id, None)).question == QUESTION


@on_linux
async def test_an_export_that_cannot_be_written_fails_and_leaves_no_file(deploy, redis, models):
    moot = await deploy(models, REDIS_URL=redis.url)
    await moot.run("run", QUESTION, "--mode", "quick", "--json")
    for line in ('ulimit -f 4; exec "$0" -B -m bot export cut.jsonl', 'exec "$0" -m bot export > /dev/full'):
        process = await moot.spawn("-c", line, sys.executable, command=["sh"])
        assert await process.wait() == 1 and "Traceback" not in process.log.read_text()
    assert not (moot.folder / "cut.jsonl").exists()
