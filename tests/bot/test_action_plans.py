"""The record is about the option that the team chose."""

import json

import pytest

from bot.views import lists
from bot.views.exports import export
from bot.views.outcome import card_outcome, close_parts, pasteable
from bot.views.words import Wording
from engine.record import ballots
from engine.record import events as ev
from engine.record.action_plans import awaited_plan
from engine.record.decision import decision
from engine.record.decision_text import summary
from engine.record.erasure import Erasure, erased
from engine.record.options import DAY, Person
from jobs.service import Found, Listed
from jobs.worker.timers import next_timer

ANA, BO = Person(id="ana"), Person(id="bob")
FOR_REST = {"follow_ups": ["Write the REST guide."], "conditions": ["Partners stay few."], "review_in_days": 200}
FOR_GRAPHQL = {"steps": ["Publish a schema."], "conditions": ["Slow queries stay under 5%."], "check_in_days": 14}


def planning(call):
    return call.asks_for("backing")


@pytest.fixture
def ruled(chamber, models):
    models.agree = True
    models.rule(lambda call: call.asks_for("review_in_days"), fields=FOR_REST)
    models.rule(planning, fields=FOR_GRAPHQL)

    async def ruled(mode="cross-model", said=(), **options):
        debate = chamber.open(mode, **options)
        for spoke in said:
            debate.apply(spoke)
        return await chamber.run(debate)

    return ruled


def close(debate, option="GraphQL", **comment):
    choice = str(ballots.options_in_place(debate).index(option))
    debate.apply(ev.VoteCast(ballot=ballots.DECISION, voter=ballots.as_voter(debate, BO), choice=choice, **comment))
    debate.apply(ballots.closing(debate, ANA, []))
    return debate


def text(parts):
    return "\n".join(each.text for each in parts)


def records(debate):
    """Returns each place that states the decision in full, without the models' answer where that stands apart."""
    return [
        text(close_parts(debate, debate.closed)),
        text(pasteable(debate, "").parts),
        export(debate, "madr").data.decode(),
        export(debate, "html").data.decode().partition("<h2>")[0],
        json.dumps(json.loads(export(debate, "json").data)["outcome"]),
        summary(debate),
    ]


async def test_after_an_overrule_the_steps_conditions_and_date_are_for_the_chosen_option(chamber, models, ruled):
    debate = close(await ruled())
    assert next_timer(debate) is None
    assert not any("REST guide" in each or "Partners stay few" in each for each in records(debate))

    await chamber.run(debate)
    await chamber.run(debate)
    assert len(models.asked_for("backing")) == 1 and next_timer(debate).at == debate.closed.at + 14 * DAY
    for each in records(debate):
        assert "Publish a schema" in each and "Slow queries stay under" in each
        assert "REST guide" not in each and "Partners stay few" not in each
        assert "reason is not on record" in each or '"reason_missing": true' in each
    assert "reason is not on record" in text(card_outcome(debate))
    assert "reason is not on record" in text(lists.decisions(Wording(), Found([Listed(debate, "")])).parts)


async def test_advice_that_is_taken_needs_no_call_and_its_reason_is_marked_as_the_models(ruled):
    debate = close(await ruled(), "REST")
    assert not awaited_plan(debate) and decision(debate).due == debate.closed.at + 200 * DAY
    assert all("REST guide" in each and "Partners stay few" in each for each in records(debate))
    assert f"The models' reason: {debate.verdict.reasons[0]}" in records(debate)[0]


async def test_a_failed_call_leaves_no_steps_and_a_second_close_gets_its_own(chamber, models, ruled):
    refusing = models.rule(planning, status=400, error="No.")
    debate = await chamber.run(close(await ruled()))
    assert "could not be written" in records(debate)[0] and not any("REST guide" in each for each in records(debate))
    assert decision(debate).due == debate.closed.at + 30 * DAY

    models.rules.remove(refusing)
    for option, step, other in [("GraphQL", "a schema", "REST guide"), ("REST", "REST guide", "a schema")]:
        debate.apply(ev.CloseUndone(by=ANA, choice="", deadline=debate.deadline))
        await chamber.run(close(debate, option))
        assert all(step in each and other not in each for each in records(debate))


