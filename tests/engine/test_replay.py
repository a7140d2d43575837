"""A debate tells one story, wherever it is cut and whichever step fails."""

import re
from dataclasses import replace

import pytest

from engine.materials import search_engines
from engine.materials.fetch import Fetcher
from engine.modes import all_modes
from engine.prompts import prompt
from engine.record import events as ev
from engine.record.options import Person
from engine.record.receipt import receipt
from engine.record.result import result
from engine.record.state import Debate, answer_key
from engine.replay.floor import Floor
from engine.runner import MemoryJournal
from engine.speakers.person import PersonSpeaker
from engine.steps import three_rounds
from tests.engine.calls import answering, first_answer, judging, may_call_first, repairing

ANA = Person(id="ana")
SOURCES = ["Median latency is 1.5 s under load.", "Most partners sync once a night."]
CLAUDE, GPT = "anthropic:claude-test", "openai:gpt-test"


def copied(debate, length=None):
    opened, *later = (ev.EVENT.validate_json(event.model_dump_json()) for event in debate.events[:length])
    return Debate(opened, later)


def answer(debate, asked, *values):
    debate.apply(ev.PersonAnswered(key=answer_key(asked), step=asked.step, values=list(values)))


@pytest.fixture
def eventful(chamber, web):
    """Opens a debate with files, a link, search and a person in it."""
    chamber.stage.fetcher, chamber.stage.search = Fetcher([f"127.0.0.1:{web.port}"]), search_engines.searxng(web.url)
    link = web.add("memo", "The gateway caches every GET for an hour.")
    web.add("study", "In the trial, round trips fell by half.")

    def opened(mode):
        seats = [chamber.speaker(CLAUDE), PersonSpeaker(ANA), chamber.speaker(GPT)]
        rounds = None if all_modes()[mode].fixed_rounds else 2
        debate = chamber.open(mode, f"REST or GraphQL? {link}", sources=SOURCES, named=seats, rounds=rounds)
        debate.opened.attended = True
        debate.apply(ev.PersonSpoke(key="early", by=ANA, text="We have two engineers."))
        return debate

    return opened


async def to_the_end(chamber, debate):
    """People take their turns, add a constraint the first time that they are waited for, and press Retry."""
    for _ in range(20):
        await chamber.run(debate)
        if debate.phase == "voting":
            return debate
        if debate.failed:
            assert not debate.failed.final
            debate.apply(ev.Retried())
        elif not debate.find(ev.PersonSpoke, "late"):
            debate.apply(ev.PersonSpoke(key="late", by=ANA, kind="constraint", text="Ship by March."))
        for asked in debate.awaited:
            answer(debate, asked, f"REST, says {asked.step}.\nIt is simple, says {asked.step}.")
    raise AssertionError("The debate never ended.")


def assert_one_story(debate, models):
    """The judge read the turns that the thread shows, and a check mark is what a checker said of that very claim."""
    posted = {claim.id: claim.text for closed in debate.rounds for claim in closed.claims}
    assert posted == {claim.id: claim.text for claim in result(debate).ledger}
    assert len({shown.step for shown in debate.shown}) == len(debate.shown)

    ruling = next(call for call in reversed(models.calls) if judging(call) and debate.verdict.decision in call.reply)
    assert dict(re.findall(r"^\[([A-Z]\d+\.\d+)\] \(.*?\) (.*)$", ruling.prompt, re.MULTILINE)) == posted
    assert debate.brief.decision in ruling.prompt
    assert all(spoke.text in ruling.prompt for spoke in debate.all(ev.PersonSpoke)[1 : debate.last(ev.Ruled).heard])
    for name, marks in re.findall(r"^\[([A-Z]\d+\.\d+)\].*\n((?:  .*\n)*)", ruling.prompt, re.MULTILINE):
        assert ("CHECK found" in marks) == any(citing.found for citing in debate.claims[name].citations)

    vouched = "".join(call.prompt for call in models.asked_for("readings") if call.reply)
    assert all(claim.text in vouched for claim in debate.claims.values() if claim.status == "checked")


@pytest.mark.parametrize("mode", all_modes())
async def test_cut_at_any_event_a_debate_repeats_no_call_and_tells_one_story(chamber, models, eventful, mode):
    whole = await to_the_end(chamber, eventful(mode))
    assert whole.all(ev.SourcesRead) and whole.all(ev.PersonAnswered)
    assert any(claim.status == "checked" for claim in whole.claims.values())
    for length in range(3, len(whole.events)):
        resumed, before = copied(whole, length), len(models.calls)
        paid, posted = receipt(resumed).calls, list(resumed.shown)
        await to_the_end(chamber, resumed)
        assert paid + len(models.calls) - before == receipt(whole).calls
        assert resumed.shown[: len(posted)] == posted
        assert [each.step for each in resumed.shown] == [each.step for each in whole.shown]
        assert_one_story(resumed, models)


