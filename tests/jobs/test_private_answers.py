"""Who is asked in private, and what becomes of their answers."""

import asyncio
import json
from dataclasses import replace

import pytest
from pydantic import ValidationError

from bot.views.thread import direct_messages
from engine import clock
from engine.private_answers import as_an_addition, reminders
from engine.record import events as ev
from engine.record.erasure import Erasure, erased
from engine.record.options import GROUP, MOST_INFORMANTS, Options, Person
from engine.record.result import result
from engine.record.verdict import OpenQuestion, Verdict
from engine.text.words import Refusal
from jobs.audience import Channels
from jobs.limits.policy import Policy
from jobs.service import Actor, Attachment, Proposal
from jobs.storage import duties, keys
from jobs.storage.export_file import read_export
from jobs.storage.private_answers import ASKING, REMINDING
from jobs.worker.tasks import perform
from jobs.worker.timers import fire_due_timers
from tests.engine.calls import wording

OWN_WORDS = "I take my mother to dialysis until half past nine"
WORDING = "At least one person cannot be in before 10:00."
QUESTIONS = ["What would get in the way of either?"]


class Office(Channels):
    async def is_reader(self, person, channel, *, likely=False):
        return person != "stranger"

    async def human_reader(self, person, channel):
        zone = {"bo": "Asia/Seoul", "cy": "Mars/Olympus"}.get(person, "")
        return None if person in ("stranger", "bot") else Person(id=person, language="en", zone=zone)

    async def readers_among(self, group, channel):
        return people("ana", *(f"p{number}" for number in range(int(group.group))))


def people(*names):
    return [Person(id=name, name=name.title()) for name in names]


ANA, BO, CY, DI, STRANGER = (
    Actor("slack:T1", person, channels=Office()) for person in people("ana", "bo", "cy", "di", "stranger")
)


@pytest.fixture(autouse=True)
def speakers(runtime, chamber, models, service, monkeypatch):
    async def unposted(debate):
        pass

    runtime.roster.models = [chamber.speaker("anthropic:claude-test")]
    monkeypatch.setattr(service.debates, "_post_card", unposted)
    models.rule(wording, fields={"wording": WORDING})


@pytest.fixture
def answers(service):
    return service.private_answers


@pytest.fixture
def opened(service):
    async def opened(informants=(), **options):
        asker = replace(ANA, channel="C1")
        new = service.debates.prepare(
            asker, "Two days or three?", Options(mode="quick", **options), informants=informants
        )
        return await service.debates.open(asker, new)

    return opened


@pytest.fixture
async def debate(runtime, opened):
    debate = await opened(ask=people("bo", "cy"))
    await runtime.append(debate, ev.TeamAsked(questions=QUESTIONS, take="Three.", deadline=clock.now() + 7 * 86_400))
    return debate


async def share(answers, actor, debate, **how):
    await answers.approve(actor, debate, (await answers.word(actor, debate, OWN_WORDS)).id, **how)


async def rule(runtime, debate):
    verdict = Verdict(choice="Two", decision="Two.", alternatives=["Two"], questions=[OpenQuestion(question="Desks?")])
    await runtime.append(debate, ev.Ruled(verdict=verdict, deadline=clock.now() + 600, heard=len(debate.spoken)))


async def test_those_who_were_named_become_informants_without_their_names(runtime, opened):
    runtime.policy = Policy(time_zone="Europe/Lisbon")
    debate = await opened(people("ana", "cy", "bot"), ask=people("bo"), voters=people("ana", "bo", "di", "stranger"))
    assert debate.informants == [
        Person(id="bo", language="en", zone="Asia/Seoul"),
        Person(id="cy", language="en", zone="Europe/Lisbon"),
        Person(id="di", language="en", zone="Europe/Lisbon"),
    ]
    assert "ask" not in debate.options.model_dump()
    assert [each.id for each in (await opened(ask=people("ana"))).informants] == ["ana"]


