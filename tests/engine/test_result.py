"""The JSON result has the whole verdict, with Moot's own notices written out."""

import json

import pytest

from engine.modes import all_modes
from engine.record.result import result
from tests.engine.calls import answering, judging

RULED = {
    "decision": "Build it.",
    "reasons": ["It is cheap."],
    "conditions": ["Traffic stays low."],
    "follow_ups": ["Tell the partners."],
    "agreed": ["Caching matters."],
    "review_in_days": 30,
    "comparison": [{"side": "REST", "claim": "It is simple.", "evidence": "A trial.", "conceded": "It is chatty."}],
    "options": [{"option": "REST", "pros": ["Simple"], "cons": ["Chatty"]}],
}
COMPUTED = {"choice", "alternatives", "unresolved", "close_call", "missing", "caveats", "tally", "scores", "extra"}
COMPUTED |= {"effect", "ruled_out", "barred", "chart", "links", "runner_up", "questions"}


@pytest.mark.parametrize("mode", all_modes())
async def test_the_fields_of_a_verdict_are_filled_beside_the_answer(chamber, models, mode):
    models.rule(judging, fields=RULED | {"summary": "It is cheap to run."})
    models.rule(answering, fields={"answer": "Build it.\n\nIt is cheap to run."})
    document = result(await chamber.hold(mode)).model_dump(mode="json")
    assert '"values":' not in json.dumps(document), "a notice was left as a key and its values"
    verdict = document["verdict"]
    assert verdict.keys() == {"answer", *RULED, *COMPUTED}
    assert verdict["answer"] == "Build it.\n\nIt is cheap to run."
    assert {name: verdict[name] for name in RULED} == RULED
    assert verdict["alternatives"] == document["brief"]["options"] and verdict["choice"] in verdict["alternatives"]
    (point,) = verdict["unresolved"]
    assert point.keys() == {"question", "positions", "settle", "dispute", "outdated"}
    assert [position.keys() for position in point["positions"]] == [{"side", "stance", "leads_to"}] * len(
        verdict["alternatives"]
    )
    assert (bool(verdict["tally"]), bool(verdict["scores"])) == (mode == "quick", mode == "formal")
    assert bool(verdict["extra"]) == (mode in ("quick", "self-debate", "three-way", "cross-check"))