@pytest.mark.parametrize("mode", all_modes())
@pytest.mark.parametrize("outage", [(0,), (0, 1, 2), (0, 2, 3, 4)])
async def test_whichever_calls_fail_a_retried_debate_tells_one_story(chamber, models, eventful, mode, outage):
    calls = receipt(await to_the_end(chamber, eventful(mode))).calls
    for first in range(calls) if len(outage) == 1 else range(len(outage) % 2, calls, 2):  # the longer two take turns
        models.rules.clear()
        failing = {len(models.calls) + 1 + first + later for later in outage}
        models.rule(lambda call, failing=failing: len(models.calls) in failing, status=402)
        assert_one_story(await to_the_end(chamber, eventful(mode)), models)


async def test_cut_at_any_event_a_debate_that_ends_early_on_a_new_course_gives_the_same_answer(chamber, models):
    models.rule(lambda call: first_answer(call) and call.model == "gpt-test", status=402)
    models.rule(lambda call: call.round == 2, fields={"backs": "gRPC"})
    models.rule(judging, fields={"choice": "gRPC"})
    models.rule(answering, fields={"answer": "Take gRPC: 12 × 40 = 520."})
    models.rule(repairing, fields={"answer": "Take gRPC: 12 × 40 = 480."})
    whole = await chamber.hold("cross-model", sources=SOURCES)
    for length in range(3, len(whole.events)):
        resumed = await chamber.run(copied(whole, length))
        assert (resumed.verdict.choice, resumed.verdict.answer) == ("gRPC", "Take gRPC: 12 × 40 = 480.")
        assert (len(resumed.all(ev.FirstTake)), len(resumed.first_answers), len(resumed.rounds)) == (1, 1, 2)
        assert receipt(resumed).calls == receipt(whole).calls
        assert_one_story(resumed, models)


@pytest.mark.parametrize("mode", ["cross-model", "cross-check"])
async def test_cut_at_any_event_a_debate_repeats_no_tool_call_and_cites_the_same_results(chamber, models, mode):
    def wanted(call):
        words = {"claude-test": "latency", "gpt-test": "partners"}[call.model]
        search = ("search_documents", {"words": f"{words} {call.round}"})
        query = ("sql", {"query": "SELECT sum(calls) AS calls FROM S2"})
        return (
            [query, search] if call.model == "gpt-test" and "<answer" not in call.prompt and not call.side else [search]
        )

    models.use_tools(may_call_first, wanted, times=float("inf"))
    chamber.speaker(CLAUDE).ref.room = 4_000
    long = "\n\n".join([*SOURCES, *(f"Note {number} is about the office and its plants." for number in range(200))])
    whole = await chamber.hold(mode, sources=[long], tables=["day,calls\nMon,5\nTue,7\n"], rounds=1)
    assert {each.tool for each in whole.tool_results} == {"search_documents", "sql"}
    assert any(each.source.startswith("L") for claim in whole.claims.values() for each in claim.citations)
    for length in range(3, len(whole.events)):
        resumed, before = copied(whole, length), len(models.calls)
        paid = receipt(resumed).calls
        await chamber.run(resumed)
        assert paid + len(models.calls) - before == receipt(whole).calls
        assert len(resumed.all(ev.ToolRan)) == len(whole.all(ev.ToolRan))
        assert resumed.citable == whole.citable
        assert_one_story(resumed, models)


async def test_a_turn_that_is_taken_again_does_not_inherit_anothers_check(chamber, models):
    def saying(text):
        return {"points": [{"text": text, "citations": [{"source": "S1", "quote": "Median latency is 1.5 s"}]}]}

    models.rule(lambda call: call.round == 1 and call.model == "claude-test", 1, status=402)
    models.rule(lambda call: call.round == 1 and call.model == "claude-test", fields=saying("It is secure."))
    models.rule(lambda call: call.round == 1 and call.model == "gpt-test", fields=saying("It is slow."))
    models.rule(lambda call: call.asks_for("disputes"), 1, status=402)
    debate = await chamber.hold("cross-check", sources=SOURCES)
    assert debate.failed

    readings = [{"number": 1, "finding": "neither"}, {"number": 2, "finding": "supports"}]
    models.rule(lambda call: call.asks_for("readings"), fields={"readings": readings})
    debate.apply(ev.Retried())
    await chamber.run(debate)
    assert [debate.claims[name].status for name in ("A1.1", "B1.1")] == ["unchecked", "checked"]


