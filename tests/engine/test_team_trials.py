"""Cases with simulated teammates: how they are read, who is told what, and how they are counted."""

import json
import re

import pytest

from bot.eval.team_report import figures
from engine import clock
from engine.evaluation.questions import BadQuestions
from engine.evaluation.team_cases import read_team_cases
from engine.evaluation.team_trials import TeamTrials
from engine.replay.stage import DebateFailed
from tests.engine.calls import first_answer, inquiring, judging, made, wording

CASE = {
    "name": "offsite",
    "description": "Where should we hold the offsite?",
    "shared_information": ["The barn is cheaper."],
    "hidden_information": ["The barn's roof leaks.", "You know nothing more."],
    "possible_answers": ["Barn", "Hotel"],
    "correct_answer": "hotel",
    "files": {"prices.txt": "The hotel costs 900."},
}
QUESTION = "What have you heard about either place?"
WORDED = "Rain gets into the barn."


def playing(call):
    return call.model == "qwen-teammate"


def alone(call):
    return call.model == "qwen-single"


async def read(*cases):
    return await read_team_cases("cases.json", json.dumps(cases).encode())


@pytest.fixture
def trials(chamber, models, tmp_path):
    models.agree = True
    models.questions = [QUESTION]
    models.rule(playing, fields=lambda call: {"reply": "ugh, it drips" if "leaks" in call.prompt else "no idea"})
    models.rule(
        wording,
        fields=lambda call: {
            "is_an_answer": True,
            "wording": WORDED if "drips" in call.prompt else "",
            "follow_up": "Since when?" if "drips" in call.prompt else "",
        },
    )
    models.rule(alone, fields={"choice": "Barn"})
    models.rule(judging, fields=lambda call: {"choice": "Hotel" if WORDED in call.prompt else "Barn"})
    debater, single, teammate = (chamber.speaker(f"openai:{n}") for n in ("gpt-test", "qwen-single", "qwen-teammate"))
    return TeamTrials([debater], single, teammate, "self-debate", tmp_path)


async def test_a_teammates_fact_reaches_the_debate_only_as_its_wording(trials, models):
    (case,) = await read(CASE)
    tried = await trials.run(case)
    assert (tried.choice, tried.alone, tried.questions) == ("Hotel", "Barn", [QUESTION])
    assert [(each.wording, each.follow_up) for each in tried.interviews] == [(WORDED, "Since when?"), ("", "")]
    assert len(made(models, playing)) == len(made(models, wording)) == tried.teammate_effort.calls == 3
    assert tried.moot_effort.calls == len(models.calls) - 4
    assert all(map(playing, models.asked("leaks")))
    assert all(playing(call) or wording(call) for call in models.asked("drips"))
    for call in made(models, playing):
        assert QUESTION in call.prompt and "barn is cheaper" in call.prompt and "900" not in call.prompt
        assert ("leaks" in call.prompt) != ("nothing more" in call.prompt) and not call.tools
    (single,) = made(models, alone)
    assert "barn is cheaper" in single.prompt and "900" in single.prompt and WORDED not in single.prompt
    assert single.tools == made(models, first_answer)[0].tools


async def test_a_stopped_run_goes_on_even_after_the_deadline_and_a_finished_one_is_free(trials, models, monkeypatch):
    (case,) = await read(CASE)
    outage = models.rule(wording, status=402)
    with pytest.raises(DebateFailed):
        await trials.run(case)
    models.rules.remove(outage)
    models.calls.clear()
    monkeypatch.setattr(clock, "_ahead", clock._ahead + 9 * 86_400)
    models.rule(judging, fields={"choice": "Hotel", "questions": [{"question": "Who has the key?"}]})
    tried = await trials.run(case)
    assert all(WORDED in call.prompt for call in made(models, judging))
    assert len(made(models, playing)) == 1 and not made(models, inquiring) and not made(models, alone)
    models.calls.clear()
    assert figures([await trials.run(case)]) == figures([tried]) and models.calls == []


async def test_asking_nothing_is_counted_only_where_the_files_settle_the_matter(trials, models):
    open_case, settled = await read(CASE, CASE | {"name": "easy", "correct_answer": "Barn", "settled_by_files": True})
    results = [await trials.run(open_case)]
    models.questions = []
    found = figures([*results, await trials.run(settled)])
    keys = ("moot_right", "alone_right", "asked", "asked_nothing_when_settled")
    assert [(found[key]["value"], found[key]["count"]) for key in keys] == [(1, 2), (0.5, 2), (0.5, 2), (1, 1)]


async def test_a_description_too_long_for_a_question_is_attached_whole():
    (case,) = await read(CASE | {"description": "We must choose a place. " * 100 + "Mind the stairs."})
    assert "Barn | Hotel" in case.question and "Mind the stairs." in case.materials.sources[0].text


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (CASE, "also named 'offsite'"),
        ("offsite", "must be an object"),
        ({"name": "b"}, "`description`: Field required"),
        (CASE | {"correct_answer": "Tent"}, "'Tent', which is not among"),
        (CASE | {"possible_answers": ["Hotel", "hotel"]}, "It has 1"),
        (CASE | {"hidden_information": []}, "nobody could be asked"),
        (CASE | {"hidden_information": "It leaks."}, "`hidden_information`: Input should be a valid list"),
        (CASE | {"files": {"empty.txt": ""}}, "empty.txt"),
    ],
)
async def test_a_bad_case_is_told_with_its_place_and_cause(bad, cause):
    with pytest.raises(BadQuestions, match=f"cases.json, item 2: .*{re.escape(cause)}"):
        await read(CASE, bad)
