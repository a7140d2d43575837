"""Undoing a close, anonymity, review dates and superseding, on a real Redis."""

import time
from dataclasses import replace

import pytest

from bot.views.card import card
from bot.views.exports import FORMATS, export
from bot.views.outcome import confirm_close
from bot.views.thread import direct_messages, thread
from bot.views.words import Wording
from engine.record import ballots
from engine.record import events as ev
from engine.record.decision import decision, standing
from engine.record.decision_text import account
from engine.record.erasure import Erasure
from engine.record.options import DAY, Options, Person
from engine.record.speakers import Lineup, SpeakerRef
from engine.record.turns import Brief
from engine.record.verdict import Verdict
from engine.text.words import Refusal
from jobs.service import Actor
from jobs.storage import duties, keys
from jobs.storage.export_file import read_export
from jobs.storage.store import Store
from jobs.storage.workspaces import is_muted
from jobs.worker import tasks, timers
from jobs.worker.erasure import erase
from jobs.worker.succession import rivals_of

ANA, BO, CY, DI = (Actor("slack:T1", Person(id=name, name=name), "C1") for name in ("ana", "bo", "cy", "di"))
NAMED = [BO.person, CY.person, DI.person]


@pytest.fixture
def ruled(runtime):
    async def ruled(choices=("REST", "GraphQL"), parent=None, left=3 * DAY, age=0, workspace=ANA.workspace, **options):
        opened = ev.Opened(
            question="Which API?",
            workspace=workspace,
            channel="C1",
            asker=ANA.person,
            parent=parent.id if parent else "",
            options=Options(**options),
        )
        debate = await runtime.store.create(opened)
        verdict = Verdict(choice=choices[0], decision="Do it.", alternatives=list(choices))
        for event in (
            ev.ModeChosen(mode="quick", version=1, rounds=1, lineup=Lineup(models=[]), queue="moot"),
            ev.Briefed(step="brief", brief=Brief(decision="Which API?", options=list(choices))),
            ev.Ruled(at=time.time() - age, verdict=verdict, deadline=time.time() + left),
        ):
            await runtime.store.append(debate, event)
        if parent:
            await runtime.store.append(parent, ev.Reopened(by=ANA.person, child=debate.id))
        return debate

    return ruled


@pytest.fixture
def decided(ruled, service):
    async def decided(choice, parent=None):
        debate = await ruled((choice, "Something else"), parent)
        await service.votes.cast(BO, debate, "decision", "0")
        await service.votes.close(ANA, debate)
        return debate

    return decided


async def timer_due(runtime, debate):
    return await runtime.redis.zscore(keys.due(keys.TIMER_QUEUE), duties.duty(debate, "timer").member)


async def do_timer(runtime, debate):
    """As a worker would, and only if it is due. One that was enqueued is due again some seconds later."""
    assert await timer_due(runtime, debate) < time.time() + 60
    await tasks.perform(runtime, *duties.duty(debate, "timer"))


def successor(debate):
    later = decision(debate).superseded_by
    return later and later.id


def sent_to(debate, actor):
    return {each.key: each.words for each in direct_messages(debate) if each.person.id == actor.person.id}


async def test_an_undo_keeps_a_deadline_that_is_ahead_and_the_timer_comes_back_to_it(runtime, service, ruled):
    debate = await ruled()
    deadline = debate.deadline
    await service.votes.close(ANA, debate)
    await tasks.perform(runtime, *duties.duty(debate, "timer"))
    assert await timer_due(runtime, debate) > deadline

    await service.votes.undo_close(ANA, debate)
    await do_timer(runtime, debate)
    assert debate.deadline == deadline and await timer_due(runtime, debate) == pytest.approx(deadline, abs=0.01)


async def test_an_undo_after_the_deadline_gives_a_day_and_one_more_reminder(runtime, service, ruled):
    debate = await ruled(left=-1, age=3 * DAY, voters=NAMED)
    await runtime.store.append(debate, ev.Reminded(key="reminded", people=NAMED))
    await timers.fire_due_timers(runtime, debate)
    await service.votes.undo_close(ANA, debate)
    await service.votes.cast(BO, debate, "decision", "0")

    undone = debate.last(ev.CloseUndone)
    reminder = timers.next_timer(debate)
    assert debate.deadline == pytest.approx(undone.at + DAY, abs=5)
    assert reminder.at == pytest.approx(undone.at + DAY / 2, abs=5) and reminder.event.people == NAMED[1:]
    await runtime.store.append(debate, reminder.event)
    assert timers.next_timer(debate).at == debate.deadline