@pytest.mark.parametrize(("anonymous", "name"), [(False, "bob"), (True, "Someone")])
async def test_the_reason_is_quoted_from_the_team_and_never_from_a_private_answer(
    chamber, models, ruled, anonymous, name
):
    said = [ev.PersonSpoke(by=BO, text="Worded by a model.", private=True), ev.PersonSpoke(by=BO, text="Apps nest.")]
    models.rule(planning, fields={"backing": [1, 2, 9]})
    debate = await chamber.run(close(await ruled(said=said, anonymous=anonymous), reason="One endpoint."))
    post = text(close_parts(debate, debate.closed, whole=True))
    assert f"{name}: One endpoint." in post and f"{name}: Apps nest." in post and "Worded by" not in post
    assert not any("reason is not on record" in each for each in records(debate))


async def test_a_withdrawn_comment_takes_the_steps_with_it_and_leaves_the_date(chamber, models, ruled):
    models.rule(planning, fields={"steps": ["Tell zq1x."]})
    debate = await chamber.run(close(await ruled(), reason="For zq1x."))
    after = erased(debate, Erasure(said=[debate.last(ev.VoteCast).key]))
    assert not any("zq1x" in event.model_dump_json() for event in after.events)
    assert decision(after).due == decision(debate).due and not awaited_plan(after)


async def test_the_outcome_fits_a_phone_however_much_people_wrote(chamber, ruled):
    debate = await ruled()
    for number in range(30):
        words = {"reason": "a long reason " * 30, "condition": "if it is so " * 30 if number % 2 else ""}
        voter = Person(id=f"voter{number}")
        debate.apply(ev.VoteCast(ballot=ballots.DECISION, voter=voter, choice=str(min(number % 3, 1)), **words))
    await chamber.run(close(debate))
    post = records(debate)[0]
    assert len(post.split()) <= 120 and "Publish a schema." in post and "under Details" in post


async def test_a_quick_question_has_no_owner_or_check_until_someone_asks(ruled):
    debate = close(await ruled("quick"), "REST")
    assert next_timer(debate) is None and not any("Owner" in each for each in records(debate))
    debate.apply(ev.Assigned(by=ANA, owner=ANA))
    assert next_timer(debate).at == debate.closed.at + 200 * DAY and "Owner: ana" in records(debate)[0]


async def test_a_quick_overrule_that_was_stored_earlier_keeps_its_date_and_costs_nothing(ruled):
    debate = close(await ruled("quick"))
    stored = [
        ev.EVENT.validate_python(each.model_dump(exclude={"checks_back", "plans_anew"})) for each in debate.events
    ]
    old = type(debate)(stored[0], stored[1:])
    assert not awaited_plan(old) and next_timer(old).at == old.closed.at + 200 * DAY
    assert not any("REST guide" in each for each in records(old))


async def test_the_hand_off_plans_the_option_that_the_team_chose(chamber, models, ruled):
    models.rule(lambda call: call.asks_for("acceptance"), fields={"choice": "REST", "tasks": ["Build REST routes."]})
    debate = await ruled("roundtable", rounds=1)
    assert b"Build REST routes" in export(debate, "handoff").data
    handoff = export(await chamber.run(close(debate)), "handoff").data.decode()
    assert "**Decision:** GraphQL" in handoff and "Publish a schema" in handoff and "REST routes" not in handoff

    debate.apply(ev.CloseUndone(by=ANA, choice="", deadline=debate.deadline))
    debate.apply(ev.VoteCast(ballot=ballots.DECISION, voter=BO, choice=ballots.DEFER))
    debate.apply(ballots.closing(debate, ANA, []))
    assert b"Do not act on what follows" in export(debate, "handoff").data


async def test_after_an_overrule_the_records_outcome_leaves_the_models_answer_to_more_information(ruled):
    debate = await ruled()
    debate.verdict.answer = "Go with REST."
    before, _, more = export(close(debate), "madr").data.decode().partition("## More Information")
    assert 'Chosen option: "GraphQL"' in before and "Go with REST." not in before and "Go with REST." in more
