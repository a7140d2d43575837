"""Only options that are alive get a side. An answer on which all agree is challenged instead."""

import asyncio
import re

import pytest

from engine.evaluation.effort import effort
from engine.record import events as ev
from engine.record.options import Options
from engine.record.result import result
from engine.record.state import Debate
from tests.chamber import until
from tests.engine.calls import (
    answering,
    challenging,
    checking_support,
    first_answer,
    judging,
    made,
    may_call_first,
    naming_options,
    sorting,
    speaking,
    weighing,
)
from tests.engine.hearing import BO, QUESTION, moderator_understands, say

SOURCES = ["Median latency is 1.5 s under load."]
THREE = {"options": ["REST", "GraphQL", "gRPC"]}
OTHERS = [{"option": "gRPC", "reason": "Browsers cannot call it."}, {"option": "GraphQL", "reason": "Harder to cache."}]


@pytest.fixture(autouse=True)
def agreeing(models):
    models.agree = True
    moderator_understands(models)


def sides(debate):
    return [[speech.assigned or speech.stance for speech in closed.speeches] for closed in debate.rounds]


@pytest.mark.parametrize("mode", ["cross-model", "self-debate"])
async def test_with_no_split_there_are_six_calls_and_two_after_the_first_answers(chamber, models, mode):
    debate = await chamber.hold(mode, sources=SOURCES)
    spent = effort(debate.all(ev.StepTaken))
    assert (spent.calls, spent.depth) == (6, 3) and sides(debate) == [["held"]]
    assert made(models, judging) == made(models, answering) and len(made(models, checking_support)) == 1
    assert [claim.status for claim in debate.claims.values()] == ["checked"]
    assert (debate.verdict.choice, debate.verdict.runner_up) == ("REST", "GraphQL")


async def test_the_challenger_is_of_another_family_than_the_judge_and_has_tools(chamber, models):
    await chamber.hold("cross-model")
    ((challenge,), (ruling,)) = made(models, challenging), made(models, judging)
    assert (challenge.model, ruling.model) == ("gpt-test", "claude-test") and "python" in challenge.tools
    assert challenge.prompt.count("<answer number=") == ruling.prompt.count("<answer number=") == 2


async def test_an_option_that_is_not_alive_gets_a_reason_and_keeps_its_button(chamber, models):
    models.rule(naming_options, fields=THREE | {"picks": ["REST", "REST"], "backs": "REST", "others": OTHERS})
    models.rule(judging, fields={"choice": "REST"})
    debate = await chamber.hold("cross-model")
    assert debate.last(ev.Briefed).not_argued == {"gRPC": "Browsers cannot call it.", "GraphQL": "Harder to cache."}
    assert debate.verdict.runner_up == "gRPC" and debate.verdict.ruled_out == []


@pytest.mark.parametrize(
    ("found", "alive"),
    [
        ({"picks": ["REST", "gRPC"]}, ["REST", "gRPC"]),
        ({"picks": ["REST", "REST"], "close": True}, ["REST", "gRPC"]),
        ({"picks": ["REST", "REST"], "tried": []}, ["REST", "gRPC"]),
        ({"picks": ["GraphQL", "Something else"]}, ["GraphQL", "gRPC"]),
    ],
    ids=["they differ", "one calls it close", "nothing was tried", "one is not understood"],
)
async def test_a_real_split_gets_the_rounds_with_a_side_for_each_live_option(chamber, models, found, alive):
    models.rule(naming_options, fields=THREE | {"others": OTHERS} | found)
    debate = await chamber.hold("cross-model")
    assert sides(debate) == [alive] * 3 and len(made(models, judging)) == 2 and not debate.verdict.runner_up


async def test_a_challenge_that_breaks_the_answer_is_a_split(chamber, models):
    models.rule(challenging, fields={"backs": "GraphQL"})
    models.rule(judging, fields={"choice": "GraphQL"})
    debate = await chamber.hold("cross-model")
    assert sides(debate) == [["broke"], ["REST", "GraphQL"], ["REST", "GraphQL"]]
    assert all("<answer number=" in call.prompt for call in made(models, speaking))
    assert "(REST) changed because of the challenge" in result(debate).verdict.effect[0]


