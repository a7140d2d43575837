import json

import pytest

import engine
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.options import Person
from engine.record.receipt import receipt
from engine.record.result import result
from engine.record.state import answer_key
from engine.speakers.person import PersonSpeaker
from engine.text.words import Refusal
from tests.engine.calls import judging, made, speaking

THREE_FAMILIES = ("anthropic:claude-test", "openai:gpt-test", "openai:qwen-test")


async def test_the_library_holds_a_debate_with_no_redis(chamber):
    held = await engine.debate(
        "Tabs or spaces?", [chamber.speaker("openai:gpt-test")], files={"style.md": b"We indent a lot."}
    )
    assert (held.mode, held.verdict.choice, len(held.rounds)) == ("self-debate", "spaces", 3)
    assert engine.__all__ == ["Result", "debate", "model"]


@pytest.mark.parametrize("mode", all_modes())
async def test_a_mode_takes_no_more_calls_than_it_says_and_accepts_the_options_of_others(chamber, mode):
    debate = await chamber.hold(mode, purpose="education", side="con")
    assert debate.phase == "voting" and receipt(debate).calls <= all_modes()[mode].calls


@pytest.mark.parametrize("mode", all_modes())
async def test_no_prompt_names_the_model_that_spoke(chamber, models, mode):
    models.rule(speaking, fields={"headline": "As Claude, I disagree. I am GPT-5.5."})
    await chamber.hold(mode)
    assert not any(name in call.prompt.lower() for call in models.calls for name in ("claude", "gpt", "anthropic"))


async def test_a_question_about_models_keeps_their_names(chamber, models):
    models.rule(speaking, fields={"headline": "Claude is cheaper."})
    await chamber.hold("cross-model", "Claude or Gemini for support?")
    assert "Claude is cheaper." in made(models, judging)[-1].prompt


async def test_openings_are_blind_and_rebuttals_are_not(chamber, models):
    models.rule(lambda call: call.side == "REST", fields={"headline": "xylophone"})
    await chamber.hold("cross-model")
    assert not any("xylophone" in call.prompt for call in models.in_round(1))
    assert all("xylophone" in call.prompt for call in models.in_round(2))


async def test_a_seat_keeps_its_schema_and_its_prompts_only_grow(chamber, models):
    await chamber.hold("cross-model")
    first, second, third = [call for call in models.calls if call.side == "REST"]
    assert first.schema == second.schema == third.schema
    assert third.prompt.startswith(second.prompt.partition("<task")[0].rstrip())


async def test_a_judge_who_favours_the_first_option_gives_a_close_call(chamber, models):
    models.rule(lambda call: call.asks_for("unresolved"), fields=lambda call: {"choice": call.options[0]})
    verdict = (await chamber.hold("cross-model")).verdict
    assert sorted(verdict.close_call) == ["GraphQL", "REST"] and verdict.caveats[0].key == "verdict.close_call"


async def test_the_judge_is_of_a_family_that_did_not_argue(chamber, models):
    await chamber.hold("cross-model", models=THREE_FAMILIES)
    assert {call.model for call in models.calls if call.asks_for("unresolved")} == {"qwen-test"}


async def test_a_family_is_the_maker_and_not_the_host(chamber):
    with pytest.raises(Refusal, match=r"two makers.*self-debate"):
        chamber.open("cross-model", models=("anthropic:claude-test", "openai:anthropic/claude-other"))


async def test_option_a_and_option_d_stay_two_positions(chamber):
    debate = await chamber.hold("self-debate", choices=["Option A", "Option D"])
    assert [speech.seat for speech in debate.rounds[0].speeches] == ["Option A", "Option D"]


async def test_a_round_with_nothing_new_ends_the_debate(chamber, models):
    models.rule(speaking, fields={"points": [{"text": "It is simply better for everyone."}]})
    debate = await chamber.hold("self-debate")
    assert len(debate.rounds) == 2 and "nothing new" in result(debate).verdict.caveats[0]


async def test_the_critic_hears_the_advocate_and_the_outsider_is_of_another_family(chamber, models):
    await chamber.hold("agent-teams", rounds=1)
    advocate, critic, outsider = filter(speaking, models.calls)
    assert [call.prompt.count("<turn ") for call in (advocate, critic, outsider)] == [0, 1, 2]
    assert advocate.model == critic.model != outsider.model


async def test_three_way_rotates(chamber):
    debate = await chamber.hold("three-way")
    order = ["".join(speech.claims[0].id[0] for speech in each.speeches) for each in debate.rounds[1:]]
    assert order == ["ABC", "BCA", "CAB"]


