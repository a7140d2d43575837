"""Replies in a debate's thread. What the debate then makes of them is in tests/engine."""

import time

import pytest

from engine.record.options import DAY
from engine.record.state import as_last_edited
from jobs.storage.backup import Backup
from jobs.storage.export_file import read_export
from tests.bot.scenarios.test_channels import change
from tests.bot.scenarios.test_decisions import decide, id_of
from tests.standins import discord_payloads
from tests.standins import discord_permissions as may
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
NOTICE = "Thread replies, files and links go to the models"
BROKEN_IMAGE = b"\x89PNG\r\n\x1a\n\x00\x00"
KEPT = "id is not stored yet"
KEPT_BEHIND = "is kept behind it"


@pytest.fixture
def heard(team, world):
    """What the debate holds of its thread, as last edited."""

    async def heard(card):
        debate = await world.redis.store.load(team.workspace, id_of(card))
        return [each.text for each in as_last_edited(debate.spoken)]

    return heard


async def test_replies_files_edits_and_deletions_reach_the_debate_and_asides_do_not(team, ai, heard):
    card = await team.ask("ana", QUESTION)
    assert NOTICE in card.text
    aside, _ = await team.say("bo", "// I doubt that", under=card)
    await team.say("bo", "Elsewhere.")
    price = await team.tell("bo", card, "Acme quoted $90.")
    salary = await team.tell("cy", card, "My salary is low.")
    second_thought = await team.tell("cy", card, "Di may leave.")
    await team.tell("di", card, "", {"quote.txt": b"Hosting costs 40 a month."})

    await team.edit(price, "Acme quoted $900.")
    await team.take_back(salary)
    await team.edit(second_thought, "// Di may leave.")
    await until(lambda: not second_thought.reactions)

    async def all_is_taken_in():
        return sorted(await heard(card)) == ["", "Acme quoted $900."]

    await until(all_is_taken_in)
    await team.shows(card, "added so far: 2")
    assert price.reactions and not aside.reactions

    await team.click("ana", card, "Quick answer")
    await team.sees(card, "Verdict")
    assert ai.asked("$900.") and ai.asked("Hosting costs 40")
    assert [
        text for text in ("$90.", "My salary", "Di may leave", "I doubt that", "Elsewhere.") if ai.asked(text)
    ] == []


async def test_a_deletion_does_not_overtake_a_reply_whose_file_is_still_being_read(team, world, heard):
    card = await team.ask("ana", QUESTION)
    hasty, _ = await team.say("bo", "Wrong file.", {"pay.txt": b"Salaries."}, under=card)
    await team.take_back(hasty)

    async def came_and_went():
        debate = await world.redis.store.load(team.workspace, id_of(card))
        return [(each.withdrawn, each.sources) for each in debate.spoken] == [(True, [])]

    await until(came_and_went)
    assert await heard(card) == []


async def test_a_refusal_or_an_unreadable_file_is_told_to_its_writer(team, heard):
    card = await team.ask("ana", QUESTION)
    long, request = await team.say("bo", "word " * 700, under=card)
    await team.told_privately(request, "3,000")
    _, request = await team.say("cy", "See the sketch.", {"sketch.png": BROKEN_IMAGE}, under=card)
    await team.told_privately(request, "sketch.png could not be read")
    alone, request = await team.say("di", "", {"photo.png": BROKEN_IMAGE}, under=card)
    await team.told_privately(request, "photo.png could not be read")
    assert not long.reactions and not alone.reactions and await heard(card) == ["See the sketch."]
    assert all(each.author != "bot" for each in team.thread(card))


async def test_a_reply_gets_no_offer_and_a_bot_is_not_heard(team, heard):
    await (await team.moot("admin", "suggest", "on")).told("quietly offer")
    card = await team.ask("ana", QUESTION)
    robot = {"slack": {"bot_id": "B2"}, "discord": {"author": discord_payloads.user("7", "ci") | {"bot": True}}}
    await team.say("ci", "Build passed.", under=card, **robot[team.platform.name])
    weighing, request = await team.say("bo", "Should we use Postgres or Mongo for events?", under=card)
    await until(lambda: weighing.reactions)
    await team.tell("cy", card, "We are three.")
    assert request.replies == [] and await heard(card) == [weighing.text, "We are three."]


async def test_once_listening_is_turned_off_only_mentions_count_and_nothing_heard_is_lost(team, heard):
    card = await team.ask("ana", QUESTION)
    early = await team.tell("bo", card, "We are thre.")
    await change(team, "Listening: Off", listening="Off")
    await team.edit(early, "We are three.")
    await team.say("cy", "Between us.", under=card)
    await team.tell("cy", card, f"{team.at('moot')} We launch in March.")
    assert await heard(card) == ["We are thre.", "We launch in March."] and early.reactions

    unheard = await team.ask("ana", QUESTION)
    await change(team, "Listening: On", listening="On")
    await team.say("cy", "Between us.", under=unheard)
    await team.tell("cy", unheard, f"{team.at('moot')} We launch in March.")
    assert await heard(unheard) == ["We launch in March."] and "eplies" not in unheard.text


async def test_after_the_close_the_thread_is_the_teams_own_again(team, heard):
    card = await team.ask("ana", QUESTION, mode="quick")
    await decide(team, card, "REST")
    await team.say("bo", "Glad that is over.", under=card)
    await team.tell("bo", card, f"{team.at('moot')} A partner left.")
    assert await heard(card) == ["A partner left."]