async def test_one_round_stays_one_round_when_the_challenge_breaks_the_answer(chamber, models):
    models.rule(challenging, fields={"backs": "GraphQL"})
    debate = await chamber.hold("cross-model", rounds=1)
    assert sides(debate) == [["broke"]] and debate.verdict


@pytest.mark.parametrize("backs", ["", "Neither, use gRPC"])
async def test_a_challenge_that_backs_no_known_option_has_not_upheld_the_answer(chamber, models, backs):
    models.rule(challenging, fields={"backs": backs})
    debate = await chamber.hold("cross-model", choices=["REST", "GraphQL"], rounds=2)
    assert sides(debate) == [[""], ["REST", "GraphQL"]]


async def test_a_challenge_is_heard_also_when_a_person_has_pressed_for_another_option(chamber, models):
    models.rule(challenging, fields=THREE | {"picks": ["REST", "REST"], "backs": "GraphQL"})
    debate = chamber.open("cross-model", rounds=2)
    say(debate, BO, "How about gRPC")
    assert sides(await chamber.run(debate)) == [["broke"], ["REST", "GraphQL", "gRPC"]]


async def test_a_persons_option_gets_a_side_even_when_four_are_seated(chamber, models):
    models.rule(naming_options, fields={"options": ["REST", "GraphQL", "SOAP", "FTP"]})
    debate = await interrupted(chamber, models, speaking, "How about gRPC", argue=True)
    assert sides(debate)[1] == ["REST", "GraphQL", "SOAP", "gRPC"]


async def test_an_addition_whose_round_failed_is_argued_in_the_next(chamber, models):
    models.rule(lambda call: call.round == 2, status=400)
    debate = await interrupted(chamber, models, first_answer, "It costs $5.")
    assert sides(debate) == [["held"], [""], ["REST", "GraphQL"]]


async def test_arguing_it_out_holds_all_the_rounds_even_if_the_sides_agree(chamber, models):
    models.rule(speaking, fields={"backs": "REST"})
    debate = await chamber.hold("cross-model", argue=True)
    assert sides(debate) == [["REST", "GraphQL"]] * 3 and not made(models, challenging)


async def test_if_the_challenger_fails_every_option_gets_its_side(chamber, models):
    models.rule(challenging, status=400)
    assert sides(await chamber.hold("cross-model", rounds=1)) == [["REST", "GraphQL"]]


@pytest.mark.parametrize("option", ["gRPC", "GraphQL"])
async def test_an_option_that_someone_proposed_or_pressed_for_is_alive(chamber, models, option):
    models.rule(sorting, fields={"findings": [{"message": 1, "sort": "option", "line": option}]})
    models.rule(naming_options, fields=THREE | {"picks": ["REST", "REST"], "backs": "REST"})
    debate = chamber.open("cross-model", rounds=1)
    say(debate, BO, f"Please take {option} seriously.")
    assert sides(await chamber.run(debate)) == [["REST", option]]


async def interrupted(chamber, models, step, text, mode="cross-model", **options):
    """Holds a debate in which Bo says something while that step is under way."""
    held = models.hold(step)
    debate = chamber.open(mode, QUESTION, **options)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: held.hits)
    say(debate, BO, text)
    held.gate.set()
    return await running


@pytest.mark.parametrize("step", [first_answer, challenging, judging])
@pytest.mark.parametrize(
    ("text", "rounds"),
    [
        ("It costs $5.", [["held"], ["held"]]),
        ("How about gRPC", [["held"], ["REST", "gRPC"], ["REST", "gRPC"]]),
        ("Nice one lol", [["held"]]),
    ],
)
async def test_what_a_person_adds_is_argued_before_it_is_ruled_on(chamber, models, step, text, rounds):
    debate = await interrupted(chamber, models, step, text)
    assert sides(debate) == rounds
    assert ('round="2"' in made(models, judging)[-1].prompt) == (len(rounds) > 1)
    settled = max(map(debate.events.index, [debate.spoken[0], debate.steps["brief"]]))
    for length in range(settled + 1, len(debate.events)):
        resumed = await chamber.run(Debate(debate.opened, debate.events[1:length]))
        assert resumed.verdict and sides(resumed) == rounds


