"""The line under the answer, on what the debate did."""

import pytest

from engine.text.words import Words
from tests.engine.calls import answering, first_answer, judging, naming_options, repairing

STANDS, REVISED = {"answer": "", "change": ""}, {"answer": "Take REST, with a cache.", "change": "Added a cache."}
AGREED, UNCHANGED = "Before the debate, the models agreed.", "This answer came through unchanged."
CHANGED = "Changed in the debate: Added a cache."


async def effect(chamber, models, picks, written):
    models.rule(naming_options, fields={"picks": picks})
    models.rule(judging, fields={"choice": "REST"})
    models.rule(answering, fields=written)
    verdict = (await chamber.hold("cross-model", rounds=1)).verdict
    return [Words().text(line) for line in verdict.effect]


@pytest.mark.parametrize(
    ("picks", "written", "lines"),
    [
        (["REST", "REST"], STANDS, [AGREED, UNCHANGED]),
        (["REST", "REST"], REVISED, [AGREED, CHANGED]),
        (["REST", "GraphQL"], STANDS, ["The models split at first (REST / GraphQL).", UNCHANGED]),
        (["GraphQL", "GraphQL"], REVISED, ["The debate overturned the first take (GraphQL).", "Added a cache."]),
        (["REST", "Neither of them"], STANDS, [UNCHANGED]),
    ],
)
async def test_it_says_how_the_models_began_and_what_became_of_the_answer(chamber, models, picks, written, lines):
    assert await effect(chamber, models, picks, written) == lines


async def test_one_first_answer_is_no_agreement(chamber, models):
    models.rule(first_answer, 1, status=402)
    assert await effect(chamber, models, ["REST"], STANDS) == [UNCHANGED]


async def test_a_change_that_was_claimed_and_not_made_is_not_reported(chamber, models):
    claimed = {"answer": "", "change": "Added a cache."}
    assert await effect(chamber, models, ["REST", "REST"], claimed) == [AGREED, UNCHANGED]


async def test_an_answer_that_needed_a_repair_is_not_called_unchanged(chamber, models):
    models.rule(first_answer, text="Take REST. It costs 12 × 40 = 520 a month.")
    models.rule(repairing, fields={"answer": "Take REST. It costs 12 × 40 = 480 a month."})
    assert await effect(chamber, models, ["REST", "REST"], STANDS) == [AGREED]


async def test_a_withheld_verdict_overturns_nothing(chamber, models):
    models.rule(lambda call: call.round == 1, fields={"backs": "REST"})
    models.rule(judging, fields={"choice": "(withhold)"})
    models.rule(answering, fields={"answer": "Measure it first.", "change": "It now asks for a test."})
    verdict = (await chamber.hold("cross-check")).verdict
    assert [Words().text(line) for line in verdict.effect] == ["Changed in the debate: It now asks for a test."]


async def test_quick_names_no_debate(chamber, models):
    models.rule(naming_options, fields={"picks": ["REST", "REST"]})
    models.rule(answering, fields=REVISED)
    verdict = (await chamber.hold("quick")).verdict
    assert [Words().text(line) for line in verdict.effect] == [
        "The models agreed.",
        "Changed by the judge: Added a cache.",
    ]
