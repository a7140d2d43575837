"""What the release that wrote format 1 stored opens whole, and its threads keep working."""

import json

import pytest

from bot.views.exports import export
from bot.views.thread import direct_messages, story, thread
from engine.record import events as ev
from engine.record.result import result
from engine.record.sources import digest_of
from engine.text.parts import Part
from jobs.delivery.cursor import card_of
from jobs.storage import keys
from jobs.storage.indexes import Indexes
from jobs.storage.store import Store
from jobs.storage.threads import Threads
from tests.released.restore import FORMAT_1, assert_kept, assert_same_result
from tests.standins import discord_rules
from tests.standins.loopback import until


def texts(messages):
    """A snapshot, since an edit changes a message in place."""
    return [(each.id, each.text) for each in messages]


async def assert_all_open_whole(redis):
    for name, stored in FORMAT_1.debates.items():
        debate = await Store(redis.connection).load(stored["workspace"], stored["id"])
        assert_same_result(debate, stored["json"], name)
        texts = await redis.store.texts(debate, debate.sources)
        assert all(digest_of(texts[source.digest]) == source.digest for source in debate.sources)
        assert debate.opened.format == ev.FORMAT and export(debate, "html").data
        assert list(direct_messages(debate)) == []


async def test_every_debate_opens_whole_from_redis_as_it_was(redis):
    await FORMAT_1.restore_redis(redis.client)
    await assert_all_open_whole(redis)


@pytest.mark.parametrize("opened_first", [False, True])
async def test_every_debate_opens_whole_from_an_export_and_from_an_export_of_that(deploy, redis, opened_first):
    moot = await deploy(REDIS_URL=redis.url)
    (moot.folder / "old.jsonl").write_text(FORMAT_1.export_text())
    assert f"Debates imported: {len(FORMAT_1.debates)}." in (await moot.run("import", "old.jsonl")).out
    if opened_first:
        await assert_all_open_whole(redis)
    assert (await moot.run("export", "new.jsonl")).code == 0
    await redis.client.flushall()
    assert (await moot.run("import", "new.jsonl")).code == 0
    await assert_all_open_whole(redis)


async def test_after_an_import_the_commands_name_the_workspace_that_holds_a_debate(deploy, redis):
    moot, stored = await deploy(REDIS_URL=redis.url), FORMAT_1.debates["slack-voting"]
    workspace = stored["workspace"]
    assert (await moot.run("list")).err == ""
    (moot.folder / "old.jsonl").write_text(FORMAT_1.export_text())
    for command in (("import", "old.jsonl"), ("list", "--workspace", "slack:typo"), ("search", "zeppelin")):
        told = (await moot.run(*command)).err
        assert workspace in told and "moot list --workspace " in told
    for command in ("show", "cancel", "delete"):
        ran = await moot.run(command, stored["id"].upper())
        assert ran.code == 2 and ran.err.endswith(f"is in the workspace {workspace}. Add --workspace {workspace}\n")
    assert (await moot.run("show", stored["id"], "--workspace", workspace)).code == 0
    assert "may have been deleted" in (await moot.run("show", "0123456789")).err


async def test_what_was_stored_only_as_rendered_text_is_shown_word_for_word(redis):
    await FORMAT_1.restore_redis(redis.client)
    for line in map(json.loads, FORMAT_1.export_text().splitlines()):
        if not (events := line.get("events")):
            continue
        debate = await redis.store.load(events[0]["workspace"], events[0]["id"])
        shown = "\n".join(each.text for each in story(debate))
        for event in events:
            only_text = not event.get("speeches") and event.get("step") != "brief"
            parts = [each for each in event.get("parts", ()) if only_text or each["kind"] == "note"]
            for part in parts + event.get("verdict", {}).get("extra", []):
                assert Part.model_validate(part).text in shown


async def test_no_old_round_is_written_again(redis):
    await FORMAT_1.restore_redis(redis.client)
    statuses = set()
    for stored in FORMAT_1.debates.values():
        debate = await redis.store.load(stored["workspace"], stored["id"])
        rounds = debate.all(ev.RoundClosed)
        statuses |= {citing.status for each in rounds for claim in each.claims for citing in claim.citations}
        assert not {entry.key for entry in thread(debate) if entry.live} & {each.key for each in rounds}
    assert "contradicted" in statuses


async def test_a_withheld_verdict_is_listed_and_can_be_deleted(deploy, redis):
    await FORMAT_1.restore_redis(redis.client)
    moot, withheld = await deploy(REDIS_URL=redis.url), FORMAT_1.debates["withheld"]["id"]
    assert withheld in (await moot.run("list", "--limit", 50)).out
    assert (await moot.run("delete", withheld)).code == 0 and await redis.client.keys(f"*{withheld}*") == []


async def test_the_upgrade_indexes_every_thread(redis):
    await FORMAT_1.restore_redis(redis.client)
    in_chat = [each for each in FORMAT_1.debates.values() if each["workspace"] != "local"]
    assert in_chat
    for stored in in_chat:
        await redis.store.upgrade(stored["workspace"])
        debate = await redis.store.load(stored["workspace"], stored["id"])
        card = await card_of(redis.connection, debate)
        (entry,) = await Threads(redis.connection).held_in(debate.workspace, debate.opened.channel, card.id)
        assert entry.debate == debate.id


