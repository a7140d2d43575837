import json

from tests.bot.scenarios.steps import QUESTION, debate_again, decide, exported, id_of, written_to
from tests.standins.loopback import until


async def test_the_owner_is_asked_on_the_date_and_the_answer_shows_wherever_the_decision_does(team):
    card = await team.ask("ana", QUESTION, mode="quick")
    outcome = await decide(team, card, "REST")
    await team.shows(card, "Outcome: REST")
    assert "Owner" not in card.text and "check on" not in card.text
    await (await team.click("bo", outcome, "Owner and date")).told("Only ana")
    await (await team.fill("ana", outcome, "Owner and date", date="3/4")).told("can be read in two ways")
    await (await team.fill("ana", outcome, "Owner and date", owner="cy")).told("cy owns this decision")
    await team.shows(card, "Owner: cy · check on 20")
    await (await team.fill("cy", outcome, "Owner and date", date="today")).told("cy owns this decision")

    question = await team.sees(card, "Was it done, and did it work?")
    await until(lambda: any("Was it done" in each.text for each in team.direct("cy")))
    await (await team.click("bo", question, "Done, and it worked")).told("Only cy")
    answered = await (await team.click("cy", card, "Done, but it did not work")).told("On record")
    await team.fill("cy", answered, "Add a note", text="Partners left anyway.")

    for message in (card, outcome, question):
        await team.shows(message, "Partners left anyway.")
    assert team.thread(card)[-2:] == [outcome, question] and list(card.buttons) == ["Details"]
    for text in [card.text, await exported(team, outcome, "Decision record"), await exported(team, outcome, "Report")]:
        assert "Done, but it did not work" in text and "Owner: cy" in text
    data = json.loads(await exported(team, outcome, "Data"))["outcome"]
    assert (data["owner"], data["review"]["progress"], data["review"]["by"]) == ("cy", "failed", "cy")
    await (await team.moot("bo", "search", "partners anyway")).told("REST · Owner: cy · Done, but it did not work")


async def test_a_reversed_decision_is_superseded_both_ways_and_a_confirmed_one_is_not(team):
    old = await team.ask("ana", QUESTION, mode="quick")
    old_outcome = await decide(team, old, "REST")
    new = await debate_again(team, old)
    new_outcome = await decide(team, new, "GraphQL")

    await (await team.click("ana", await team.sees(old, "A later vote"), "Replace")).told("is superseded")
    await team.shows(old, "Superseded by")
    await team.shows(new, "Supersedes")
    assert any(new.id.replace(".", "") in url for _, url in team.links(old))
    assert f'status: "superseded by moot-{id_of(new)}"' in await exported(team, old_outcome, "Decision record")
    record = await exported(team, new_outcome, "Decision record")
    assert 'status: "accepted"' in record and f"Supersedes [{id_of(old)}]" in record

    await (await team.click("ana", new_outcome, "Undo the close")).told("open again")
    await decide(team, new, "REST")
    await until(lambda: "Supersede" not in old.text + new.text)
    assert 'status: "accepted"' in await exported(team, old_outcome, "Decision record")


async def test_an_overrule_gets_its_own_steps_and_its_failed_condition_reopens_the_debate(team, ai):
    condition = "Under 5% of queries take over a second."
    ai.rule(lambda call: call.asks_for("backing"), fields={"steps": ["Publish a schema."], "conditions": [condition]})
    card = await team.ask("ana", QUESTION, mode="quick")
    outcome = await decide(team, card, "GraphQL")
    await team.shows(outcome, "Publish a schema.")
    assert "reason is not on record" in outcome.text
    await (await team.fill("ana", outcome, "Owner and date", owner="cy")).told("cy owns")
    await (await team.click("bo", outcome, "Give the reason")).told("Only ana")
    await team.fill("cy", outcome, "Give the reason", text="Partners asked for it.")
    await team.shows(outcome, "cy: Partners asked for it.")
    pasted = await (await team.click("di", outcome, "Summary to paste")).told("Partners asked for it.")
    assert QUESTION in pasted.text and "Publish a schema." in pasted.text and pasted not in team.thread(card)

    await (await team.fill("cy", outcome, "Owner and date", date="today")).told("cy owns")
    await written_to(team, "cy", f"Does this still hold? {condition}")
    question = await team.sees(card, "Does this still hold?")
    await (await team.click("bo", question, "No longer holds")).told("Only cy")
    failed = await (await team.click("cy", question, "No longer holds")).told("On record")
    await (await team.click("cy", failed, "Reopen with this fact")).told("It starts again")
    (again,) = await until(lambda: team.cards()[1:])
    await team.shows(again, "Vote:")
    assert ai.asked(f"no longer holds: {condition}")
    await team.shows(card, f"No longer holds: {condition}")
