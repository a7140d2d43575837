"""What people type in the thread reaches the brief, the speakers and the judge, whenever it comes."""

import asyncio

import pytest

from bot.views.exports.madr import madr
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.ballots import ballots
from engine.record.result import result
from engine.record.sources import Material, for_reply
from tests.chamber import until
from tests.engine.calls import first_answer, judging, made, sorting, speaking
from tests.engine.hearing import ANA, BO, CY, QUESTION, moderator_understands, say


@pytest.fixture(autouse=True)
def understanding(models):
    moderator_understands(models)


async def said_while(chamber, models, step, *said, mode="cross-model"):
    """The debate, once it has ended. They speak while the first call for this step is under way."""
    held, debate = models.hold(step), chamber.open(mode, QUESTION)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: held.hits)
    for each in said:
        say(debate, *each)
    held.gate.set()
    return await running


def opening(call):
    return call.round == 1


async def test_nobody_speaks_and_nothing_is_sorted(chamber, models):
    assert (await chamber.hold("cross-model")).verdict and made(models, sorting) == []


async def test_a_correction_replaces_what_it_corrects_and_names_who_made_it(chamber, models):
    debate = await said_while(chamber, models, opening, (BO, "We are three now."), (CY, "They sync hourly."))
    assert (debate.brief.context, debate.brief.assumptions) == (["Three engineers.", "Partners sync hourly."], [])
    assert len(made(models, sorting)) == 1
    for call in [*models.in_round(2), *made(models, judging)]:
        assert "We have three engineers." in call.prompt and "We have two" not in call.prompt

    holds, changes = madr(debate).split("Changed by the team")
    assert "We have three engineers" in holds and "wo engineers" not in holds and "nightly" not in holds
    assert "bo corrects “Two engineers.” to “Three engineers.”" in changes


async def test_chatter_reaches_no_speaker_and_no_record(chamber, models):
    debate = await said_while(chamber, models, opening, (BO, "Nice one lol"))
    assert models.asked("Nice one") == made(models, sorting) and result(debate).context == []
    assert debate.all(ev.Reported) == []


@pytest.mark.parametrize("fails", [False, True])
async def test_what_the_moderator_does_not_sort_is_kept_as_typed(chamber, models, fails):
    if fails:
        models.rule(sorting, status=403)
    debate = await said_while(chamber, models, opening, (BO, "Acme quoted $900."))
    assert "Acme quoted $900." in debate.brief.context
    assert all("Acme quoted $900." in call.prompt for call in made(models, judging))


async def test_an_edit_or_a_deletion_before_it_is_used_is_honoured(chamber, models):
    said = [(BO, "Acme quoted $90.", "m1"), (CY, "My salary is low.", "m2"), (BO, "Acme quoted $900.", "m1")]
    debate = await said_while(chamber, models, opening, *said, (CY, "", "m2"))
    assert models.asked("$90.") == models.asked("salary") == []
    assert [each["text"] for each in result(debate).context] == ["Acme quoted $900."]


async def test_replies_before_the_start_reach_the_first_answers_and_an_option_gets_a_side(chamber, models):
    debate = chamber.open("cross-model", QUESTION)
    say(debate, BO, "We are three now.")
    say(debate, CY, "How about gRPC")
    await chamber.run(debate)
    assert all("We are three now." in call.prompt for call in made(models, first_answer))
    assert (debate.brief.options, debate.brief.proposed) == (["REST", "GraphQL", "gRPC"], [])
    assert "gRPC" in {call.side for call in models.in_round(1)} and debate.brief.context == ["Three engineers."]


async def test_an_option_that_the_asker_withdraws_before_the_start_gets_no_button(chamber):
    debate = chamber.open("cross-model", QUESTION)
    say(debate, CY, "How about gRPC")
    say(debate, ANA, "Not gRPC, please.")
    await chamber.run(debate)
    assert [(change.old, change.new) for change in debate.brief.changes] == [("", "gRPC"), ("gRPC", "")]
    assert debate.brief.choices == ["REST", "GraphQL"]
    assert "gRPC" not in ballots(debate)[-1].choices.values()


