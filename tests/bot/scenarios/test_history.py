import time

import pytest

from tests.bot.scenarios.test_who_sees_what import only_on_slack
from tests.engine.calls import may_call_first, speaking
from tests.standins.chat import id_of
from tests.standins.loopback import until

QUESTION = "Should we move to self-hosted runners?"
DAY = 86_400
only_on_discord = pytest.mark.parametrize("team", ["discord"], indirect=True)


def days_ago(days):
    return time.time() - days * DAY


def calls_history(ai, *arguments):
    """Has the next speaker call the tool, once with each of these arguments."""
    calls = [("history", each) for each in arguments]
    ai.use_tools(lambda call: speaking(call) and may_call_first(call), calls)


async def searched(team, ai, *arguments, channel=None):
    """Holds a debate in which a speaker calls the tool. Returns the card, and what the model was given."""
    ai.calls.clear()
    calls_history(ai, *arguments)
    card = await team.ask("ana", QUESTION, channel, mode="quick", history=True)
    await team.sees(card, "What do we decide?")
    return card, "\n".join(next(call.results for call in ai.calls if call.results))


async def stored(world, team):
    redis = world.redis.client
    return str([await redis.lrange(key, 0, -1) for key in await redis.keys(f"moot:{team.workspace}:debate:*:log")])


def link_of(team, message):
    return team.permalink(message).replace("team.slack.com", "slack.com")


async def test_a_search_gives_hits_with_their_links_threads_and_neighbours_and_the_channels_newest(team, ai):
    infra = await team.named_channel("infra")
    secret = await team.named_channel("board", ["bo"])
    await team.wrote("di", "Lunch is here.", days_ago(90.1), channel=infra)
    hit = await team.wrote("bo", "Postmortem: our own build machines pay off above $5,000.", days_ago(90), None, infra)
    await team.wrote("cy", "Only with someone on call.", days_ago(89.9), channel=infra)
    await team.wrote("cy", "// I never liked those build machines", days_ago(89.8), channel=infra)
    await team.wrote("di", "The key is sk-ant-api03-" + "aB3x" * 12, days_ago(89.7), channel=infra)
    await team.wrote("di", "The lift is broken.", days_ago(85), channel=infra)
    corrected = await team.wrote("bo", "Correction: it is $4,000.", days_ago(80), under=hit)
    await team.wrote("bo", "We sell the build machines in May.", days_ago(5), channel=secret)
    await team.wrote("boss", "Hiring is frozen until June.", days_ago(1))

    card, given = await searched(team, ai, {"search": ["CI runners", "build machines"]})
    date = time.strftime("%Y-%m-%d", time.gmtime(days_ago(90)))
    assert "In #infra:\n- di, " in given and f"- bo, {date} " in given
    assert f"{link_of(team, hit)}\n  Postmortem" in given and f"{link_of(team, corrected)}\n  Correction" in given
    assert "someone on call" in given and "Hiring is frozen" in given and "The key is" in given
    for withheld in ("never liked", "aB3x", "in May", "Asked by", "The lift"):
        assert withheld not in given
    assert "Searches chat history" in card.text
    assert "searched back to the start. Channels: 2." in given
    assert "searched back to the start. Channels: 2." in team.transcript(card)


async def test_nothing_is_read_until_the_asker_clicks_or_an_admin_sets_it(team, ai, world):
    def reads():
        searches = world.discord.called("GET", "/messages/search") + world.discord.called("GET", "/channels")
        return world.slack.calls["conversations.history"] + world.slack.calls["users.conversations"] + len(searches)

    before = reads()
    card = await team.ask("ana", QUESTION)
    await (await team.click("bo", card, "Use chat history")).told("Only")
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "What do we decide?")
    assert not ai.offered("history") and reads() == before and "Searches chat history" not in card.text

    card = await team.ask("ana", QUESTION, await team.new_channel())
    await team.click("ana", card, "Use chat history")
    await team.shows(card, "Searches chat history")
    await team.click("ana", card, "Quick answer")
    await until(lambda: ai.offered("history"))

    shown = await (await team.moot("admin", "settings")).told("Chat history: When the asker turns it on")
    await (await team.fill("admin", shown, "Change", search=["Chat history"])).told("Chat history: In every debate")
    assert "Searches chat history" in (await team.ask("ana", QUESTION)).text


