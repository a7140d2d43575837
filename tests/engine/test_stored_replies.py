"""Whatever a model may send back, all that is stored reads back and can be shown."""

import json
import random

import pytest

from bot.views.exports import export
from bot.views.thread import thread
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.result import result
from engine.record.speakers import SpeakerRef, Usage
from engine.record.state import Debate
from engine.speakers.base import Reply, Speaker

ODD_TEXTS = [
    "",
    " ",
    "\ud800",
    "\x00",
    "{name}",
    "$x",
    "A1.1",
    "B1.1",
    "S1",
    "REST",
    "(withhold)",
    "가" * 3_000,
    "1/0 = 0",
]
ODD_NUMBERS = [0, 1, -1, 10**30]


def fitting(node, draws):
    """Any value that the schema's types allow. Lengths and counts are only wishes, so they are not kept."""
    if "enum" in node:
        return draws.choice(node["enum"])
    match node["type"]:
        case "object":
            return {name: fitting(child, draws) for name, child in node["properties"].items()}
        case "array":
            return [fitting(node["items"], draws) for _ in range(draws.choice([0, 1, 2, 5]))]
        case "integer":
            return draws.choice(ODD_NUMBERS)
        case "boolean":
            return draws.random() < 0.5
    if node.get("minLength") and draws.random() < 0.99:
        return draws.choice(ODD_TEXTS[4:])
    return draws.choice([*ODD_TEXTS, "latency is 1.5 s"])


class Arbitrary(Speaker):
    def __init__(self, family, draws):
        self.ref, self._draws = SpeakerRef(name=family, family=family), draws

    async def speak(self, request):
        if not request.schema:
            return Reply(self._draws.choice(ODD_TEXTS), Usage())
        return Reply(json.dumps(fitting(request.schema, self._draws)), Usage())


@pytest.mark.parametrize("mode", all_modes())
async def test_every_reply_that_fits_its_schema_is_stored_so_that_it_reads_back(chamber, mode):
    choices = set()
    for seed in range(30):
        draws = random.Random(seed)
        chamber.stage.speakers |= {family: Arbitrary(family, draws) for family in ("one", "two")}
        debate = await chamber.hold(mode, models=("one", "two"), sources=["Median latency is 1.5 s."])
        opened, *later = (ev.EVENT.validate_json(event.model_dump_json()) for event in debate.events)
        assert result(Debate(opened, later)).model_dump_json() == result(debate).model_dump_json()
        assert all(entry.post().parts for entry in thread(debate)) and export(debate, "html").data
        if debate.verdict:
            assert export(debate, "madr").data
            choices.add(debate.verdict.choice)
    assert len(choices) > 1 and ("" in choices) == (mode == "cross-check")


def test_a_stored_event_may_have_fields_that_this_release_does_not_know():
    stored = {"type": "opened", "question": "Why?", "mood": 1, "asker": {"id": "ana", "hat": 2}, "options": {"x": 3}}
    assert ev.EVENT.validate_python(stored).asker.id == "ana"
