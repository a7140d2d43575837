"""Speakers look things up before they reply."""

import json
import re
import runpy
from pathlib import Path

import pytest

from bot.views.ledger import ledger
from bot.views.words import words_for
from engine.materials import long_texts
from engine.record import events as ev
from engine.record.options import Person
from engine.record.receipt import receipt
from engine.record.result import result
from engine.record.sources import Material
from tests.engine.calls import (
    answering,
    checking_support,
    first_answer,
    judging,
    made,
    may_look,
    may_look_first,
    speaking,
    weighing,
)

USAGE = "day,gpus\nMon,4\nTue,5\nWed,12\n"
TOTAL = "SELECT sum(gpus) * 24 AS hours FROM S1"
CLAUDE, ANA = "anthropic:claude-test", Person(id="ana")


def looks(models, when, query=TOTAL, tool="sql", source="", **more):
    wanted = {"look_ups": [{"tool": tool, "source": source, "query": query}]}
    blank = {"headline": "", "points": []}
    models.rule(when, text=f"Let me check.\n```json\n{json.dumps(wanted)}\n```", fields=wanted | blank, **more)


def claudes(step):
    return lambda call: step(call) and call.model == "claude-test" and may_look_first(call)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    root = tmp_path_factory.mktemp("decisions")
    runpy.run_path(str(Path(__file__).parents[2] / "decisions/data/make.py"))["make"](root)
    return lambda name: (root / name).read_text()


async def test_with_nothing_to_look_up_no_prompt_or_schema_speaks_of_it(chamber, models):
    await chamber.hold("cross-model", sources=["A short memo."])
    assert not [call for call in models.calls if re.search("look.ups?", json.dumps(call.body), re.IGNORECASE)]


async def test_an_offer_that_nobody_takes_costs_no_call(chamber, models):
    plain = await chamber.hold("cross-model", sources=[USAGE])
    offered = await chamber.hold("cross-model", tables=[USAGE])
    assert receipt(offered).calls == receipt(plain).calls and made(models, may_look)
    assert "total 21" in models.calls[-1].prompt and "Wed | 12" in models.calls[-1].prompt


async def test_a_first_answers_look_up_is_its_own_until_all_are_in_and_is_no_first_take(chamber, models):
    looks(models, claudes(first_answer))
    looks(models, lambda call: first_answer(call) and call.model == "gpt-test" and may_look(call), "FROM S1 LIMIT 1")
    debate = await chamber.hold("cross-model", tables=[USAGE])
    assert [call.model for call in made(models, first_answer) if "hours: 504" in call.prompt] == ["claude-test"]
    assert all("hours: 504" in call.prompt for step in (speaking, judging, answering) for call in made(models, step))
    assert debate.last(ev.FirstTake).text.startswith("Some take")
    assert all(each.text.startswith("Some take") for each in debate.first_answers) and len(debate.first_answers) == 2


async def test_a_figure_from_a_query_is_checked_and_evidence_shows_the_query(chamber, models):
    looks(models, claudes(lambda call: call.round == 1))
    debate = await chamber.hold("cross-model", tables=[USAGE])
    (look_up,) = debate.tool_results
    assert [call.model for call in models.in_round(1) if "hours: 504" in call.prompt] == ["claude-test"]
    assert all("hours: 504" in call.prompt for call in models.in_round(2))
    assert len({json.dumps(call.schema) for call in made(models, speaking) if call.model == "claude-test"}) == 1
    cited = [each for each in result(debate).citations if each.source == look_up.id]
    assert cited and all((each.status, each.title) == ("checked", "SQL: table0") for each in cited)
    assert TOTAL in made(models, checking_support)[0].prompt
    assert [each.text for each in ledger(debate, words_for(debate)) if each.kind == "code"] == [TOTAL, "hours: 504"]


@pytest.mark.parametrize("query", ["SELECT 79798 AS cost", "SELECT 79798 AS cost, count(*) FROM S1"])
async def test_a_figure_that_was_typed_into_a_query_is_not_checked(chamber, models, query):
    point = {"text": "It costs 79798.", "citations": [{"source": "S1", "quote": "cost: 79798"}]}
    models.rule(speaking, fields={"points": [point]})
    looks(models, claudes(lambda call: call.round == 1), query)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert {claim.status for claim in debate.claims.values()} == {"unchecked"}


async def test_a_failed_query_can_be_mended_once_and_then_the_speaker_must_reply(chamber, models):
    looks(models, lambda call: first_answer(call) and call.model == "claude-test", times=3)
    looks(models, claudes(first_answer), "SELECT sum(gpu) FROM S1")
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    _, mending, closed, repair = [call.prompt for call in made(models, first_answer) if call.model == "claude-test"]
    assert "It failed" in mending and "last chance" in mending
    assert "hours: 504" in closed and "No more look-ups" in closed and "no more can be run" in repair
    assert all(each.text.startswith("Some take") for each in debate.first_answers)


async def test_a_request_that_cannot_be_read_is_asked_for_again_and_is_never_an_answer(chamber, models):
    models.rule(claudes(first_answer), 1, text='{"look_ups": [{"tool": "sql", "query": "SELECT')
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert models.asked("could not be read") and "look_ups" not in str(debate.first_answers)


async def test_a_turn_that_fails_after_its_look_up_is_retried_without_repeating_it(chamber, models):
    looks(models, lambda call: call.round == 1 and may_look_first(call))
    models.rule(lambda call: call.round == 1 and not may_look_first(call), 2, status=402)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert debate.failed.failures[0].kind == "no_credit"
    debate.apply(ev.Retried())
    assert (await chamber.run(debate)).verdict and len(debate.all(ev.ToolRan)) == 2


