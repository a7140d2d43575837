"""Ballots on what only the team knows, and what follows from its answers."""

from tests.standins.loopback import until

QUESTION = "Nimbus or Harbor for the help desk?"
AGENTS = "How many agents will you have in a year?"
POINT = {
    "question": AGENTS,
    "positions": [
        {"side": "16 or fewer", "stance": "Nimbus Sovereign is cheaper.", "leads_to": "Nimbus Sovereign"},
        {"side": "17 or more", "stance": "Harbor is cheaper.", "leads_to": "Harbor"},
    ],
    "settle": "",
}
POINTS_AWAY = f"The team's answer points another way: {AGENTS} 17 or more → Harbor"


def is_revision(call):
    return call.asks_for("answer") and call.asks_for("choice")


async def vote_open(team, ai, mode="cross-model", **options):
    """The channel message, the ballot on the number of agents, and the last ballot."""
    named = {"options": ["Harbor", "Nimbus Basic", "Nimbus Sovereign"], "picks": ["Nimbus Sovereign"] * 2}
    barred = {"option": "Nimbus Basic", "pros": ["Cheap"], "cons": ["Hosted abroad"], "breaks_a_constraint": True}
    ruling = {"choice": "Nimbus Sovereign", "options": [barred], "unresolved": [POINT]}
    revision = {"choice": "Harbor", "reasons": ["Its price is flat."], "answer": "Take **Harbor**, at that size."}
    ai.rule(lambda call: call.asks_for("picks"), fields=named)
    ai.rule(lambda call: call.asks_for("unresolved"), fields=ruling)
    ai.rule(is_revision, fields=revision)
    card = await team.ask("ana", QUESTION, mode=mode, rounds=1, **options)
    last = await team.sees(card, "What do we decide?")
    return card, await team.sees(card, AGENTS), last


async def test_a_ballots_buttons_answer_its_question_and_the_last_has_the_real_names(team, ai):
    card, agents, last = await vote_open(team, ai)
    assert agents.text.splitlines() == [
        AGENTS,
        "• 16 or fewer → Nimbus Sovereign is cheaper.",
        "• 17 or more → Harbor is cheaper.",
    ]
    assert list(agents.buttons) == ["16 or fewer", "17 or more", "Don't know", "Vote with a comment"]
    assert team.outside_the_menu(last) == ["Nimbus Sovereign", "Harbor", "Defer"]
    assert "Nimbus Sovereign: recommended" in last.text
    await team.shows(card, "Recommendation: Nimbus Sovereign.")
    assert not {"Nimbus Sovereign", "Harbor", "Defer"} & set(card.buttons)


async def test_dont_know_is_counted_and_points_nowhere(team, ai):
    card, agents, last = await vote_open(team, ai)
    await (await team.click("bo", agents, "Don't know")).told("Your vote: Don't know")
    await team.shows(agents, "Vote: Don't know 1")
    await team.click("bo", last, "Defer")
    await team.shows(card, "Defer 1")
    assert "points another way" not in card.text and "Revise the answer" not in card.buttons


async def test_the_channel_message_says_so_for_as_long_as_the_teams_answer_points_elsewhere(team, ai):
    card, agents, _ = await vote_open(team, ai)
    await team.click("bo", agents, "17 or more")
    await team.shows(card, POINTS_AWAY)
    stale = card.buttons["Revise the answer"]

    await team.click("bo", agents, "16 or fewer")
    await until(lambda: "points another way" not in card.text)
    await (await team.press("ana", card, stale)).told("nothing to revise")
    assert not any(map(is_revision, ai.calls))


async def test_one_click_of_the_asker_revises_the_answer_and_votes_stand(team, ai):
    card, agents, last = await vote_open(team, ai)
    await (await team.click("cy", last, "Nimbus Sovereign")).told("Your vote")
    await team.click("bo", agents, "17 or more")
    await (await team.click("bo", card, "Revise the answer")).told("Only ana")
    await (await team.click("ana", card, "Revise the answer")).told("will come in the thread")

    revised = await team.sees(card, "Revised answer")
    assert revised.text.splitlines()[1:] == ["Take Harbor, at that size.", f"{AGENTS} The team says: 17 or more."]
    (call,) = filter(is_revision, ai.calls)
    assert "The team says: 17 or more." in call.prompt
    await team.shows(card, "Recommendation: Harbor. Its price is flat.")
    assert "points another way" not in card.text and "Revise the answer" not in card.buttons
    await team.shows(await team.sees(card, "Verdict"), "This answer was revised further down.")
    await team.shows(last, "Harbor: recommended\nVote: Nimbus Sovereign 1")

    _, record = await (await team.click("bo", await team.sees(card, "Verdict"), "Decision record")).file()
    assert b"## Decision Outcome\n\nTake **Harbor**, at that size." in record


async def test_a_revised_answer_does_not_show_the_tally_that_it_overturned(team, ai):
    card, agents, _ = await vote_open(team, ai, mode="quick")
    await team.click("bo", agents, "17 or more")
    await team.click("ana", card, "Revise the answer")
    assert "Tally" not in (await team.sees(card, "Revised answer")).text


async def test_a_revision_that_fails_keeps_the_answer_and_can_be_asked_for_again(team, ai):
    card, agents, _ = await vote_open(team, ai)
    outage = ai.rule(is_revision, status=402)
    await team.click("bo", agents, "17 or more")
    await team.click("ana", card, "Revise the answer")
    assert "has no credit" in (await team.sees(card, "The answer could not be revised.")).text
    await team.shows(card, POINTS_AWAY)
    assert "Recommendation: Nimbus Sovereign." in card.text

    ai.rules.remove(outage)
    await team.click("ana", card, "Revise the answer")
    await team.shows(card, "Recommendation: Harbor.")


async def test_a_hidden_vote_points_elsewhere_only_once_it_is_closed(team, ai):
    card, agents, last = await vote_open(team, ai, hidden=True)
    await (await team.click("bo", agents, "17 or more")).told("Your vote")
    await team.click("bo", last, "Nimbus Sovereign")
    await team.shows(card, "1 voted, hidden")
    assert "points another way" not in card.text

    await team.close_vote("ana", last)
    await team.shows(card, POINTS_AWAY)
