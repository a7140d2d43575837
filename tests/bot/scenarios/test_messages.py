"""What a message shows besides its writer's words."""

import time
from itertools import chain

import pytest

from tests.bot.scenarios.test_channels import change
from tests.bot.scenarios.test_decisions import id_of
from tests.standins.loopback import until
from tests.standins.model_routing import message_in

ASKED = "Alder or Birch, given this? --mode quick"
PRICE = "Birch raises its price to 55 euros in March."
SEAT = {"plan.txt": b"It is 60 euros a seat."}
only_slack = pytest.mark.parametrize("team", ["slack"], indirect=True)
only_discord = pytest.mark.parametrize("team", ["discord"], indirect=True)


async def mention(team, text=ASKED, **fields):
    """Returns the request to confirm."""
    _, request = await team.say("ana", f"{team.at('moot')} {text}", **fields)
    return await request.told("this goes to")


async def confirmed(team, ai, consent):
    """What a speaker reads, and what the moderator does."""
    assert ai.calls == ai.asked_for("route") and all(message_in(call) in ASKED for call in ai.calls)
    await team.click("ana", consent, "Send and debate")
    await verdict(team)
    return ai.in_round(1)[0].prompt, ai.asked_for("out_of_scope")[0].prompt


async def verdict(team):
    """Waited for, so that no call of this debate lands in the next test."""
    began, channels = time.time(), team.platform.messages.values()
    await until(lambda: any(each.at > began and "What do we decide?" in each.text for each in chain(*channels)))


async def test_a_long_forward_and_its_file_are_material_and_people_have_names(team, ai):
    group = await team.new_group("billing", ["bo"])
    forward = team.forward(f"{PRICE} Ask {team.at('cy')} or {group}. " + "More on that. " * 700, SEAT)
    consent = await mention(team, **forward)
    assert "Forwards" in consent.text and "plan.txt" in consent.text
    speaker, moderator = await confirmed(team, ai, consent)
    assert PRICE in speaker and "Ask @cy or @billing" in speaker and "60 euros a seat" in speaker
    assert PRICE not in moderator


async def test_a_forwarded_question_is_offered_and_a_bots_is_not(team):
    message, _ = await team.say("bo", "", **team.forward("Alder or Birch?"))
    consent = await (await team.debate_this("ana", message)).told("Alder or Birch?")
    assert "Send and debate" in consent.buttons
    message, _ = await team.say("bo", "Shall we drop Birch?", **team.alert("Down", "Errors at 41%."))
    consent = await (await team.debate_this("ana", message)).told("Alerts")
    assert "Send and debate" not in consent.buttons and "drop Birch" not in consent.text


async def test_an_alert_that_began_the_thread_is_material_and_a_teammates_words_are_not(team, ai):
    alert, _ = await team.say("bo", "", **team.alert("Birch is down", "Errors at 41% since 09:10."))
    await team.say("bo", f"I am away, so ask {team.at('cy')}.", under=alert)
    speaker, moderator = await confirmed(team, ai, await mention(team, under=alert))
    assert "Errors at 41%" in speaker and "Errors at 41%" not in moderator and "so ask @cy" in moderator


async def test_a_linked_message_is_read_only_if_the_whole_channel_may_see_it(team, ai):
    public, private = await team.new_channel(), await team.new_channel(["ana", "bo"])
    first, _ = await team.say("bo", "Prices.", channel=public)
    price, _ = await team.say("bo", PRICE, under=first, channel=public)
    secret, _ = await team.say("bo", "We are buying Alder.", channel=private)
    aside, _ = await team.say("bo", "// Birch bores me.")
    links = " ".join(map(team.permalink, (price, secret, aside)))
    consent = await mention(team, f"See {links} in <#{private}>. {ASKED}")
    assert consent.text.count("was not read") == 2
    speaker, moderator = await confirmed(team, ai, consent)
    assert PRICE in speaker and PRICE not in moderator and "[linked message]" in moderator
    assert not ai.asked("buying Alder") and not ai.asked("bores me") and not ai.asked("#room")


async def test_a_direct_message_with_a_long_quotation_is_not_refused(team, ai):
    quotation = "\n".join([f"> {PRICE}"] * 200)
    _, request = await team.say("ana", f"{quotation}\n{ASKED}", channel=team.dm("ana"))
    consent = await until(
        lambda: [each for each in team.platform.messages[request.channel] + team.direct("ana") if each.buttons]
    )
    speaker, moderator = await confirmed(team, ai, consent[0])
    assert PRICE in speaker and PRICE not in moderator


