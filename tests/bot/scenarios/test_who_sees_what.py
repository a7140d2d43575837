import re

import pytest

from tests.bot.scenarios.steps import QUESTION, decide, exported, keep_for_the_workspace, ruled, written_to
from tests.engine.calls import sorting
from tests.privacy.parrot import parrot
from tests.standins import discord_payloads
from tests.standins.loopback import until

only_on_slack = pytest.mark.parametrize("team", ["slack"], indirect=True)


async def test_every_form_says_who_will_see_what_is_typed(team):
    card = await ruled(team, anonymous=True)
    adding = await team.click("bo", card, "Add context")
    assert "under your name" in str(await until(lambda: adding.form)) and "It is not anonymous" in str(adding.form)
    voting = await team.click("bo", await team.ballot(card), "Vote with a comment")
    assert "without your name" in str(await until(lambda: voting.form))


async def test_nobody_outside_a_private_channel_gets_its_verdict_or_outcome_and_the_asker_is_told(team):
    private = await team.new_channel(["ana", "bo", "cy"])
    card = await ruled(team, channel=private, voters=f"{team.at('bo')} {team.at('cy')} {team.at('di')}")
    await written_to(team, "ana", "so I sent them nothing about it: di")
    await written_to(team, "cy", "The verdict is in")
    await (await team.vote("cy", card, "REST")).told("Your vote")
    await team.shut_out("cy", private)
    await decide(team, card, "REST")
    await written_to(team, "bo", "The outcome is")
    await written_to(team, "ana", "cy")
    assert team.direct("di") == [] and len(team.direct("cy")) == 1


@pytest.mark.parametrize("team", ["discord"], indirect=True)
async def test_a_fact_that_is_set_in_a_private_thread_stays_there(team, ai):
    discord = team.platform
    thread = discord.add_thread(team.channel, discord.snowflake(), "ours", kind=discord_payloads.PRIVATE_THREAD)
    await discord.dispatch("THREAD_CREATE", thread)
    await (await team.moot("bo", "context", "We sell Zanzibar.", thread["id"])).told("Zanzibar")
    await ruled(team)
    assert not ai.asked("Zanzibar")
    await team.shows(await team.ask("bo", QUESTION, thread["id"], mode="quick"), "Vote:")
    assert ai.asked("Zanzibar")


@only_on_slack
async def test_a_channel_that_is_shared_between_asking_and_starting_gets_nothing_from_elsewhere(team, ai):
    await keep_for_the_workspace(team, "We sell Zanzibar.")
    elsewhere = await team.new_channel()
    await team.say("bo", f"{team.at('moot')} help", channel=elsewhere)  # which brings the bot in
    said, _ = await team.say("bo", "Heron pays late.", channel=elsewhere)
    _, request = await team.say("ana", f"{team.at('moot')} {QUESTION} {team.permalink(said)}")
    await team.click("ana", await request.told("If you confirm"), "Send and debate")
    (card,) = await until(team.cards)

    team.platform.channels[team.channel].shared = True
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "What do we decide?")
    assert "Zanzibar" not in team.transcript(card) and not ai.asked("Zanzibar") and not ai.asked("Heron")