@pytest.mark.parametrize("name", ["slack-voting", "slack-half-run"])
async def test_the_upgrade_finishes_a_deletion_that_died_halfway(redis, name):
    await FORMAT_1.restore_redis(redis.client)
    workspace = FORMAT_1.debates[name]["workspace"]
    half_deleted = FORMAT_1.debates[name]["id"]
    listed = await Indexes(redis.connection).oldest_first(workspace)
    await redis.client.hset(keys.of_debate(workspace, half_deleted, "meta"), "phase", "cancelled")

    await redis.store.upgrade(workspace)
    assert await redis.client.keys(f"*{half_deleted}*") == []
    left = await Indexes(redis.connection).oldest_first(workspace)
    assert left == [each for each in listed if each.debate != half_deleted]
    for due in await redis.client.keys(keys.due("*")):
        assert half_deleted not in str(await redis.client.zrange(due, 0, -1))


async def test_a_half_run_debate_keeps_its_rounds_and_starts_again_in_the_terminal(deploy, redis, models):
    await FORMAT_1.restore_redis(redis.client)
    moot = await deploy(models, REDIS_URL=redis.url)
    await moot.worker()
    for name, stored in FORMAT_1.debates.items():
        if name.endswith("half-run") and stored["workspace"] == "local":

            async def stopped(stored=stored):
                debate = await redis.store.load("local", stored["id"])
                return debate.failed and debate

            await redis.client.zadd("moot:due:moot", {f"local|{stored['id']}|run": 0})  # as a person's answer would
            debate = await until(stopped)
            assert debate.failed.final
            assert_kept(result(debate).model_dump(mode="json")["rounds"], stored["json"]["rounds"])

    old = FORMAT_1.debates["cross-model-half-run"]["json"]
    new = (await moot.run("resume", old["id"], "--json")).json
    assert (new["status"], new["mode"], new["context"]) == ("voting", "cross-model", old["context"])
    assert new["sources"][0] == old["sources"][0] and models.asked("<source")


async def test_old_buttons_work_and_no_old_thread_is_posted_again(deploy, redis, models, platform):
    await FORMAT_1.restore_redis(redis.client)
    team = await FORMAT_1.restore_team(platform)
    states = ("voting", "decided", "half-run", "open", "waiting", "failed")
    cards = {state: FORMAT_1.card_of(team, f"{platform.name}-{state}") for state in states}
    ballot = team.thread(cards["voting"])[-1]
    old_vote = ballot.buttons["Defer"]
    before = {state: texts(team.thread(card)) for state, card in cards.items()}
    await (await deploy(platform, models, REDIS_URL=redis.url)).start()

    def added(state):
        now = texts(team.thread(cards[state]))
        assert now[: len(before[state])] == before[state]
        return [each.text.splitlines()[0] for each in team.thread(cards[state])[len(before[state]) :]]

    await (await team.press("di", ballot, old_vote)).told("Your vote: Defer")
    await team.shows(ballot, "Defer 1")
    before["voting"][-1] = (ballot.id, ballot.text)
    verdict = await team.sees(cards["decided"], "Verdict")
    await team.fill("di", verdict, "Ask a follow-up", text="Who pays?")
    await team.sees(cards["decided"], "Who pays?")
    outcome = await team.sees(cards["decided"], "Owner: ana")  # it is edited in place
    assert "Outcome: GraphQL" in dict(before["decided"])[outcome.id]
    before["decided"] = list((dict(before["decided"]) | {outcome.id: outcome.text}).items())
    assert added("voting") == [] and len(added("decided")) == 1 and len(team.cards()) == len(states)

    await team.click("ana", cards["open"], "quick")
    await team.click("ana", cards["waiting"], "Start now")
    await team.click("ana", cards["failed"], "Retry")
    for state in ("open", "waiting"):
        await team.sees(cards[state], "What do we decide?")
    await team.sees(cards["failed"], "changed in an upgrade")

    stopped = await team.sees(cards["half-run"], "changed in an upgrade")
    assert added("half-run") == ["The debate stopped"]
    for user in ("ana", "bo"):
        await (await team.click(user, stopped, "Start again")).told("It starts again")
    (again,) = team.cards()[len(states) :]
    await team.sees(again, "What do we decide?")


async def test_a_thread_of_embeds_is_edited_in_place_and_voted_to_its_outcome(deploy, redis, models, discord):
    await FORMAT_1.restore_redis(redis.client)
    team = await FORMAT_1.restore_team(discord)
    card = FORMAT_1.card_of(team, "discord-voting")
    posts, verdict = list(team.thread(card)), await team.sees(card, "Verdict")
    assert all(each.raw["embeds"] and not discord_rules.is_v2(each.raw) for each in [card, *posts])
    await (await deploy(discord, models, REDIS_URL=redis.url)).start()

    await (await team.click("di", posts[-1], "Defer")).told("Your vote: Defer")
    for message in (card, posts[-1]):
        await team.shows(message, "Defer 1")
        assert discord_rules.is_v2(message.raw) and not message.raw["embeds"]
    _, record = await (await team.click("di", verdict, "Decision record")).file()
    assert (
        FORMAT_1.debates["discord-voting"]["json"]["verdict"]["decision"] in record.decode() and verdict.raw["embeds"]
    )

    await team.close_vote("ana", posts[-1])
    await team.sees(card, "Closed by ana")
    assert team.thread(card)[:-1] == posts
    await team.tell("bo", card, f"{team.at('moot')} Who pays?")
