"""Look-ups and web searches of format 2 become tool calls, and a debate that was half run goes on."""

import json

from engine.materials import search_engines
from engine.materials.fetch import Fetcher
from engine.record import events as ev
from engine.record.migration import Originals, upgraded
from engine.record.state import Debate
from tests.released.restore import FORMAT_2

STORED = json.loads((FORMAT_2.folder / "look_ups.json").read_text(encoding="utf-8"))


def opened_at(length):
    lines, _ = upgraded([json.dumps(event) for event in STORED["events"][:length]], Originals())
    opened, *later = map(ev.EVENT.validate_json, lines)
    return Debate(opened, later)


def test_results_keep_their_text_and_the_ids_by_which_they_were_cited():
    debate = opened_at(None)
    computed = [each.result for each in debate.tool_results if each.computed]
    assert computed == ["hours: 504", "peak: 12"]
    assert any("Median latency" in each.result for each in debate.tool_results)
    cited = {each.source for claim in debate.claims.values() for each in claim.citations}
    assert cited <= debate.citable.keys() and any(source.startswith("L") for source in cited)


async def test_cut_at_any_event_it_reaches_a_verdict(chamber, web):
    chamber.stage.fetcher = Fetcher([f"127.0.0.1:{web.port}"])
    chamber.stage.search = search_engines.searxng(web.url)
    chamber.texts |= STORED["texts"]
    for name in ("anthropic:claude-test", "openai:gpt-test"):
        chamber.speaker(name)
    for length in range(2, len(STORED["events"])):
        debate = await chamber.run(opened_at(length))
        assert debate.verdict and len(debate.rounds) == 1, (length, debate.failed)