async def test_what_the_asker_chose_before_an_undo_no_longer_holds(service, ruled):
    debate = await ruled()
    await service.votes.close(ANA, debate)
    await service.votes.settle(ANA, debate, "1", "My call.")
    await service.votes.undo_close(ANA, debate)
    await service.votes.close(ANA, debate)
    assert ballots.outcome(debate).choice == "" and "My call." not in account(debate)


async def test_an_outcome_that_changes_back_is_news_again_and_one_that_stays_is_not(service, ruled):
    debate, sent = await ruled(), {}
    for choice, total in (("0", 1), ("0", 1), ("1", 2), ("0", 3)):
        await service.votes.cast(BO, debate, "decision", choice)
        await service.votes.close(ANA, debate)
        sent |= sent_to(debate, BO)
        assert len(sent) == total
        await service.votes.undo_close(ANA, debate)


async def test_someone_who_turns_up_after_the_outcome_is_not_told_of_it(service, decided):
    debate = await decided("REST")
    await service.team_input.ask_follow_up(CY, debate, "Why?")
    assert sent_to(debate, CY) == {}


async def test_the_asker_hears_of_a_question_that_waits_for_them(runtime, begin):
    debate = await begin()
    asked = ev.PersonAsked(step="motion", who=debate.opened.asker, question="Which?", deadline=time.time() + DAY)
    await runtime.store.append(debate, asked)
    assert [each.words for each in direct_messages(debate)] == ["direct.turn"]


@pytest.mark.parametrize(("more", "result"), [(1, "carried"), (2, "more_wanted")])
async def test_need_more_information_wins_only_by_outvoting_every_option(service, ruled, more, result):
    debate = await ruled()
    await service.votes.cast(BO, debate, "decision", "0")
    for actor in (CY, DI)[:more]:
        await service.votes.cast(actor, debate, "decision", "more")
    await service.votes.close(ANA, debate)
    assert ballots.outcome(debate).vote == result


async def test_an_anonymous_vote_reads_the_same_whoever_voted_and_in_whatever_order(runtime, service, ruled):
    votes, seen = [("1", "Zebra.", ""), ("0", "Mango.", "we cap spend"), ("0", "Apple.", "")], []
    for voters, cast in (((BO, CY, ANA), votes), ((DI, ANA, CY), votes[::-1])):
        debate = await ruled(anonymous=True, voters=NAMED)
        for actor, vote in zip(voters, cast, strict=True):
            await service.votes.cast(actor, debate, "decision", *vote)
        for event in (*debate.unheard_comments, ev.Revised(heard=len(votes))):  # as a worker that finds only reasons
            await runtime.store.append(debate, event)
        await runtime.store.append(debate, timers.next_timer(debate).event)
        posts = [card(debate, service.speakers.offer_for), confirm_close(Wording(), debate)]
        shown = [each.text.partition("closes")[0] for post in posts for each in post.parts]
        shown += [f"{each.person} {each.words}" for each in direct_messages(debate)]
        await service.votes.close(ANA, debate)
        shown += [f"{each.person} {each.words}" for each in direct_messages(debate)]
        shown += [export(debate, format_).data.decode() for format_ in FORMATS[:4]]
        seen.append("\n".join([*shown, account(debate)]).replace(debate.id, ""))
        assert debate.last(ev.Reminded).people == NAMED
    assert seen[0] == seen[1] and "Zebra." in seen[0]


async def test_the_turnout_of_one_or_two_anonymous_named_voters_is_not_told(service, ruled):
    debate = await ruled(anonymous=True, voters=[BO.person])
    await service.votes.cast(BO, debate, "decision", "0")
    assert "quorum 1 ·" in card(debate, service.speakers.offer_for).parts[-1].text
    assert list(sent_to(debate, ANA).values()) == ["direct.verdict"]


async def test_a_new_date_moves_the_timer_and_is_asked_about_anew(runtime, service, decided):
    debate, decisions = await decided("REST"), service.decisions
    await decisions.assign(ANA, debate, CY.person, "today")
    await do_timer(runtime, debate)
    await decisions.review(CY, debate, "not_done", "No time.")
    assert standing(debate, Wording()) == "REST · Owner: cy · Not done"
    assert "cy reported: Not done. No time." in account(debate)
    with pytest.raises(Refusal, match="its close stands"):
        await service.votes.undo_close(ANA, debate)

    due = (await decisions.assign(CY, debate, None, "in 2 weeks")).due
    await do_timer(runtime, debate)
    assert await timer_due(runtime, debate) == due
    await runtime.store.append(debate, timers.next_timer(debate).event)
    assert len(debate.all(ev.ReviewAsked)) == 2 and decision(debate).awaits_answer