@pytest.mark.parametrize("mode", ["agent-teams", "roundtable"])
async def test_speakers_who_had_agreed_argue_a_late_fact_too(chamber, models, mode):
    models.rule(speaking, fields={"backs": "REST"})
    debate = await interrupted(chamber, models, judging, "It costs $5.", mode)
    assert len(debate.rounds) == 2 and all("It costs $5." in call.prompt for call in models.in_round(2))
    assert "python" in made(models, judging)[-1].tools and not made(models, judging)[0].tools


async def test_the_verdict_credits_the_person_whose_fact_changed_it(chamber, models):
    def credit(call):
        named = re.findall(r'<team id="(\w+)"', call.prompt)
        return {"choice": "GraphQL", "answer": "Take GraphQL.", "change": "It is cheaper.", "credit": "".join(named)}

    models.rule(judging, fields=credit)
    debate = await interrupted(chamber, models, challenging, "It costs $5.")
    assert result(debate).verdict.effect == [
        "The first take (REST) changed because of bo.",
        "It is cheaper.",
    ]


async def test_after_the_verdict_news_is_argued_while_a_round_is_left(chamber, models):
    debate = await chamber.hold("cross-model", QUESTION, sources=SOURCES, rounds=2)
    for text in ("It costs $5.", "No new servers."):
        say(debate, BO, text)
        await chamber.run(debate)
    assert sides(debate) == [["held"], ["held"]] and len(debate.all(ev.Revised)) == 2
    assert "It costs $5." in models.in_round(2)[0].prompt and 'round="2"' in made(models, weighing)[0].prompt
    assert debate.claims["X2.1"].status == "checked"
    cut = debate.events.index(debate.all(ev.Revised)[0])
    assert sides(await chamber.run(Debate(debate.opened, debate.events[1:cut]))) == sides(debate)
    assert len(models.in_round(2)) == 1


ROWS = 'for month in range(1, 4):\n    print(f"Month: {month} | REST: {month * 10} | GraphQL: %s")'


@pytest.mark.parametrize(
    ("cell", "columns", "series"),
    [
        ("25.5", ["REST", "GraphQL"], {"REST": [10, 20, 30], "GraphQL": [25.5] * 3}),
        ("1,5", ["REST", "GraphQL"], None),
        ("nan", ["REST", "GraphQL"], None),
        ("25", ["REST", "gRPC"], None),
        ("25", ["GraphQL"], None),
    ],
)
async def test_a_chart_holds_a_tools_figures_or_is_left_out(chamber, models, cell, columns, series):
    def chart(call):
        source = "".join(re.findall(r'<source id="(L\w+)"', call.prompt))
        return {"chart": [{"source": source, "x": "Month", "y": columns, "title": "Cost", "description": "It rises."}]}

    models.use_tools(lambda call: judging(call) and may_call_first(call), [("python", {"code": ROWS % cell})])
    models.rule(judging, fields=chart)
    drawn = (await chamber.hold("cross-model")).verdict.chart
    assert (drawn and drawn.series) == series


async def test_a_quotations_surroundings_are_cut_between_words(chamber, models):
    words = " ".join(f"word{number}" for number in range(200))
    point = {"text": "It is slow.", "citations": [{"source": "S1", "quote": "word100 word101 word102 word103"}]}
    models.rule(challenging, fields={"tried": [point]})
    await chamber.hold("cross-model", sources=[words])
    shown = re.search(r'role="surroundings">\n… (.*) …\n', made(models, checking_support)[0].prompt)[1]
    assert f" {shown} " in words


async def test_a_debate_whose_brief_was_posted_before_its_search_goes_on(chamber):
    whole = await chamber.hold("cross-model", argue=True, rounds=1)
    opened = whole.opened.model_copy(update={"options": Options(search=True)})
    half_run = Debate(opened, whole.events[1 : whole.events.index(whole.last(ev.Briefed)) + 1])
    assert (await chamber.run(half_run)).verdict