@pytest.mark.parametrize(
    ("answers", "buttons"),
    [
        (["One server", "Several"], ["One server", "Several"]),
        (["flock", "Several"], ["flock", "Several"]),
        (["Flock", "Queue"], ["flock", "Queue", "Timer"]),
    ],
)
async def test_three_way_puts_its_sides_on_a_ballot_only_where_they_are_the_answers(chamber, models, answers, buttons):
    positions = [
        {"side": side, "stance": "It fits.", "leads_to": option}
        for side, option in zip(answers, ["flock", "Queue"], strict=True)
    ]
    models.rule(lambda call: call.asks_for("picks"), fields={"options": ["flock", "Queue", "Timer"]})
    point = {"question": "Which?", "positions": positions}
    models.rule(lambda call: call.asks_for("unresolved"), fields={"unresolved": [point]})
    (ballot,) = (await chamber.hold("three-way", rounds=1)).verdict.unresolved
    assert [each.side for each in ballot.positions] == buttons
    assert [each.leads_to for each in ballot.positions[:2]] == ["flock", "Queue"]


async def test_cross_check_stays_in_budget_and_never_calls_that_verified(chamber, models):
    models.rule(lambda call: call.asks_for("disputes"), fields={"disputes": [{"claim": "A1.1", "against": "B1.1"}]})
    debate = await chamber.hold("cross-check", limits={"cross_check_calls": 5})
    assert len([call for call in models.calls if speaking(call)]) == 5
    assert "not verified" in result(debate).verdict.caveats[-1]
    assert "<turn " not in models.in_round(2)[0].prompt  # the opposing claim, not the transcript


async def test_cross_check_leaves_a_stray_claim_out_of_prompts_but_in_the_ledger(chamber, models):
    models.rule(speaking, 1, fields={"points": [{"text": "Rewrite it all in COBOL."}]})
    sorted_out = [{"claim": each, "sorting": "out_of_scope"} for each in ("A1.1", "B1.1")]
    miss = [{"letter": "A", "issue": "another question"}]
    models.rule(lambda call: call.asks_for("disputes"), 1, fields={"claims": sorted_out})
    models.rule(lambda call: call.asks_for("disputes"), fields={"missed_the_question": miss})
    models.rule(lambda call: call.asks_for("rejected"), fields={"choice": "(withhold)"})
    debate = await chamber.hold("cross-check")
    assert len(models.asked("COBOL")) == len(models.in_round(2)) == 1
    assert any("COBOL" in claim.text for claim in debate.claims.values()) and debate.verdict.choice == ""


@pytest.mark.parametrize(
    ("scope", "files"),
    {"analysis": "01", "one-sided": "013", "arguments": "0123", "evaluate": "056", "full": "0123456"}.items(),
)
async def test_each_formal_scope_writes_its_files(chamber, scope, files):
    brought = "PRO: It is fast.\r\n**Con:** It is dear." if scope == "evaluate" else ""
    debate = await chamber.hold("formal", scope=scope, side="con", arguments=brought)
    assert "".join(name[1] for name in debate.documents) == files
    assert (debate.verdict is not None) == ("6" in files)


async def test_code_adds_up_the_score_and_deducts_only_for_words_really_said(chamber, models):
    def card(passage):
        fallacy = {"group": "relevance", "name": "bandwagon", "passage": passage, "deduction": 4}
        return {"feedback": "Fine.", "fallacies": [fallacy], "logic": 8, "evidence": 5, "rebuttal": 6, "clarity": 10}

    models.rule(
        lambda call: call.asks_for("pro"), fields={"pro": card("everyone does it"), "con": card("never said this")}
    )
    debate = await chamber.hold("formal", arguments="Go remote.\nEveryone does it.")
    assert {side: row["total"] for side, row in debate.verdict.scores.items()} == {"Pro": 62, "Con": 66}
    assert debate.verdict.choice == "Con" and len(models.in_round(1)) == 1


async def test_a_person_can_sit_in_any_mode_and_is_skipped_when_time_runs_out(chamber):
    seats = [chamber.speaker("openai:gpt-test"), PersonSpeaker(Person(id="ana"))]
    debate = chamber.open("cross-model", named=seats, rounds=2, limits={"person_seconds": 3_600})
    debate.opened.attended = True
    (asked,) = (await chamber.run(debate)).awaited
    debate.apply(ev.PersonAnswered(key=answer_key(asked), step=asked.step, values=["Mine is best.\n1. It is simple."]))
    (await chamber.run(debate)).awaited[0].deadline = 0
    await chamber.run(debate)
    assert "It is simple." in json.dumps([claim.text for claim in debate.claims.values()])
    assert len(debate.verdict.missing) == 1


async def test_with_practise_the_asker_speaks_for_their_side(chamber, models):
    debate = chamber.open("formal", practise=True, side="con", scope="arguments")
    debate.opened.attended = True
    (asked,) = (await chamber.run(debate)).awaited
    debate.apply(ev.PersonAnswered(key=answer_key(asked), step=asked.step, values=["It is dear.\nIt takes a year."]))
    pro, con = result(await chamber.run(debate)).rounds[0].turns
    assert (con.seat, con.speaker, con.claims[0].text) == ("Con", "you", "It takes a year.")
    assert [call.side for call in models.in_round(1)] == [pro.seat]
