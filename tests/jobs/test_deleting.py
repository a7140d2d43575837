import time

import pytest
from redis.exceptions import ConnectionError

from engine.record import events as ev
from engine.record.erasure.reach import Erasure
from engine.record.options import DAY, Person
from engine.text.words import Refusal
from jobs.delivery.publisher import Blocked, Throttled, Uncertain
from jobs.service import Actor, Attachment, Proposal
from jobs.storage import deletion, duties, keys, rewrites
from jobs.storage.duties import LeaseLost
from jobs.worker.erasure import erase
from jobs.worker.tasks import perform
from tests.jobs.test_delivery import Chat

OPERATOR = Actor("slack:T1", Person(id="root"), "C1", operator=True)
LINE = keys.of_workspace("slack:T1", "line")


async def test_a_delete_that_dies_halfway_changes_nothing(runtime, service, begin, traces, monkeypatch):
    debate = await begin(deadline=time.time() + DAY)
    before = await traces(debate)

    async def die(*_):
        raise ConnectionError

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(rewrites, "run", die)
        await service.erasure.delete(OPERATOR, debate.id)
    await service.votes.cast(OPERATOR, debate, "decision", "0")
    assert sorted(await traces(debate)) == sorted(before)

    await service.erasure.delete(OPERATOR, debate.id)
    assert await traces(debate) == []


async def test_an_event_that_comes_in_during_a_delete_goes_with_it(runtime, service, begin, traces, monkeypatch):
    debate = await begin(deadline=time.time() + DAY)
    await service.votes.close(OPERATOR, debate)
    listing = deletion.commands

    async def overtaken(*arguments, **more):
        commands = await listing(*arguments, **more)
        await runtime.store.append(debate, ev.Settled(key="once", by=OPERATOR.person, sentence="Zebras win."))
        return commands

    monkeypatch.setattr(deletion, "commands", overtaken)
    await service.erasure.delete(OPERATOR, debate.id)
    assert await traces(debate) == []


async def test_a_debate_deleted_as_it_starts_takes_no_place_in_line(runtime, service, begin, traces):
    debate = await begin()
    await service.erasure.delete(OPERATOR, debate.id)
    with pytest.raises(LeaseLost):
        await runtime.line(debate.workspace).join(debate.id)
    assert await traces(debate) == []


@pytest.mark.usefixtures("takes_any_debate")
async def test_the_next_in_line_moves_up_after_a_delete(runtime, service, begin):
    runtime.policy.debates_at_once = 1
    first, second = await begin(), await begin()
    assert await runtime.line(first.workspace).join(first.id)
    await perform(runtime, *duties.duty(second, "run"))
    assert await runtime.redis.llen("rq:queue:moot") == 0

    await service.erasure.delete(OPERATOR, first.id)
    assert await runtime.redis.zrange(LINE, 0, -1) == [second.id]
    assert await runtime.redis.llen("rq:queue:moot") == 1


@pytest.mark.usefixtures("takes_any_debate")
async def test_a_place_held_by_a_debate_that_is_gone_is_freed(runtime, begin):
    runtime.policy.debates_at_once = 1
    await runtime.redis.zadd(LINE, {"gone": 1, "gone2": 2})
    await runtime.redis.hset(keys.of_debate("slack:T1", "gone", "meta"), "marks:run", 1)
    debate = await begin()
    await perform(runtime, *duties.duty(debate, "run"))
    assert debate.phase == "failed"  # it had its turn, on a worker with no models
    assert await runtime.redis.keys("*gone*") == []
    assert await runtime.redis.zcard(LINE) == 0


async def test_a_confirmed_draft_leaves_nothing_behind(runtime, service, chamber):
    async def download(workspace, attachment):
        return b"Ana earns 90,000."

    async def stored_drafts():
        return await runtime.redis.keys("moot:*:draft:*")

    runtime.roster.models = [chamber.speaker("openai:gpt-test")]
    asker = Actor(keys.LOCAL, Person(id="ana"))
    proposal = Proposal(question="Raise or bonus?", attachments=[Attachment(name="pay.txt", size=17, url="")])
    draft = await service.drafts.save(asker, proposal, download)
    assert len(await stored_drafts()) == 2
    debate = await service.drafts.confirm(asker, draft.id, None)
    assert [source.title for source in debate.sources] == ["pay.txt"]
    assert await stored_drafts() == []


@pytest.mark.parametrize("overtaken_by", ["deletion", "withdrawal"])
async def test_a_post_that_an_erasure_overtook_is_tried_until_it_is_gone(runtime, service, begin, overtaken_by):
    failures = [Throttled(60), Uncertain(), Blocked("blocked.token")]
    removed = []

    async def remove(place, message):
        if failures:
            raise failures.pop(0)
        removed.append((place.channel, message))

    runtime.publishers["slack"] = chat = Chat()
    chat.remove = remove
    runtime.stopping.set()  # so that each try is made here
    shown = await begin()
    await runtime.store.append(shown, ev.PersonSpoke(key="said", by=OPERATOR.person, text="Ana earns 90,000."))
    if overtaken_by == "deletion":
        await service.erasure.delete(OPERATOR, shown.id)
    else:
        await erase(runtime, shown, Erasure(said=["said"]))
    before = set(await runtime.redis.keys("moot:*:debate:*"))

    await service.erasure.note_post([shown], "C2", "export")
    due = keys.due("moot-slack")
    (owed,) = [each for each in await runtime.redis.zrange(due, 0, -1) if shown.id not in each]
    for _ in range(4):
        assert removed == [] and await runtime.redis.zscore(due, owed) is not None
        await perform(runtime, "moot-slack", *owed.split("|"))
    assert removed == [("C2", "export")] and await runtime.redis.zscore(due, owed) is None
    assert set(await runtime.redis.keys("moot:*:debate:*")) == before


async def test_a_debate_cannot_be_opened_again_until_its_posts_are_down_and_is_told_so(runtime, service, begin):
    debate = await begin(deadline=time.time() + DAY)
    await runtime.redis.hset(keys.of_debate(debate.workspace, debate.id, "posted"), "card/0", '{"id": "m1"}')
    await service.erasure.delete(OPERATOR, debate.id)
    with pytest.raises(Refusal, match="still being removed"):
        await runtime.store.create(debate.opened)

    await runtime.delete(debate.workspace, debate.id)  # as the worker does when they are down
    assert (await runtime.store.create(debate.opened)).phase == "open"
