"""Speakers call tools before they reply."""

import json
import re
import runpy
from pathlib import Path

import pytest

from bot.views.ledger import ledger
from bot.views.words import words_for
from engine.materials import long_texts, search_engines
from engine.record import events as ev
from engine.record.erasure import Erasure, erased
from engine.record.options import Person
from engine.record.receipt import receipt
from engine.record.result import result
from engine.record.sources import Material
from engine.record.tool_results import ToolResult
from engine.tools import all_tools, past_decisions
from engine.tools.loop import MOST_CALLS
from engine.tools.tool import Tool
from tests.engine.calls import (
    answering,
    checking_support,
    first_answer,
    judging,
    made,
    may_call,
    may_call_first,
    speaking,
    weighing,
)

USAGE = "day,gpus\nMon,4\nTue,5\nWed,12\n"
TOTAL = "SELECT sum(gpus) * 24 AS hours FROM S1"
CLAUDE, ANA = "anthropic:claude-test", Person(id="ana")


def uses(models, when, query=TOTAL, tool="sql", times=float("inf")):
    argument = {"sql": "query", "python": "code"}.get(tool, "words")
    return models.use_tools(when, [(tool, {argument: query})], times)


def claudes(step):
    return lambda call: step(call) and call.model == "claude-test" and may_call_first(call)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    root = tmp_path_factory.mktemp("decisions")
    runpy.run_path(str(Path(__file__).parents[2] / "decisions/data/make.py"))["make"](root)
    return lambda name: (root / name).read_text()


async def test_python_is_always_offered_and_other_tools_only_where_they_can_serve(chamber, models):
    await chamber.hold("cross-model", sources=["A short memo."])
    for call in made(models, first_answer) + made(models, speaking):
        assert "python" in call.tools and not {"sql", "search_documents", "past_decisions"} & set(call.tools)


async def test_an_offer_that_nobody_takes_costs_no_call(chamber, models):
    plain = await chamber.hold("cross-model", sources=[USAGE])
    offered = await chamber.hold("cross-model", tables=[USAGE])
    assert receipt(offered).calls == receipt(plain).calls and made(models, may_call)
    assert "total 21" in models.calls[-1].prompt and "Wed | 12" in models.calls[-1].prompt


async def test_a_first_answers_tool_call_is_its_own_until_all_are_in(chamber, models):
    uses(models, claudes(first_answer))
    uses(
        models, lambda call: first_answer(call) and call.model == "gpt-test" and may_call_first(call), "FROM S1 LIMIT 1"
    )
    debate = await chamber.hold("cross-model", tables=[USAGE])
    assert [call.model for call in made(models, first_answer) if "hours: 504" in call.prompt] == ["claude-test"]
    assert all("hours: 504" in call.prompt for step in (speaking, judging, answering) for call in made(models, step))
    assert debate.last(ev.FirstTake).text.startswith("Some take")
    assert all(each.text.startswith("Some take") for each in debate.first_answers) and len(debate.first_answers) == 2


async def test_a_figure_from_a_query_is_checked_and_evidence_shows_the_query(chamber, models):
    uses(models, claudes(lambda call: call.round == 1))
    debate = await chamber.hold("cross-model", tables=[USAGE])
    (computed,) = debate.tool_results
    assert [call.model for call in models.in_round(1) if "hours: 504" in call.prompt] == ["claude-test"]
    assert all("hours: 504" in call.prompt for call in models.in_round(2))
    assert len({json.dumps(call.schema) for call in made(models, speaking) if call.model == "claude-test"}) == 1
    cited = [each for each in result(debate).citations if each.source == computed.id]
    assert cited and all((each.status, each.title) == ("checked", "SQL: table0") for each in cited)
    assert TOTAL in made(models, checking_support)[0].prompt
    assert [each.text for each in ledger(debate, words_for(debate)) if each.kind == "code"] == [TOTAL, "hours: 504"]


@pytest.mark.parametrize(
    ("tool", "query", "quote"),
    [
        ("sql", "SELECT 79798 AS cost", "cost: 79798"),
        ("sql", "SELECT 79798 AS cost, count(*) FROM S1", "cost: 79798"),
        ("python", 'cost = 79_798\nprint(f"It costs ${cost:,.2f}")', "It costs $79,798.00"),
    ],
)
async def test_a_figure_that_was_only_typed_into_code_is_not_checked(chamber, models, tool, query, quote):
    point = {"text": "It costs 79798.", "citations": [{"source": "S1", "quote": quote}]}
    models.rule(speaking, fields={"points": [point]})
    uses(models, claudes(lambda call: call.round == 1), query, tool)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert all(each.found for claim in debate.claims.values() for each in claim.citations)
    assert {claim.status for claim in debate.claims.values()} == {"unchecked"}


