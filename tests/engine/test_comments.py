"""The vote listens: comments, warnings before a close, names for one course, and run-offs."""

import pytest

from bot.views.outcome import confirm_close, foreseen, outcome_parts
from bot.views.thread import direct_messages, story, thread
from bot.views.words import words_for
from engine.record import ballots, sealed_votes
from engine.record import events as ev
from engine.record.contributions import contributions
from engine.record.erasure import Erasure, erased
from engine.record.events.base import token
from engine.record.options import Person
from engine.record.state import Debate
from tests.engine.calls import answering, challenging, judging, made, sorting, weighing
from tests.engine.hearing import ANA, BO, CY, MEANINGS, QUESTION, moderator_understands, say

DEAL_BREAKER = "No new servers."
BARS_REST = [{"option": "REST", "breaks_a_constraint": True, "breaks": "It needs new servers."}]
ZED = Person(id="zed9", name="Zedekiah")


@pytest.fixture
def hold(chamber, models):
    moderator_understands(models)
    models.rule(judging, fields={"choice": "REST", "unresolved": []})
    models.rule(answering, fields={"answer": "Take REST."})
    models.rule(weighing, fields={"choice": "GraphQL", "answer": "Take GraphQL.", "options": BARS_REST})

    async def hold(rounds=1, **options):
        debate = await chamber.hold("cross-model", QUESTION, rounds=rounds, **options)
        models.calls.clear()
        return debate

    return hold


def vote(debate, who, choice, **written):
    voter = ballots.as_voter(debate, who)
    cast = ev.VoteCast(ballot="decision", voter=voter, choice=choice, comment=token() if written else "", **written)
    debate.apply(cast)
    return cast


def close(debate, by=None):
    debate.apply(ballots.closing(debate, by, []))


def counts(debate):
    return dict(ballots.tally(debate, ballots.ballots(debate)[-1]).counts)


def text(parts):
    return "\n".join(part.text for part in parts)


def told(debate):
    return [each.words for each in direct_messages(debate) if each.words != "direct.verdict"]


@pytest.mark.parametrize("field", ["reason", "condition"])
async def test_a_deal_breaker_in_a_comment_is_argued_and_bars_the_option(hold, chamber, models, monkeypatch, field):
    monkeypatch.setitem(MEANINGS, f"Only if: {DEAL_BREAKER}", MEANINGS[DEAL_BREAKER])
    models.agree = True
    debate = await hold(rounds=3)
    vote(debate, ANA, "0")
    vote(debate, CY, "0")
    vote(debate, BO, "1", **{field: DEAL_BREAKER})
    await chamber.run(debate)
    assert len(made(models, challenging)) == 1 and debate.verdict.barred == ["REST"] and not debate.busy
    close(debate)
    assert (ballots.outcome(debate).course, ballots.outcome(debate).dissent) == ("GraphQL", [])


@pytest.mark.parametrize("finding", [None, {"sort": "option", "line": "GraphQL"}, {"sort": "question"}])
async def test_a_mere_reason_costs_one_call_and_posts_nothing(hold, chamber, models, monkeypatch, finding):
    if finding:
        monkeypatch.setitem(MEANINGS, "I like it.", finding)
    debate = await hold()
    before = [entry.key for entry in thread(debate)]
    vote(debate, BO, "1", reason="I like it.")
    await chamber.run(debate)
    assert models.calls == made(models, sorting) and len(models.calls) == 1
    assert [entry.key for entry in thread(debate)] == before and debate.additions == [] and not debate.busy


async def test_no_prompt_depends_on_how_the_writer_of_a_comment_voted(hold, chamber, models):
    debate = await hold()
    prompts = []
    for choices in ("01", "10"):
        other = Debate(debate.opened, debate.events[1:])
        other.apply(ev.VoteCast(ballot="decision", voter=BO, choice=choices[0], reason=DEAL_BREAKER, comment="c"))
        vote(other, CY, choices[1])
        other.apply(ev.FollowUpAsked(by=ANA, text="Who wants what?"))
        fixed = {"choice": "REST", "answer": "", "options": [], "remark": "Little changes."}
        models.rule(weighing, fields=fixed)
        models.calls.clear()
        await chamber.run(other)
        prompts.append([call.prompt for call in models.calls])
    assert len(prompts[0]) == 3 and prompts[0] == prompts[1]


