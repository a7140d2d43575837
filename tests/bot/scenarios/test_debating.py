import asyncio
import re

import pytest

from engine.modes import all_modes
from tests.bot.scenarios.steps import no_debate_is_run
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_a_question_becomes_a_thread_a_vote_and_an_outcome(team):
    card = await team.ask("ana", QUESTION)
    await team.click("bo", card, "Full debate")
    ballot = await team.sees(card, "What do we decide?")
    assert team.headings(card) == [
        *("Brief", "Round 1: Opening", "Round 2: Rebuttal", "Round 3: Closing", "Verdict"),
        *("Will partners need nested data?", "What do we decide?"),
    ]
    details = await team.details("bo", await team.sees(card, "Verdict"))
    assert "13 calls" in details.text and "cost unknown" in details.text

    await (await team.click("bo", ballot, "REST")).told("Your vote: REST")
    await team.close_vote("ana", card)
    await team.shows(card, "Outcome: REST (REST 1)")
    assert team.cards() == [card] and list(card.buttons) == ["Details"]


@pytest.mark.parametrize("mode", all_modes())
async def test_every_mode_reaches_a_vote(team, mode):
    card = await team.ask("ana", QUESTION, mode=mode, rounds=1, speakers="claude-test,gpt-test")
    await team.sees(card, "What do we decide?")
    await team.shows(card, "Recommendation:")


async def test_two_clicks_start_one_debate(team, ai):
    card = await team.ask("ana", QUESTION)
    clicks = await asyncio.gather(*(team.press(user, card, card.buttons["Quick answer"]) for user in ("ana", "bo")))
    await team.sees(card, "What do we decide?")
    assert len(ai.calls) == 6 and team.headings(card).count("Brief") == 1
    assert await until(lambda: [len(click.replies) for click in clicks].count(1) == 1)


async def test_each_round_arrives_when_ready_and_cancel_stops_the_rest(team, ai, world):
    rebuttal = ai.hold(lambda call: call.round == 2)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await team.shows(card, "Round 2 of 3")
    await team.sees(card, "Round 1: Opening")
    await until(lambda: rebuttal.hits == 2)  # both sides are asked at once

    await (await team.click("bo", card, "Cancel")).told("Only ana")
    await team.click("admin", card, "Cancel")
    await team.shows(card, "Cancelled by admin")
    rebuttal.gate.set()
    await until(lambda: no_debate_is_run(world))
    assert team.headings(card) == ["Brief", "Round 1: Opening"] and not ai.in_round(3)


async def test_calls_under_way_at_a_cancel_are_counted(team, ai):
    answers = ai.hold(lambda call: call.round == 1)
    card = await team.ask("ana", QUESTION, mode="quick", speakers="gpt-test")
    await until(lambda: answers.hits == 3)
    await team.click("ana", card, "Cancel")

    async def counted():
        return f"calls {len(ai.calls)} ·" in (await (await team.moot("ana", "usage")).told()).text

    await until(counted)
    answers.gate.set()


async def test_a_bare_command_opens_a_form_and_help_explains(team):
    await (await team.debate("ana", "help")).told("Models argue it out")
    request = await team.debate("ana", "")
    assert "For example" in str(await until(lambda: request.form))
    await team.submit(request, question=QUESTION, mode="quick")
    await team.sees((await until(team.cards))[0], "Verdict")


async def test_bad_input_is_explained_privately_and_handed_back(team):
    for typed, told in (
        (f"{QUESTION} --mode loud", "There is no mode “loud”"),
        (f"{QUESTION} --colour blue", "There is no option --colour"),
        (f"{QUESTION} --mode cross-model --rounds 7", "at most 3 rounds"),
        ("x " * 1_100, "the limit is 2,000"),
        (team.at("bo"), "What should be debated?"),
    ):
        assert "What you wrote" in (await (await team.debate("ana", typed)).told(told)).text
    assert team.cards() == []


