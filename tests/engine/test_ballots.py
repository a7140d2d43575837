"""What the team is asked: only what would change the recommendation, and then the real choice."""

from engine.record.ballots import ballots
from engine.record.result import result
from tests.engine.calls import judging, naming_options


def point(question, **leads):
    positions = [{"side": side, "stance": f"Take {course}.", "leads_to": course} for side, course in leads.items()]
    return {"question": question, "positions": positions}


def ruled(models, *points, choice="GraphQL", **fields):
    models.rule(judging, fields={"choice": choice, "unresolved": list(points), **fields})


def buttons(debate):
    return {ballot["question"]: list(ballot["choices"].values()) for ballot in result(debate).ballots}


def last_ballot(debate):
    return buttons(debate)["What do we decide?"]


async def test_a_ballots_buttons_answer_its_question_and_say_what_follows(chamber, models):
    ruled(models, point("How many partners?", Few="REST", Many="GraphQL"))
    debate = await chamber.hold("cross-model", rounds=1)
    assert buttons(debate) == {
        "How many partners?": ["Few", "Many", "Don't know"],
        "What do we decide?": ["GraphQL", "REST", "Defer"],
    }
    ballot, _ = ballots(debate)
    assert ballot.stances == {"0": "Take REST.", "1": "Take GraphQL."}
    assert ballot.leads_to == {"0": "REST", "1": "GraphQL"}


async def test_the_team_is_asked_what_only_it_knows_though_the_sides_agreed(chamber, models):
    models.rule(lambda call: call.round == 1, fields={"backs": "GraphQL"})
    ruled(models, point("How many partners?", Few="REST", Many="GraphQL"))
    debate = await chamber.hold("cross-model")
    assert len(debate.rounds) == 1 and list(buttons(debate)) == ["How many partners?", "What do we decide?"]


async def test_a_point_whose_answers_all_lead_one_way_is_dropped(chamber, models):
    ruled(
        models,
        point("Which cloud?", Ours="GraphQL", Theirs="graphql."),
        point("Is it urgent?", Yes="REST"),
        point("Which language?", Go="gRPC", Rust="GRPC"),
    )
    debate = await chamber.hold("cross-model", rounds=1)
    assert buttons(debate) == {"What do we decide?": ["GraphQL", "REST", "Defer"]}


async def test_only_the_first_three_points_that_matter_come_to_a_vote(chamber, models):
    mattering = [point(f"Point {number}?", Yes="REST", No="GraphQL") for number in (1, 2, 3)]
    ruled(models, point("Idle?", Yes="REST", No="REST"), *mattering, point("Point 4?", Yes="gRPC", No="GraphQL"))
    debate = await chamber.hold("cross-model", rounds=1)
    assert list(buttons(debate)) == ["Point 1?", "Point 2?", "Point 3?", "What do we decide?"]
    assert last_ballot(debate) == ["GraphQL", "REST", "Defer"]


async def test_a_disagreement_is_put_as_its_sides_with_no_dont_know(chamber, models):
    ruled(models, point("Who is right on caching?", REST="", GraphQL=""))
    debate = await chamber.hold("cross-model", rounds=1)
    assert buttons(debate)["Who is right on caching?"] == ["REST", "GraphQL"]


async def test_a_course_that_an_answer_leads_to_is_on_the_last_ballot(chamber, models):
    ruled(models, point("Who calls it?", Partners="GraphQL", Ourselves="gRPC"))
    assert last_ballot(await chamber.hold("cross-model", rounds=1)) == ["GraphQL", "REST", "gRPC", "Defer"]


def soap_breaks_a_constraint(models, *points):
    models.rule(naming_options, fields={"options": ["REST", "SOAP", "GraphQL"]})
    ruled(models, *points, options=[{"option": "SOAP", "breaks_a_constraint": True}])


async def test_an_option_that_breaks_a_constraint_is_on_no_ballot(chamber, models):
    soap_breaks_a_constraint(models)
    debate = await chamber.hold("cross-model", rounds=1)
    assert last_ballot(debate) == ["GraphQL", "REST", "Defer"] and "SOAP" in debate.verdict.alternatives


async def test_it_stays_on_the_last_ballot_if_the_teams_answer_could_lead_to_it(chamber, models):
    soap_breaks_a_constraint(models, point("Can the rule be waived?", Yes="SOAP", No="GraphQL"))
    assert last_ballot(await chamber.hold("cross-model", rounds=1)) == ["GraphQL", "REST", "SOAP", "Defer"]


async def test_a_new_course_is_on_the_last_ballot_only_while_someone_backs_it(chamber, models):
    models.rule(lambda call: call.round == 1 and call.side == "REST", fields={"backs": "SOAP"})
    models.rule(lambda call: call.round == 3 and call.side == "REST", fields={"backs": "gRPC"})
    ruled(models)
    assert last_ballot(await chamber.hold("cross-model")) == ["GraphQL", "REST", "gRPC", "Defer"]


async def test_the_last_ballot_leads_with_the_recommendation_and_marks_it(chamber, models):
    models.rule(lambda call: call.round == 1, fields={"backs": "gRPC"})
    ruled(models, choice="gRPC")
    debate = await chamber.hold("cross-model")
    assert last_ballot(debate) == ["gRPC", "REST", "GraphQL", "Defer"]
    assert {choice: mark.key for choice, mark in ballots(debate)[-1].stances.items()} == {"0": "vote.recommended"}
