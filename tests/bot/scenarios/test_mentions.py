"""Mentions of the bot, and direct messages to it."""

from engine.record import events as ev
from tests.bot.scenarios.test_decisions import decide, id_of
from tests.engine.calls import judging
from tests.standins.chat import says
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def posted(team, channel, text):
    def found():
        return [each for each in team.platform.messages[channel] if each.author == "bot" and says(each, text)]

    return (await until(found, explain=lambda: team.platform.messages[channel]))[-1]


async def test_a_question_in_the_thread_is_answered_once_from_the_record_and_opens_nothing(team, ai, world):
    ai.rule(lambda call: call.asks_for("in_record"), fields={"answer": "Nobody proposed Kafka."})
    ruling = ai.hold(judging)
    card = await team.ask("ana", QUESTION, mode="quick")
    await until(lambda: ruling.hits)
    _, lost = await team.say("di", team.at("moot"), under=card)
    await team.told_privately(lost, "For a new debate")
    _, request = await team.say("bo", f"{team.at('moot')} why not Kafka?", under=card)
    await team.told_privately(request, "comes with the verdict")
    ruling.gate.set()
    await team.sees(card, "Nobody proposed Kafka.")

    debate = await world.redis.store.load(team.workspace, id_of(card))
    assert len(debate.spoken) == len(debate.all(ev.FollowUpAsked)) == len([*request.replies, *team.direct("bo")]) == 1
    assert team.cards() == [card]


async def test_thanks_get_nothing_a_greeting_gets_help_and_a_doubt_gets_a_private_button(team, ai):
    _, thanks = await team.say("bo", f"{team.at('moot')} thanks!")
    _, greeting = await team.say("cy", f"{team.at('moot')} hello")
    await greeting.told("Models argue it out")
    before = len(team.platform.messages[team.channel])
    _, request = await team.say("di", f"{team.at('moot')} why not Kafka?")
    offer = await team.told_privately(request, "started nothing")
    assert len(team.platform.messages[team.channel]) == before + 1
    assert thanks.replies == team.direct("bo") == team.cards() == []

    await team.click("di", offer, "Debate it")
    (card,) = await until(team.cards)
    assert "why not Kafka?" in card.text and "Asked by di" in card.text
    await team.tell("bo", card, "We run it already.")


async def test_a_look_up_says_aloud_only_what_the_whole_channel_may_see(team, ai):
    secret = await team.ask("ana", "Buy or Build the CI farm?", await team.new_channel(["ana", "bo"]), mode="quick")
    await decide(team, secret, "Buy")
    _, request = await team.say("ana", f"{team.at('moot')} what did we decide about CI?")
    await team.told_privately(request, "CI farm")

    card = await team.ask("ana", "Jenkins or Buildkite for CI?", mode="quick")
    await decide(team, card, "Buildkite")
    paid = len(ai.calls)
    await team.say("ana", f"{team.at('moot')} what did we decide about CI?")
    assert "Closed: Buildkite" in (await posted(team, team.channel, "On record")).text
    assert not any("farm" in each.text for each in team.platform.messages[team.channel])
    assert team.cards() == [card] and ai.calls[paid:] == ai.asked_for("route")[-1:]


async def test_a_question_that_names_candidates_opens_a_debate(team):
    await team.say("ana", f"{team.at('moot')} Who owns on-call, platform or product?")
    (card,) = await until(team.cards)
    assert "Who owns on-call, platform or product?" in card.text


async def test_settle_this_with_nothing_to_point_at_asks_for_the_question(team):
    _, request = await team.say("ana", f"{team.at('moot')} can you settle this")
    offer = await team.told_privately(request, "What should be debated?")
    assert list(offer.buttons) == ["Write the question"]
    await team.fill("ana", offer, "Write the question", question="Tabs or spaces?")
    (card,) = await until(team.cards)
    assert "Tabs or spaces?" in card.text