async def test_an_anonymous_comment_is_heard_without_its_voter_or_its_time(hold, chamber, models):
    debate = await hold(anonymous=True)
    cast = vote(debate, ZED, "1", reason=DEAL_BREAKER)
    await chamber.run(debate)
    shown = text(story(debate))
    assert "A voter sets a constraint" in shown
    spoken = repr([each for each in debate.events if each is not cast])
    for name in (ZED.id, ZED.name, cast.voter.id):
        assert name not in shown + spoken and not models.asked(name)
    assert {each.person.id for each in direct_messages(debate)} == {ANA.id}
    exported = sealed_votes.for_export(debate, "secret")
    assert max(max(each.at, getattr(each, "began", 0)) for each in exported) == debate.last(ev.Ruled).at


@pytest.mark.parametrize("anonymous", [False, True])
async def test_withdrawing_a_comment_erases_what_was_written_from_it(hold, chamber, anonymous):
    debate = await hold(anonymous=anonymous)
    vote(debate, CY, "0")
    vote(debate, BO, "1", reason=DEAL_BREAKER)
    await chamber.run(debate)
    (said,) = contributions(debate, BO, {})
    left = await chamber.run(erased(debate, Erasure(said=said.keys[-1:])))
    assert "new servers" not in repr(left.events) and left.verdict.barred == [] and counts(left) == {"0": 1, "1": 1}


async def hidden_and_closed(hold, chamber, models, comment):
    debate = await hold(hidden=True)
    vote(debate, ANA, "0")
    vote(debate, CY, "0")
    vote(debate, BO, "1", reason=comment)
    await chamber.run(debate)
    assert models.calls == [] and not debate.busy
    close(debate, ANA)
    assert (ballots.outcome(debate).vote, ballots.outcome(debate).choice, told(debate)) == ("reading", "", [])
    return await chamber.run(debate)


async def test_a_hidden_votes_outcome_follows_once_its_comments_are_read(hold, chamber, models):
    debate = await hidden_and_closed(hold, chamber, models, "I like it.")
    assert ballots.outcome(debate).course == "REST" and told(debate) == ["direct.outcome"] * 2


async def test_a_hidden_comment_that_breaks_the_outcome_sends_it_to_the_asker(hold, chamber, models):
    debate = await hidden_and_closed(hold, chamber, models, DEAL_BREAKER)
    assert "It goes to you.\n⚠ REST goes against what was said: It needs new servers." in text(outcome_parts(debate))
    assert told(debate) == ["direct.held_back"] and "decision stands" not in text(story(debate))

    left = erased(debate, Erasure(said=contributions(debate, BO, {})[0].keys))
    assert "new servers" not in repr(left.events) and ballots.outcome(left).vote == "broken"


async def test_comments_that_could_not_be_weighed_leave_the_choice_to_the_asker_for_good(hold, chamber, models):
    models.rule(weighing, fields={"choice": "REST", "options": []})
    models.rule(weighing, 1, status=403)
    debate = await hidden_and_closed(hold, chamber, models, DEAL_BREAKER)
    assert ballots.outcome(debate).vote == "unread" and told(debate) == ["direct.held_back"]
    debate.apply(ev.Settled(by=ANA, choice="1"))
    debate.apply(ev.RevisionRetried(by=ANA, failed=debate.last(ev.Revised).key))
    await chamber.run(debate)
    assert not debate.last(ev.Revised).failure and ballots.outcome(debate).course == "GraphQL"


@pytest.mark.parametrize(("closer", "course"), [(ANA, "REST"), (None, "")])
async def test_only_a_person_who_was_warned_closes_on_a_barred_option(hold, chamber, closer, course):
    debate = await hold()
    vote(debate, CY, "0")
    unwarned = foreseen(debate)
    say(debate, BO, DEAL_BREAKER)
    await chamber.run(debate)
    vote(debate, CY, "0")
    assert "It needs new servers." in text(confirm_close(words_for(debate), debate).parts)
    assert foreseen(debate) != unwarned
    close(debate, closer)
    assert ballots.outcome(debate).course == course


async def propose(debate, chamber, models, option, **ruling):
    models.rule(weighing, fields={"choice": "REST", "answer": "", "options": [], **ruling})
    debate.apply(ev.PersonSpoke(by=BO, kind="option", text=option, to_weigh=True))
    await chamber.run(debate)


