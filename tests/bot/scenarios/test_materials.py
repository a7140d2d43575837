import asyncio
import base64

from tests.standins.loopback import until

NOTES = "지연 시간은 1.5 s 입니다. The gateway caches every GET for an hour. password = hunter2hunter2"
PHOTO = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


async def test_nothing_leaves_before_the_asker_confirms(team, ai, world):
    page = world.web.add("benchmark", "GraphQL halved the number of round trips in our mobile app.")
    first, _ = await team.say("bo", "Here are my notes.")
    await team.say("cy", f"I measured this: {page}", under=first)
    files = {"notes.txt": NOTES.encode("cp949"), "photo.png": PHOTO}
    message, _ = await team.say("bo", "So, REST or GraphQL?", files, under=first)

    consent = await (await team.debate_this("ana", message)).told("this goes to anthropic")
    assert "notes.txt" in consent.text and "cy" in consent.text and ai.calls == []
    await (await team.click("bo", consent, "Send and debate")).told("Only the person who asked")

    await team.fill("ana", consent, "Write the question", mode="quick")
    posted = team.platform.messages[message.channel]
    await until(lambda: any("photo.png could not be read" in each.text for each in posted))
    (turn, *_) = await until(lambda: ai.in_round(1))
    assert all(text in turn.prompt for text in ("지연 시간은 1.5 s", "halved the number", "I measured this"))
    assert not ai.asked("hunter2")
    await until(lambda: any("What do we decide?" in each.text for each in posted))


async def test_a_mention_starts_one_debate(team):
    await team.say("ana", f"{team.at('moot')} REST or GraphQL? --mode quick")
    await team.sees((await until(team.cards))[0], "What do we decide?")
    assert len(team.cards()) == 1


async def test_the_ledger_is_private_and_takes_a_persons_test_result(team, ai, world):
    world.web.add("study", "In our trial the median latency fell by 40% after the move to REST.")
    point = {
        "text": "Latency fell.",
        "test": "Run wrk.",
        "citations": [{"source": "S1", "quote": "median latency fell by 40%"}],
    }
    ai.rule(lambda call: call.asks_for("headline"), fields={"points": [point]})
    ai.rule(lambda call: call.asks_for("readings"), fields={"readings": [{"number": 1, "finding": "supports"}]})
    card = await team.ask("ana", "REST or GraphQL?", mode="cross-check")
    first = await team.sees(card, "Latency fell. (study")
    await (await team.click("bo", first, "The whole round")).told("✓ checked · “median latency fell by 40%” · study")
    verdict = await team.sees(card, "Verdict")
    await (await team.click("bo", verdict, "Details")).told("References: study")

    await (await team.fill("bo", first, "Report a test result", claim="A1.1", text="It was 12 ms.")).told("ledger")
    ledger = await (await team.click("cy", verdict, "Evidence")).told("Claims")
    assert "Test result, as bo reports it: It was 12 ms." in ledger.text


async def test_an_offer_is_made_only_where_wanted_and_sends_nothing(team, ai):
    weighing = "Should we use Postgres or Mongo for events?"
    _, before = await team.say("bo", weighing)
    await (await team.moot("bo", "suggest", "on")).told("Only an admin")
    await (await team.moot("admin", "suggest", "on")).told("quietly offer")
    _, idle = await team.say("cy", "Lunch at noon, anyone?")
    _, after = await team.say("bo", weighing)
    offer = await after.told("sounds like a decision")
    await asyncio.sleep(0.2)
    assert before.replies == idle.replies == ai.calls == [] and len(after.replies) == 1

    await team.click("bo", offer, "Debate it")
    assert weighing in (await until(team.cards))[0].text
