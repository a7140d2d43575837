import asyncio
import json

from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def vote_open(team, **options):
    card = await team.ask("ana", QUESTION, mode="quick", **options)
    return card, await team.sees(card, "What do we decide?")


async def test_twenty_votes_at_once_all_count_and_can_be_changed(team):
    card, ballot = await vote_open(team)
    clicks = await asyncio.gather(*(team.click(f"voter{n}", ballot, "REST") for n in range(20)))
    for click in clicks:
        await click.told("Your vote: REST")
    await (await team.click("voter0", card, "GraphQL")).told("Your vote: GraphQL")
    await team.shows(ballot, "REST 19 · GraphQL 1")
    assert "What do we decide?" in ballot.text and "REST" in ballot.buttons


async def test_the_team_outranks_the_models_and_the_dissent_is_kept(team):
    card, ballot = await vote_open(team)
    for user in ("ana", "bo"):
        await (await team.click(user, ballot, "GraphQL")).told()
    await (await team.fill("cy", ballot, "Abstain or give", choice="REST", reason="Caching is free.")).told("Your vote")
    await (await team.fill("di", ballot, "Abstain or give", choice="Need more")).told("Your vote")
    await (await team.click("bo", ballot, "Close the vote")).told("Only ana")
    late = ballot.buttons["REST"]
    await team.click("ana", ballot, "Close the vote")

    outcome = await team.sees(card, "Outcome: GraphQL")
    assert "which recommended REST" in outcome.text and "cy (REST): Caching is free." in outcome.text
    await (await team.press("ed", ballot, late)).told("The vote has closed")
    _, record = await (await team.click("bo", outcome, "Decision record")).file()
    assert b'status: "accepted"' in record and b'Chosen option: "GraphQL", because the team' in record


async def test_a_tie_goes_to_the_asker(team):
    card, ballot = await vote_open(team)
    for user, choice in (("bo", "REST"), ("cy", "GraphQL")):
        await (await team.click(user, ballot, choice)).told()
    await team.click("ana", ballot, "Close the vote")
    outcome = await team.sees(card, "The vote was a tie. It goes to ana.")
    assert "rests with you" in (await until(lambda: team.direct("ana")))[0].text
    await team.fill("ana", outcome, "Decide", choice="GraphQL", text="Partners asked for it.")
    await team.shows(card, "ana: Partners asked for it.")
    assert "Outcome: GraphQL" in card.text and "ana decided" in card.text


async def test_named_voters_get_one_reminder_and_a_missed_quorum_is_reported(team):
    card, ballot = await vote_open(team, voters=" ".join(map(team.at, ("bo", "cy", "di"))), vote="14s")
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.sees(card, "The quorum was missed: 1 of 2.")
    assert [len(team.direct(user)) for user in ("bo", "cy", "di")] == [0, 1, 1]


async def test_the_vote_can_be_extended(team):
    card, _ = await vote_open(team)
    await team.shows(card, "closes")
    before = card.text
    await (await team.fill("ana", card, "Extend", text="soon")).told("is not a duration")
    await (await team.fill("ana", card, "Extend", text="2 days")).told("now closes")
    await until(lambda: card.text != before)


async def test_hidden_and_anonymous_votes_leak_nowhere(team, world):
    card, ballot = await vote_open(team, hidden=True, anonymous=True)
    await (await team.fill("secretive", ballot, "Abstain or give", choice="GraphQL", reason="Gut feeling.")).told(
        "Your vote"
    )
    await team.shows(ballot, "1 voted, hidden until the close")
    verdict = await team.sees(card, "Verdict")
    for label in ("Data", "Report", "Decision record"):
        assert b"Gut feeling" not in (await (await team.click("bo", verdict, label)).file())[1]

    await team.click("ana", ballot, "Close the vote")
    await team.shows(ballot, "Someone (GraphQL): Gut feeling.")
    exported = json.loads((await (await team.click("bo", verdict, "Data")).file())[1])
    assert exported["ballots"][-1]["votes"] == [{"voter": None, "choice": "1", "reason": "Gut feeling."}]
    journal = "".join(await world.redis.client.lrange(f"moot:{team.workspace}:debate:{exported['id']}:log", 0, -1))
    assert "vote_cast" in journal and "secretive" not in journal and team.user_id("secretive") not in journal
