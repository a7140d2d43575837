import sys

import pytest

from tests.chaos.run import chaos


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a running server's disk be made to look full")
async def test_a_short_chaos_run_loses_and_repeats_nothing(tmp_path):
    audit = await chaos(tmp_path, count=24, seed=1, cycles=1, condition_seconds=4)
    assert audit.faults == []
    assert audit.figures["debates voting"] >= 20 and audit.figures["confirmed votes"] >= 40
    assert audit.figures["confirmed private answers"] >= 5 and audit.figures["calls of python that gave a result"] >= 30
