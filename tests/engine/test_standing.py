import pytest

from engine.modes import all_modes

FACT = "We run Zanzibar on four servers."


@pytest.mark.parametrize("mode", all_modes())
async def test_every_mode_tells_its_speakers_the_standing_facts(chamber, models, mode):
    debate = chamber.open(mode)
    chamber.recall(debate, [FACT])
    await chamber.run(debate)
    assert models.in_round(1) and all(FACT in call.prompt for call in models.in_round(1))


async def test_a_past_decision_is_not_taken_for_the_debate_to_judge(chamber):
    debate = chamber.open("formal", scope="evaluate")
    chamber.recall(debate, decisions=["The team decided: REST"])
    await chamber.run(debate)
    assert debate.failed.failures[0].kind == "nothing_to_judge"
