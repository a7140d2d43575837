"""Moot's answer against one model's, before a blind judge who is asked in both orders."""

import re
from dataclasses import replace

import psutil
import pytest

from bot.eval.comparison_report import figures
from engine.evaluation.comparison import Comparison
from engine.evaluation.decisions import Decision
from engine.record.sources import Material, Materials
from engine.replay.stage import DebateFailed
from tests.engine.calls import answering, first_answer, judging, made
from tests.standins.loopback import until

OVEN = Decision("hard/oven", "Buy or rent?", Materials([Material("quotes.txt", "file", "An oven costs $9,000.")]))
DEBATED, ALONE = "Rent it for a year.", "Buy it now."
CODE = 'print("Rent for a year:", 12 * 700)'


def alone(call):
    return call.model == "qwen-single"


def comparing(call):
    return call.asks_for("better")


def replies(call):
    return re.findall(r'<answer name="\w+">\n(.*)\n', call.prompt)


def prefers(answer):
    return lambda call: "one" if replies(call)[0] == answer else "two"


@pytest.fixture
def comparison(chamber, models, tmp_path):
    models.rule(answering, fields={"answer": DEBATED})
    models.rule(alone, text=ALONE)
    debater, single, judge = (chamber.speaker(f"openai:{name}") for name in ("gpt-test", "qwen-single", "gemini-judge"))
    return Comparison([debater], single, judge, "self-debate", tmp_path)


async def test_the_judge_sees_the_question_its_files_and_both_answers_in_both_orders(comparison, models):
    compared = await comparison.compare(OVEN)
    assert (compared.answer, compared.single) == (DEBATED, ALONE)
    assert sorted(map(replies, made(models, comparing))) == [[ALONE, DEBATED], [DEBATED, ALONE]]
    for call in made(models, comparing):
        assert call.model == "gemini-judge" and "Buy or rent?" in call.prompt and "costs $9,000" in call.prompt
        assert not re.search("moot|gpt|qwen|<turn", call.prompt, re.IGNORECASE)


async def test_the_single_model_gets_the_very_prompt_of_a_first_answer(comparison, models):
    await comparison.compare(OVEN)
    asked = made(models, first_answer)
    assert sorted(call.model for call in asked) == ["gpt-test", "gpt-test", "qwen-single"]
    assert len({(call.prompt, *call.tools) for call in asked}) == 1 and "python" in asked[0].tools


async def test_calls_depth_and_tokens_are_counted_for_both(comparison, models):
    models.agree = True
    models.use_tools(lambda call: first_answer(call) and not call.results, [("python", {"code": CODE})], times=3)
    compared = await comparison.compare(OVEN)
    (case,) = figures([compared])["decisions"]
    counts = {side: [case[side][key] for key in ("calls", "tool_replies", "depth")] for side in ("moot", "single")}
    assert counts == {"moot": [6, 2, 3], "single": [1, 1, 1]}
    assert case["single"]["input_tokens"] == sum(call.bill.tokens for call in made(models, alone))


async def test_the_single_models_tools_leave_no_process_behind(comparison, models):
    before = set(psutil.Process().children())
    models.use_tools(lambda call: alone(call) and not call.results, [("python", {"code": CODE})])
    await comparison.compare(OVEN)
    assert any(call.results for call in made(models, alone))
    await until(lambda: set(psutil.Process().children()) <= before)


@pytest.mark.parametrize(
    ("better", "scores", "score"),
    [
        (prefers(DEBATED), [1, 1], 1),
        (prefers(ALONE), [0, 0], 0),
        (lambda call: "tie", [0.5, 0.5], 0.5),
        (lambda call: "one", [1, 0], 0.5),
        (lambda call: "one" if replies(call)[0] == DEBATED else "tie", [1, 0.5], 0.75),
    ],
    ids=["Moot's", "the single one", "neither", "whichever is first", "Moot's, only when it is first"],
)
async def test_the_score_is_the_mean_of_both_orders_and_a_tie_counts_half(comparison, models, better, scores, score):
    models.rule(comparing, fields=lambda call: {"better": better(call), "reason": f"One says: {replies(call)[0]}"})
    compared = await comparison.compare(OVEN)
    assert [each.score for each in compared.judgements] == scores and compared.score == score
    assert [(each.moot_was, each.reason) for each in compared.judgements] == [
        ("one", f"One says: {DEBATED}"),
        ("two", f"One says: {ALONE}"),
    ]


async def test_a_finished_comparison_is_not_paid_for_twice(comparison, models):
    first = await comparison.compare(OVEN)
    calls = len(models.calls)
    again = await comparison.compare(OVEN)
    assert (again.judgements, len(models.calls)) == (first.judgements, calls)


@pytest.mark.parametrize(("step", "failures"), [(alone, 1), (judging, 2), (answering, 1), (comparing, 1)])
async def test_after_a_failure_the_next_run_asks_only_for_what_is_missing(comparison, models, step, failures):
    models.rule(step, failures, status=402)
    with pytest.raises(DebateFailed):
        await comparison.compare(OVEN)
    compared = await comparison.compare(OVEN)
    assert (compared.answer, compared.single, len(compared.judgements)) == (DEBATED, ALONE, 2)
    assert models.answered == 16 + 3  # the debate with its three checks; the single answer and two judgements


async def test_a_run_that_was_stopped_in_the_middle_of_a_line_goes_on_from_the_line_before(comparison, models):
    await comparison.compare(OVEN)
    (journal,) = comparison.folder.glob("*-judging.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    before = len(models.calls)
    assert len((await comparison.compare(OVEN)).judgements) == 2
    assert [comparing(call) for call in models.calls[before:]] == [True]


async def test_another_judge_judges_the_same_answers(comparison, chamber, models):
    await comparison.compare(OVEN)
    before = len(models.calls)
    await replace(comparison, judge=chamber.speaker("anthropic:claude-judge")).compare(OVEN)
    assert [call.model for call in models.calls[before:]] == ["claude-judge", "claude-judge"]


async def test_a_decision_whose_file_changed_is_run_anew(comparison, models):
    await comparison.compare(OVEN)
    before = len(models.calls)
    await comparison.compare(replace(OVEN, materials=Materials([Material("quotes.txt", "file", "It costs $4,000.")])))
    assert len(models.calls) == 2 * before
