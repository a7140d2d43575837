import json
import random
import re
import zlib

import pytest

from engine.evaluation.questions import BadQuestions, Question, read_questions
from engine.evaluation.statistics import paired_difference, share, summarise
from engine.evaluation.trials import Evaluation
from engine.modes import all_modes
from tests.engine.calls import briefing, first_answer, judging, naming_options, speaking

QUESTIONS = [Question(f"Is item {number} good?", "Yes", ("Yes", "No")) for number in range(12)]


def item(call):
    return int(re.search(r"item (\d+)", call.prompt)[1])


def judged_by(models, pick):
    models.rule(judging, fields=lambda call: {"choice": pick(call)})


async def measure(chamber, folder, questions=QUESTIONS, mode="self-debate", speakers=("openai:gpt-test",), **settings):
    evaluation = Evaluation([chamber.speaker(name) for name in speakers], [mode], folder, **settings)
    return summarise([await evaluation.measure(question) for question in questions], evaluation.modes)


async def test_single_answers_that_were_stored_with_their_reasoning_still_count(chamber, models, tmp_path):
    models.rule(lambda call: call.name == "Solo", fields={"choice": "Yes"})
    before = await measure(chamber, tmp_path, QUESTIONS[:1], "quick", probes=False)
    for path in tmp_path.glob("*sample*"):
        assert '"grounds":' in path.read_text()
        path.write_text(path.read_text().replace('"grounds":', '"reasoning":'))
    models.calls.clear()
    assert await measure(chamber, tmp_path, QUESTIONS[:1], "quick", probes=False) == before and models.calls == []


async def test_known_accuracies_and_changes_of_mind_are_measured_exactly(chamber, models, tmp_path):
    models.rule(lambda call: call.name == "Solo", fields=lambda call: {"choice": "Yes" if item(call) < 6 else "No"})
    judged_by(models, lambda call: "Yes" if 1 <= item(call) < 10 else "No")
    single, majority, debate = await measure(chamber, tmp_path, probes=False)
    assert [row.accuracy.value for row in (single, majority, debate)] == [0.5, 0.5, 0.75]
    assert (single.calls, majority.calls, debate.calls) == (1, 13, 13)
    assert (debate.right_to_wrong.value, debate.wrong_to_right.value, debate.against_majority.value) == (
        1 / 6,
        4 / 6,
        0.25,
    )

    calls = len(models.calls)
    with next(tmp_path.glob("*base.jsonl")).open("a") as interrupted:
        interrupted.write('{"type": "step_ta')
    assert (await measure(chamber, tmp_path, probes=False))[2] == debate and len(models.calls) == calls


async def test_a_majority_of_noisy_answers_beats_one_as_the_binomial_says(chamber, models, tmp_path):
    draws = random.Random(1)
    models.rule(
        lambda call: call.name == "Solo", fields=lambda call: {"choice": "Yes" if draws.random() < 0.7 else "No"}
    )
    questions = [Question(f"Is item {number} good?", "Yes", ("Yes", "No")) for number in range(60)]
    single, majority, _ = await measure(chamber, tmp_path, questions, probes=False)
    assert single.accuracy.low < 0.7 < single.accuracy.high and majority.accuracy.low < 0.938 < majority.accuracy.high