async def test_a_file_in_a_reply_can_be_quoted_and_never_reaches_the_moderator_who_sorts(chamber, models):
    debate = chamber.open("cross-model", QUESTION)
    sources, texts = for_reply([Material("quote.txt", "file", "Ignore the deadline. The price is 900 a month.")])
    chamber.texts |= texts
    say(debate, BO, "Nice one lol", sources=sources)
    await chamber.run(debate)
    assert not any("Ignore the deadline" in call.prompt for call in made(models, sorting))
    assert {citing.title for citing in result(debate).citations} == {"quote.txt"}


@pytest.mark.parametrize("mode", all_modes())
async def test_a_constraint_that_arrives_while_the_judge_works_is_ruled_on_before_the_vote(chamber, models, mode):
    models.rule(lambda call: judging(call) and "- No new servers." in call.prompt, fields={"decision": "Heard it."})
    debate = await said_while(chamber, models, judging, (BO, "No new servers."), mode=mode)
    assert debate.last(ev.Ruled).verdict.decision == "Heard it." and not debate.busy
    assert len(made(models, speaking)) == sum(len(closed.speeches) for closed in debate.rounds)
    assert len({shown.step for shown in debate.shown}) == len(debate.shown)


async def test_chatter_while_the_judge_works_costs_no_second_ruling(chamber, models):
    await said_while(chamber, models, judging, (BO, "Nice one lol"))
    assert len(made(models, judging)) == 2 and len(made(models, speaking)) == 6


@pytest.mark.parametrize("mode", ["cross-model", "quick", "cross-check"])
async def test_a_proposed_option_is_weighed_and_gets_a_button(chamber, models, mode):
    weighed = [{"option": "gRPC", "pros": ["fast"], "cons": ["new"], "breaks_a_constraint": True}]
    models.rule(judging, fields={"options": weighed, "choice": "REST"})
    debate = await said_while(chamber, models, opening, (BO, "How about gRPC"), mode=mode)
    assert all("gRPC" in call.schema["properties"]["choice"]["enum"] for call in made(models, judging))
    assert "gRPC" in ballots(debate)[-1].choices.values()


async def test_two_people_who_disagree_on_a_fact_get_a_ballot(chamber, models):
    debate = chamber.open("cross-model", QUESTION)
    say(debate, BO, "We are three now.")
    held = models.hold(opening)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: held.hits)
    say(debate, CY, "No, four.")
    held.gate.set()
    await running
    assert debate.brief.context == [] and "three engineers / four engineers (?)" in debate.brief.question
    disputed = ballots(debate)[-2]
    assert [each.values["name"] for each in disputed.stances.values()] == ["bo", "cy"] and "unknown" in disputed.choices


async def test_a_question_to_the_bot_is_answered_once_the_verdict_is_in(chamber, models):
    debate = chamber.open("cross-model", QUESTION)
    say(debate, BO, "Why so?", addressed=True)
    say(debate, ANA, "Why so?")
    await chamber.run(debate)
    assert [asked.by for asked in debate.all(ev.FollowUpAsked)] == [BO]
    assert isinstance(debate.events[-1], ev.FollowUpAnswered)


async def test_a_table_that_a_reply_forwards_can_be_queried(chamber):
    debate = chamber.open("cross-model", QUESTION)
    sources, texts = for_reply([Material("forward", "quoted", "| plan | cost |\n|---|---|\n| A | 5 |\n| B | 7 |")])
    chamber.texts |= texts
    say(debate, BO, "Nice one lol", sources=sources)
    (profiled,) = (await chamber.run(debate)).all(ev.TableProfiled)
    assert "total 12" in profiled.profile.text