@only_on_slack
async def test_a_debate_under_way_is_written_again_when_a_guest_joins(team, ai):
    parrot(ai)
    await keep_for_the_workspace(team, "zq1x is ours.")
    held = ai.hold(lambda call: call.asks_for("unresolved"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "Round 1")
    await team.let_in("guest", team.channel)
    held.gate.set()
    await team.sees(card, "is being written again")
    await team.sees(card, "What do we decide?")
    assert "zq1x" not in team.transcript(card)


@only_on_slack
async def test_a_guest_who_joins_after_the_decision_gets_the_outcome_and_none_of_what_it_drew_on(team, ai):
    parrot(ai)
    await keep_for_the_workspace(team, "zq1x is ours.")
    card = await ruled(team)
    outcome, verdict = await decide(team, card, "REST"), await team.sees(card, "Verdict")
    await team.let_in("guest", team.channel)
    assert "zq1x" not in (await (await team.click("guest", verdict, "Details")).told()).text
    assert "zq1x" in (await (await team.click("bo", verdict, "Details")).told()).text
    record = await exported(team, outcome, "Decision record")
    assert "zq1x" not in record and 'Chosen option: "REST"' in record.replace("\\", "")
    ai.calls.clear()
    await team.fill("guest", verdict, "Ask a follow-up", text="What did you read?")
    await team.sees(card, "not everyone in this channel may see now")
    assert ai.calls == []

    await team.shut_out("guest", team.channel)
    assert "zq1x" in await exported(team, outcome, "Decision record")


@only_on_slack
async def test_nothing_is_posted_or_erased_while_slack_does_not_say_who_is_there(team, ai):
    await keep_for_the_workspace(team, "We sell Zanzibar.")
    held = ai.hold(lambda call: call.asks_for("faults"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await until(lambda: held.hits)
    await team.sees(card, "Round 1")
    asked = team.platform.calls["conversations.members"]
    team.platform.refuse("conversations.members", "internal_error")
    held.gate.set()
    try:
        await until(lambda: team.platform.calls["conversations.members"] > asked + 1)
        assert "Verdict" not in team.headings(card)
    finally:
        del team.platform.refusals["conversations.members"]
    await team.sees(card, "Verdict")
    assert "Zanzibar" in team.transcript(card) and "written again" not in team.transcript(card)


@pytest.mark.parametrize("early", [True, False])
async def test_a_link_in_chatter_is_not_opened_and_one_that_is_offered_is(team, ai, world, early):
    approval, prices = world.web.add("approve", "Approved."), world.web.add("prices", "Nimbus costs 40 a month.")

    def findings(call):
        messages = re.findall(r'<team number="(\d+)"[^>]*>\n(.*?)\n</team>', call.prompt, re.DOTALL)
        return {
            "findings": [{"message": int(n), "sort": "link" if prices in text else "chatter"} for n, text in messages]
        }

    ai.rule(sorting, fields=findings)
    card = await team.ask("ana", QUESTION) if early else await ruled(team)
    assert "files and links go to the models" in card.text
    await team.tell("bo", card, f"Cy, please approve my leave: {approval}")
    await team.tell("cy", card, f"Their prices: {prices}")
    if early:
        await team.click("ana", card, "Quick answer")
    await team.sees(card, "A link in the reply of bo was not opened")
    await until(lambda: ai.asked("Nimbus costs 40"))
    assert not ai.asked("Approved.") and "approve" not in str(world.web.visits)
    await team.sees(card, "What do we decide?")


@pytest.mark.parametrize("text", ["Morning", "Afternoon is good for the team", "👎"])
async def test_a_reply_that_looks_like_a_greeting_is_heard(team, ai, text):
    card = await team.ask("ana", "Deploy in the morning or the evening?")
    await team.tell("bo", card, text)
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "What do we decide?")
    assert [call for call in ai.asked_for("findings") if f"\n{text}\n" in call.prompt]


@only_on_slack
async def test_an_option_that_was_named_after_what_a_guest_may_not_see_loses_its_name(team, ai):
    await keep_for_the_workspace(team, "We are secretly buying Heron.")
    ai.rule(lambda call: call.asks_for("leaning") and "secretly" in call.prompt, fields={"options": ["Heron", "Wait"]})
    card = await ruled(team, "What should we do about billing?")
    await (await team.click("bo", await team.ballot(card), "Wait")).told("Your vote")
    await team.let_in("guest", team.channel)
    ai.calls.clear()
    await team.fill("cy", card, "Add context", text="We have ten customers.")
    await team.sees(card, "is being written again")
    await team.sees(card, "What do we decide?")
    await until(lambda: "Heron" not in team.transcript(card), explain=lambda: team.transcript(card))
    assert not ai.asked("Heron")


@only_on_slack
async def test_the_asker_is_told_when_slack_keeps_not_saying_who_is_there(team, ai):
    await keep_for_the_workspace(team, "We sell Zanzibar.")
    held = ai.hold(lambda call: call.asks_for("faults"))
    await team.sees(await team.ask("ana", QUESTION, mode="quick"), "Round 1")
    await until(lambda: held.hits)
    team.platform.refuse("conversations.info", "channel_not_found")
    held.gate.set()
    try:
        await written_to(team, "ana", "cannot find out who can see")
    finally:
        del team.platform.refusals["conversations.info"]
