import json

from tests.bot.scenarios.steps import QUESTION, debate_again, decide, delete, exported, id_of, ruled, written_to
from tests.engine.calls import sorting

FOUR = ("ana", "bo", "cy", "di")


async def test_one_person_cannot_overturn_a_decision_of_four_and_the_four_are_told(team):
    old = await ruled(team)
    outcome = await decide(team, old, "REST", FOUR)
    new = await debate_again(team, old, "eve")
    new_outcome = await decide(team, new, "GraphQL", ["eve"], closer="eve")

    asking = await team.sees(old, "stands until its owner, ana,")
    await team.shows(new, "Awaits the owner")
    await written_to(team, "ana", "Yours stands until you agree")
    for user in FOUR[1:]:
        await written_to(team, user, "That decision stands until ana agrees")
    for button in ("Replace", "Both stand"):
        await (await team.click("eve", asking, button)).told("Only ana, who owns the earlier decision")
    assert 'status: "accepted"' in await exported(team, outcome, "Decision record")
    assert 'status: "proposed"' in await exported(team, new_outcome, "Decision record")

    await (await team.click("ana", asking, "Replace")).told("superseded")
    await team.shows(old, "Superseded by")
    for user in FOUR[1:]:
        await written_to(team, user, "ana agreed that “GraphQL” replaces")


async def test_the_owner_is_asked_when_the_question_is_typed_anew_and_reversed(team):
    old = await ruled(team)
    await decide(team, old, "REST")
    await decide(team, await ruled(team, "Tabs or Spaces?"), "Tabs")
    new = await ruled(team, "GraphQL or REST for the public API?", asker="cy")
    await decide(team, new, "GraphQL", closer="cy")
    await (await team.click("admin", await team.sees(old, "A later vote"), "Keep")).told("earlier decision holds")
    await team.shows(new, "Not adopted")
    assert "Superseded" not in old.text


async def test_a_guests_vote_is_advice_and_a_guest_decides_nothing(team):
    card = await ruled(team, asker="guest")
    await (await team.vote("guest", card, "GraphQL")).told("you advise")
    await team.shows(card, "no votes · advice, not counted: GraphQL 1")
    await (await team.close_vote("guest", card)).told("Guests advise")
    await team.close_vote("admin", card)
    outcome = await team.sees(card, "Outcome: Undecided")
    assert "It goes to an admin" in outcome.text and "Advice from guests" in outcome.text
    await (await team.fill("guest", outcome, "Decide", choice="GraphQL")).told("Guests advise")
    record = await exported(team, outcome, "Decision record")
    assert 'status: "proposed"' in record and "decision-makers: []" in record


async def test_a_guest_who_was_named_as_a_voter_counts(team):
    card = await ruled(team, voters=team.at("guest"))
    await decide(team, card, "GraphQL", ["guest"])


async def test_a_guest_is_not_given_away_in_an_anonymous_vote(team):
    card = await ruled(team, anonymous=True)
    await (await team.vote("guest", card, "REST")).told("would give you away")


def forbids_rest(ai):
    ai.rule(sorting, fields={"findings": [{"message": 1, "sort": "constraint", "line": "Legal forbids REST."}]})
    barred = [{"option": "REST", "pros": ["Simple."], "cons": ["Forbidden."], "breaks_a_constraint": True}]
    ai.rule(lambda call: call.asks_for("remark"), fields={"choice": "GraphQL", "options": barred})


async def test_votes_from_before_a_constraint_do_not_carry_the_option_that_it_bars(team, ai):
    card = await ruled(team)
    for user in ("bo", "cy"):
        await (await team.vote(user, card, "REST")).told("Your vote")
    forbids_rest(ai)
    weighing = ai.hold(lambda call: call.asks_for("remark"))
    await team.tell("di", card, "Legal forbids REST.")
    await (await team.click("ana", await team.ballot(card), "Close the vote")).told("is being weighed")
    weighing.gate.set()
    await team.shows(card, "Earlier votes that do not count: REST 2 (breaks a hard constraint)")
    await written_to(team, "bo", "Your vote no longer counts, because its option is out")

    outcome = await decide(team, card, "GraphQL", ["di"])
    assert "Legal forbids REST." in outcome.text and "Dissent" not in outcome.text
    assert "Voted before the options or constraints changed (2): bo, cy" in outcome.text
    ballot = json.loads(await exported(team, outcome, "Data"))["ballots"][-1]
    assert [each["voter"] for each in ballot["votes"]] == ["di"] and len(ballot["uncounted"]) == 2


async def test_a_vote_that_is_cast_again_after_the_constraint_counts(team, ai):
    card = await ruled(team)
    await (await team.vote("bo", card, "REST")).told("Your vote")
    forbids_rest(ai)
    await team.fill("di", card, "Add context", text="Legal forbids REST.")
    await team.shows(card, "do not count")
    await decide(team, card, "REST", ["bo"])


async def test_a_vote_from_before_the_winning_option_existed_is_no_dissent(team):
    card = await ruled(team)
    await (await team.vote("bo", card, "REST")).told("Your vote")
    await team.fill("cy", card, "Propose an option", text="gRPC")
    await team.shows(card, "REST 1 · 1 cast before the options or constraints changed")
    await (await team.vote("eve", card, "REST")).told("Your vote")
    outcome = await decide(team, card, "gRPC", ["ana", "cy", "di"])
    assert "Dissent (1): eve" in outcome.text and "constraints changed (1): bo" in outcome.text


async def test_with_no_admins_listed_the_platforms_own_are_admins(deploy, redis, models, platform):
    await (await deploy(platform, models, REDIS_URL=redis.url)).start()
    team = await platform.new_team()
    shown = await (await team.moot("bo", "context", "We run Zanzibar.")).told("Zanzibar")
    shown = await (await team.fill("boss", shown, "Add a fact", text="Ours.", place="The whole")).told("Ours.")
    await (await team.click("cy", shown, "Ours.")).told("Only boss, who wrote that fact, or an admin")
    await (await team.click("guest", shown, "We run")).told("Only bo, who wrote")
    await (await team.moot("guest", "context", "We run nothing.")).told("A guest cannot")
    settings = await (await team.moot("cy", "settings")).told("Channel settings")
    await (await team.click("cy", settings, "Change")).told("Only an admin")

    card = await team.ask("ana", QUESTION)
    await (await team.moot("cy", "delete", id_of(card))).told("Only ana")
    await delete(team, card, "boss")


async def test_a_guest_gains_no_say_by_naming_themselves_as_the_voter(team):
    card = await ruled(team, asker="guest", voters=team.at("guest"))
    await (await team.vote("guest", card, "GraphQL")).told("you advise")
    await (await team.close_vote("guest", card)).told("Guests advise")