async def test_a_failed_query_can_be_mended_until_the_budget_is_spent(chamber, models):
    three = [("sql", {"query": TOTAL})] * 3
    uses(models, claudes(first_answer), "SELECT sum(gpu) FROM S1")
    models.use_tools(lambda call: first_answer(call) and call.model == "claude-test", three, times=9)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    _, mending, *_, closed = [call for call in made(models, first_answer) if call.model == "claude-test"]
    assert "It failed" in mending.results[0] and mending.may_call
    assert len(closed.results) == 10 and not closed.may_call and "No more tools" in closed.results[-1]
    assert sum("hours: 504" in each for each in closed.results) == 7
    assert len(debate.all(ev.ToolRan)) == MOST_CALLS
    assert all(each.text.startswith("Some take") for each in debate.first_answers)


async def test_a_figure_that_python_computed_from_the_question_is_checked(chamber, models):
    point = {"text": "A year costs 5,760.", "citations": [{"source": "", "quote": "year: 5760"}]}
    models.rule(speaking, fields={"points": [point]})
    uses(models, claudes(lambda call: call.round == 1), 'print("year:", 12 * 40 * 12)', "python")
    debate = await chamber.hold("cross-model", "REST or GraphQL, for 12 seats at $40 a month?", rounds=1)
    assert {claim.status for claim in debate.claims.values()} == {"checked"}
    (check,) = made(models, checking_support)
    assert check.prompt.count("12 * 40 * 12") == 1 and "12 seats at $40" in check.prompt


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("sql", {"statement": TOTAL}), "query: Field required"),
        (("shell", {"command": "ls"}), "no such tool"),
        (("web_search", {"query": "our usage"}), "no such tool"),
        (("python", {"code": "1" * 30_000}), "longer than"),
    ],
)
async def test_a_call_that_cannot_be_run_is_told_why_and_the_debate_goes_on(chamber, models, web, call, told):
    chamber.stage.search = search_engines.searxng(web.url)
    models.use_tools(claudes(first_answer), [call])
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert [told in each.results[0] for each in models.calls if each.results] == [True]
    assert debate.verdict and web.queries == []
    assert f"{call[0]} gave nothing" in ledger(debate, words_for(debate))[-1].text


@pytest.mark.parametrize(
    ("facts", "offered_to"),
    [
        ({}, set()),
        ({"reaches_web": False}, {"seats"}),
        ({"private": False}, {"research"}),
    ],
)
async def test_what_a_tool_declares_decides_who_gets_it(chamber, models, web, monkeypatch, facts, offered_to):
    async def run(floor, arguments):
        return ToolResult(query="")

    monkeypatch.setitem(all_tools(), "novel", Tool("novel", "A new tool.", past_decisions.Search, run, **facts))
    chamber.stage.search = search_engines.searxng(web.url)
    await chamber.hold("cross-model", sources=["Project Nightingale."], rounds=1, search=True)
    offers = [call for call in models.calls if "novel" in call.tools]
    assert {"seats" if "Nightingale" in call.prompt else "research" for call in offers} == offered_to


async def test_a_turn_that_fails_after_its_tool_call_is_retried_without_repeating_it(chamber, models):
    uses(models, lambda call: call.round == 1 and may_call_first(call))
    models.rule(lambda call: call.round == 1 and not may_call_first(call), 2, status=402)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert debate.failed.failures[0].kind == "no_credit"
    debate.apply(ev.Retried())
    assert (await chamber.run(debate)).verdict and len(debate.all(ev.ToolRan)) == 2


async def test_a_weak_model_is_offered_none(chamber, models):
    chamber.speaker(CLAUDE).ref.weak = True
    await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    assert {call.model for call in models.calls if call.tools} == {"gpt-test"}


@pytest.mark.parametrize(("rows", "weak", "told"), [(3_000, True, True), (3, True, False), (3_000, False, False)])
async def test_a_table_that_nobody_can_see_whole_or_query_is_named(chamber, rows, weak, told):
    debate = chamber.open("quick", tables=["team,note\n" + "Platform,<a> & b\n" * rows + "Web,"])
    for model in debate.plan.lineup.models:
        model.weak = weak
    await chamber.run(debate)
    notices = [words_for(debate).text(each) for reply in debate.shown for each in reply.notices]
    assert any("no model here can query it" in each for each in notices) == told