async def test_a_motion_that_was_chosen_for_the_asker_stands(chamber, models):
    models.rule(lambda call: call.asks_for("motions"), fields={"topic": "vague", "motions": ["Ban cars.", "Tax cars."]})
    models.rule(lambda call: call.asks_for("pro"), 2, status=402)
    debate = chamber.open("formal", "Something about cars")
    debate.opened.attended = True
    (asked,) = (await chamber.run(debate)).awaited
    asked.deadline = 0
    assert (await chamber.run(debate)).failed

    debate.apply(ev.Retried())
    await chamber.run(debate)
    assert debate.verdict and len(debate.all(ev.PersonAsked)) == 1 and "Ban cars." in models.calls[-1].prompt


@pytest.mark.parametrize("weak", [CLAUDE, GPT])
async def test_the_posted_brief_stands_when_a_weak_chair_comes_or_goes(chamber, models, weak):
    chamber.speaker(weak).ref.weak = True
    models.rule(lambda call: call.asks_for("leaning"), fields={"options": ["GraphQL", "REST"]})
    models.rule(judging, 2, status=402)
    debate = await chamber.hold("cross-model", sources=SOURCES)
    options, turns = debate.brief.options, len(models.asked_for("points"))

    debate.apply(ev.Retried(chair=chamber.speaker(GPT).ref))
    assert (await chamber.run(debate)).verdict.alternatives == options and len(models.asked_for("points")) == turns
    assert_one_story(debate, models)


async def test_renaming_and_rewording_prompts_changes_nothing_in_a_running_debate(chamber, models, monkeypatch):
    whole = await chamber.hold("cross-model")
    turn = next(step for step in whole.all(ev.StepTaken) if step.step.startswith("r2:") and step.calls)
    resumed, before = copied(whole, whole.events.index(turn) + 1), len(models.calls)
    paid = receipt(resumed).calls
    for name in ("OPENING", "REBUTTAL"):
        renamed = replace(getattr(three_rounds, name), name="table", prompt=prompt("rounds.closing"))
        monkeypatch.setattr(three_rounds, name, renamed)

    await chamber.run(resumed)
    assert [each.number for each in resumed.rounds] == [1, 2, 3]
    assert paid + len(models.calls) - before == receipt(whole).calls


async def test_what_is_added_while_a_debate_is_stopped_reaches_the_step_that_failed(chamber, models):
    models.rule(judging, 2, status=402)
    debate = await chamber.hold("cross-model")
    debate.apply(ev.PersonSpoke(by=ANA, text="Our biggest partner left."))
    debate.apply(ev.Retried())
    await chamber.run(debate)
    assert "Our biggest partner left." in models.asked_for("review_in_days")[-1].prompt
    assert not any("biggest partner" in call.prompt for call in models.asked_for("points"))


async def test_a_run_that_cannot_agree_with_its_thread_stops_and_says_so(chamber, models):
    whole = await chamber.hold("cross-model")
    debate, calls = copied(whole, whole.events.index(whole.rounds[0]) + 1), len(models.calls)
    debate.opened.seed = next(seed for seed in map(str, range(99)) if _seats_swap(chamber, whole, seed))
    await chamber.run(debate)
    assert debate.failed.final and "no longer follows" in result(debate).errors[0] and len(models.calls) == calls


def _seats_swap(chamber, debate, seed):
    other = copied(debate)
    other.opened.seed = seed
    first, second = (Floor(MemoryJournal(each, {}), chamber.stage).draw("sides", 2) for each in (debate, other))
    return first != second


async def test_a_mode_that_changed_stops_a_half_run_debate_but_not_one_that_has_not_begun(chamber, models):
    whole = await chamber.hold("cross-model")
    half_run, waiting = copied(whole, whole.events.index(whole.rounds[0]) + 1), copied(whole, 2)
    for debate in (half_run, waiting):
        debate.plan.version -= 1
    models.rule(judging, 2, status=402)
    assert "changed in an upgrade" in result(await chamber.run(half_run)).errors[0] and len(half_run.rounds) == 1
    assert (await to_the_end(chamber, waiting)).verdict
