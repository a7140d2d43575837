import pytest

from engine.modes import all_modes
from engine.record.options import Person
from engine.record.sources import Material, for_storage
from engine.record.standing import StandingFact

FACT = "We run Zanzibar on four servers."


@pytest.mark.parametrize("mode", all_modes())
async def test_every_mode_tells_its_speakers_the_standing_facts(chamber, models, mode):
    debate = chamber.open(mode)
    debate.opened.standing = [StandingFact(text=FACT, by=Person(id="ana"))]
    await chamber.run(debate)
    assert models.in_round(1) and all(FACT in call.prompt for call in models.in_round(1))


async def test_a_past_decision_is_not_taken_for_the_debate_to_judge(chamber):
    debate = chamber.open("formal", scope="evaluate")
    debate.opened.materials, texts = for_storage([Material("REST?", "decision", "The team decided: REST")])
    chamber.texts |= texts
    await chamber.run(debate)
    assert debate.failed.failures[0].kind == "nothing_to_judge"
