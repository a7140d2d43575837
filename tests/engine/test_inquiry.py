"""Before it debates, Moot asks the people who were named what only they know."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from engine import clock
from engine.private_answers import as_an_addition
from engine.record import events as ev
from engine.record.ballots import ballots
from engine.record.erasure import Erasure, erased
from engine.record.options import Person
from engine.record.result import result
from engine.record.working_hours import after_working
from engine.runner import MemoryJournal, advance
from tests.engine.calls import challenging, checking_support, first_answer, inquiring, judging, made, weighing

QUESTIONS = ["What have partners asked for?", "What would get in the way of either?"]
FACT = "Two partners cannot use GraphQL."


@pytest.fixture
def debate(chamber, models):
    models.agree = True
    models.questions = QUESTIONS
    debate = chamber.open("cross-model")
    debate.opened.informants = [Person(id="bo"), Person(id="cy", zone="Asia/Seoul")]
    return debate


async def test_the_debate_waits_for_answers_and_then_starts_from_them(chamber, models, debate):
    until = await advance(MemoryJournal(debate, chamber.texts), chamber.stage)
    assert (debate.open_inquiry.questions, until) == (QUESTIONS, debate.open_inquiry.deadline)
    assert len(models.calls) == 1 and not debate.shown and not debate.all(ev.FirstTake)
    debate.apply(as_an_addition(debate, FACT))
    await chamber.run(debate)
    assert len(models.calls) == 1
    debate.apply(ev.InquiryClosed())
    await chamber.run(debate)
    assert debate.verdict and all(FACT in call.prompt for call in made(models, first_answer))
    assert len(made(models, inquiring)) == 1 and len(debate.rounds) == 1


async def test_the_answers_are_heard_in_an_order_that_tells_nothing(chamber, models, debate):
    await chamber.run(debate)
    for key in "ba":
        debate.apply(as_an_addition(debate, f"Fact {key}.").model_copy(update={"key": key}))
    debate.apply(ev.InquiryClosed())
    await chamber.run(debate)
    assert re.findall(r"Fact (\w)\.", made(models, first_answer)[0].prompt)[:2] == ["a", "b"]


async def test_it_goes_on_by_itself_at_the_deadline(chamber, debate, monkeypatch):
    await chamber.run(debate)
    monkeypatch.setattr(clock, "_ahead", clock._ahead + 5 * 86_400)
    assert (await chamber.run(debate)).verdict and not debate.open_inquiry


async def test_a_question_that_needs_nothing_from_people_never_waits(chamber, models, debate):
    models.questions = []
    assert (await chamber.run(debate)).verdict and not debate.all(ev.TeamAsked)


async def test_with_nobody_named_no_call_is_spent_on_asking(chamber, models):
    assert (await chamber.hold("cross-model")).verdict and not made(models, inquiring)


async def test_the_verdict_says_which_answer_changed_it_until_that_is_withdrawn(chamber, models, debate):
    def credit(call):
        return {"change": "Partners need REST.", "credit": "".join(re.findall(r'<team id="(\w+)"', call.prompt))}

    models.rule(judging, fields=credit)
    await chamber.run(debate)
    debate.apply(answer := as_an_addition(debate, FACT))
    debate.apply(ev.InquiryClosed())
    await chamber.run(debate)
    assert result(debate).verdict.effect == [
        "This answer from the team changed the recommendation: Partners need REST."
    ]
    again = await chamber.run(erased(debate, Erasure(said=[answer.key])))
    assert again.verdict and FACT not in repr(again.events) and len(made(models, inquiring)) == 1


async def test_a_fact_is_asked_and_not_voted_on_until_someone_answers_it(chamber, models):
    models.rule(judging, fields={"unresolved": [], "questions": [{"question": QUESTIONS[0], "who": "Dana"}]})
    models.rule(weighing, fields={"outdated": [1]})
    debate = await chamber.hold("cross-model", rounds=1)
    assert [each.who for each in debate.verdict.questions] == ["Dana"] and len(ballots(debate)) == 1
    debate.apply(as_an_addition(debate, FACT))
    assert (await chamber.run(debate)).verdict.questions == []


@pytest.mark.parametrize(
    ("start", "zone", "end"),
    [
        ("2027-01-04 10:00", "Europe/London", "2027-01-04 16:00"),
        ("2027-01-04 11:00", "Europe/London", "2027-01-05 09:00"),
        ("2027-01-08 15:00", "Asia/Seoul", "2027-01-11 13:00"),
        ("2027-03-13 23:00", "America/New_York", "2027-03-15 15:00"),
    ],
)
def test_hours_are_counted_in_a_persons_working_day(start, zone, end):
    start, end = (datetime.fromisoformat(each).replace(tzinfo=ZoneInfo(zone)).timestamp() for each in (start, end))
    assert after_working(start, 6, zone) == end


async def test_a_typed_answer_loses_its_question_if_that_was_written_after_erased_words(chamber, debate):
    me = Person(id="me")
    debate.apply(before := ev.PersonSpoke(by=me, text=FACT))
    await chamber.run(debate)
    debate.apply(ev.PersonSpoke(by=me, text="Webhooks.", asked=QUESTIONS[0]))
    debate.apply(after := ev.PersonSpoke(by=me, text="We have two servers."))
    assert erased(debate, Erasure(said=[after.key])).unanswered == QUESTIONS[1:]
    left = repr(erased(debate, Erasure(said=[before.key])).events)
    assert "Webhooks." in left and QUESTIONS[0] not in left


async def test_the_support_check_knows_what_the_team_said_since_the_sources_were_written(chamber, models):
    debate = chamber.open("cross-model", sources=["Every partner can use GraphQL."], rounds=1)
    debate.apply(as_an_addition(debate, FACT))
    await chamber.run(debate)
    assert [FACT in call.prompt for call in made(models, checking_support)] == [True]


async def test_to_quote_what_the_team_said_is_no_false_quotation(chamber, models):
    quotes = [{"source": "T1", "quote": quote} for quote in (FACT, "Nobody can use GraphQL at all.")]
    models.rule(challenging, fields={"tried": [{"text": "Partners need REST.", "citations": quotes}]})
    models.agree = True
    debate = chamber.open("cross-model", rounds=1)
    debate.apply(as_an_addition(debate, FACT))
    (claim,) = (await chamber.run(debate)).claims.values()
    assert [(each.quote, each.found) for each in claim.citations] == [("Nobody can use GraphQL at all.", False)]
