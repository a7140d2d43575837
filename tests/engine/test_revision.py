"""When the team's answers point elsewhere, the asker can have the answer written again."""

import pytest

from bot.views.exports.html import html_report
from engine.record import events as ev
from engine.record.ballots import ballots, pointing_away, team_answers
from engine.record.options import Person
from engine.record.result import result
from engine.text.words import Words
from tests.engine.calls import answering, judging, made, repairing, revising

FEW, MANY, DONT_KNOW = "0", "1", "unknown"
WRONG_SUM = "It costs 12 × 40 = 520 a month."


@pytest.fixture(autouse=True)
def ruled_for_rest_and_revised_to_graphql(models):
    positions = [
        {"side": "Few", "stance": "Take REST.", "leads_to": "REST"},
        {"side": "Many", "stance": "Take GraphQL.", "leads_to": "GraphQL"},
    ]
    models.rule(judging, fields={"choice": "REST", "unresolved": [{"question": "Partners?", "positions": positions}]})
    models.rule(answering, fields={"answer": "Take REST."})
    models.rule(revising, fields={"choice": "GraphQL", "decision": "Build on GraphQL.", "answer": "Take GraphQL."})


def vote(debate, *choices):
    for number, choice in enumerate(choices):
        debate.apply(ev.VoteCast(ballot="point1", voter=Person(id=f"voter{number}"), choice=choice))


async def revise(chamber, debate):
    debate.apply(ev.RevisionAsked(by=debate.opened.asker, answers=team_answers(debate)))
    await chamber.run(debate)


@pytest.mark.parametrize(
    ("votes", "away"),
    [
        ((), False),
        ((FEW,), False),
        ((MANY,), True),
        ((MANY, FEW), False),
        ((MANY, MANY, FEW), True),
        ((DONT_KNOW,), False),
        ((DONT_KNOW, DONT_KNOW, MANY), True),
    ],
)
async def test_the_team_points_away_when_its_leading_answer_speaks_for_another_course(chamber, votes, away):
    debate = await chamber.hold("cross-model", rounds=1)
    vote(debate, *votes)
    assert bool(pointing_away(debate)) == away


async def test_sealed_votes_point_nowhere(chamber):
    debate = await chamber.hold("cross-model", rounds=1, hidden=True)
    vote(debate, MANY)
    assert pointing_away(debate) == []


async def test_the_answer_is_written_again_for_the_teams_case_in_one_call(chamber, models):
    debate = await chamber.hold("cross-model", rounds=1, sources=["Most partners sync once a night."])
    before = len(models.calls)
    vote(debate, MANY)
    await revise(chamber, debate)
    (call,) = models.calls[before:]
    assert all(each in call.prompt for each in ("Partners? The team says: Many.", "Take REST.", "sync once a night"))
    verdict = result(debate).verdict
    assert (verdict.choice, verdict.decision, verdict.answer) == ("GraphQL", "Build on GraphQL.", "Take GraphQL.")
    assert [Words().text(line) for line in debate.verdict.effect] == ["Partners? The team says: Many."]
    assert debate.last(ev.Ruled).verdict.answer == "Take REST." and not debate.busy


async def test_a_revision_moves_the_mark_and_no_button(chamber):
    debate = await chamber.hold("cross-model", rounds=1)
    before = [ballot.choices for ballot in ballots(debate)]
    vote(debate, MANY)
    await revise(chamber, debate)
    assert [ballot.choices for ballot in ballots(debate)] == before
    assert [ballots(debate)[-1].choices[choice] for choice in ballots(debate)[-1].stances] == ["GraphQL"]


async def test_the_team_points_away_again_only_when_its_answer_changes(chamber):
    debate = await chamber.hold("cross-model", rounds=1)
    vote(debate, MANY)
    await revise(chamber, debate)
    assert pointing_away(debate) == []
    vote(debate, FEW)
    assert [(ballot.id, choice) for ballot, choice in pointing_away(debate)] == [("point1", FEW)]


async def test_a_revision_that_keeps_the_recommendation_is_not_offered_again(chamber, models):
    models.rule(revising, fields={"choice": "REST"})
    debate = await chamber.hold("cross-model", rounds=1)
    vote(debate, MANY)
    await revise(chamber, debate)
    assert debate.verdict.choice == "REST" and pointing_away(debate) == []


async def test_a_failed_revision_leaves_the_answer_and_can_be_asked_for_again(chamber, models):
    models.rule(revising, 1, status=402)
    debate = await chamber.hold("cross-model", rounds=1)
    vote(debate, MANY)
    await revise(chamber, debate)
    assert (debate.phase, debate.verdict.answer) == ("voting", "Take REST.")
    assert debate.last(ev.Revised).failure.kind == "no_credit" and pointing_away(debate)
    await revise(chamber, debate)
    assert debate.verdict.answer == "Take GraphQL."


async def test_a_revised_answer_is_checked_like_the_first(chamber, models):
    models.rule(lambda call: revising(call) or repairing(call), fields={"answer": WRONG_SUM})
    debate = await chamber.hold("cross-model", rounds=1)
    vote(debate, MANY)
    await revise(chamber, debate)
    assert result(debate).verdict.caveats == ["12 × 40 = 520 is wrong: it comes to 480."]
    assert len(made(models, repairing)) == 1


async def test_warnings_about_the_debate_outlive_a_revision_and_those_about_the_old_answer_do_not(chamber, models):
    models.rule(lambda call: call.round == 2 and call.side == "GraphQL", status=402)
    models.rule(judging, fields=lambda call: {"choice": call.options[0]})
    models.rule(lambda call: answering(call) or repairing(call), fields={"answer": WRONG_SUM})
    debate = await chamber.hold("cross-model")
    assert [each.key for each in debate.verdict.caveats] == ["verdict.close_call", "verdict.missing", "check.sum"]
    vote(debate, MANY)
    await revise(chamber, debate)
    assert [each.key for each in debate.verdict.caveats] == ["verdict.missing"] and debate.verdict.close_call == []


@pytest.mark.parametrize(("mode", "name"), [("roundtable", "handoff.md"), ("quick", "")])
async def test_nothing_gives_the_old_decision_as_current(chamber, mode, name):
    debate = await chamber.hold(mode, rounds=1)
    vote(debate, MANY)
    await revise(chamber, debate)
    assert result(debate).verdict.tally == {} and "before it was revised" in html_report(debate)
    if name:
        assert "Do not act on what follows" in result(debate).documents[name].splitlines()[2]