async def test_listening_works_without_the_right_to_react(team, heard):
    if team.platform.name == "slack":
        team.platform.refuse("reactions.add", "missing_scope", when=lambda body: body["channel"] == team.channel)
    else:
        await team.overwrite(deny=may.REACT)
    card = await team.ask("ana", QUESTION)
    reply, request = await team.say("bo", "We are three.", under=card)
    await team.shows(card, "added so far: 1")
    assert await heard(card) == [reply.text] and not (reply.reactions or request.replies or team.direct("bo"))


async def test_the_index_follows_a_thread_that_is_posted_again_deleted_and_imported(team, world):
    async def indexed():
        return [key.rpartition(":")[2] for key in await world.redis.client.keys(f"moot:{team.workspace}:thread:*")]

    old = await team.ask("ana", QUESTION)
    team.delete(old)
    await team.click("ana", old, "Quick answer")
    (card,) = await until(team.cards)
    await team.sees(card, "What do we decide?")
    assert await indexed() == [card.id]

    backup = Backup(world.redis.connection, {})
    lines = [line async for line in backup.export(print)]
    await world.redis.store.delete(team.workspace, id_of(card))
    assert await indexed() == []
    assert (await backup.restore(read_export(lines))).added == 1
    await team.tell("bo", card, "Popcorn time.")


@pytest.mark.parametrize("team", ["slack"], indirect=True)
async def test_slack_hears_a_reply_that_is_also_sent_to_the_channel_and_says_where_it_cannot_read(team, heard):
    slack, card = team.platform, await team.ask("ana", QUESTION)
    await team.tell("bo", card, "We are two.")
    reply, _ = await team.say("bo", "No, three.", under=card, subtype="thread_broadcast")
    await until(lambda: reply.reactions)
    assert await heard(card) == ["We are two.", "No, three."]

    closed = await team.new_channel()
    slack.refuse("conversations.join", "too_many_members", when=lambda body: body["channel"] == closed)
    assert "I cannot read replies here" in (await team.ask("ana", QUESTION, closed)).text
    slack.scopes.remove("channels:history")
    try:
        assert "I cannot read replies here" in (await team.ask("ana", QUESTION)).text
    finally:
        slack.scopes.add("channels:history")


@pytest.mark.parametrize("team", ["discord"], indirect=True)
async def test_in_somebody_elses_thread_only_mentions_count(team, heard):
    theirs, _ = await team.say("bo", "API ideas")
    await team.say("cy", "I have one.", under=theirs)
    card = await team.ask("ana", QUESTION, theirs.id)
    await team.say("cy", "Between us.", under=theirs)
    await team.tell("cy", theirs, f"{team.at('moot')} We are three.")
    assert await heard(card) == ["We are three."] and "Mention me" in card.text


async def test_replies_written_before_the_platform_has_confirmed_the_channel_message_are_heard(team, world):
    team.waits_for_the_bots_thread = False
    logged = world.moot.logs.count(KEPT)
    behind = world.moot.logs.count(KEPT_BEHIND)
    answer = team.platform.hold("answer", "Alder or Birch?")
    card = await team.ask("ana", "Alder or Birch?")
    first, _ = await team.say("bo", "We are three.", {"staff.txt": b"Ana, Bo and Cy."}, under=card)
    await until(lambda: world.moot.logs.count(KEPT) == logged + 1)
    second, _ = await team.say("cy", "We are in Oslo.", under=card)
    await until(lambda: world.moot.logs.count(KEPT_BEHIND) == behind + 1)
    answer.gate.set()
    await until(lambda: first.reactions == second.reactions == {"👀"})
    debate = await world.redis.store.load(team.workspace, id_of(card))
    assert [each.text for each in debate.spoken] == ["We are three.", "We are in Oslo."]


async def test_an_unconfirmed_channel_message_holds_up_no_thread_that_cannot_be_its_own(team, world):
    logged = world.moot.logs.count(KEPT)
    voice = await team.new_channel(kind=2) if team.platform.name == "discord" else None
    answer = team.platform.hold("answer", "Alder or Birch?")
    await team.ask("ana", "Alder or Birch?")
    yesterdays = await team.wrote("bo", "Lunch at noon.", time.time() - DAY)
    todays, _ = await team.say("bo", "Lunch at one.")
    await team.take_back((await team.say("bo", "Wrong channel."))[0])

    for user, where in (("cy", {"under": yesterdays}), ("di", {"channel": voice} if voice else {"under": todays})):
        _, request = await team.say(user, f"{team.at('moot')} help", **where)
        await request.told("/debate")
    assert world.moot.logs.count(KEPT) == logged
    answer.gate.set()


async def test_a_reply_under_a_channel_message_whose_answer_was_lost_is_heard(team, world, monkeypatch):
    logged = world.moot.logs.count(KEPT)

    def until_the_reply_is_kept(body):
        return "internal_error" if world.moot.logs.count(KEPT) == logged else None

    monkeypatch.setitem(world.slack.refusals, "conversations.history", until_the_reply_is_kept)
    team.waits_for_the_bots_thread = False
    team.platform.fail_once("lose the answer", lambda message: "Alder or Birch?" in message.text)
    card = await team.ask("ana", "Alder or Birch?")
    await team.tell("bo", card, "We are three.")
    assert team.cards() == [card]
