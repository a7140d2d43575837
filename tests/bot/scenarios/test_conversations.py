"""Long threads, the dates of messages, and links to messages."""

import asyncio
from datetime import UTC, datetime

import pytest

from tests.bot.scenarios.steps import id_of
from tests.bot.scenarios.test_messages import ASKED, confirmed, mention, only_slack, verdict
from tests.standins.loopback import until

LAST_YEAR = datetime(2025, 12, 31, 14, 5, tzinfo=UTC).timestamp()
DISCOUNT = "The discount ends tomorrow."
LEFT_OUT = "messages in between were left out"


async def thread_of(team, count, channel=None):
    """Its first message, and its last."""
    first = last = await team.wrote("bo", DISCOUNT, LAST_YEAR, channel=channel)
    for number in range(2, count + 1):
        last = await team.wrote("cy", f"Remark {number}.", LAST_YEAR + 60 * (number - 1), under=first)
    return first, last


async def test_a_long_thread_keeps_its_first_and_newest_messages_and_each_can_be_withdrawn(team, ai, world):
    first, _ = await thread_of(team, 228)
    await team.wrote("di", "Birch has withdrawn its offer.", LAST_YEAR + 86_400, under=first)
    consent = await mention(team, under=first)
    assert LEFT_OUT in consent.text
    speaker, _ = await confirmed(team, ai, consent)
    assert speaker.index(DISCOUNT) < speaker.index(LEFT_OUT) < speaker.index("Remark 32.")
    assert "Remark 31." not in speaker and "di (2026-01-01 14:05 UTC): Birch has withdrawn its offer." in speaker

    (card,) = team.cards(first.id if team.platform.name == "discord" else None)
    listed = await (await team.moot("di", "withdraw", id_of(card), card.channel)).told("withdrawn its offer.")
    ruled_again = asyncio.create_task(verdict(team))
    await (await team.click("di", listed, "Erase 1")).told("Erased")
    await ruled_again
    debate = await world.redis.store.load(team.workspace, id_of(card))
    (text,) = (await world.redis.store.texts(debate, debate.opened.materials)).values()
    assert text.endswith("UTC): Remark 228.") and LEFT_OUT in text


@pytest.mark.parametrize(("count", "shortened"), [(200, False), (201, True)])
async def test_a_thread_is_whole_up_to_200_messages(team, count, shortened):
    _, last = await thread_of(team, count)
    consent = await (await team.debate_this("ana", last)).told("Messages (200)")
    assert (LEFT_OUT in consent.text) == shortened


@only_slack
async def test_a_thread_of_several_pages_is_read_to_its_end_or_else_said_not_to_be(team, ai, monkeypatch):
    first, _ = await thread_of(team, 1_100)
    speaker, _ = await confirmed(team, ai, await mention(team, under=first))
    assert "Remark 1100." in speaker and "Remark 800." not in speaker

    monkeypatch.setattr(team.platform, "reads_sparingly", True)
    monkeypatch.setattr(team.platform, "retry_after", 60)
    consent = await mention(team, under=first)
    assert "could not read the whole thread" in consent.text and "Messages (16)" in consent.text


async def test_the_message_that_is_debated_and_a_forward_carry_their_dates(team, ai):
    asked = await team.wrote("bo", f"{DISCOUNT} Do we buy?", LAST_YEAR)
    consent = await (await team.debate_this("ana", asked)).told("this goes to")
    await team.fill("ana", consent, "Write the question", mode="quick")
    await verdict(team)
    assert f"bo (2025-12-31 14:05 UTC): {DISCOUNT}" in ai.in_round(1)[0].prompt

    ai.calls.clear()
    speaker, _ = await confirmed(team, ai, await mention(team, **team.forward("It is 55 euros.", at=LAST_YEAR - 60)))
    assert " (2025-12-31 14:04 UTC): It is 55 euros." in speaker