async def test_a_weak_model_is_offered_none(chamber, models):
    chamber.speaker(CLAUDE).ref.weak = True
    await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert {call.model for call in models.calls if "look_ups" in json.dumps(call.body)} == {"gpt-test"}


@pytest.mark.parametrize(("rows", "weak", "told"), [(3_000, True, True), (3, True, False), (3_000, False, False)])
async def test_a_table_that_nobody_can_see_whole_or_query_is_named(chamber, rows, weak, told):
    debate = chamber.open("quick", tables=["team,note\n" + "Platform,<a> & b\n" * rows + "Web,"])
    for model in debate.plan.lineup.models:
        model.weak = weak
    await chamber.run(debate)
    notices = [words_for(debate).text(each) for reply in debate.shown for each in reply.notices]
    assert any("no model here can query it" in each for each in notices) == told


@pytest.mark.parametrize("calls", [2, 5, 8])
async def test_look_ups_stay_within_the_budget_of_a_cross_check(chamber, models, calls):
    looks(models, lambda call: speaking(call) and may_look(call))
    debate = await chamber.hold("cross-check", tables=[USAGE], limits={"cross_check_calls": calls})
    assert debate.verdict and len(made(models, speaking)) <= calls and bool(debate.tool_results) == (calls == 8)


async def test_a_table_pasted_into_the_question_can_be_queried(chamber, models):
    await chamber.hold("quick", question="REST or GraphQL?\nday\tcalls\nMon\t1,200\nTue\t900")
    assert all(re.search(r"over the tables P\w{6},", call.prompt) for call in made(models, speaking))
    assert "total 2100" in models.calls[-1].prompt


async def test_a_late_ruling_sees_earlier_look_ups_and_queries_a_table_pasted_in_a_reply(chamber, models):
    def wanted(call):
        name = re.search(r"Table (P\w+)", call.prompt)[1]
        return {"look_ups": [{"tool": "sql", "source": "", "query": f"SELECT max(gpus) AS peak FROM {name}"}]}

    looks(models, claudes(first_answer))
    models.rule(lambda call: weighing(call) and may_look_first(call), fields=wanted)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    debate.apply(ev.PersonSpoke(by=ANA, message="m1", to_weigh=True, text="day | gpus\nThu | 30\nFri | 41"))
    await chamber.run(debate)
    assert all(each in made(models, weighing)[-1].prompt for each in ("hours: 504", "peak: 41"))
    assert len(debate.tool_results) == 2 and not debate.last(ev.Revised).failure


async def test_past_decisions_are_shown_only_to_a_speaker_who_searches_them(chamber, models):
    debate = chamber.open("quick")
    past = [Material("Gateway?", "decision", "We chose Kong as gateway."), Material("Lunch?", "decision", "Pizza.")]
    chamber.recall(debate, searchable=past)
    looks(models, claudes(speaking), "gateways", "decisions")
    await chamber.run(debate)
    assert [call.model for call in made(models, speaking) if "Kong" in call.prompt] == ["claude-test"]
    assert not models.asked("Pizza") and "Gateway?" in ledger(debate, words_for(debate))[-1].text


async def test_the_clause_on_page_300_is_not_in_the_excerpt_and_is_found_by_search(chamber, models, large):
    looks(models, claudes(first_answer), "clawback repayment unamortised investment exit", "search")
    question, contract = large("warehouse-exit/question.txt"), large("warehouse-exit/contract.txt")
    await chamber.hold("cross-model", question, sources=[contract], rounds=1)
    before, after = [call.prompt for call in made(models, first_answer) if call.model == "claude-test"]
    assert "No termination fee is payable" in before and "Outlay" not in before
    assert "too long to show" in before and "page 291: Part 30: Site works" in before
    assert re.search(r"\[S1, page 300\] [^\[]*unamortised balance", after)


async def test_the_flat_rate_is_priced_by_a_query_over_100_000_rows(chamber, models, large):
    extra = "greatest(0, ceil(greatest(kg, length_cm * width_cm * height_cm / 5000) - 5))"
    query = f"SELECT sum(charge) AS now, sum(7.4 + 1.9 * {extra}) AS flat FROM S1 WHERE status = 'delivered'"
    looks(models, claudes(first_answer), query)
    debate = await chamber.hold("cross-model", tables=[large("flat-rate/parcels.csv")], rounds=1)
    assert debate.tool_results[0].result == "now: 839424.8 | flat: 868105.3"
    assert "100,000 rows" in models.calls[-1].prompt and max(len(call.prompt) for call in models.calls) < 15_000


def test_any_page_can_be_read_to_its_end_and_a_cut_is_told():
    long = "".join(f"Sentence {number} goes on. " for number in range(200))
    source = Material("deed", "file", f"[Page 1]\nOne.\n[Page 2]\n{long}\n[Page 3]\nThree.", id="S1")
    first = long_texts.read(source, "pages 1-3", 3_200)
    assert first.cut and "page 2.2" in first.remark
    rest = long_texts.read(source, "2.2-3", 3_200)
    assert "Sentence 199" in rest.result and rest.result.endswith("[S1, page 3]\nThree.") and not rest.cut
    assert "page 1 to page 3" in long_texts.read(source, "9", 3_200).remark
    unpaged = Material("log", "file", long, id="S2")
    assert long_texts.search([unpaged], "199", 1_000).result.startswith("[S2, part 2]")
    assert not long_texts.search([unpaged], "zebra", 1_000).citable