@pytest.mark.parametrize(
    ("named", "why"),
    [("bot", "cannot ask Bot"), ("stranger", "cannot ask Stranger"), (f"{GROUP}26", f"{MOST_INFORMANTS}")],
)
async def test_the_asker_is_told_of_someone_who_cannot_be_asked(opened, named, why):
    with pytest.raises(Refusal, match=why):
        await opened(ask=people(named))


async def test_of_many_voters_only_the_first_are_asked_and_the_debate_says_so(opened):
    debate = await opened(voters=people(f"{GROUP}40"))
    assert len(debate.informants) == MOST_INFORMANTS and "Only the first 25" in result(debate).notes[0]


def test_only_someone_whom_the_question_still_mentions_is_named():
    ann, anna, bo = people("ann", "anna", "bo")
    assert Proposal(question="Is @anna's plan best?", people={"@ann": ann, "@anna": anna, "@bo": bo}).named == [anna]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "", "../etc", "Europe"])
def test_the_teams_time_zone_must_exist(zone):
    with pytest.raises(ValidationError, match="time zone"):
        Policy(time_zone=zone)


async def test_an_answer_is_held_until_all_have_answered(answers, debate, models):
    worded = await answers.word(BO, debate, OWN_WORDS)
    assert worded.wording == WORDING and len(models.calls) == 1 and not debate.spoken
    await answers.approve(BO, debate, worded.id)
    assert debate.open_inquiry and not result(debate).context
    await answers.decline(CY, debate)
    assert not debate.open_inquiry
    assert result(debate).context == [{"by": "A teammate", "kind": "fact", "text": WORDING, "claim": ""}]


async def test_a_button_approves_only_the_wording_that_stood_beside_it(answers, debate):
    first = await answers.word(BO, debate, OWN_WORDS)
    changed = await answers.change(BO, debate, first.id, "Mornings are hard for some.")
    for actor, shown in ((BO, first), (CY, changed)):
        with pytest.raises(Refusal, match="changed, shared or dropped"):
            await answers.approve(actor, debate, shown.id)
    await answers.approve(BO, debate, changed.id, named=True)
    assert [(each.by.name, each.text) for each in debate.spoken] == [("Bo", "Mornings are hard for some.")]


async def test_there_is_one_follow_up_at_most(answers, debate, models):
    models.rules.clear()
    models.rule(wording, fields={"wording": WORDING, "follow_up": "On which days?"})
    assert (await answers.word(BO, debate, OWN_WORDS)).follow_up == "On which days?"
    assert not (await answers.word(BO, debate, "Most days")).follow_up
    assert WORDING in models.calls[-1].prompt and OWN_WORDS not in models.calls[-1].prompt
    await answers.decline(BO, debate)
    assert not (await answers.word(BO, debate, OWN_WORDS)).follow_up


async def test_a_met_cap_is_told_and_the_person_is_still_waited_for(answers, debate, runtime):
    runtime.policy = Policy(daily_tokens=100)
    await answers.word(CY, debate, OWN_WORDS)
    with pytest.raises(Refusal, match="Nothing was kept"):
        await answers.word(BO, debate, OWN_WORDS)
    assert await answers.waiting_on(BO) == [debate]


async def test_a_file_is_shared_only_if_approved_too_and_without_its_name(answers, debate):
    async def download(workspace, attachment):
        return b"The lift is out until May."

    file = Attachment(name="bo-carer-notes.txt", size=26, url="https://files.example/1")
    worded = await answers.word(BO, debate, OWN_WORDS, [file])
    await answers.approve(BO, debate, worded.id, download=download)
    worded = await answers.switch_files(BO, debate, (await answers.word(BO, debate, "", [file])).id)
    await answers.approve(BO, debate, worded.id, download=download)
    assert [[(each.title, each.by) for each in spoke.sources] for spoke in debate.spoken] == [[], [("File 1.txt", [])]]
    assert not result(debate).sources


