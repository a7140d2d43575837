"""An export alone gives no anonymous voter away, and an import still knows each one's vote."""

import json
import re
import time

import pytest

from bot.views.thread import story
from engine.record import ballots
from engine.record.options import DAY, Person
from jobs.service import Actor
from jobs.storage.export_file import read_export
from jobs.storage.store import Store

ANA, BO, CY = (Actor("slack:T1", Person(id=name, name=name), "C1", admin=True) for name in ("ana", "bo", "cy"))


@pytest.fixture
async def voted(runtime, service, begin):
    runtime.secrets["slack"] = "xoxb-ours"
    debate = await begin(time.time() + DAY, anonymous=True, voters=[ANA.person, BO.person, CY.person])
    for actor, choice in ((BO, "1"), (ANA, "1"), (BO, "0"), (CY, "0")):
        await service.votes.cast(actor, debate, "decision", choice)
    return debate


async def restored(runtime, service, debate, secret):
    lines = [line async for line in service.backup.export(pytest.fail)]
    await runtime.redis.flushall()
    runtime.secrets["slack"] = secret
    report = await service.backup.restore(read_export(lines))
    return await Store(runtime.connection).load(debate.workspace, debate.id), report


def counts(debate):
    return dict(ballots.tally(debate, ballots.ballots(debate)[-1]).counts)


async def test_nothing_in_an_export_turns_a_name_into_its_alias_or_tells_when_a_vote_came(service, voted):
    text = "\n".join([line async for line in service.backup.export(pytest.fail)])
    events = json.loads(text.splitlines()[2])["events"]
    votes = [each for each in events if each["type"] == "vote_cast"]
    aliases = [each["voter"]["id"] for each in votes]
    assert aliases == sorted(aliases) and len({each["at"] for each in votes}) == 1

    words = set(re.findall(r"\w+", text))
    once = {ballots.alias(key, name) for key in words for name in ("ana", "bo", "cy")}
    assert not set(aliases) & (once | {ballots.alias(key, each) for key in words for each in once})


async def test_with_the_same_token_a_voter_changes_their_vote_after_an_import(runtime, service, voted):
    debate, report = await restored(runtime, service, voted, "xoxb-ours")
    assert counts(debate) == {"0": 2, "1": 1} and report.to_vote_again == []
    await service.votes.cast(BO, debate, "decision", "1")
    assert counts(debate) == {"0": 1, "1": 2}


async def test_with_another_token_nobody_votes_twice_and_the_thread_asks_for_new_votes(runtime, service, voted):
    debate, report = await restored(runtime, service, voted, "xoxb-other")
    await service.votes.cast(BO, debate, "decision", "1")
    assert counts(debate) == {"1": 1} and report.to_vote_again == [debate.id]
    assert any("please vote again" in part.text for part in story(debate))


async def test_a_closed_vote_keeps_its_outcome_under_any_token(runtime, service, voted):
    await service.votes.close(ANA, voted)
    debate, report = await restored(runtime, service, voted, "")
    assert (ballots.outcome(debate).vote, ballots.outcome(debate).course) == ("carried", "REST")
    assert counts(debate) == {"0": 2, "1": 1} and report.to_vote_again == []