@pytest.mark.parametrize("calls", [2, 5, 8])
async def test_tool_calls_stay_within_the_budget_of_a_cross_check(chamber, models, calls):
    uses(models, lambda call: speaking(call) and may_call(call))
    debate = await chamber.hold("cross-check", tables=[USAGE], limits={"cross_check_calls": calls})
    assert debate.verdict and len(made(models, speaking)) <= calls and bool(debate.tool_results) == (calls == 8)


async def test_a_table_pasted_into_the_question_can_be_queried(chamber, models):
    await chamber.hold("quick", question="REST or GraphQL?\nday\tcalls\nMon\t1,200\nTue\t900")
    assert all("sql" in call.tools for call in made(models, speaking))
    assert "total 2100" in models.calls[-1].prompt


async def test_a_late_ruling_sees_earlier_results_and_queries_a_table_pasted_in_a_reply(chamber, models):
    def wanted(call):
        name = re.search(r"Table (P\w+)", call.prompt)[1]
        return [("sql", {"query": f"SELECT max(gpus) AS peak FROM {name}"})]

    uses(models, claudes(first_answer))
    models.use_tools(lambda call: weighing(call) and may_call_first(call), wanted)
    debate = await chamber.hold("cross-model", tables=[USAGE], rounds=1)
    debate.apply(ev.PersonSpoke(by=ANA, message="m1", to_weigh=True, text="day | gpus\nThu | 30\nFri | 41"))
    await chamber.run(debate)
    assert all(each in made(models, weighing)[-1].prompt for each in ("hours: 504", "peak: 41"))
    assert len(debate.tool_results) == 2 and not debate.last(ev.Revised).failure


async def test_erasing_a_comment_takes_the_tool_calls_of_whoever_read_it(chamber, models):
    debate = await chamber.hold("cross-model", rounds=1)
    vote = ev.VoteCast(voter=ANA, ballot="decision", choice="0", reason="Layoffs are coming.")
    for event in (vote, ev.VoteClosed(), ev.PersonSpoke(by=ANA, to_weigh=True, text="It costs $5.")):
        debate.apply(event)
    uses(models, lambda call: "Layoffs" in call.prompt and may_call_first(call), "print('Layoffs', 1 + 1)", "python")
    await chamber.run(debate)
    assert "Layoffs" in repr(debate.all(ev.ToolRan))
    assert "Layoffs" not in repr(erased(debate, Erasure(said=[vote.key])).events)


async def test_past_decisions_are_shown_only_to_a_speaker_who_searches_them(chamber, models):
    debate = chamber.open("quick")
    past = [Material("Gateway?", "decision", "We chose Kong as gateway."), Material("Lunch?", "decision", "Pizza.")]
    chamber.recall(debate, searchable=past)
    uses(models, claudes(speaking), "gateways", "past_decisions")
    await chamber.run(debate)
    assert [call.model for call in made(models, speaking) if "Kong" in call.prompt] == ["claude-test"]
    assert not models.asked("Pizza") and "Gateway?" in ledger(debate, words_for(debate))[-1].text


async def test_the_clause_on_page_300_is_not_in_the_excerpt_and_is_found_by_search(chamber, models, large):
    uses(models, claudes(first_answer), "clawback repayment unamortised investment exit", "search_documents")
    question, contract = large("warehouse-exit/question.txt"), large("warehouse-exit/contract.txt")
    await chamber.hold("cross-model", question, sources=[contract], rounds=1)
    before, after = [call.prompt for call in made(models, first_answer) if call.model == "claude-test"]
    assert "No termination fee is payable" in before and "Outlay" not in before
    assert "too long to show" in before and "page 291: Part 30: Site works" in before
    assert re.search(r"\[S1, page 300\] [^\[]*unamortised balance", after)


async def test_the_flat_rate_is_priced_by_a_query_over_100_000_rows(chamber, models, large):
    extra = "greatest(0, ceil(greatest(kg, length_cm * width_cm * height_cm / 5000) - 5))"
    query = f"SELECT sum(charge) AS now, sum(7.4 + 1.9 * {extra}) AS flat FROM S1 WHERE status = 'delivered'"
    uses(models, claudes(first_answer), query)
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
    assert not long_texts.search([unpaged], "zebra", 1_000).result
