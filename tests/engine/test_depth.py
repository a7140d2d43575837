"""How many calls a team waits for, one after another."""

from contextlib import asynccontextmanager

import pytest

from engine.modes import all_modes
from engine.replay.calls import Gate, uncapped
from tests.engine.calls import checking_support, made

SOURCES = ["Median latency is 1.5 s under load."]


class DepthGauge(Gate):
    """A call is one deeper than the deepest that had ended when it began."""

    deepest = 0

    @asynccontextmanager
    async def admit(self, step):
        depth = self.deepest + 1
        yield uncapped
        self.deepest = max(self.deepest, depth)


@pytest.fixture
def gauge(chamber):
    chamber.stage.gate = DepthGauge()
    return chamber.stage.gate


@pytest.mark.parametrize(("rounds", "depth"), [(3, 7), (2, 6), (1, 5)])
async def test_cross_model_with_evidence_is_seven_deep_and_less_if_sides_agree(chamber, models, gauge, rounds, depth):
    models.rule(lambda call: call.round == rounds, fields={"backs": "REST"})
    debate = await chamber.hold("cross-model", sources=SOURCES)
    assert len(made(models, checking_support)) == len(debate.rounds) == rounds
    assert {claim.status for claim in debate.claims.values()} == {"checked"}
    assert gauge.deepest == depth


@pytest.mark.parametrize("mode", all_modes())
async def test_no_mode_is_deeper_than_it_says(chamber, gauge, mode):
    assert (await chamber.hold(mode)).verdict and gauge.deepest <= all_modes()[mode].depth
