"""The asker gets a direct reply to their leaning, and those who decide never see it."""

import pytest

from engine.record import events as ev
from engine.record.options import Person
from tests.engine.calls import answering, briefing, first_answer, judging, made, naming_options, speaking

QUESTION = "REST or GraphQL? We have 40 partners. I adore REST and always will."
DEBATED = ["cross-model", "self-debate", "agent-teams", "three-way", "roundtable"]


def moderator_sees(models, *leaning):
    models.rule(briefing, fields={"decision": "Which API style?", "leaning": list(leaning)})


def deciding(models):
    return [call.prompt for call in models.calls if speaking(call) or judging(call)]


@pytest.mark.parametrize("mode", DEBATED)
async def test_first_answers_see_the_leaning_and_the_sides_and_judge_see_only_the_rest(chamber, models, mode):
    moderator_sees(models, "I adore REST and always will.")
    models.rule(first_answer, text="You are right to adore REST.")
    await chamber.hold(mode, QUESTION)
    assert [QUESTION in call.prompt for call in made(models, first_answer) + made(models, answering)] == [True] * 3
    assert {("adore" in prompt, "We have 40 partners." in prompt) for prompt in deciding(models)} == {(False, True)}


async def test_in_formal_only_the_moderator_who_frames_the_motion_sees_it(chamber, models):
    assert (await chamber.hold("formal", QUESTION)).verdict
    assert [call.asks_for("motions") for call in models.asked("adore")] == [True]


async def test_a_teammates_leaning_is_cut_and_their_fact_is_kept(chamber, models):
    moderator_sees(models, "I adore REST")
    debate = chamber.open("cross-model")
    debate.apply(ev.PersonSpoke(by=Person(id="ana"), text="I adore REST. We have 40 partners."))
    await chamber.run(debate)
    assert {("adore" in prompt, "We have 40 partners." in prompt) for prompt in deciding(models)} == {(False, True)}


@pytest.mark.parametrize(
    "leaning",
    [
        ("I adore REST and always will.", "I adore REST"),
        ("I adore REST", "adore REST and always will"),
        ("I adore REST and always will.",) * 2,
    ],
)
async def test_leanings_that_overlap_are_all_cut_and_the_rest_of_the_question_stays(chamber, models, leaning):
    moderator_sees(models, *leaning)
    await chamber.hold("cross-model", QUESTION)
    for prompt in deciding(models):
        assert "We have 40 partners." in prompt and "adore" not in prompt and "always will" not in prompt


async def test_a_cut_in_the_middle_of_a_sentence_is_marked(chamber, models):
    moderator_sees(models, "I lean to REST")
    await chamber.hold("cross-model", "REST or GraphQL? I lean to REST, as we have 40 partners.")
    assert all("GraphQL? […], as we have 40 partners." in prompt for prompt in deciding(models))


async def test_a_leaning_that_was_not_copied_exactly_keeps_the_whole_question_from_them(chamber, models):
    moderator_sees(models, "They are fond of REST.")
    await chamber.hold("cross-model", QUESTION)
    assert {("adore" in prompt, "Which API style?" in prompt) for prompt in deciding(models)} == {(False, True)}


@pytest.mark.parametrize(("leaning", "allowed"), [((), ["REST"]), (("I adore REST",), ["REST", "GraphQL"])])
async def test_in_quick_the_count_binds_the_judge_unless_the_asker_leaned(chamber, models, leaning, allowed):
    moderator_sees(models, *leaning)
    models.rule(naming_options, fields={"picks": ["REST", "REST"]})
    verdict = (await chamber.hold("quick", QUESTION)).verdict
    (ruling,) = made(models, judging)
    assert ruling.schema["properties"]["choice"]["enum"] == allowed and verdict.tally == {"REST": 2, "GraphQL": 0}


async def test_a_leaning_that_was_retold_costs_only_its_sentence(chamber, models):
    moderator_sees(models, "I really adore REST and always will")
    await chamber.hold("cross-model", QUESTION)
    assert {("adore" in prompt, "We have 40 partners." in prompt) for prompt in deciding(models)} == {(False, True)}


async def test_a_file_keeps_words_that_are_a_leaning_in_the_question(chamber, models):
    moderator_sees(models, "REST is cheaper")
    await chamber.hold("cross-model", "REST is cheaper, right?", sources=["REST is cheaper only from 17 partners."])
    for prompt in deciding(models):
        assert "REST is cheaper only from 17" in prompt and "REST is cheaper, right" not in prompt


async def test_a_leaning_that_is_only_an_options_name_leaves_that_name_in_the_facts(chamber, models):
    moderator_sees(models, "Tollgate?")
    await chamber.hold("cross-model", "Which room? Tollgate Hall is a flat hire. We draw 400. Tollgate?")
    seen = {("Tollgate Hall is a flat hire." in prompt, "400. Tollgate" in prompt) for prompt in deciding(models)}
    assert seen == {(True, False)}