@pytest.mark.parametrize(("progress", "asked"), [("worked", False), ("early", True)])
async def test_an_early_answer_spares_the_question_only_if_it_ends_the_matter(service, decided, progress, asked):
    debate = await decided("REST")
    await service.decisions.review(ANA, debate, progress)
    assert bool(timers.next_timer(debate)) is asked


async def test_a_crash_between_the_two_journals_loses_neither_the_question_nor_the_mark(
    runtime, service, ruled, decided
):
    old = await decided("REST")
    new = await ruled(parent=old)
    await service.votes.cast(BO, new, "decision", "1")
    await runtime.store.append(new, ballots.closing(new, ANA.person, await rivals_of(runtime, new)))  # and it dies
    await do_timer(runtime, new)
    assert [each.id for each in decision(old).later] == [new.id] and successor(old) is None

    await runtime.store.append(new, ev.Confirmed(by=ANA.person, earlier=old.id, answer="replaces"))  # and again
    await do_timer(runtime, new)
    old = await Store(runtime.connection).load(old.workspace, old.id)
    assert successor(old) == new.id and timers.next_timer(old) is None
    assert f"Debate {new.id} superseded it, and decided: GraphQL" in account(old)


async def test_a_reversal_asks_about_the_decision_and_its_confirmation_alike(service, decided, ruled):
    first = await decided("REST")
    confirmed = await decided("rest", first)
    assert decision(first).later == []
    reversal = await decided("GraphQL", await ruled(parent=first))
    assert [each.id for each in decision(reversal).awaits_agreement] == [first.id, confirmed.id]
    await service.decisions.answer_for_earlier(ANA, reversal, "replaces")
    assert successor(first) == successor(confirmed) == reversal.id


async def test_a_deferral_supersedes_nothing(service, ruled, decided):
    old = await decided("REST")
    new = await ruled(parent=old)
    await service.votes.cast(BO, new, "decision", "defer")
    await service.votes.close(ANA, new)
    assert successor(old) is None


async def test_the_owner_can_say_that_two_names_are_one_decision(service, decided):
    old = await decided("Postgres")
    new = await decided("PostgreSQL", old)
    assert successor(old) is None and "Awaits the owner" in standing(new, Wording())
    with pytest.raises(Refusal, match="Only ana, who owns"):
        await service.decisions.answer_for_earlier(BO, new, "same")
    await service.decisions.answer_for_earlier(ANA, new, "same")
    assert successor(old) is None and "Awaits" not in standing(new, Wording())


async def test_a_decision_that_the_owner_turns_down_is_rejected_and_never_reviewed(service, decided):
    old = await decided("REST")
    new = await decided("GraphQL", old)
    await service.decisions.answer_for_earlier(ANA, new, "kept")
    assert b'status: "rejected"' in export(new, "madr").data and b'status: "accepted"' in export(old, "madr").data
    assert timers.next_timer(new) is None and "It does not hold." in account(new)


async def test_the_owners_word_holds_only_for_the_close_that_it_was_given_on(service, decided):
    old = await decided("REST")
    new = await decided("GraphQL", old)
    await service.decisions.answer_for_earlier(ANA, new, "replaces")
    await service.votes.undo_close(ANA, new)
    assert successor(old) is None
    await service.votes.close(ANA, new)
    assert successor(old) is None and decision(new).awaits_agreement


async def test_a_mark_goes_with_its_debate(runtime, service, decided, traces):
    old = await decided("REST")
    new = await decided("GraphQL", old)
    await service.decisions.answer_for_earlier(ANA, new, "replaces")
    await service.erasure.delete(ANA, new.id)
    old = await service.debates.get(ANA, old.id)
    assert successor(old) is None and new.id not in str(old.events) and await traces(new) == []


async def test_an_export_keeps_an_undone_close_and_who_turned_messages_off(runtime, service, decided):
    debate = await decided("REST")
    await service.votes.undo_close(ANA, debate)
    await service.controls.set_direct_messages(BO, BO.workspace, wanted=False)
    lines = [line async for line in service.backup.export(pytest.fail)]
    await runtime.redis.flushall()
    await service.backup.restore(read_export(lines))

    assert [each.id for each in (await service.debates.awaiting_vote(CY)).debates] == [debate.id]
    assert await service.controls.is_muted(BO) and not await service.controls.is_muted(CY)
    assert not await is_muted(runtime.connection, "slack:T2", "bo")


