"""A side may give way or back a better course, and a debate ends once all back one."""

from itertools import cycle

import pytest

from engine.record.ballots import ballots
from tests.engine.calls import answering, judging, made, speaking


def all_back(models, course, from_round=0):
    models.rule(lambda call: speaking(call) and (call.round or 0) >= from_round, fields={"backs": course})


@pytest.mark.parametrize("mode", ["cross-model", "self-debate", "agent-teams", "roundtable"])
@pytest.mark.parametrize("agreed_in", [1, 2])
async def test_the_debate_ends_with_the_round_in_which_all_back_one_course(chamber, models, mode, agreed_in):
    all_back(models, "REST", from_round=agreed_in)
    debate = await chamber.hold(mode)
    assert debate.phase == "voting" and len(debate.rounds) == agreed_in and debate.verdict.caveats == []


@pytest.mark.parametrize(("mode", "rounds"), [("three-way", [0, 1, 2, 3]), ("formal", [1, 2, 3, 4])])
async def test_three_way_and_formal_keep_their_form_though_all_agree(chamber, models, mode, rounds):
    all_back(models, "REST")
    assert [closed.number for closed in (await chamber.hold(mode)).rounds] == rounds


async def test_the_record_says_who_gave_way(chamber, models):
    all_back(models, "rest.", from_round=2)
    opening, rebuttal = (await chamber.hold("cross-model")).rounds
    assert [speech.gave_way for speech in opening.speeches] == [False, False]
    assert [(each.assigned, each.backs, each.gave_way) for each in rebuttal.speeches] == [
        ("REST", "REST", False),
        ("GraphQL", "REST", True),
    ]


async def test_sides_that_swap_have_not_agreed(chamber, models):
    models.rule(speaking, fields=lambda call: {"backs": "GraphQL" if call.side == "REST" else "REST"})
    assert len((await chamber.hold("cross-model")).rounds) == 3


async def test_sides_that_name_no_course_have_not_agreed(chamber, models):
    all_back(models, "")
    assert len((await chamber.hold("cross-model")).rounds) == 3


async def test_a_failed_turn_is_not_giving_way(chamber, models):
    all_back(models, "REST")
    models.rule(lambda call: call.round == 1 and call.side == "GraphQL", status=402)
    opening, _ = (await chamber.hold("cross-model")).rounds
    assert not any(speech.gave_way for speech in opening.speeches)


async def test_the_outsider_cannot_keep_two_agreed_sides_arguing(chamber, models):
    models.rule(speaking, fields=lambda call: {"backs": "REST" if call.side else "GraphQL"})
    assert len((await chamber.hold("agent-teams")).rounds) == 1


async def test_a_new_course_that_both_back_ends_the_debate_and_can_win(chamber, models):
    models.rule(lambda call: call.round == 2, fields=lambda call: {"backs": "gRPC" if call.side == "REST" else "GRPC."})
    models.rule(judging, fields={"choice": "gRPC"})
    debate = await chamber.hold("cross-model")
    assert [speech.backs for speech in debate.rounds[-1].speeches] == ["gRPC", "gRPC"] and len(debate.rounds) == 2
    assert (debate.verdict.choice, debate.verdict.alternatives) == ("gRPC", ["REST", "GraphQL", "gRPC"])
    assert debate.brief.options == ["REST", "GraphQL"]  # only a person changes the brief


async def test_a_winning_course_that_was_named_twice_gets_one_button_and_is_no_split(chamber, models):
    models.rule(speaking, fields=lambda call: {"backs": "gRPC" if call.model == "gpt-test" else "Use gRPC"})
    rulings = cycle([("gRPC", "use grpc"), ("Use gRPC", "gRPC")])

    def rule(call):
        choice, twin = next(rulings)
        answers = [{"side": "Yes", "stance": "It fits.", "leads_to": twin}, {"side": "No", "stance": "It is known."}]
        answers[1]["leads_to"] = "REST"
        point = {"question": "Do partners use HTTP/2?", "positions": answers}
        return {"choice": choice, "same_course": [twin, "GraphQL"], "unresolved": [point]}

    models.rule(judging, fields=rule)
    debate = await chamber.hold("cross-check")
    verdict = debate.verdict
    assert list(ballots(debate)[-1].choices.values())[:-1] == [verdict.choice, "REST", "GraphQL"]
    assert verdict.ruled_out == list({"gRPC", "Use gRPC"} - {verdict.choice}) and verdict.close_call == []
    assert verdict.unresolved[0].positions[0].leads_to == verdict.choice and verdict.effect[0].key == "effect.agreed"
    assert f"- Yes → {verdict.choice} (It fits.)" in made(models, answering)[0].prompt


async def test_the_other_side_hears_of_a_new_course(chamber, models):
    models.rule(lambda call: call.round == 1 and call.side == "REST", fields={"backs": "gRPC"})
    await chamber.hold("cross-model")
    assert ['backs="gRPC"' in call.prompt for call in models.in_round(2)] == [True, True]


async def test_there_is_no_new_course_where_the_asker_fixed_the_choices(chamber, models):
    all_back(models, "gRPC")
    debate = await chamber.hold("cross-model", choices=["REST", "GraphQL"])
    assert len(debate.rounds) == 3 and debate.verdict.alternatives == ["REST", "GraphQL"]
    assert not any("gRPC" in call.schema["properties"]["choice"]["enum"] for call in made(models, judging))


async def test_a_weak_model_brings_no_course_of_its_own_to_the_ballot(chamber, models):
    chamber.speaker("openai:gpt-test").ref.weak = True
    models.rule(lambda call: call.round, fields={"backs": "][B1.1],,"})
    debate = await chamber.hold("self-debate", models=["openai:gpt-test"])
    assert sorted(debate.verdict.alternatives) == ["GraphQL", "REST"]


@pytest.mark.parametrize(("weak", "ruled_out"), [(False, ["GraphQL"]), (True, [])])
async def test_only_a_capable_judge_takes_an_option_off_the_ballot(chamber, models, weak, ruled_out):
    chamber.speaker("openai:gpt-test").ref.weak = weak
    barred = {"option": "GraphQL", "pros": ["Nesting."], "cons": ["Slow."], "breaks_a_constraint": True}
    models.rule(
        lambda call: call.asks_for("unresolved"), fields={"choice": "REST", "options": [barred], "unresolved": []}
    )
    debate = await chamber.hold("quick", models=["openai:gpt-test"])
    assert debate.verdict.ruled_out == ruled_out
