"""What the release that wrote format 2 stored opens whole, and the copies that it held become references."""

import json
from copy import deepcopy

import pytest

from bot.views.exports import export
from engine.record import events as ev
from engine.record.migration import Originals, upgraded
from engine.record.result import result
from jobs.storage.store import Store
from tests.released.restore import FORMAT_2, assert_kept, assert_same_result

DEBATES = FORMAT_2.debates


def as_it_should_open(stored):
    """As it was, but for the title of a debate that had been deleted."""
    expected = deepcopy(stored["json"])
    for source in [*expected["sources"], *expected["citations"]]:
        if "Jenkins" in source["title"]:
            source |= {"title": "A deleted debate", "url": ""}
    if stored["json"]["status"] == "open":  # it recalls for itself when it starts
        expected["sources"] = []
    return expected


async def load(redis, name):
    return await Store(redis.connection).load(DEBATES[name]["workspace"], DEBATES[name]["id"])


async def assert_all_open_whole(redis):
    for name, stored in DEBATES.items():
        debate = await load(redis, name)
        assert_same_result(debate, as_it_should_open(stored), name)
        assert debate.opened.format == ev.FORMAT and export(debate, "html").data
        if name != "terminal" and debate.mode:
            assert [fact.text for fact in debate.standing] == ["We are four engineers in Zanzibar."]


async def everything_in(redis):
    found = []
    for key in await redis.client.keys("moot:*"):
        kind = await redis.client.type(key)
        read = {"list": lambda key: redis.client.lrange(key, 0, -1), "hash": redis.client.hgetall}.get(kind)
        found += [key, await read(key) if read else ""]
    return str(found)


async def test_every_debate_opens_whole_and_holds_no_copy_any_more(redis):
    await FORMAT_2.restore_redis(redis.client, shift=False)
    assert (await everything_in(redis)).count("Zanzibar") > 10 and "quokka" in await everything_in(redis)
    await assert_all_open_whole(redis)
    assert (await everything_in(redis)).count("Zanzibar") == 2 and "quokka" not in await everything_in(redis)
    drew = await load(redis, "slack-drew")
    assert [source.debate for source in drew.recalled.decisions] == [DEBATES["slack-first"]["id"]]


@pytest.mark.parametrize("start", ["redis", "export"])
async def test_every_debate_opens_whole_through_exports(deploy, redis, slack, discord, start):
    moot = await deploy(slack, discord, REDIS_URL=redis.url)
    if start == "redis":
        await FORMAT_2.restore_redis(redis.client, shift=False)
    else:
        (moot.folder / "old.jsonl").write_text(FORMAT_2.export_text(shift=False))
        assert f"Debates imported: {len(DEBATES)}." in (await moot.run("import", "old.jsonl")).out
    exported = await moot.run("export")
    assert exported.code == 0 and "quokka" not in exported.out
    (moot.folder / "new.jsonl").write_text(exported.out)
    await redis.client.flushall()
    assert (await moot.run("import", "new.jsonl")).code == 0
    await assert_all_open_whole(redis)


async def test_deleting_a_debate_reaches_the_copies_in_journals_that_were_never_opened(deploy, redis):
    await FORMAT_2.restore_redis(redis.client, shift=False)
    moot = await deploy(REDIS_URL=redis.url)
    for name in ("slack-first", "discord-first"):
        assert "marmot" in await everything_in(redis)
        stored = DEBATES[name]
        assert "taken out of" in (await moot.run("delete", stored["id"], "--workspace", stored["workspace"])).out
    assert "marmot" not in await everything_in(redis) and "Hosted or Own" not in await everything_in(redis)
    assert_kept(result(await load(redis, "slack-drew")).outcome, DEBATES["slack-drew"]["json"]["outcome"])


async def test_old_threads_go_on_and_nothing_is_posted_again(deploy, redis, models, platform):
    await FORMAT_2.restore_redis(redis.client)
    team = await FORMAT_2.restore_team(platform)
    names = ("anonymous", "half-run", "open", "superseded", "superseding")
    cards = {name: FORMAT_2.card_of(team, f"{platform.name}-{name}") for name in names}
    old_vote = cards["anonymous"].buttons["Monday"]  # a card no longer gets these
    before = {name: list(team.thread(card)) for name, card in cards.items()}
    told = list(team.direct("bo"))
    await (await deploy(platform, models, REDIS_URL=redis.url)).start()

    await (await team.press("bo", cards["anonymous"], old_vote)).told("Your vote")  # in place of his old one
    await team.shows(cards["anonymous"], "Monday 2 · quorum met")
    await team.click("ana", cards["open"], "Quick answer")
    for name in ("half-run", "open"):
        await team.sees(cards[name], "What do we decide?")
    assert team.thread(cards["half-run"])[: len(before["half-run"])] == before["half-run"]
    assert models.asked("marmot") and models.asked("Zanzibar") and not models.asked("quokka")

    await team.fill("ana", await team.sees(cards["superseding"], "Closed by ana"), "Closing sentence", text="So.")
    await team.shows(cards["superseding"], "ana: So.")
    assert "Supersedes" in cards["superseding"].text and "Superseded by" in cards["superseded"].text
    assert team.thread(cards["superseded"]) == before["superseded"] and team.direct("bo") == told


@pytest.mark.parametrize(
    ("language", "sentence"),
    [("en", "Costs is a hidden sheet, and was read too."), ("ko", "Costs은(는) 숨긴 시트이며 함께 읽었습니다.")],
)
def test_a_notice_that_moot_no_longer_has_is_kept_as_its_sentence(language, sentence):
    lines = map(json.loads, FORMAT_2.export_text().splitlines())
    events = next(line["events"] for line in lines if line.get("events"))
    current = {"key": "material.thread_unread", "values": {}}
    events[0] |= {
        "language": language,
        "notes": [{"key": "material.hidden_sheet", "values": {"name": "Costs"}}, current],
    }
    journal, _ = upgraded([json.dumps(event) for event in events], Originals())
    assert json.loads(journal[0])["notes"] == [sentence, current]
