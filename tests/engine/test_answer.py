"""The answer in prose: the best first answer, changed only where it must be, and checked by code."""

import pytest

from engine.record.result import result
from tests.engine.calls import answering, first_answer, judging, made, naming_options, repairing

FOR_REST, FOR_GRAPHQL = "**Take REST.**\n\n- It is simple.\n- Partners know it.", "Take GraphQL."
SOURCES = ["Median latency is 1.5 s under load."]
WRONG_SUM, RIGHT_SUM = "Take REST. It costs 12 × 40 = 520 a month.", "Take REST. It costs 12 × 40 = 480 a month."
INVENTED = "Take REST. The notes say “latency never matters to partners”."
QUOTED = "Take REST. The notes say “median latency is 1.5 s”."


@pytest.fixture(autouse=True)
def split_at_first_and_ruled_for_rest(models):
    models.rule(first_answer, text=lambda call: FOR_REST if call.model == "gpt-test" else FOR_GRAPHQL)
    models.rule(naming_options, fields={"picks": ["GraphQL", "REST"]})
    models.rule(judging, fields={"choice": "REST", "decision": "Build it on REST.", "reasons": ["It is cheap."]})


async def verdict_when(chamber, models, question="REST or GraphQL?", **written):
    models.rule(answering, fields=written)
    return result(await chamber.hold("cross-model", question, sources=SOURCES, rounds=1)).verdict


async def test_a_first_answer_with_no_fault_stands_word_for_word(chamber, models):
    verdict = await verdict_when(chamber, models, start=2, answer="")
    assert verdict.answer == FOR_REST and made(models, repairing) == []


async def test_a_faulty_one_is_revised_by_a_writer_who_read_the_answers_the_debate_and_the_ruling(chamber, models):
    models.rule(lambda call: call.round == 1, fields={"headline": "Mind the rate limit."})
    verdict = await verdict_when(chamber, models, start=2, answer="Take REST, and mind the rate limit.")
    assert verdict.answer == "Take REST, and mind the rate limit."
    (writing,) = made(models, answering)
    assert all(each in writing.prompt for each in (FOR_REST, FOR_GRAPHQL, "Mind the rate limit.", "Build it on REST."))


@pytest.mark.parametrize("start", [1, 0, 3])
async def test_one_that_the_judge_overruled_or_that_does_not_exist_never_stands(chamber, models, start):
    verdict = await verdict_when(chamber, models, start=start, answer="")
    assert verdict.answer == "Build it on REST.\n\nIt is cheap."


@pytest.mark.parametrize(
    ("written", "flagged", "mended"),
    [(WRONG_SUM, "it comes to 480", RIGHT_SUM), (INVENTED, "partners” is in no source", QUOTED)],
)
async def test_a_wrong_sum_or_an_unfound_quotation_is_repaired(chamber, models, written, flagged, mended):
    models.rule(repairing, fields={"answer": mended})
    verdict = await verdict_when(chamber, models, answer=written)
    (repair,) = made(models, repairing)
    assert written in repair.prompt and flagged in repair.prompt
    assert (verdict.answer, verdict.caveats) == (mended, [])


async def test_a_first_answer_that_stands_is_checked_too(chamber, models):
    models.rule(first_answer, text=WRONG_SUM)
    models.rule(repairing, fields={"answer": RIGHT_SUM})
    assert (await verdict_when(chamber, models, start=2, answer="")).answer == RIGHT_SUM


@pytest.mark.parametrize("status", [0, 402], ids=["does not help", "fails"])
@pytest.mark.parametrize(
    ("written", "warning"),
    [
        (WRONG_SUM, "12 × 40 = 520 is wrong: it comes to 480."),
        (INVENTED, "“latency never matters to partners” is in no source."),
    ],
)
async def test_what_one_repair_leaves_wrong_becomes_a_warning(chamber, models, status, written, warning):
    models.rule(repairing, status=status, fields={"answer": written})
    verdict = await verdict_when(chamber, models, answer=written)
    assert (verdict.answer, verdict.caveats, len(made(models, repairing))) == (written, [warning], 1)


async def test_wording_that_the_answer_proposes_is_no_quotation(chamber, models):
    proposal = "Take REST, and tell partners “your keys will keep working”."
    models.rule(repairing, fields={"answer": proposal, "own_words": ["Your keys will keep working."]})
    verdict = await verdict_when(chamber, models, answer=proposal)
    assert (verdict.answer, verdict.caveats) == (proposal, [])


@pytest.mark.parametrize(
    "written",
    [
        RIGHT_SUM,
        QUOTED,
        "Take REST, the “boring choice”.",
        "Take REST, since “we ship in early March”.",
        'Take REST.\n\n```python\nlog("this is in no source")  # 2 + 2 = 5\n```',
        'Take REST, and run `echo "this is in no source"`.',
    ],
)
async def test_right_sums_real_quotations_terms_and_code_raise_no_alarm(chamber, models, written):
    verdict = await verdict_when(chamber, models, "REST or GraphQL? We ship in early March.", answer=written)
    assert (verdict.answer, verdict.caveats, made(models, repairing)) == (written, [], [])


async def test_the_summary_of_a_formal_debate_is_checked_too(chamber, models):
    models.rules.clear()
    models.rule(judging, fields={"summary": "It costs 12 × 40 = 520 a year."})
    models.rule(repairing, fields={"answer": "It costs 12 × 40 = 480 a year."})
    assert (await chamber.hold("formal")).verdict.answer == "It costs 12 × 40 = 480 a year."
