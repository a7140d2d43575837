"""A model says whether a claim's quotations bear it out, while the debate goes on."""

import asyncio

import pytest

from bot.views.thread import thread
from engine.record import events as ev
from engine.record.result import result
from tests.chamber import until
from tests.engine.calls import checking_support, judging, made

SOURCES = ("A seat costs $40 a month.", "We have 12 agents on the desk.")
PRICE, AGENTS = {"source": "S1", "quote": "A seat costs $40"}, {"source": "S2", "quote": "We have 12 agents"}
POINTS = {1: "It is simple.", 2: "Caching is hard.", 3: "Partners will cope."}


def rest_opens_with(models, *citations):
    """It is the one claim of the debate that quotes anything."""
    models.rule(lambda call: call.round, fields=lambda call: {"points": [{"text": POINTS[call.round]}]})
    claim = {"text": "The desk costs 12 × 40 = 480 a month.", "citations": list(citations)}
    models.rule(lambda call: call.round == 1 and call.side == "REST", fields={"points": [claim]})


def checker_finds(models, finding, against=0):
    models.rule(checking_support, fields={"readings": [{"number": 1, "finding": finding, "against": against}]})


def marks(debate):
    """The claim's status and its quotations', which are the same in the ledger and in its round."""
    document = result(debate)
    claim = document.rounds[0].turns[0].claims[0]
    assert claim == document.ledger[0]
    return claim.status, [citing.status for citing in claim.citations]


async def test_a_claim_is_judged_with_all_its_quotations_and_its_confirmed_sum(chamber, models):
    rest_opens_with(models, PRICE, AGENTS)
    debate = await chamber.hold("cross-model", sources=SOURCES)
    (check,) = made(models, checking_support)
    assert check.prompt.count("<claim ") == 1
    assert all(each.lower() in check.prompt.lower() for each in (*SOURCES, ">\n12 × 40 = 480\n</passage>"))
    assert marks(debate) == ("checked", ["checked", "checked"])


@pytest.mark.parametrize(
    ("against", "quotations"), [(2, ["unchecked", "contradicted"]), (0, ["contradicted", "contradicted"])]
)
async def test_the_quotation_that_says_the_opposite_is_the_one_marked(chamber, models, against, quotations):
    rest_opens_with(models, PRICE, AGENTS)
    checker_finds(models, "contradicts", against)
    assert marks(await chamber.hold("cross-model", sources=SOURCES)) == ("contradicted", quotations)


async def test_an_invented_quotation_is_not_shown_to_the_checker_and_shares_no_mark(chamber, models):
    rest_opens_with(models, {"source": "S1", "quote": "Xylophones are included"}, AGENTS)
    debate = await chamber.hold("cross-model", sources=SOURCES)
    assert models.asked("Xylophones") == [] and marks(debate) == ("checked", ["unchecked", "checked"])


async def test_the_next_round_does_not_wait_for_the_check(chamber, models):
    rest_opens_with(models, PRICE)
    check = models.hold(checking_support)
    debate = chamber.open("cross-model", sources=SOURCES)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: {"r2:A", "r2:B"} <= debate.steps.keys() and check.hits)
    assert marks(debate) == ("unchecked", ["unchecked"])
    check.gate.set()
    assert marks(await running) == ("checked", ["checked"])


async def test_a_contradiction_is_heard_from_the_round_after_even_if_the_check_was_quicker(chamber, models):
    rest_opens_with(models, PRICE)
    checker_finds(models, "contradicts")
    advocate = models.hold(lambda call: call.round == 2)
    debate = chamber.open("agent-teams", sources=SOURCES)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: any(step.endswith(":check") for step in debate.steps))
    advocate.gate.set()
    await running
    told = [call.round or "judge" for call in models.asked("CHECK contradicted") if call.round or judging(call)]
    assert told == [3, 3, 3, "judge", "judge"]


async def test_the_last_rounds_marks_come_with_the_verdict(chamber, models):
    rest_opens_with(models, PRICE)
    assert marks(await chamber.hold("cross-model", sources=SOURCES, rounds=1)) == ("checked", ["checked"])


@pytest.mark.parametrize("mode", ["cross-model", "self-debate"])
async def test_a_contradiction_in_the_last_round_is_ruled_on(chamber, models, mode):
    rest_opens_with(models, PRICE)
    checker_finds(models, "contradicts")
    models.rule(lambda call: judging(call) and "CHECK contradicted" in call.prompt, fields={"decision": "Heard it."})
    assert (await chamber.hold(mode, sources=SOURCES, rounds=1)).verdict.decision == "Heard it."


@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize(("finding", "edited"), [("contradicts", True), ("supports", False)])
async def test_a_round_is_edited_only_for_a_contradiction_that_comes_later(chamber, models, rounds, finding, edited):
    rest_opens_with(models, PRICE)
    checker_finds(models, finding)
    debate = await chamber.hold("cross-model", sources=SOURCES, rounds=rounds)
    live = {entry.key: entry.live for entry in thread(debate)}
    assert [live[each.key] for each in debate.all(ev.RoundClosed)] == [edited, False][:rounds]