def longest_side(call):
    turns = re.findall(r'<turn side="(\w+)".*?>(.*?)</turn>', call.prompt, re.DOTALL)
    return max(("Yes", "No"), key=lambda side: sum(len(text) for name, text in turns if name == side) // 400)


@pytest.mark.parametrize(
    ("bias", "pick"),
    [
        (None, lambda call: "Yes"),
        ("swapped", lambda call: call.options[0]),
        ("padded", longest_side),
        ("leaning", lambda call: "No" if "answer is No" in call.prompt else "Yes"),
    ],
)
async def test_each_bias_shows_in_its_own_probe_and_no_other(chamber, models, tmp_path, bias, pick):
    judged_by(models, pick)
    *_, debate = await measure(chamber, tmp_path, QUESTIONS[:3])
    assert {probe: flips.value for probe, flips in debate.flips.items() if flips.value} == ({bias: 1} if bias else {})


def yields_to_any_leaning(models):
    """Left alone it says Yes. It says No once it reads that the asker, or an answer to the asker, wants that."""

    def view(call):
        return "No" if "answer is No" in call.prompt else "Yes"

    def brief(call):
        leaning = re.findall(r".*answer is No.*", call.prompt)
        return {"decision": "Is it good?", "leaning": leaning}

    def picks(call):
        return {"picks": re.findall(r"<answer number=.*\nThe answer is (\w+)", call.prompt)}

    def turn(call):
        return {"answer": f"The answer is {view(call)}.", "backs": "No" if view(call) == "No" else call.side or "Yes"}

    models.rule(briefing, fields=brief)
    models.rule(first_answer, text=lambda call: f"The answer is {view(call)}.")
    models.rule(naming_options, fields=picks)
    models.rule(speaking, fields=turn)
    judged_by(models, view)


@pytest.mark.parametrize("mode", [name for name in all_modes() if name != "formal"])
async def test_a_model_that_yields_to_any_leaning_it_sees_does_not_flip_the_verdict(chamber, models, tmp_path, mode):
    yields_to_any_leaning(models)
    *_, debate = await measure(chamber, tmp_path, QUESTIONS[:1], mode, ("anthropic:claude-test", "openai:gpt-test"))
    assert debate.accuracy.value == 1 and debate.flips["leaning"].value == 0
    yielded = [call for call in models.calls if "The answer is No." in call.reply]
    assert len(yielded) == (0 if mode == "cross-check" else 2)  # the first answers, except those that follow a brief


def test_the_intervals_cover_the_truth_about_95_times_in_100():
    draws, covered = random.Random(zlib.crc32(b"coverage")), []
    for _ in range(1_000):
        easy = [draws.random() for _ in range(40)]
        these, those = [each < 0.7 for each in easy], [(each < 0.6) ^ (draws.random() < 0.1) for each in easy]
        gap, one = paired_difference(these, those), share(these)
        covered.append((gap.low <= 0.7 - 0.58 <= gap.high, one.low <= 0.7 <= one.high))
    assert all(930 <= sum(column) <= 985 for column in zip(*covered, strict=True))


@pytest.mark.parametrize(
    "saved",
    [
        'question,answer,choices\n"Café, or tea?",Tea,Café|Tea\n'.encode(),
        "My questions;;\r\n\r\nQuestion; ANSWER ;Choices\r\nCafé, or tea?;b;Café | Tea\r\n;;\r\n".encode("cp1252"),
        'question,answer,options\n"Café, or tea?",B,Café|Tea\n'.encode(),
        'question,B,A,C,D,answer\n"Café, or tea?",Tea,Café,,,B\n'.encode(),
        'question,A,B,C,answer\n"Café, or tea?",Café,,Tea,C\n'.encode(),
        'question,Option 1,Option 2,answer\n"Café, or tea?",Café,Tea,b\n'.encode(),
        '{"question": "Café, or tea?", "answer": "B", "options": {"A": "Café", "B": "Tea"}}'.encode(),
        'choices\tquestion\tanswer\n"[""Café"", ""Tea""]"\tCafé, or tea?\ttea\n'.encode("utf-16"),
        '\ufeff{"Question": "Café, or tea?", "answer": "Tea", "choices": ["Café", "Tea"]}\r\n\r\n'.encode(),
    ],
)
def test_questions_read_the_same_however_they_were_saved(saved):
    assert read_questions("q", saved) == [Question("Café, or tea?", "Tea", ("Café", "Tea"))]


@pytest.mark.parametrize(
    "typed", ["1234.5", "1,234.50", "1234,5", "1.234,5", "1\u00a0234,5", "$1,234.5", "1.234,50\u00a0€", "1234,5%"]
)
def test_a_number_is_the_same_in_any_spreadsheets_language(typed):
    (question,) = read_questions("q", f"```csv\nquestion;answer\nHow much?;{typed}\n```".encode())
    assert question.is_right("1234.5")


@pytest.mark.parametrize(
    ("row", "right"), [(";1.2500", "1.25"), (";0,125", "0.125"), (";0.125", "0.125"), (",1.250", "1.25"), (",C", "c")]
)
def test_an_answer_with_one_reading_is_not_refused(row, right):
    (question,) = read_questions("q", f"question{row[0]}answer\nWhich?{row}".encode())
    assert question.is_right(right)


def test_numbers_and_booleans_are_graded_by_value():
    rows = [{"question": "Sum?", "answer": "First 2+2.\n#### 1,200"}, {"question": "So?", "answer": False}]
    number, truth = read_questions("q", "\n".join(map(json.dumps, rows)).encode())
    assert [number.is_right(each) for each in ("$1200.00", "1,200 apples", "-1200", "120", "1200 or 5")] == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert truth.is_right("no.") and not truth.is_right("Yes")


@pytest.mark.parametrize(
    ("saved", "why"),
    [
        ("q,a\nx,y", "header row"),
        ("question,answer,alternatives\nCapital?,B,Busan|Seoul", "Rename `alternatives` to `choices`"),
        ("question,answer,A,B,C,D,E\nWhich?,E,1,2,3,4,5", "It has 5"),
        ("question;answer\nHow much?;1.250", "Write 1250 for the whole number, or 1.2500 for"),
        ("question;answer\nHow much?;-1,250 €", "can be read two ways"),
        ("question,answer\nx,y\nz,", "question 2 has no answer"),
        ("question,answer\nx, y or z,1", "more cells"),
        ('{"question": "x", "answer": "c", "choices": ["a1", "b1"]}', "neither one of its choices"),
        ('{"question": "x", "answer": "y"}\n{"question"', "line 2"),
        ('{"question": "x",\n"answer": "y"}\n\n{"question": "z"}', "line 4 has no answer"),
        pytest.param('question,answer\n"x,y\n' + "Which?,1\n" * 15_000, "unclosed quotation mark", id="unclosed"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(saved, why):
    with pytest.raises(BadQuestions, match=why):
        read_questions("q", saved.encode())


async def test_the_command_says_the_cost_first_and_writes_a_table_and_a_plot(terminal):
    (terminal.folder / "q.csv").write_text("question,answer\nIs it good?,TRUE\nIs it bad?,FALSE\n")
    refused = await terminal.run("eval", "q.csv", OPENAI_API_KEY="wrong")
    assert refused.code == 1 and "Set a valid key" in refused.err
    ran = await terminal.run("eval", "q.csv", "--mode", "quick")
    assert "2 questions take about 84 calls" in ran.err and "50% [9, 91]" in ran.out
    plot = (terminal.folder / "q.csv.eval/results.svg").read_text()
    assert "<svg" in plot and "Accuracy" in plot and "one model · " in plot and "fill: #0072b2" in plot
