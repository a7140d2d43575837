"""Correcting a debate through its forms."""

from tests.engine.calls import briefing, weighing
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_the_asker_edits_the_question_and_names_the_options_before_the_start(team, ai):
    card = await team.ask("ana", "REST or GrahpQL?")
    await (await team.click("bo", card, "Edit the question")).told("Only ana")
    await (await team.fill("ana", card, "Edit the question", question="Which API?", options="REST")).told("two to 4")
    await team.fill("ana", card, "Edit the question", question="Which style of API?", options="- REST\n- gRPC\n")
    await team.shows(card, "REST · gRPC")
    await team.click("ana", card, "Full debate")
    await team.sees(card, "What do we decide?")
    assert {call.side for call in ai.in_round(1)} == {"REST", "gRPC"} and ai.asked("GrahpQL") == []


async def test_the_asker_corrects_the_brief_and_its_post_shows_what_holds(team, ai):
    ai.rule(briefing, fields={"assumptions": ["Partners sync nightly."]})
    opening = ai.hold(lambda call: call.round == 1)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    brief = await team.sees(card, "Partners sync nightly.")
    await until(lambda: opening.hits)
    await (await team.click("bo", await team.details("bo", brief), "Correct the brief")).told("Only ana")
    corrected = {"options": "REST\ngRPC", "text": "Partners sync hourly."}
    await (await team.fill("ana", await team.details("ana", brief), "Correct the brief", **corrected)).told("Added")
    opening.gate.set()

    ballot = await team.sees(card, "What do we decide?")
    assert "gRPC" in ballot.buttons and "GraphQL" not in ballot.buttons
    await team.shows(brief, "ana corrects “Partners sync nightly.” to “Partners sync hourly.”")
    assert "Assumed" not in brief.text and "REST · gRPC" in brief.text


async def test_anyone_proposes_an_option_until_the_vote_closes(team, ai):
    ai.rule(weighing, 1, status=403)
    ai.rule(weighing, fields={"choice": "REST", "answer": "", "remark": "Partners do not know it."})
    card = await team.ask("ana", QUESTION, mode="quick")
    ballot = await team.sees(card, "What do we decide?")
    await (await team.click("cy", ballot, "GraphQL")).told("Your vote")
    await (await team.fill("bo", card, "Propose an option", text="gRPC")).told("Added")
    await team.click("bo", await team.sees(card, "has not been weighed"), "Retry")

    await team.sees(card, "The recommendation stands. Partners do not know it.")
    await team.click("bo", ballot, "gRPC")
    await team.shows(ballot, "GraphQL 1 · gRPC 1")
