"""What people say after the verdict."""

import pytest

from bot.views.exports.madr import madr
from bot.views.team_input import revision_parts
from bot.views.thread import direct_messages, thread
from bot.views.votes import ballot_post
from engine.record import events as ev
from engine.record.ballots import ballots, tally
from engine.record.verdict import Unresolved
from tests.engine.calls import answering, judging, made, sorting, weighing
from tests.engine.hearing import ANA, BO, CY, QUESTION, moderator_understands, say


@pytest.fixture
async def debate(chamber, models):
    moderator_understands(models)
    models.rule(judging, fields={"choice": "REST", "unresolved": []})
    models.rule(answering, fields={"answer": "Take REST."})
    models.rule(weighing, fields={"choice": "REST", "answer": "", "remark": "It changes little."})
    return await chamber.hold("cross-model", QUESTION, rounds=1)


@pytest.fixture
def hear(chamber, debate):
    async def hear(who, text, **more):
        say(debate, who, text, **more)
        await chamber.run(debate)
        assert not debate.busy
        return "\n".join(part.text for part in revision_parts(debate, debate.last(ev.Revised)))

    return hear


async def test_chatter_is_not_ruled_on_and_nothing_is_posted(debate, hear, models):
    before = [entry.key for entry in thread(debate)]
    assert await hear(BO, "Nice one lol") == "" and made(models, weighing) == []
    assert [entry.key for entry in thread(debate)] == before


async def test_news_that_changes_nothing_gets_a_line(debate, hear):
    said = await hear(BO, "We are three now.")
    assert "bo corrects “Two engineers.”" in said and "The recommendation stands. It changes little." in said
    assert not debate.answer_was_revised and debate.brief.context == ["Three engineers."]


async def test_an_option_gets_a_button_and_votes_stand_when_it_wins(debate, hear, models):
    debate.apply(ev.VoteCast(ballot="decision", voter=CY, choice="1"))
    models.rule(weighing, fields={"choice": "gRPC", "answer": "Take gRPC."})
    assert "Revised answer" in await hear(BO, "How about gRPC")
    decision = ballots(debate)[-1]
    assert list(decision.choices.values())[:3] == ["REST", "GraphQL", "gRPC"] and list(decision.stances) == ["2"]
    assert tally(debate, decision).counts == {"1": 1} and debate.verdict.answer == "Take gRPC."
    assert {each.person.id for each in direct_messages(debate) if each.words == "direct.turned"} == {"you", "bo", "cy"}


async def test_a_dispute_opens_a_ballot_and_ends_when_one_side_takes_it_back(debate, hear):
    await hear(BO, "We are three now.")
    assert "cy disputes “Three engineers.”" in await hear(CY, "No, four.")
    assert [entry.key for entry in thread(debate) if not entry.reader][-1] == "ballot:point1"
    await hear(CY, "Oops, three after all.")
    assert (debate.brief.context, debate.brief.disputes) == (["Three engineers."], [])
    assert debate.brief.question == "REST or GraphQL? We have three engineers."
    assert ballots(debate)[0].question.key == "change.outdated"


@pytest.mark.parametrize("said", [("We are three now.", "We are four."), ("It costs $5.", "No, $8.")])
async def test_people_who_disagree_in_one_breath_are_in_dispute_too(debate, hear, said):
    say(debate, BO, said[0])
    await hear(CY, said[1])
    assert [claim.by for claim in debate.brief.disputes[0].claims] == [BO, CY] and len(ballots(debate)) == 2


async def test_agreeing_opens_no_dispute_and_insisting_wins_none(debate, hear):
    await hear(BO, "We are three now.")
    assert await hear(CY, "Three, I said.") == ""
    await hear(CY, "No, four.")
    assert await hear(BO, "Three, I said.") == ""
    await hear(ANA, "Five!")
    assert [claim.by for claim in debate.brief.disputes[0].claims] == [BO, CY, ANA]
    assert len(ballots(debate)[1].stances) == 3


