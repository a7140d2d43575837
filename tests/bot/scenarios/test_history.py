import time

from tests.engine.calls import may_call_first, speaking
from tests.standins.loopback import until

QUESTION = "Should we move to self-hosted runners?"
DAY = 86_400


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


def link_of(team, message):
    return team.permalink(message).replace("team.slack.com", "slack.com")


async def test_a_search_gives_hits_with_their_links_threads_and_neighbours_and_the_channels_newest(team, ai):
    infra = await team.named_channel("infra")
    secret = await team.named_channel("board", ["bo"])
    await team.wrote("di", "Lunch is here.", days_ago(91), channel=infra)
    hit = await team.wrote("bo", "Postmortem: our own build machines pay off above $5,000.", days_ago(90), None, infra)
    await team.wrote("cy", "Only with someone on call.", days_ago(89), channel=infra)
    await team.wrote("cy", "// I never liked those build machines", days_ago(88), channel=infra)
    await team.wrote("di", "The key is sk-ant-api03-" + "aB3x" * 12, days_ago(87), channel=infra)
    corrected = await team.wrote("bo", "Correction: it is $4,000.", days_ago(80), under=hit)
    await team.wrote("bo", "We sell the build machines in May.", days_ago(5), channel=secret)
    await team.wrote("boss", "Hiring is frozen until June.", days_ago(1))

    card, given = await searched(team, ai, {"search": ["CI runners", "build machines"]})
    date = time.strftime("%Y-%m-%d", time.gmtime(days_ago(90)))
    assert "In #infra:\n- di, " in given and f"- bo, {date} " in given
    assert f"{link_of(team, hit)}\n  Postmortem" in given and f"{link_of(team, corrected)}\n  Correction" in given
    assert "someone on call" in given and "Hiring is frozen" in given and "The key is" in given
    for withheld in ("never liked", "aB3x", "in May", "Asked by"):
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

    card = await team.ask("ana", QUESTION)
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
    _, given = await searched(team, ai, {"search": ["quota", "ceiling", "waiver"]})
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
    _, given = await searched(team, ai, {"search": ["quota"]})
    assert "zebra" in given

    async def is_stored():
        redis = world.redis.client
        logs = [key async for key in redis.scan_iter(f"moot:{team.workspace}:debate:*:log")]
        return "zebra" in str([await redis.lrange(key, 0, -1) for key in logs])

    async def is_gone():
        return not await is_stored()

    assert await is_stored()
    await team.take_back(found)
    await until(is_gone)


async def test_what_was_said_in_a_debates_thread_is_not_found(team, ai):
    card = await team.ask("ana", QUESTION)
    reply = await team.tell("bo", card, "The quota is my secret.")
    _, given = await searched(team, ai, {"search": ["quota secret"]}, {"read": link_of(team, reply)})
    assert "my secret" not in given and "No message has any of these words" in given