async def test_passing_it_on_waits_for_the_other_person_within_the_limit(answers, debate, monkeypatch):
    await answers.decline(CY, debate)
    await answers.ask_another(BO, debate, DI.person, instead=True)
    assert debate.open_inquiry and await answers.waiting_on(DI) == [debate]
    assert "bo" not in debate.last(ev.InformantAdded).model_dump_json()
    monkeypatch.setattr("jobs.service.private_answers.MOST_INFORMANTS", 3)
    with pytest.raises(Refusal, match="3 people at most"):
        await answers.ask_another(DI, debate, Person(id="ed"), instead=True)
    await answers.ask_another(DI, debate, CY.person, instead=True)
    assert not debate.open_inquiry and len(debate.informants) == 3


async def test_who_may_do_what(answers, debate):
    for refused in (
        answers.word(STRANGER, debate, OWN_WORDS),
        answers.go_on(BO, debate),
        answers.ask_another(DI, debate, Person(id="ed")),
        answers.ask_another(BO, debate, Person(id="bot")),
    ):
        with pytest.raises(Refusal):
            await refused
    with pytest.raises(Refusal, match="Only Ana"):
        answers.first_take(BO, debate)
    await answers.go_on(ANA, debate)
    await share(answers, DI, debate)
    assert debate.spoken[0].to_weigh


async def test_only_its_writer_can_withdraw_an_answer_also_from_a_reopened_debate(service, answers, debate, runtime):
    await share(answers, BO, debate)
    await answers.go_on(ANA, debate)
    await rule(runtime, debate)
    child = await service.controls.reopen(ANA, debate, "")
    assert not await service.erasure.said_by(CY, child)
    (said,) = await service.erasure.said_by(BO, child)
    withdrawn = await service.erasure.withdraw(BO, child, said.keys[0])
    assert len(withdrawn.debates) == 2 and all(WORDING not in repr(each.events) for each in withdrawn.debates)
    for key in await runtime.redis.keys("*:answers"):
        assert "bo" not in await runtime.redis.hvals(key)


async def test_a_reopened_debate_does_not_ask_its_voters_again(service, opened, runtime):
    debate = await opened(voters=people("bo"))
    await rule(runtime, debate)
    assert debate.informants and not (await service.controls.reopen(ANA, debate, "")).informants


def written_to(debate):
    return sorted(each.person.id for each in direct_messages(debate) if each.key.startswith(ASKING))


async def test_nobody_gets_the_same_questions_twice_and_new_ones_reach_them(answers, debate, runtime):
    await answers.ask_another(BO, debate, DI.person, instead=True)
    await answers.decline(DI, debate)
    await answers.go_on(ANA, debate)
    for again in (CY, DI):
        await answers.ask_another(BO, debate, again.person)
    assert written_to(debate) == ["bo", "cy", "di"]
    await rule(runtime, debate)
    for _ in range(2):
        await answers.ask_another(ANA, debate, DI.person)
    assert written_to(debate) == ["bo", "cy", "di", "di"]
    assert len({each.key for each in direct_messages(debate) if each.key.startswith(ASKING)}) == 4


async def test_a_direct_message_after_the_verdict_may_still_be_an_answer(answers, debate, runtime):
    await share(answers, BO, debate)
    await answers.go_on(ANA, debate)
    await rule(runtime, debate)
    assert await answers.waiting_on(BO) == [debate]


async def test_a_wording_in_hand_does_not_swallow_the_answer_to_another_debate(answers, debate, opened, runtime):
    await answers.word(BO, debate, OWN_WORDS)
    other = await opened(ask=people("bo"))
    await runtime.append(other, ev.TeamAsked(questions=["Desks?"], take="", deadline=clock.now() + 600))
    assert await answers.waiting_on(BO) == [debate, other]


async def test_the_second_of_two_quick_messages_adds_to_the_first(answers, debate, models):
    await asyncio.gather(answers.word(BO, debate, OWN_WORDS), answers.word(BO, debate, "And never on Fridays"))
    assert [WORDING in call.prompt for call in models.calls] == [False, True]


