import asyncio

from tests.files import picture, saved, workbook
from tests.standins.loopback import until

NOTES = "지연 시간은 1.5 s 입니다. The gateway caches every GET for an hour. password = hunter2hunter2"


async def test_nothing_leaves_before_the_asker_confirms(team, ai, world):
    page = world.web.add("benchmark", "GraphQL halved the number of round trips in our mobile app.")
    first, _ = await team.say("bo", "Here are my notes.")
    await team.say("cy", f"I measured this: {page}", under=first)
    files = {"notes.txt": NOTES.encode("cp949"), "photo.png": picture()[:40]}
    message, _ = await team.say("bo", "So, REST or GraphQL?", files, under=first)

    request = await team.debate_this("ana", message)
    await request.told("Reading notes.txt, photo.png")
    consent = await request.told("this goes to anthropic")
    assert "photo.png could not be read" in consent.text
    assert "notes.txt" in consent.text and "cy" in consent.text and ai.calls == []
    await (await team.click("bo", consent, "Send and debate")).told("Only the person who asked")

    await team.fill("ana", consent, "Write the question", mode="quick")
    posted = team.platform.messages[message.channel]
    await until(lambda: any("photo.png could not be read" in each.text for each in posted))
    (turn, *_) = await until(lambda: ai.in_round(1))
    assert all(text in turn.prompt for text in ("지연 시간은 1.5 s", "halved the number", "I measured this"))
    assert not ai.asked("hunter2")
    await until(lambda: any("What do we decide?" in each.text for each in posted))


async def test_a_screenshot_and_a_workbook_are_read(team, ai):
    ai.rule(lambda call: call.images, text="Birch costs 55 euros a seat.")
    files = {"shot.png": picture(), "prices.xlsx": saved(workbook(Q1=[["Vendor", "Price"], ["Alder", 40]]))}
    _, request = await team.say("ana", f"{team.at('moot')} Alder or Birch? --mode quick", files)
    await request.told("Reading shot.png, prices.xlsx")
    consent = await request.told("this goes to anthropic")
    assert "prices.xlsx · Q1" in consent.text and "Images go as they are" in consent.text and ai.calls == []

    await team.click("ana", consent, "Send and debate")
    (turn, *_) = await until(lambda: ai.in_round(1))
    assert "Birch costs 55 euros" in turn.prompt and "Alder" in turn.prompt and "base64" not in turn.prompt
    await team.sees(team.cards()[0], "What do we decide?")
    assert len([call for call in ai.calls if call.images]) == 1


async def test_add_context_takes_files(team, ai):
    ai.rule(lambda call: call.images, text="Birch costs 55 euros a seat.")
    held = ai.hold(lambda call: call.round == 1)
    card = await team.ask("ana", "Alder or Birch?", mode="self-debate")
    await until(lambda: ai.in_round(1))
    await (await team.fill("bo", card, "Add context", files={"empty.txt": b""})).told("it is empty")

    files = {"quote.txt": b"Alder wants 70 euros a seat.", "shot.png": picture(), "empty.txt": b""}
    request = await team.fill("bo", card, "Add context", files=files)
    await request.told("Reading quote.txt")
    assert "empty.txt could not be read" in (await request.told("Added.")).text
    held.gate.set()
    (turn, *_) = await until(lambda: ai.in_round(2))
    assert "Alder wants 70 euros" in turn.prompt and "Birch costs 55 euros" in turn.prompt
    await team.sees(card, "What do we decide?")
    assert len([call for call in ai.calls if call.images]) == 1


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
    ledger = await (await team.click("cy", await team.details("cy", verdict), "Evidence")).told("Claims")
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
