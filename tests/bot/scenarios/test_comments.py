from tests.bot.scenarios.steps import ruled, written_to
from tests.engine.calls import sorting, weighing
from tests.standins.loopback import until

CONTRACT = "The Acme contract forbids REST."


def heeds_the_contract(ai):
    found = {"findings": [{"message": 1, "sort": "constraint", "line": CONTRACT}]}
    ai.rule(lambda call: sorting(call) and CONTRACT in call.prompt, fields=found)
    barred = [{"option": "REST", "breaks_a_constraint": True, "breaks": "Acme would sue."}]
    ai.rule(weighing, fields={"choice": "GraphQL", "options": barred})


async def test_a_comment_bars_an_option_and_warns_the_closer_until_it_is_changed(team, ai):
    card = await ruled(team)
    ballot = await team.ballot(card)
    heeds_the_contract(ai)
    await (await team.vote("cy", card, "REST")).told("Your vote")
    await (await team.fill("bo", ballot, "Vote with a comment", choice="Abstain", reason=CONTRACT)).told("Your vote")
    await team.shows(card, "Earlier votes that do not count: REST 1 (breaks a hard constraint)")
    await (await team.vote("cy", card, "REST")).told("Your vote")
    assert "REST goes against what was said: Acme would sue." in (await team.asked_to_close("ana", ballot)).text

    await (await team.fill("bo", ballot, "Vote with a comment", choice="REST", reason="Fine.")).told("is erased")
    await until(lambda: "Acme" not in team.transcript(card) + card.text, explain=lambda: team.transcript(card))
    assert "Acme" not in (await team.asked_to_close("ana", await team.ballot(card))).text


async def test_a_hidden_comment_is_read_at_the_close_and_sends_the_decision_to_the_asker(team, ai):
    card = await ruled(team, hidden=True, anonymous=True)
    heeds_the_contract(ai)
    ballot = await team.ballot(card)
    await (await team.fill("bo", ballot, "Vote with a comment", choice="REST", reason=CONTRACT)).told("Your vote")
    await team.close_vote("ana", card)
    await written_to(team, "ana", "“REST” had the most votes, but was not recorded. Acme would sue.")
    outcome = await team.sees(card, "A voter's comment rules out the option with the most votes. It goes to ana.")
    await team.fill("ana", outcome, "Decide", choice="GraphQL")
    await team.shows(card, "Outcome: GraphQL")


async def test_without_a_majority_one_click_holds_a_run_off_on_the_same_ballot(team):
    card = await ruled(team, hidden=True)
    ballot = await team.ballot(card)
    await team.fill("cy", card, "Propose an option", text="gRPC")
    for user, choice in (("cy", "gRPC"), ("ana", "REST"), ("bo", "REST"), ("di", "GraphQL")):
        await (await team.click(user, ballot, choice)).told("Your vote")
    dropped = ballot.buttons["GraphQL"]
    await team.close_vote("admin", card)
    await written_to(team, "ana", "No option had a majority")
    await (await team.click("bo", ballot, "Run-off: REST or gRPC")).told("Only ana")
    await (await team.click("ana", ballot, "Run-off: REST or gRPC")).told("The run-off is on the same ballot")

    await team.shows(ballot, "This is a run-off")
    await written_to(team, "di", "There is a run-off")
    await (await team.press("di", ballot, dropped)).told("Choose from: REST, gRPC.")
    for user in ("di", "eve"):
        await (await team.click(user, ballot, "gRPC")).told("Your vote")
    await team.close_vote("ana", card)
    await team.shows(card, "Outcome: gRPC (REST 2 · gRPC 3)")
