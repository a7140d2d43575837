import io
import zipfile

from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_context_added_mid_debate_reaches_the_next_round_and_changes_the_brief(team, ai):
    opening = ai.hold(lambda call: call.round == 1)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await until(lambda: opening.hits)
    await (await team.fill("bo", card, "Add context", text="We must ship by March.", kind="A changed")).told("Added")
    await (await team.click("cy", card, "Follow")).told("one direct message")
    await team.click("cy", card, "Follow")
    opening.gate.set()

    await team.sees(card, "What do we decide?")
    assert "ship by March" in (await team.sees(card, "The brief changed")).text
    assert all("ship by March" in call.prompt for call in ai.in_round(2))
    await team.shows(card, "Recommendation")
    assert [message.text[:17] for message in await until(lambda: team.direct("cy"))] == ["The verdict is in"]


async def test_wait_gathers_context_before_the_start(team, ai):
    card = await team.ask("ana", QUESTION, mode="quick", wait="4h")
    await team.shows(card, "Gathering context")
    await (await team.fill("bo", card, "Add context", text="Most partners use Java.")).told("Added")
    assert ai.calls == []
    await team.click("ana", card, "Start now")
    await team.sees(card, "Verdict")
    assert "Most partners use Java." in ai.calls[0].prompt


async def test_a_follow_up_is_answered_from_the_record_and_reopen_links_a_new_debate(team, ai):
    card = await team.ask("ana", QUESTION, mode="quick")
    verdict = await team.sees(card, "Verdict")
    await team.fill("bo", verdict, "Ask a follow-up", text="What about caching?")
    await team.sees(card, "bo: What about caching?\nSome answer")
    assert "<verdict>" in ai.asked("What about caching?")[0].prompt

    await (await team.fill("bo", verdict, "Debate again", text="Our biggest partner left.")).told("Pick a mode")
    await team.sees(card, "bo is debating this again")
    await team.click("bo", second := team.cards()[1], "Quick answer")
    await team.sees(second, "Verdict")
    assert ai.asked("Our biggest partner left.")


async def test_a_roundtable_seats_whom_the_asker_picks_and_waits_for_a_person(team, ai):
    card = await team.ask("ana", QUESTION, mode="roundtable", rounds=1)
    await team.fill("ana", await team.sees(card, "Who should sit"), "Answer", answer=["openai:gpt-test", "ana"])
    turn = await team.sees(card, "Your turn as Speaker B")
    assert "Speaker A" in turn.text  # what was said before her in this round
    await (await team.click("bo", turn, "Answer")).told("That question is for ana")
    await team.fill("ana", turn, "Answer", answer="REST, for now.\n- Nobody here knows GraphQL.")
    assert "Nobody here knows GraphQL." in (await team.sees(card, "Round 1: The table\n")).text
    await team.sees(card, "Verdict")


async def test_formal_offers_motions_and_ends_in_a_scorecard_and_seven_files(team, ai):
    ai.rule(
        lambda call: call.asks_for("motions"),
        fields={"topic": "vague", "motions": ["Ban cars.", "Tax cars.", "Share cars."]},
    )
    card = await team.ask("ana", "Something about cars, you pick", mode="formal")
    await team.click("ana", await team.sees(card, "Which motion"), "2. Tax cars.")
    assert "Tax cars." in (await team.sees(card, "Brief")).text
    assert "Total" in (await team.sees(card, "Scorecard")).text
    assert "Pro is for this, and Con against: Tax cars." in (await team.sees(card, "What do we decide?")).text
    _, packed = await (await team.click("bo", await team.sees(card, "Verdict"), "Documents")).file()
    assert [name[:2] for name in zipfile.ZipFile(io.BytesIO(packed)).namelist()] == [f"0{n}" for n in range(7)]
