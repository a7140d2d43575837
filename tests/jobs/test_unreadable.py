"""One bad debate harms only itself."""

import json
import time

import pytest

from bot.views.lists import debate_list
from bot.views.words import Wording
from engine.record import events as ev
from engine.record.options import DAY, Person
from engine.text.words import Refusal
from jobs.service import Actor, Unreadable
from jobs.storage import duties, keys
from jobs.storage.export_file import read_export
from jobs.storage.store import Store
from jobs.worker import tasks
from jobs.worker.erasure import delete_expired

ASKER = Actor("slack:T1", Person(id="you"), "C1")
COLLEAGUE = Actor("slack:T1", Person(id="bo"), "C1")
ADMIN = Actor("slack:T1", Person(id="admin"), "C1")
OUTSIDER = Actor("slack:T1", Person(id="cy"), "C2")
SPOILS = {  # the position of an event, and what takes its place
    "cut off": (-1, '{"type":"ruled","verd'),
    "not text": (-1, b"\xff\xfe"),
    "invalid": (-1, '{"type":"ruled","verdict":null}'),
    "no question": (0, "[]"),
    "newer event": (-1, '{"type":"from_the_future"}'),
}


@pytest.fixture
def spoil(runtime):
    async def spoil(debate, how):
        await runtime.redis.lset(keys.of_debate(debate.workspace, debate.id, "log"), *SPOILS[how])
        runtime.store = Store(runtime.connection)  # as a process that has not read it yet

    return spoil


@pytest.mark.parametrize("how", SPOILS)
async def test_lists_and_search_go_on_past_it_and_name_it_in_its_channel(service, begin, spoil, how):
    good, bad = [await begin(deadline=time.time() + DAY) for _ in range(2)]
    await spoil(bad, how)
    debates = service.debates

    for found in (
        await debates.newest(COLLEAGUE, "all"),
        await debates.awaiting_vote(COLLEAGUE),
        await service.decisions.search(COLLEAGUE, "graphql"),
    ):
        listed, note = debate_list(Wording(), found)
        assert good.id in listed.text
        assert bad.id in note.text
        assert ("newer Moot" if how == "newer event" else "damaged") in note.text
    assert (await debates.similar(good.opened)).id == good.id

    assert (await service.decisions.search(OUTSIDER, "graphql")).unreadable == []
    with pytest.raises(Refusal, match="There is no debate"):
        await debates.find(OUTSIDER, bad.id)
    with pytest.raises(Unreadable, match=bad.id):
        await debates.find(COLLEAGUE, bad.id)


async def test_retention_goes_on_past_it(runtime, begin, spoil, traces, caplog):
    bad, old = await begin(at=1), await begin(at=2)
    await runtime.store.append(old, ev.Cancelled(by=ASKER.person))
    await spoil(bad, "cut off")
    runtime.policy.retention_days = 30
    await delete_expired(runtime)
    assert await traces(old) == []
    assert bad.id in caplog.text


@pytest.mark.parametrize("how", SPOILS)
async def test_its_asker_or_else_an_admin_deletes_it_without_a_trace(runtime, service, begin, spoil, traces, how):
    runtime.policy.admins = ["admin"]
    bad = await begin(deadline=time.time() + DAY)
    await spoil(bad, how)
    refused, allowed = (ASKER, ADMIN) if how == "no question" else (COLLEAGUE, ASKER)

    with pytest.raises(Refusal, match="Only"):
        await service.erasure.delete(refused, bad.id)
    await service.erasure.delete(allowed, (await service.erasure.find_deletable(allowed, bad.id)).id)
    assert await traces(bad) == []


@pytest.mark.parametrize("purpose", ["run", "deliver", "timer"])
async def test_the_duties_of_a_damaged_debate_are_dropped(runtime, begin, spoil, purpose):
    bad = await begin(deadline=time.time() + DAY)
    await runtime.line(bad.workspace).join(bad.id)
    await spoil(bad, "cut off")
    await tasks.perform(runtime, *(duty := duties.duty(bad, purpose)))
    assert await runtime.redis.zscore(keys.due(duty.queue), duty.member) is None
    assert await runtime.redis.zcard(keys.of_workspace(bad.workspace, "line")) == (purpose != "run")


async def test_a_newer_debates_duty_waits_for_a_newer_worker_but_not_for_ever(runtime, begin, spoil, monkeypatch):
    newer = await begin()
    duty = duties.duty(newer, "run")
    await spoil(newer, "newer event")
    await tasks.perform(runtime, *duty)
    assert await runtime.redis.zscore(keys.due(duty.queue), duty.member) > time.time()

    monkeypatch.setattr(tasks, "UPGRADE_SECONDS", 0)
    await tasks.perform(runtime, *duty)
    assert await runtime.redis.zscore(keys.due(duty.queue), duty.member) is None


async def test_export_keeps_it_and_import_takes_the_rest_as_written(deploy, redis, begin, spoil):
    cut, invalid, good = [await begin(deadline=time.time() + DAY) for _ in range(3)]
    await spoil(cut, "cut off")
    await spoil(invalid, "invalid")
    log = keys.of_debate(good.workspace, good.id, "log")
    written = json.loads(await redis.client.lindex(log, -1)) | {"field_from_elsewhere": "결제"}
    await redis.client.lset(log, -1, json.dumps(written, sort_keys=True))
    moot = await deploy(REDIS_URL=redis.url)

    exported = await moot.run("export")
    journals = [line["events"] for line in map(json.loads, exported.out.splitlines()) if "events" in line]
    assert exported.code == 0 and cut.id in exported.err and invalid.id in exported.err
    assert [journal[-1] for journal in journals] == [SPOILS["cut off"][1], json.loads(SPOILS["invalid"][1]), written]

    await redis.client.flushall()
    imported = await moot.run("import", "-", typed=exported.out)
    assert imported.code == 1 and "Debates imported: 1." in imported.out
    assert cut.id in imported.err and invalid.id in imported.err
    assert json.loads(await redis.client.lindex(log, -1)) == written
    reread = await redis.store.load(good.workspace, good.id)
    await redis.store.append(reread, ev.VoteClosed())
    assert reread.phase == "decided"


@pytest.mark.parametrize("moment", ["Infinity", "NaN", "1e300", "-1"])
async def test_a_debate_with_a_time_that_is_no_date_is_not_imported(service, begin, runtime, moment):
    debate = await begin()
    lines = [line async for line in service.backup.export(print)]
    await runtime.delete(debate.workspace, debate.id)
    spoilt = [line.replace(f'"at":{debate.opened.at}', f'"at":{moment}') for line in lines]
    restored = await service.backup.restore(read_export(spoilt))
    assert (restored.added, [each.id for each in restored.unreadable]) == (0, [debate.id])
