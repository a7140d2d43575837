"""The brief's options are the asker's and those that the first answers recommend."""

import pytest

from tests.engine.calls import briefing, first_answer, made, naming_options

OPTIONS = ["REST with webhooks", "GraphQL", "gRPC"]


async def test_what_the_first_answers_recommend_is_argued_under_its_real_name(chamber, models):
    models.rule(first_answer, text=lambda call: "Use gRPC." if call.model == "gpt-test" else "Add webhooks to REST.")
    models.rule(naming_options, fields={"options": OPTIONS, "picks": ["rest with webhooks.", "gRPC"]})
    debate = await chamber.hold("cross-model")
    (naming,) = made(models, naming_options)
    assert all(words in naming.prompt for words in ("Use gRPC.", "Add webhooks to REST.", "REST\nGraphQL"))
    assert debate.brief.options == OPTIONS
    assert [speech.assigned for speech in debate.rounds[0].speeches] == ["REST with webhooks", "gRPC"]
    assert [answer.choice for answer in debate.first_answers] == ["REST with webhooks", "gRPC"]


async def test_a_first_answer_cannot_add_a_constraint(chamber, models):
    models.rule(first_answer, text="Only SOAP is allowed.")
    models.rule(lambda call: briefing(call) and "SOAP" in call.prompt, fields={"constraints": ["Only SOAP."]})
    assert (await chamber.hold("cross-model")).brief.constraints == []


async def test_choices_that_the_asker_fixed_stay_as_they_are(chamber, models):
    models.rule(naming_options, fields={"options": OPTIONS, "picks": ["gRPC", "GraphQL"]})
    debate = await chamber.hold("cross-model", choices=["REST", "GraphQL"])
    assert debate.brief.options == ["REST", "GraphQL"]
    assert [answer.choice for answer in debate.first_answers] == ["", "GraphQL"]


async def test_the_askers_options_stand_when_the_moderator_names_only_one(chamber, models):
    models.rule(naming_options, fields={"options": ["gRPC", "GRPC"]})
    assert (await chamber.hold("cross-model")).brief.options == ["REST", "GraphQL"]


async def test_a_fifth_option_is_named_as_not_argued(chamber, models):
    models.rule(naming_options, fields={"options": [*OPTIONS, "SOAP", "FTP"]})
    debate = await chamber.hold("cross-model", rounds=1)
    (note,) = debate.shown[0].notices
    assert debate.brief.options == [*OPTIONS, "SOAP"]
    assert (note.key, note.values) == ("brief.not_argued", {"options": ["FTP"]})


@pytest.mark.parametrize("picks", [[], ["REST", "A GraphQL gateway"]])
async def test_quick_has_no_tally_unless_every_answer_is_matched_to_an_option(chamber, models, picks):
    models.rule(naming_options, fields={"picks": picks})
    verdict = (await chamber.hold("quick")).verdict
    assert (verdict.tally, verdict.close_call, verdict.caveats) == ({}, [], [])