async def test_the_record_answers_why_and_is_one_click_away_when_the_model_fails(team, ai):
    card = await team.ask("ana", "Datadog or Grafana for monitoring?", mode="quick")
    await decide(team, card, "Grafana")
    secret = await team.ask("ana", "Sue or Forgive Datadog?", await team.new_channel(["ana"]), mode="quick")
    await decide(team, secret, "Sue")
    await team.say("bo", f"{team.at('moot')} why did we leave datadog?")
    assert "Closed: Grafana" in (await posted(team, team.channel, "On record")).text

    ai.rule(lambda call: call.asks_for("route"), status=400)
    _, request = await team.say("cy", f"{team.at('moot')} why did we leave datadog?")
    offer = await team.told_privately(request, "started nothing")
    assert list(offer.buttons) == ["Debate it", "Search the record", "Write the question"]
    found = await (await team.click("cy", offer, "Search the record")).told("On record")
    assert "Closed: Grafana" in found.text and "Forgive" not in found.text


async def test_a_near_match_in_public_does_not_keep_the_asker_from_the_true_one_in_private(team):
    await decide(team, await team.ask("ana", "Monthly or Weekly winter salary runs?", mode="quick"), "Weekly")
    leads = await team.new_channel(["ana", "bo"])
    secret = await team.ask("ana", "Keep or Lift the winter salary freeze?", leads, mode="quick")
    await decide(team, secret, "Lift")
    _, request = await team.say("bo", f"{team.at('moot')} what did we decide about the winter salary freeze?")
    assert "Closed: Lift" in (await team.told_privately(request, "On record")).text
    assert "These come nearest" in (await posted(team, team.channel, "On record")).text
    assert not any("Lift" in each.text for each in team.platform.messages[team.channel])


async def test_thanks_that_come_with_a_file_are_not_dropped(team):
    _, request = await team.say("ana", f"{team.at('moot')} thanks!", {"quote.md": b"It is 55 euros a seat."})
    assert "quote.md" in (await team.told_privately(request, "started nothing")).text


async def test_a_command_needs_no_model(team, ai):
    for user, text in (("ana", ""), ("bo", "help"), ("cy", "도움말")):
        _, request = await team.say(user, f"{team.at('moot')} {text}")
        await request.told("/debate")
    _, request = await team.say("di", f"{team.at('moot')} usage")
    await team.told_privately(request, "Usage")
    await team.say("ana", f"{team.at('moot')} Kubernetes --vote 1d")
    await until(team.cards)
    assert ai.calls == []


async def test_a_direct_message_is_a_private_place_to_try_it(team, ai):
    dm = team.dm("ana")
    await team.say("ana", "thanks!", channel=dm)
    await team.say("ana", "hi", channel=dm)
    assert [await posted(team, dm, "Models argue it out")] == [
        each for each in team.direct("ana") if each.author == "bot"
    ]

    await team.say("ana", f"{QUESTION} --mode quick", {"survey.md": b"Most partners use REST."}, channel=dm)
    await team.click("ana", await posted(team, dm, "survey.md"), "Send and debate")
    (card,) = await until(lambda: team.cards(dm))
    await team.shows(card, "Recommendation")
    assert ai.asked("Most partners use REST.")
    if team.platform.name == "slack":
        await team.tell("ana", card, "We are three.")
    else:
        added, _ = await team.say("ana", f"{team.at('moot')} We are three.", channel=dm)
        await until(lambda: added.reactions)

    await team.say("ana", "what did we decide about GraphQL?", channel=dm)
    assert QUESTION in (await posted(team, dm, "On record")).text
    await team.say("ana", "Tabs or spaces?", channel=dm)
    await until(lambda: len(team.cards(dm)) == 2)
    _, request = await team.say("bo", f"{team.at('moot')} what did we decide about GraphQL?")
    assert QUESTION not in (await team.told_privately(request, "On record")).text
    assert team.cards() == []