async def test_a_later_search_sees_what_was_written_edited_and_deleted_since(team, ai):
    infra = await team.named_channel("infra")
    edited, _ = await team.say("bo", "The quota is 40 machines.", channel=infra)
    deleted, _ = await team.say("bo", "The quota was a mistake of Cy's.", channel=infra)
    _, given = await searched(team, ai, {"search": ["quota"]})
    assert "40 machines" in given and "mistake" in given

    await team.edit(edited, "The quota is 12 machines.")
    team.delete(deleted)  # no event tells of it
    await team.say("cy", "A waiver is coming.", channel=await team.named_channel("legal"))
    await team.say("cy", "The ceiling goes up in May.", channel=infra)
    _, given = await searched(team, ai, {"search": ["quota", "ceiling", "waiver"]}, channel=await team.new_channel())
    assert "12 machines" in given and "up in May" in given and "waiver is coming" in given
    assert "40 machines" not in given and "mistake" not in given


async def test_a_link_reads_a_thread_and_its_files_but_only_where_all_may(team, ai):
    infra = await team.named_channel("infra")
    posted, _ = await team.say("bo", "The vendor's offer.", {"offer.txt": b"Each runner costs 71 euros."}, None, infra)
    await team.say("cy", "That lapses on Friday.", under=posted)
    hidden, _ = await team.say("bo", "Cy is leaving.", channel=await team.named_channel("board", ["bo"]))
    await team.say("di", "Coffee is out.", channel=await team.named_channel("kitchen"))
    targets = [link_of(team, posted), link_of(team, hidden), "#kitchen", "#board"]
    _, given = await searched(team, ai, *({"read": each} for each in targets))
    assert "files: offer.txt" in given and "71 euros" in given and "on Friday" in given and "Coffee" in given
    assert "leaving" not in given and given.count("There is no such message or channel") == 2


async def test_a_found_message_that_is_deleted_leaves_the_record(team, ai, world):
    found, _ = await team.say("bo", "The quota is zebra-sized.", channel=await team.named_channel("infra"))
    card, given = await searched(team, ai, {"search": ["quota"]})
    assert "zebra" in given
    for person in ("bo", "ana"):  # she has a question to withdraw too
        await (await team.moot(person, "withdraw", id_of(card))).told("To erase one, delete it")

    assert "zebra" in await stored(world, team)
    await team.take_back(found)

    async def is_gone():
        return "zebra" not in await stored(world, team)

    await until(is_gone)


@only_on_discord
async def test_so_do_those_of_a_thread_that_is_deleted_whole(team, ai, world):
    asked, _ = await team.say("bo", "Any news?", channel=await team.named_channel("infra"))
    found, _ = await team.say("cy", "The quota is zebra-sized.", under=asked)
    await searched(team, ai, {"search": ["quota"]})
    assert "zebra" in await stored(world, team)
    await team.delete_thread(found.channel)

    async def is_gone():
        return "zebra" not in await stored(world, team)

    await until(is_gone)


@only_on_discord
async def test_so_does_one_that_is_deleted_while_the_search_is_under_way(team, ai, world):
    found, _ = await team.say("bo", "The quota is zebra-sized.", channel=await team.named_channel("infra"))

    async def delete_meanwhile(call):
        if call.ids.get("channel_id") == team.channel and call.query.get("limit") == "40":
            await until(lambda: any(each.query.get("around") == found.id for each in world.discord.calls))
            world.discord.before_call.clear()
            await team.take_back(found)
            await until(lambda: world.redis.client.keys(f"moot:{team.workspace}:withdrawn:*"))

    world.discord.before_call.append(delete_meanwhile)
    calls_history(ai, {"search": ["quota"]})
    await team.sees(await team.ask("ana", QUESTION, mode="quick", history=True), "What do we decide?")
    assert not world.discord.before_call
    assert "zebra" not in await stored(world, team) and not any("zebra" in str(call.body) for call in ai.calls)


async def test_what_was_said_in_a_debates_thread_is_not_found(team, ai):
    card = await team.ask("ana", QUESTION)
    reply = await team.tell("bo", card, "The quota is my secret.")
    _, given = await searched(team, ai, {"search": ["quota secret"]}, {"read": link_of(team, reply)})
    assert "my secret" not in given and "Nothing was found" in given


