import asyncio
import json

from tests.bot.scenarios.steps import written_to
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def vote_open(team, **options):
    card = await team.ask("ana", QUESTION, mode="quick", **options)
    return card, await team.sees(card, "What do we decide?")


async def test_twenty_votes_at_once_all_count_and_can_be_changed(team):
    _, ballot = await vote_open(team)
    clicks = await asyncio.gather(*(team.click(f"voter{n}", ballot, "REST") for n in range(20)))
    for click in clicks:
        await click.told("Your vote: REST")
    await (await team.click("voter0", ballot, "GraphQL")).told("Your vote: GraphQL")
    await team.shows(ballot, "REST 19 · GraphQL 1")
    assert "What do we decide?" in ballot.text and "REST" in ballot.buttons


async def test_the_team_outranks_the_models_and_the_dissent_is_kept(team):
    card, ballot = await vote_open(team)
    for user in ("ana", "bo"):
        await (await team.click(user, ballot, "GraphQL")).told()
    await (await team.fill("cy", ballot, "Vote with a comment", choice="REST", reason="Caching is free.")).told(
        "Your vote"
    )
    await (await team.fill("di", ballot, "Vote with a comment", choice="Need more")).told("Your vote")
    await (await team.click("bo", ballot, "Close the vote")).told("Only ana")
    late = ballot.buttons["REST"]
    await team.close_vote("ana", ballot)

    outcome = await team.sees(card, "Outcome: GraphQL")
    assert "which recommended REST" in outcome.text and "cy (REST): Caching is free." in outcome.text
    await (await team.press("ed", ballot, late)).told("The vote has closed")
    _, record = await (await team.click("bo", outcome, "Decision record")).file()
    assert b'status: "accepted"' in record and b'Chosen option: "GraphQL"' in record


async def test_a_tie_goes_to_the_asker(team):
    card, ballot = await vote_open(team)
    for user, choice in (("bo", "REST"), ("cy", "GraphQL")):
        await (await team.click(user, ballot, choice)).told()
    await team.close_vote("ana", ballot)
    outcome = await team.sees(card, "The vote was a tie. It goes to ana.")
    await team.fill("ana", outcome, "Decide", choice="GraphQL", text="Partners asked for it.")
    await team.shows(card, "ana: Partners asked for it.")
    assert "Outcome: GraphQL" in card.text and "ana decided" in card.text


async def test_named_voters_get_one_reminder_and_a_missed_quorum_is_reported(team):
    card, ballot = await vote_open(team, voters=" ".join(map(team.at, ("bo", "cy", "di"))), vote="30s")
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.sees(card, "The quorum was missed: 1 of 2.")
    await written_to(team, "ana", "rests with you")
    reminders = [sum("still missing" in each.text for each in team.direct(user)) for user in ("bo", "cy", "di")]
    assert reminders == [0, 1, 1]


async def test_the_vote_can_be_extended(team):
    card, _ = await vote_open(team)
    await team.shows(card, "closes")
    before = card.text
    await (await team.fill("ana", card, "Extend", text="soon")).told("is not a duration")
    await (await team.fill("ana", card, "Extend", text="2 days")).told("now closes")
    await until(lambda: card.text != before)


async def test_hidden_and_anonymous_votes_leak_nowhere(team, world):
    card, ballot = await vote_open(team, hidden=True, anonymous=True)
    await (await team.fill("secretive", ballot, "Vote with a comment", choice="GraphQL", reason="Gut feeling.")).told(
        "Your vote"
    )
    await team.shows(ballot, "1 voted, hidden until the close")
    verdict = await team.sees(card, "Verdict")
    for label in ("Data", "Report", "Decision record"):
        assert b"Gut feeling" not in (await (await team.click("bo", verdict, label)).file())[1]

    await team.close_vote("ana", ballot)
    await team.shows(ballot, "Someone (GraphQL): Gut feeling.")
    exported = json.loads((await (await team.click("bo", verdict, "Data")).file())[1])
    assert exported["ballots"][-1]["votes"] == [
        {"voter": None, "choice": "1", "reason": "Gut feeling.", "condition": "", "earlier": False}
    ]
    journal = "".join(await world.redis.client.lrange(f"moot:{team.workspace}:debate:{exported['id']}:log", 0, -1))
    assert "vote_cast" in journal and "secretive" not in journal and team.user_id("secretive") not in journal