async def test_a_later_edit_corrects_the_reply_and_a_later_deletion_keeps_it_from_further_calls(debate, hear):
    await hear(BO, "Acme quoted $90.", message="m")
    await hear(BO, "Acme quoted $900.", message="m")
    assert debate.brief.context == ["Two engineers.", "Acme quoted $900."]
    await hear(BO, "", message="m")
    assert debate.additions == []


async def test_the_ballots_say_what_the_news_has_done_to_them(debate, hear, models):
    debate.verdict.unresolved.append(Unresolved(question="Will two engineers do?"))
    barred = [{"option": "GraphQL", "pros": [], "cons": [], "breaks_a_constraint": True}]
    models.rule(weighing, fields={"options": barred, "outdated": [1]})
    await hear(BO, "No new servers.")
    point, decision = ballots(debate)
    assert ballot_post(debate, point).buttons == [] and decision.stances["1"].key == "vote.barred"


async def test_a_withheld_verdict_may_stay_withheld(debate, hear, models):
    debate.verdict.choice = ""
    models.rule(weighing, fields={"choice": "(still withheld)"})
    await hear(BO, "We are three now.")
    assert (debate.verdict.choice, debate.last(ev.Revised).turned_to) == ("", "")


async def test_the_asker_has_the_last_word_on_constraints(debate, hear, models):
    await hear(BO, "June will do.")
    await hear(ANA, "No, April.")
    assert "the asker has the last word" in await hear(BO, "May, surely.")
    assert debate.brief.constraints == ["Launch in April."] and len(made(models, weighing)) == 2


async def test_only_the_asker_withdraws_an_option(debate, chamber):
    for who, left in ((BO, ["REST", "GraphQL"]), (ANA, ["REST"])):
        debate.apply(ev.PersonSpoke(by=who, kind="option", text="", replaces="GraphQL", to_weigh=True))
        await chamber.run(debate)
        assert debate.brief.choices == left


async def test_after_the_close_the_decision_stands_and_the_news_is_ruled_on(debate, hear, models, chamber):
    debate.apply(ev.VoteClosed())
    models.rule(weighing, fields={"choice": "GraphQL", "answer": "Take GraphQL."})
    assert "would have turned the recommendation to GraphQL" in await hear(BO, "No new servers.", addressed=True)
    assert debate.verdict.answer == "Take REST."
    decided, later = madr(debate).split("Said after the decision")
    assert "No new servers" not in decided and "No new servers" in later

    debate.apply(ev.CloseUndone(by=ANA, choice="", deadline=debate.deadline))
    await chamber.run(debate)
    assert debate.verdict.answer == "Take GraphQL." and "No new servers." in debate.brief.constraints


async def test_what_could_not_be_weighed_is_taken_up_with_the_next_reply(debate, hear, models):
    models.rule(weighing, 1, status=403)
    assert "has not been weighed" in await hear(BO, "No new servers.")
    assert "bo sets a constraint: No new servers." in await hear(CY, "Nice one lol")


async def test_a_question_is_answered_from_the_record_with_its_outcome(debate, hear, models):
    debate.apply(ev.VoteCast(ballot="decision", voter=CY, choice="1"))
    debate.apply(ev.VoteClosed())
    await hear(BO, "What did we decide?", addressed=True)
    (asked,) = models.asked_for("in_record")
    assert "The team decided: GraphQL" in asked.prompt and made(models, weighing) == []
    assert len(made(models, sorting)) == 1


async def test_a_burst_is_sorted_in_parts_and_ruled_on_once(chamber, debate, models):
    for text in ["We are three now.", *["Nice one lol"] * 58, "No, four."]:
        say(debate, BO, text)
    await chamber.run(debate)
    assert len(made(models, sorting)) == 3 and len(made(models, weighing)) == 1
    assert debate.brief.context == ["Four engineers."] and not debate.busy
