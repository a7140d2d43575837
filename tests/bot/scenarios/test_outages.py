"""A provider that is down, and a side that cannot be heard."""

import pytest

from tests.bot.scenarios.steps import no_debate_is_run
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


def turns_of_gpt(call):
    return call.model == "gpt-test" and call.round


async def test_an_outage_is_shown_and_waited_out_with_no_worker_held(team, ai, world):
    outage = ai.rule(turns_of_gpt, status=503)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await team.shows(card, "Waiting for openai:gpt-test, which is down or overloaded")
    await team.sees(card, "Brief")
    await until(lambda: no_debate_is_run(world))
    assert team.headings(card) == ["Brief"]

    ai.rules.remove(outage)
    await team.sees(card, "What do we decide?")
    assert team.headings(card)[:5] == ["Brief", "Round 1: Opening", "Round 2: Rebuttal", "Round 3: Closing", "Verdict"]
    assert len([call for call in ai.in_round(1) if call.model == "claude-test"]) == 1
    await team.shows(card, "Recommendation")
    assert "Waiting" not in card.text and "gpt-test kept failing" not in team.transcript(card)


@pytest.mark.parametrize("mode", ["cross-check", "agent-teams"])
async def test_a_mode_of_two_families_does_not_go_on_with_one(team, ai, mode):
    ai.rule(turns_of_gpt, status=403)
    await team.sees(await team.ask("ana", QUESTION, mode=mode), "Nobody has spoken for")


async def test_only_the_asker_can_take_a_debate_to_a_vote_with_a_side_absent(team, ai):
    ai.rule(turns_of_gpt, status=403)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    stopped = await team.sees(card, "Nobody has spoken for")
    assert "may not use openai:gpt-test" in stopped.text and not ai.in_round(2)

    await (await team.click("bo", stopped, "Go on without")).told("Only ana")
    await team.click("ana", stopped, "Go on without")
    await team.sees(card, "What do we decide?")


async def test_retry_hears_the_absent_side_and_asks_the_other_nothing_twice(team, ai):
    ai.rule(turns_of_gpt, 1, status=403)
    card = await team.ask("ana", QUESTION, mode="cross-model")
    await team.click("bo", await team.sees(card, "Nobody has spoken for"), "Retry")
    await team.sees(card, "What do we decide?")
    assert sorted(call.model for call in ai.in_round(1)) == ["claude-test", "gpt-test", "gpt-test"]
    assert "gpt-test" not in (await team.sees(card, "Round 1")).text