async def test_closing_asks_first_and_again_if_the_outcome_has_changed_since(team):
    card, ballot = await vote_open(team, voters=f"{team.at('bo')} {team.at('cy')}", quorum=1)
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    asked = await (await team.click("ana", ballot, "Close the vote")).told("The outcome would be: REST (REST 1)")
    assert "Still to vote: cy" in asked.text

    await (await team.click("cy", ballot, "GraphQL")).told("Your vote")
    await team.shows(card, "GraphQL 1 · quorum met")
    again = await (await team.click("ana", asked, "Close it now")).told("Votes have changed the outcome")
    assert "The vote was a tie" in again.text and "Outcome" not in team.transcript(card)
    await (await team.click("bo", again, "Close it now")).told("Only ana")
    closed = await (await team.click("ana", again, "Close it now")).told("The vote has closed")
    assert list(closed.buttons) == ["Decide", "Undo the close"]


async def test_a_close_is_undone_and_the_record_shows_the_outcome_that_holds(team):
    card, ballot = await vote_open(team)
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.close_vote("ana", card)
    first = await team.sees(card, "Outcome: REST")
    await team.fill("ana", first, "Closing sentence", text="REST it is.")
    await team.shows(card, "REST it is.")

    await (await team.click("bo", first, "Undo the close")).told("Only ana")
    await (await team.click("admin", first, "Undo the close")).told("The vote is open again")
    await team.shows(first, "Closed by ana. admin undid that")
    await team.shows(card, "Vote: REST 1")
    assert first.buttons == {} and "Outcome" not in first.text + card.text
    assert "REST or GraphQL" in (await (await team.moot("cy", "list")).told("Awaiting your vote")).text

    await (await team.click("bo", ballot, "GraphQL")).told("Your vote")
    await team.close_vote("ana", card)
    second = await team.sees(card, "Outcome: GraphQL")
    _, record = await (await team.click("bo", second, "Decision record")).file()
    assert b'Chosen option: "GraphQL"' in record and b"REST it is" not in record


async def test_closing_a_hidden_vote_foretells_nothing_and_its_undo_says_what_was_seen(team):
    card, ballot = await vote_open(team, hidden=True, anonymous=True, voters=team.at("cy"))
    await (await team.click("bo", ballot, "GraphQL")).told("Your vote")
    asked = await (await team.click("ana", ballot, "Close the vote")).told("cannot be unseen")
    assert "GraphQL" not in asked.text and "Still to vote" not in asked.text
    closed = await (await team.click("ana", asked, "Close it now")).told("The vote has closed")
    outcome = await team.sees(card, "Outcome")
    await (await team.click("ana", closed, "Undo the close")).told("cannot be unseen")
    await team.shows(outcome, "cannot be unseen")
    await team.shows(ballot, "1 voted, hidden until the close")


async def test_conditions_and_the_reasons_of_abstentions_reach_the_outcome_and_the_record(team):
    card, ballot = await vote_open(team)
    await (await team.fill("bo", ballot, "Yes, if", condition="we cap spend")).told("Your vote: REST")
    await (await team.click("bo", ballot, "REST")).told("we cap spend")
    await (await team.fill("cy", ballot, "Vote with a comment", choice="REST", reason="Simple.")).told("Your vote")
    await (await team.fill("di", ballot, "Vote with a comment", choice="Abstain", reason="Not my area.")).told()
    await team.shows(card, "REST 2, 1 with a condition · Abstain 1")

    await team.close_vote("ana", card)
    outcome = await team.sees(card, "Outcome: REST")
    await team.shows(card, "bo (REST): Yes, if… we cap spend")
    files = [await (await team.click("bo", outcome, label)).file() for label in ("Decision record", "Report", "Data")]
    for text in [outcome.text, *(data.decode() for _, data in files)]:
        assert "we cap spend" in text and "Simple." in text and "Not my area." in text
    assert json.loads(files[-1][1])["outcome"]["conditions"] == [{"voter": "bo", "text": "we cap spend"}]


async def test_a_changed_vote_hands_back_its_reason_and_a_comment_is_one_click_from_a_vote(team):
    _, ballot = await vote_open(team)
    voted = await (await team.click("bo", ballot, "REST")).told("Your vote: REST")
    await team.fill("bo", voted, "Add or change a comment", reason="Caching is free.")
    await team.shows(ballot, "bo (REST): Caching is free.")
    changed = await (await team.click("bo", ballot, "GraphQL")).told("no longer shows")
    assert "Caching is free." in changed.text

    await (await team.fill("bo", changed, "Yes, if", condition="we hire")).told("Your vote: GraphQL")
    refused = await (await team.fill("bo", ballot, "Vote with a comment", choice="Defer")).told("A condition goes with")
    assert "we hire" in refused.text


async def test_when_most_need_more_information_it_goes_to_the_asker(team):
    card, ballot = await vote_open(team)
    for user, choice in (("bo", "REST"), ("cy", "Need more"), ("di", "Need more")):
        await (await team.click(user, ballot, choice)).told("Your vote")
    await team.close_vote("admin", card)
    outcome = await team.sees(card, "More people need more information than back any option. It goes to ana.")
    assert "Outcome: Undecided" in outcome.text
    await written_to(team, "ana", "rests with you")