async def test_a_failed_condition_reopens_the_debate_once_and_is_erased_there_too(runtime, service, ruled):
    runtime.lineup = lambda opened: Lineup(models=[SpeakerRef(name="openai:gpt", family="gpt")])
    debate = await ruled(workspace=keys.LOCAL)
    ana = replace(ANA, workspace=keys.LOCAL)
    await service.votes.cast(BO, debate, "decision", "0", "", "zq1x stays cheap")
    await service.votes.close(ana, debate)
    (premise,) = decision(debate).premises
    with pytest.raises(Refusal, match="not among"):
        await service.controls.reopen_on_premise(ana, debate, premise.id)
    await service.decisions.check_premises(ana, debate, premise.id)
    child = await service.controls.reopen_on_premise(ana, debate, premise.id)
    assert (await service.controls.reopen_on_premise(ana, debate, premise.id)).id == child.id
    assert child.mode == "quick" and "no longer holds: zq1x stays cheap" in child.spoken[-1].text

    await erase(runtime, debate, Erasure(said=[premise.id]))
    assert not any("zq1x" in each.model_dump_json() for each in (await service.debates.reload(child)).events)


@pytest.mark.parametrize("is_chatter", [False, True])
async def test_a_click_on_another_choice_keeps_a_comment_that_added_to_the_case(runtime, service, ruled, is_chatter):
    debate = await ruled()
    await service.votes.cast(BO, debate, "decision", "abstain", "Our contract forbids REST.")
    (comment,) = debate.unheard_comments
    await runtime.store.append(debate, comment)
    await runtime.store.append(debate, ev.Sifted(chatter=[comment.key] if is_chatter else []))
    replaced = await service.votes.cast(BO, debate, "decision", "1")
    stored = await runtime.store.load(debate.workspace, debate.id)
    assert bool(replaced) == is_chatter and len(await service.erasure.said_by(BO, stored)) == int(not is_chatter)


async def test_one_voter_cannot_have_comments_heard_without_end(runtime, service, ruled, monkeypatch):
    monkeypatch.setattr("jobs.service.votes.MOST_VOTES_WITH_COMMENTS", 2)
    debate = await ruled(hidden=True)
    for reason in ("One.", "Two."):
        await service.votes.cast(BO, debate, "decision", "0", reason)
        debate = await runtime.store.load(debate.workspace, debate.id)
    with pytest.raises(Refusal, match="voted 2 times"):
        await service.votes.cast(BO, debate, "decision", "0", "Three.")
    await service.votes.cast(CY, debate, "decision", "0", "Mine.")
    await service.votes.cast(BO, debate, "decision", "1")


async def heard_comment(runtime, service, debate, text):
    await service.votes.cast(BO, debate, "decision", "abstain", text)
    (comment,) = debate.unheard_comments
    await runtime.store.append(debate, comment)
    return comment


@pytest.mark.parametrize("in_the_form", [None, "", "Our contract forbids REST."])
async def test_a_changed_vote_leaves_its_constraint_and_the_revised_verdict(runtime, service, ruled, in_the_form):
    debate = await ruled()
    comment = await heard_comment(runtime, service, debate, "Our contract forbids REST.")
    brief = debate.brief.model_copy(update={"constraints": [comment.text]})
    verdict = debate.verdict.model_copy(update={"choice": "GraphQL", "barred": ["REST"]})
    await runtime.store.append(debate, ev.Revised(heard=1, brief=brief, verdict=verdict))
    assert await service.votes.cast(BO, debate, "decision", "1", in_the_form) == []
    stored = await runtime.store.load(debate.workspace, debate.id)
    assert (stored.brief, stored.verdict, stored.all(ev.Erased)) == (brief, verdict, [])
    assert ballots.vote_of(stored, BO.person).choice == "1" and not stored.unheard_comments

    (said,) = await service.erasure.said_by(BO, stored)
    await service.erasure.withdraw(BO, stored, said.keys[0])
    assert (await runtime.store.load(debate.workspace, debate.id)).verdict.choice == "REST"


@pytest.mark.parametrize("followed_up", [False, True])
async def test_a_click_after_a_mere_reason_changes_no_post_but_the_ballot(runtime, service, ruled, followed_up):
    debate = await ruled()
    comment = await heard_comment(runtime, service, debate, "I like it.")
    await runtime.store.append(debate, ev.Sifted(chatter=[comment.key]))
    if followed_up:
        await runtime.store.append(debate, asked := ev.FollowUpAsked(by=CY.person, text="Why?"))
        await runtime.store.append(debate, ev.FollowUpAnswered(asked=asked.key, sections=[]))
    before = [entry.key for entry in thread(debate)]
    await service.votes.cast(BO, debate, "decision", "1")
    stored = await runtime.store.load(debate.workspace, debate.id)
    assert [entry.key for entry in thread(stored)] == before and len(stored.all(ev.FollowUpAnswered)) == followed_up