def buttons(debate):
    ballot = ballots.ballots(debate)[-1]
    return [ballot.choices[choice] for choice in ballot.options]


async def test_an_option_proposed_in_other_words_gets_no_second_button(hold, chamber, models):
    debate = await hold()
    vote(debate, CY, "1")
    twin = [{"option": "Plain HTTP", "same_as": "rest"}]
    await propose(debate, chamber, models, "Plain HTTP", choice="Plain HTTP", options=twin)
    assert buttons(debate) == ["REST", "GraphQL"] and debate.verdict.choice == "REST" and told(debate) == []
    assert "“Plain HTTP” is “REST” in other words" in text(story(debate))
    assert ballots.tally(debate, ballots.ballots(debate)[-1]).earlier == set()

    await propose(debate, chamber, models, "gRPC")
    assert "Plain HTTP" not in made(models, weighing)[-1].schema["properties"]["choice"]["enum"]
    assert buttons(debate) == ["REST", "GraphQL", "gRPC"]


async def test_two_buttons_that_turn_out_to_be_one_course_pool_their_votes(hold, chamber, models):
    debate = await hold()
    await propose(debate, chamber, models, "Plain HTTP")
    for who, choice in ((ANA, "0"), (BO, "2"), (CY, "1")):
        vote(debate, who, choice)
    pairs = [{"option": "REST", "same_as": "Plain HTTP"}, {"option": "GraphQL", "same_as": "REST"}]
    await propose(debate, chamber, models, "gRPC", options=pairs)
    assert buttons(debate) == ["REST", "GraphQL", "gRPC"] and counts(debate) == {"0": 2, "1": 1}
    assert ballots.has_voted(debate, BO)


async def test_a_proposal_in_other_words_is_merged_by_the_first_ruling_too(chamber, models):
    twin = [{"option": "Plain HTTP", "same_as": "REST"}]
    models.rule(judging, fields={"choice": "GraphQL", "unresolved": [], "options": twin})
    debate = chamber.open("cross-model", rounds=1)
    debate.apply(ev.PersonSpoke(by=BO, kind="option", text="Plain HTTP"))
    await chamber.run(debate)
    assert "Plain HTTP" in debate.verdict.alternatives and buttons(debate) == ["GraphQL", "REST"]


@pytest.mark.parametrize(
    ("cast", "offered", "result"),
    [
        ("000112", [("0", "1")], "no_majority"),
        ("0012", [("0", "1"), ("0", "2")], "no_majority"),
        ("01122", [("1", "2")], "tie"),
        ("00012", [], "carried"),
        ("01", [], "tie"),
    ],
)
async def test_the_deadline_offers_a_run_off_in_place_of_a_minority_choice(
    hold, chamber, models, cast, offered, result
):
    debate = await hold()
    await propose(debate, chamber, models, "gRPC")
    for number, choice in enumerate(cast):
        vote(debate, Person(id=f"u{number}"), choice)
    assert ballots.run_offs(debate) == offered
    close(debate)
    assert (ballots.run_offs(debate), ballots.outcome(debate).vote) == (offered, result)
    assert ("direct.no_majority" in told(debate)) == bool(offered)


def undo(debate):
    debate.apply(ev.CloseUndone(by=ANA, choice="", deadline=debate.deadline))


async def test_an_overrule_that_arrives_with_the_weighing_gets_its_plan(hold, chamber, models):
    debate = await hold(hidden=True)
    vote(debate, BO, "1", reason="I like it.")
    close(debate)
    await chamber.run(debate)
    assert ballots.outcome(debate).course == "GraphQL" and debate.last(ev.ActionPlanned).steps


async def test_a_comment_is_weighed_after_an_erasure_took_an_earlier_weighing(hold, chamber, models):
    debate = await hidden_and_closed(hold, chamber, models, "I like it.")
    undo(debate)
    await chamber.run(debate)
    debate = erased(debate, Erasure(said=contributions(debate, BO, {})[0].keys))
    vote(debate, BO, "0", reason="I like it.")
    close(debate, ANA)
    await chamber.run(debate)
    assert ballots.outcome(debate).course == "REST" and not debate.busy