@pytest.mark.parametrize("way", ["command", "form", "edited draft", "mention"])
async def test_a_link_brings_the_message_with_its_thread_but_for_asides(team, ai, world, way):
    first, last = await thread_of(team, 3, await team.new_channel())
    await team.wrote("cy", "// Birch bores me.", LAST_YEAR + 600, under=first)
    secret = await team.wrote("bo", "We are buying Alder.", LAST_YEAR, channel=await team.new_channel(["ana", "bo"]))
    question = f"Buy, given {team.permalink(last if way == 'form' else first)} and {team.permalink(secret)} ?"
    if way == "command":
        request = await team.debate("ana", question, mode="quick")
    elif way == "form":
        request = await team.submit(await team.debate("ana", ""), question=question, mode="quick")
    elif way == "edited draft":
        draft = await mention(team, **team.forward("It is 55 euros."))
        request = await team.fill("ana", draft, "Write the question", question=question)
    else:
        _, request = await team.say("ana", f"{team.at('moot')} {question} --mode quick")
    consent = await request.told("this goes to")
    assert consent.text.count("was not read") == 1
    speaker, moderator = await confirmed(team, ai, consent)
    assert f"bo (2025-12-31 14:05 UTC): {DISCOUNT}" in speaker and "cy (2025-12-31 14:06 UTC): Remark 2." in speaker
    pointed_at = speaker.partition("[The link leads to the next message.]\n")[2]
    assert pointed_at.startswith("cy (2025-12-31 14:07" if way == "form" else "bo (")
    assert DISCOUNT not in moderator and not ai.asked("bores me") and not ai.asked("buying Alder")
    assert (await world.redis.store.load(team.workspace, id_of(team.cards()[0]))).opened.links == []


async def test_a_link_into_the_middle_of_a_long_thread_keeps_that_message(team, ai):
    first, _ = await thread_of(team, 230)
    (tenth,) = [each for each in team.thread(first) if each.text == "Remark 10."]
    consent = await (await team.debate("ana", f"Buy, given {team.permalink(tenth)} ?", mode="quick")).told(LEFT_OUT)
    speaker, _ = await confirmed(team, ai, consent)
    assert all(text in speaker for text in (DISCOUNT, LEFT_OUT, "Remark 10.", "Remark 230."))


async def test_a_link_within_a_debates_thread_copies_none_of_its_other_replies(team, world):
    card = await team.ask("ana", "Alder or Birch?")
    linked = await team.tell("bo", card, "We are three.")
    await team.tell("di", card, "I may take this back.")
    await team.tell("cy", card, f"Mind this: {team.permalink(linked)}")
    debate = await world.redis.store.load(team.workspace, id_of(card))
    (text,) = (await world.redis.store.texts(debate, debate.spoken[-1].sources)).values()
    assert text.endswith("UTC): We are three.") and "take this back" not in text


@only_slack
@pytest.mark.parametrize(("text", "is_read"), [(DISCOUNT, True), ("// Birch bores me.", False)])
async def test_where_only_slacks_preview_can_be_read_an_aside_still_is_not(team, monkeypatch, text, is_read):
    linked = await team.wrote("bo", text, LAST_YEAR)
    monkeypatch.setitem(team.platform.refusals, "conversations.replies", lambda body: "missing_scope")
    preview = {"is_msg_unfurl": True, "from_url": team.permalink(linked), "text": text, "ts": linked.id}
    consent = await mention(team, f"{team.permalink(linked)} {ASKED}", attachments=[preview])
    assert ("Forwards" in consent.text) == is_read and ("was not read" in consent.text) != is_read


async def test_a_form_that_was_closed_opens_again_from_the_menu(team):
    card = await team.ask("ana", "Alder or Birch?", mode="quick")
    await team.shows(card, "Vote:")
    await team.sees(card, "What do we decide?")
    assert "Add context" not in team.outside_the_menu(card)
    shown = (card.text, list(card.buttons))
    for _ in range(2):
        chosen = await team.click("bo", card, "Add context")
        await until(lambda chosen=chosen: chosen.form)
    assert (card.text, list(card.buttons)) == shown


async def test_a_link_into_another_debates_thread_brings_that_reply_alone_and_its_writer_can_withdraw_it(team, world):
    first = await team.ask("ana", "Tea or coffee?")
    await team.tell("di", first, "I look after my dad.")
    linked = await team.tell("bo", first, "Birch costs 55.")
    consent = await (await team.debate("ana", f"Alder or Birch? {team.permalink(linked)}")).told("this goes to")
    await team.click("ana", consent, "Send and debate")
    (card,) = await until(lambda: team.cards()[1:])

    async def held():
        debate = await world.redis.store.load(team.workspace, id_of(card))
        return str(await world.redis.store.texts(debate, debate.brought))

    assert "Birch costs 55." in await held() and "my dad" not in await held()
    listed = await (await team.moot("bo", "withdraw", id_of(card))).told("Birch costs 55.")
    await (await team.click("bo", listed, "Erase 1")).told("Erased")
    assert await held() == "{}"


async def test_the_file_of_a_linked_message_is_its_senders_to_withdraw(team):
    linked, _ = await team.say("bo", "My figures.", {"pay.md": b"I earn 55."})
    consent = await (await team.debate("ana", f"Alder or Birch? {team.permalink(linked)}")).told("this goes to")
    await team.click("ana", consent, "Send and debate")
    (card,) = await until(team.cards)
    assert "pay" in (await (await team.moot("bo", "withdraw", id_of(card))).told("My figures.")).text