async def test_an_erasure_of_the_questions_loses_nobody_and_shows_no_answer_early(answers, opened, runtime):
    debate = await opened(ask=people("bo", "cy"))
    await runtime.append(debate, said := ev.PersonSpoke(by=ANA.person, text="The lease ends in May."))
    await runtime.append(debate, ev.StepTaken(step="inquiry:heard", value=1))
    await runtime.append(debate, ev.TeamAsked(questions=["After May?"], take="", deadline=clock.now() + 600))
    await answers.ask_another(BO, debate, DI.person, instead=True)
    left = erased(debate, Erasure(said=[said.key]))
    assert "May" not in repr(left.events) and not written_to(left)
    left.apply(as_an_addition(left, WORDING))
    left.apply(ev.TeamAsked(questions=QUESTIONS, take="", deadline=clock.now() + 7 * 86_400))
    assert written_to(left) == ["bo", "cy", "di"] and not result(left).context


async def test_a_backup_does_not_tell_when_an_answer_came(service, answers, debate, runtime):
    for key in "ba":
        await runtime.append(debate, ev.Followed(by=Person(id=key)))
        await runtime.append(debate, as_an_addition(debate, WORDING).model_copy(update={"key": key}))
    *_, line, _ = [line async for line in service.backup.export(print)]
    *_, asked, first, second, _, _ = json.loads(line)["events"]
    assert (asked["type"], first["key"], second["key"]) == ("team_asked", "a", "b")


async def test_an_import_reminds_nobody_again(service, debate, runtime):
    await runtime.append(debate, ev.ReminderFell(due=min(reminders(debate))))
    lines = [line async for line in service.backup.export(print)]
    await runtime.delete(debate.workspace, debate.id)
    await service.backup.restore(read_export(lines))
    (reminder,) = (each for each in direct_messages(debate) if each.key.startswith(REMINDING))
    assert f"{reminder.key}/0" in await runtime.redis.hkeys(keys.of_debate(debate.workspace, debate.id, "posted"))


async def test_no_backup_tells_who_answered_and_deleting_leaves_nothing(service, answers, debate, runtime, traces):
    await share(answers, BO, debate)
    await answers.word(CY, debate, OWN_WORDS)
    reminded = {f"{REMINDING}:bo/0": '{"skipped":true,"last":true}', f"{REMINDING}:cy/0": '{"id":"7.1","last":true}'}
    await runtime.redis.hset(keys.of_debate(debate.workspace, debate.id, "posted"), mapping=reminded)
    *_, line, _ = [line async for line in service.backup.export(print)]
    assert line.count('"bo"') == line.count('"cy"') == 1 and line.count(WORDING) == 1
    assert not json.loads(line)["posted"]  # even its keys tell, once an erasure has removed the reminders that went
    await runtime.delete(debate.workspace, debate.id)
    assert not await traces(debate)


async def test_each_time_zone_has_one_reminder_that_names_nobody(runtime, debate, monkeypatch):
    times = sorted(reminders(debate))
    assert len(times) == 2 and await fire_due_timers(runtime, debate) == times[0]
    monkeypatch.setattr(clock, "_ahead", clock._ahead + times[1] + 1 - clock.now())
    assert await fire_due_timers(runtime, debate) is await fire_due_timers(runtime, debate) is None
    assert [each.due for each in debate.all(ev.ReminderFell)] == times


async def test_waiting_holds_no_place_in_the_line_and_no_share_of_a_cap(runtime, opened, models, takes_any_debate):
    runtime.policy = Policy(daily_tokens=10_000_000)
    models.questions = QUESTIONS
    debate = await opened(ask=people("bo"))
    await perform(runtime, *duties.duty(debate, "run"))
    debate = await runtime.store.load(debate.workspace, debate.id)
    assert debate.open_inquiry and not await runtime.redis.keys("*:line")
    assert not await runtime.redis.keys("*:debates:lapses")


async def test_someone_from_another_organisation_may_answer_only_if_they_were_asked(answers, debate, models):
    with pytest.raises(Refusal):
        await answers.word(replace(DI, outsider=True), debate, OWN_WORDS)
    assert models.calls == []
    await share(answers, replace(BO, outsider=True), debate)
    assert [each.text for each in debate.spoken] == [WORDING]