async def test_replies_bring_forwards_links_and_previews_which_the_sorter_never_sees(team, ai, world):
    note, _ = await team.say("bo", "Alder has no SSO.")
    card = await team.ask("ana", "Alder or Birch?")
    forward, _ = await team.say("bo", "", under=card, **team.forward(PRICE + " More on that." * 300, SEAT))
    await until(lambda: forward.reactions)
    await team.tell("cy", card, f"Mind this: {team.permalink(note)}")
    link = await team.tell("cy", card, world.web.add("ticket", "A ticket that says little without signing in."))
    await team.preview(link, "OPS-1", "The migration takes nine weeks.")
    await team.tell("cy", card, "We are three.")
    await team.click("ana", card, "Quick answer")
    await verdict(team)
    turn = ai.in_round(1)[0]
    for text in (PRICE, "60 euros a seat", "Alder has no SSO", "nine weeks"):
        assert text in turn.prompt
        assert not any(text in call.prompt for call in ai.asked_for("findings") + ai.asked_for("out_of_scope"))
    assert ai.asked_for("findings")


async def test_whoever_replies_after_listening_is_turned_off_is_told_once(team):
    card = await team.ask("ana", "Alder or Birch?")
    await change(team, "Listening: Off", listening="Off")
    _, first = await team.say("cy", "We are three.", under=card)
    await team.told_privately(first, "turned listening off")
    _, second = await team.say("cy", "We are four.", under=card)
    await team.tell("cy", card, f"{team.at('moot')} We are five.")
    told = [*first.replies, *second.replies] if team.platform.name == "slack" else team.direct("cy")
    assert len(told) == 1


@only_discord
async def test_the_thread_is_there_before_the_start(team):
    card = await team.ask("ana", "Alder or Birch?")
    await until(lambda: card.id in team.platform.channels)
    assert team.thread(card) == []


@only_discord
async def test_a_reply_brings_what_it_answers_with_its_poll_and_components(team, ai):
    answers = [{"answer_id": 1, "poll_media": {"text": "Cedar"}}]
    poll = {"question": {"text": "Which host?"}, "answers": answers, "expiry": "2999-01-01T00:00:00+00:00"}
    poll |= {"allow_multiselect": False, "layout_type": 1}
    poll["results"] = {"is_finalized": False, "answer_counts": [{"id": 1, "count": 4, "me_voted": False}]}
    components = [{"type": 17, "components": [{"type": 10, "content": "Build 7 failed."}]}]
    embeds = [{"title": "Load", "fields": [{"name": "CPU", "value": "93%"}], "image": {"url": team.platform.url}}]
    said, _ = await team.say("bo", f"{PRICE} See <#{team.channel}>.", poll=poll, components=components, embeds=embeds)
    consent = await mention(team, **team.answering(said))
    assert "A picture inside a message (Load) was not read" in consent.text
    speaker, moderator = await confirmed(team, ai, consent)
    assert f"{PRICE} See #room." in moderator
    assert all(text in speaker and text not in moderator for text in ("- Cedar (4)", "Build 7 failed.", "CPU: 93%"))


@only_discord
async def test_answering_an_aside_or_a_deleted_message_brings_only_a_note(team, world):
    gone, _ = await team.say("bo", PRICE)
    consent = await mention(team, **team.answering(gone) | {"referenced_message": None})
    assert "replied to was not read" in consent.text

    card = await team.ask("ana", "Alder or Birch?")
    aside, _ = await team.say("bo", "// Birch bores me.", under=card)
    _, request = await team.say("cy", f"{team.at('moot')} Mind this.", under=card, **team.answering(aside))
    await team.told_privately(request, "replied to was not read")
    (spoke,) = (await world.redis.store.load(team.workspace, id_of(card))).spoken
    assert spoke.text == "Mind this." and spoke.sources == []


@only_slack
async def test_a_pasted_table_is_read_and_a_private_preview_is_not(team, ai):
    rows = [[{"type": "raw_text", "text": cell} for cell in row] for row in (("Vendor", "Fee"), ("Birch", "55"))]
    secret, _ = await team.say("bo", "We are buying Alder.", channel=await team.new_channel(["ana", "bo"]))
    attachments = [
        {"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": rows}]},
        {"is_msg_unfurl": True, "from_url": team.permalink(secret), "text": secret.text},
    ]
    consent = await mention(team, attachments=attachments)
    assert "was not read" in consent.text
    speaker, _ = await confirmed(team, ai, consent)
    assert "| Vendor | Fee |\n| --- | --- |\n| Birch | 55 |" in speaker and not ai.asked("buying Alder")


@only_slack
async def test_a_channel_with_a_guest_gets_no_message_from_another(team):
    price, _ = await team.say("bo", PRICE, channel=await team.new_channel())
    team.platform.channels[team.channel].members.add(team.user_id("guest"))
    consent = await mention(team, f"{team.permalink(price)} {ASKED}")
    assert "was not read" in consent.text and "Forwards" not in consent.text