@only_on_slack
async def test_a_guest_keeps_a_search_to_its_own_channel_though_the_others_are_remembered(team, ai):
    await team.wrote("bo", "The quota is zebra-sized.", days_ago(3), channel=await team.named_channel("infra"))
    await team.wrote("bo", "Our quota is small.", days_ago(3))
    assert "zebra" in (await searched(team, ai, {"search": ["quota"]}, channel=await team.new_channel()))[1]
    await team.let_in("guest", team.channel)
    card, given = await searched(team, ai, {"search": ["quota"]})
    assert "is small" in given and "zebra" not in given
    assert "Only this channel was searched, because guests" in team.transcript(card)


async def test_a_channel_that_is_made_private_is_no_longer_searched(team, ai):
    infra = await team.named_channel("infra")
    await team.wrote("bo", "The quota is zebra-sized.", days_ago(3), channel=infra)
    assert "zebra" in (await searched(team, ai, {"search": ["quota"]}, channel=await team.new_channel()))[1]
    await team.make_private(infra, ["bo"])
    assert "zebra" not in (await searched(team, ai, {"search": ["quota"]}))[1]


@only_on_slack
async def test_slack_is_read_in_pages_as_far_as_a_year_or_2000_messages(team, ai):
    infra = await team.named_channel("infra")
    for number in range(3_200):
        text = {0: "The quota is ancient.", 1_200: "The quota is zebra-sized."}.get(number, "Deployed.")
        await team.wrote("bo", text, days_ago(320 - number / 10), channel=infra)
    _, given = await searched(team, ai, {"search": ["quota"]})
    assert "zebra" in given and "ancient" not in given and "or further. Channels: 2." in given


@only_on_slack
async def test_a_channel_that_many_messages_mention_is_looked_up_once(team, ai, world):
    infra = await team.named_channel("infra")
    for number in range(40):
        await team.wrote("bo", f"Alert {number}, see <#{infra}>", days_ago(1), channel=infra)
    before = world.slack.calls["conversations.info"]
    _, given = await searched(team, ai, {"read": "#infra"})
    assert "Alert 39, see #infra" in given
    assert world.slack.calls["conversations.info"] - before < 40  # posts need that limit to learn their audience


@only_on_slack
async def test_an_app_outside_the_marketplace_reads_one_page_and_says_so(team, ai, world, monkeypatch):
    await team.named_channel("infra")
    for number in range(20):
        await team.wrote("bo", f"The quota is {number}.", days_ago(30 - number))
    monkeypatch.setattr(world.slack, "reads_sparingly", True)
    monkeypatch.setattr(world.slack, "retry_after", 60)
    before = world.slack.calls["conversations.history"]
    card, given = await searched(team, ai, {"search": ["quota"]})
    assert "The quota is 19." in given and world.slack.calls["conversations.history"] == before + 1
    assert "only 15 messages a minute" in given and "only 15 messages a minute" in team.transcript(card)


@only_on_slack
async def test_a_missing_scope_is_named(team, ai, world, monkeypatch):
    monkeypatch.setattr(world.slack, "scopes", world.slack.scopes - {"groups:history"})
    card, given = await searched(team, ai, {"search": ["quota"]}, channel=await team.new_channel(["ana"]))
    assert "lacks the scope groups:history" in given and "lacks the scope groups:history" in team.transcript(card)


async def test_a_direct_message_is_never_searched(team, ai):
    card = await team.ask("ana", QUESTION, team.dm("ana"), mode="quick", history=True)
    await until(lambda: any("cannot be searched from a direct message" in each.text for each in team.direct("ana")))
    assert not ai.offered("history") and "Searches chat history" not in card.text


@only_on_discord
async def test_discords_search_is_repeated_while_it_indexes_and_finds_replies_and_common_words(team, ai, world):
    infra = await team.named_channel("infra")
    asked = await team.wrote("bo", "Any news?", days_ago(200), channel=infra)
    await team.wrote("cy", "The vendor contract ends in March.", days_ago(199), under=asked)
    for number in range(60):
        await team.wrote("bo", ["A vendor called.", "A contract came."][number % 2], days_ago(number), channel=infra)
    world.discord.unindexed_searches = 2
    world.discord.checks_its_answers = True
    try:
        _, given = await searched(team, ai, {"search": ["vendor notice", "contract renewal"]})
    finally:
        world.discord.checks_its_answers = False
    assert "ends in March" in given and "Any news?" in given and world.discord.unindexed_searches == 0