async def test_where_the_bot_cannot_post_the_asker_gets_the_fix_and_the_question(team, ai):
    closed = await team.new_channel(bot_may_post=False)
    reply = await (await team.debate("ana", QUESTION, closed, mode="quick")).told(QUESTION)
    assert "/invite @Moot" in reply.text or "Send Messages, Create Public Threads" in reply.text
    assert ai.calls == []


async def test_a_failed_judge_keeps_the_rounds_and_offers_another(team, ai):
    ai.rule(lambda call: call.asks_for("unresolved") and call.model == "claude-test", status=404)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    failure = await team.sees(card, "anthropic:claude-test was not found (404)")
    await team.click("ana", failure, "Let openai:gpt-test rule")
    details = await (await team.click("ana", await team.sees(card, "Verdict"), "Details")).told()
    assert re.search(r"Judge[^·]*: gpt-test-2026", details.text)
    assert len(ai.in_round(1)) == 2 and team.headings(card).count("Round 1: Opening") == 1


async def test_quick_can_go_on_to_a_full_debate(team):
    verdict = await team.sees(await team.ask("ana", QUESTION, mode="quick"), "Tally: REST 2 · GraphQL 0")
    for user in ("ana", "bo"):
        await (await team.click(user, verdict, "Take it to a full debate")).told("Pick a mode")
    _, second = team.cards()
    assert "reopens an earlier debate" in second.text and "Full debate" in second.buttons


async def test_a_korean_debate_is_in_korean_and_private_words_follow_the_reader(team):
    card = await team.ask("ana", "파트너 API는 무엇으로 할까요? " + "가" * 1_400, mode="quick")
    ballot = await team.sees(card, "어떻게 결정할까요?")
    await team.sees(card, "가" * 1_400)
    await (await team.click("ana", ballot, "REST")).told("Your vote")
    await (await team.click("minji", ballot, "REST")).told("투표 완료")
    await team.shows(card, "REST 2")


async def test_no_text_pings_or_breaks_a_limit(team, ai):
    code = "\n".join(f"line_{number} = compute({number}, *args)  # a comment" for number in range(300))
    noisy = "**REST**를 권장 <!channel> @here @everyone <@U1> https://example.com/a_b?x=1&y=2"
    ai.rule(
        lambda call: call.asks_for("headline"),
        1,
        fields={"points": [{"text": noisy}, {"text": f"See:\n```python\n{code}\n```"}]},
    )
    card = await team.ask("ana", f"@everyone <!here> {QUESTION}", mode="quick")
    await team.sees(card, "What do we decide?")
    whole = await team.click("bo", await team.sees(card, "Round 1"), "The whole round")
    await whole.told("Speaker B")
    await whole.told("line_299")
    for shown in (team.transcript(card), whole.text):
        assert "REST를 권장 <!channel>" in shown and "<@U1> https://example.com/a_b?x=1&y=2" in shown
        assert "**" not in shown
    assert all(line in whole.text for line in code.splitlines())


@pytest.mark.parametrize("fault", ["lose the answer", "500", "429", "refuse"])
async def test_a_post_that_meets_a_fault_appears_once_and_in_order(team, fault):
    team.platform.fail_once(fault, lambda message: "Round 1" in message.text)
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "What do we decide?")
    assert not team.platform.faults
    assert [heading[:7] for heading in team.headings(card)] == ["Brief", "Round 1", "Verdict", "Will pa", "What do"]


async def test_a_deleted_message_does_not_lose_the_debate(team):
    card = await team.ask("ana", QUESTION)
    team.delete(card)
    await team.click("ana", card, "Quick answer")
    await until(lambda: team.cards() and "What do we decide?" in team.transcript(team.cards()[-1]))


async def test_a_post_that_is_refused_for_good_blocks_nothing_after_it(team):
    team.platform.faults.append(lambda message: "refuse" if "Round 1" in message.text else None)
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "What do we decide?")
    assert team.headings(card)[:2] == ["Brief", "Verdict"]
    await until(lambda: any("is missing from the thread" in each.text for each in team.direct("ana")))