async def test_an_undo_and_a_failed_weighing_do_not_let_a_broken_option_carry(hold, chamber, models):
    debate = await hidden_and_closed(hold, chamber, models, DEAL_BREAKER)
    undo(debate)
    models.rule(weighing, status=403)
    await chamber.run(debate)
    close(debate)
    assert ballots.outcome(debate).vote == "unread" and not debate.busy


async def test_a_run_offs_leader_keeps_its_votes_when_it_is_merged_with_a_dropped_option(hold, chamber, models):
    debate = await hold()
    await propose(debate, chamber, models, "Plain HTTP")
    vote(debate, BO, "2")
    debate.apply(ev.RunOff(by=ANA, dropped=["0", "defer"], deadline=debate.deadline))
    await propose(debate, chamber, models, "HTTP", options=[{"option": "Plain HTTP", "same_as": "REST"}])
    assert counts(debate) == {"2": 1} and "Plain HTTP" in buttons(debate)


async def test_an_export_keeps_the_time_of_the_close_after_a_withdrawn_comment(hold, chamber):
    debate = await hold(anonymous=True)
    vote(debate, BO, "1", reason=DEAL_BREAKER)
    await chamber.run(debate)
    debate = erased(debate, Erasure(said=contributions(debate, BO, {})[0].keys))
    close(debate)
    assert sealed_votes.for_export(debate, "secret")[-1].at == debate.closed.at


async def test_a_tie_that_was_stored_before_run_offs_sends_no_new_message(hold, chamber, models):
    debate = await hold()
    await propose(debate, chamber, models, "gRPC")
    for who, choice in ((ANA, "0"), (BO, "1"), (CY, "2")):
        vote(debate, who, choice)
    debate.apply(ev.VoteClosed())
    assert told(debate) == ["direct.settle"]


@pytest.mark.parametrize("anonymous", [False, True])
async def test_a_voter_whose_vote_is_void_is_told_to_vote_again_unless_that_traces_it(hold, chamber, anonymous):
    debate = await hold(anonymous=anonymous, voters=[BO, CY])
    vote(debate, CY, "0")
    vote(debate, BO, "1", reason=DEAL_BREAKER)
    await chamber.run(debate)
    last = {each.person.id: each.words for each in direct_messages(debate) if each.occasion.startswith("turned")}
    assert (last["bo"], last["cy"]) == ("direct.turned", "direct.turned" if anonymous else "direct.turned_vote_again")


def earlier_voters(debate):
    count = ballots.tally(debate, ballots.ballots(debate)[-1])
    return [each.voter for each in count.votes if each.key in count.earlier]


async def test_proposing_an_option_that_is_listed_makes_no_vote_an_earlier_one(hold, chamber, models):
    debate = await hold()
    await propose(debate, chamber, models, "gRPC")
    vote(debate, CY, "1")
    await propose(debate, chamber, models, "gRPC")
    await propose(debate, chamber, models, "GraphQL")
    assert earlier_voters(debate) == []


async def test_an_erasure_that_ends_with_the_same_terms_leaves_dissent_as_dissent(hold, chamber, models):
    debate = await hold()
    models.rule(weighing, fields={"choice": "REST", "answer": "", "options": []})
    say(debate, CY, "We are three now.")
    await chamber.run(debate)
    await propose(debate, chamber, models, "gRPC")
    for who, choice in ((ANA, "2"), (BO, "2"), (CY, "1")):
        vote(debate, who, choice)
    debate = await chamber.run(erased(debate, Erasure(said=contributions(debate, CY, {})[0].keys)))
    close(debate)
    assert earlier_voters(debate) == [] and [each.voter for each in ballots.outcome(debate).dissent] == [CY]


async def test_a_vote_cast_after_an_erasure_lifted_a_bar_is_no_earlier_one(hold, chamber, models):
    debate = await hold()
    vote(debate, BO, "1", reason=DEAL_BREAKER)
    await chamber.run(debate)
    debate = await chamber.run(erased(debate, Erasure(said=contributions(debate, BO, {})[0].keys)))
    vote(debate, CY, "1")
    models.rule(weighing, fields={"choice": "REST", "answer": "", "options": []})
    say(debate, ANA, "We are three now.")
    await chamber.run(debate)
    assert earlier_voters(debate) == [BO]
