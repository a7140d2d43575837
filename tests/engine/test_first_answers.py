"""Before there is a brief or a side, models answer as they would in chat."""

import asyncio

import pytest

from engine.record import events as ev
from engine.record.options import Person
from engine.record.result import result
from engine.text.prose import opening_line
from engine.text.words import Words
from tests.chamber import QUESTION, until
from tests.engine.calls import answering, briefing, first_answer, judging, made

CLAUDE, GPT = "anthropic:claude-test", "openai:gpt-test"


@pytest.mark.parametrize(
    ("mode", "lineup", "answered_by"),
    [
        ("cross-model", (CLAUDE, "anthropic:claude-other", GPT), ["claude-test", "gpt-test"]),
        (
            "cross-model",
            (CLAUDE, GPT, "openai:qwen-test", "openai:gemini-test"),
            ["claude-test", "gpt-test", "qwen-test"],
        ),
        ("agent-teams", (CLAUDE, GPT), ["claude-test", "gpt-test"]),
        ("roundtable", (CLAUDE, GPT), ["claude-test", "gpt-test"]),
        ("self-debate", (CLAUDE, GPT), ["claude-test", "claude-test"]),
        ("three-way", (GPT,), ["gpt-test", "gpt-test"]),
        ("formal", (CLAUDE, GPT), []),
    ],
)
async def test_up_to_three_families_answer_once_each_or_one_model_twice(chamber, models, mode, lineup, answered_by):
    debate = await chamber.hold(mode, models=lineup, rounds=1)
    assert sorted(call.model for call in made(models, first_answer)) == answered_by
    assert [answer.speaker.partition(":")[2] for answer in debate.first_answers] == answered_by


@pytest.mark.parametrize("mode", ["quick", "cross-check"])
async def test_a_mode_whose_first_round_is_blind_takes_its_first_answers_from_that(chamber, models, mode):
    models.rule(lambda call: call.round == 1, fields=lambda call: {"answer": f"Take REST, for {len(call.model)} days."})
    debate = await chamber.hold(mode)
    assert [answer.text for answer in debate.first_answers] == ["Take REST, for 11 days.", "Take REST, for 8 days."]
    assert made(models, first_answer) == []


async def test_a_first_answer_sees_all_that_the_team_brought_and_nothing_from_a_model(chamber, models):
    debate = chamber.open("cross-model", sources=["Most partners sync once a night."])
    debate.apply(ev.PersonSpoke(by=Person(id="ana"), text="We have two engineers."))
    await chamber.run(debate)
    one, other = (call.prompt for call in made(models, first_answer))
    assert one == other
    assert all(words in one for words in (QUESTION, "Most partners sync once a night.", "We have two engineers."))
    assert not any(tag in one for tag in ("<brief", "<turn", "<answer", "<task"))


async def test_the_judge_reads_the_first_answers_and_the_sides_do_not(chamber, models):
    models.rule(first_answer, text="Take REST, for the xylophone.")
    await chamber.hold("cross-model")
    assert all("xylophone" in call.prompt for call in made(models, judging))
    assert not any(call.round for call in models.asked("xylophone"))


async def test_a_failed_first_answer_is_noted_and_the_debate_goes_on(chamber, models):
    models.rule(lambda call: first_answer(call) and call.model == "claude-test", status=402)
    debate = await chamber.hold("cross-model")
    assert debate.phase == "voting" and [answer.speaker for answer in debate.first_answers] == [GPT]
    (note,) = map(Words().text, debate.shown[0].notices)
    assert note.startswith("A first answer is missing.") and "has no credit" in note
    assert debate.verdict.missing == []


async def test_with_no_first_answer_at_all_the_answer_is_written_afresh(chamber, models):
    models.rule(first_answer, status=402)
    models.rule(answering, fields={"answer": "Take GraphQL.", "change": "Everything."})
    debate = await chamber.hold("cross-model")
    assert debate.brief.options == ["REST", "GraphQL"] and debate.all(ev.FirstTake) == []
    assert result(debate).verdict.answer == "Take GraphQL." and debate.verdict.effect == []


@pytest.mark.parametrize("mode", ["cross-model", "quick"])
async def test_the_first_take_is_recorded_after_one_call_and_only_once(chamber, models, mode):
    def quickest(call):
        return call.model == "gpt-test" and not briefing(call)

    models.rule(quickest, text="**Take REST.**\n\nIt is simpler.", fields={"headline": "Take REST."})
    all_others = models.hold(lambda call: not quickest(call))
    debate = chamber.open(mode)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: debate.all(ev.FirstTake))
    assert models.answered == 1 and debate.brief is None

    all_others.gate.set()
    await running
    assert [take.text for take in debate.all(ev.FirstTake)] == ["Take REST."]


@pytest.mark.parametrize(
    ("answer", "take"),
    [
        ("## Recommendation\n\nUse REST.\n\nIt is simpler.", "Recommendation: Use REST."),
        ("**Short answer:**\nUse REST.\nIt is simpler.", "Short answer: Use REST."),
        ("**Short answer**:\n\n- Use REST.\n- Cache it.", "Short answer: Use REST."),
        ("Short answer:\n\nNo.", "Short answer: No."),
        ("# REST or GraphQL?\n\n**Verdict**\n\n**Use REST**", "REST or GraphQL? Verdict: Use REST"),
        ("## 결론\n\nREST를 쓰세요.", "결론: REST를 쓰세요."),
        ("## Use `REST`\n\nIt is simpler.", "Use REST: It is simpler."),
        ("**Use REST.**\nIt is simpler.", "Use REST."),
        ("Use **REST**\n\nIt is simpler.", "Use REST"),
        ("", ""),
    ],
)
def test_the_first_take_goes_on_past_a_label(answer, take):
    assert opening_line(answer) == take
