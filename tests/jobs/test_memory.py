"""Search, related decisions, standing facts and settings, through the service."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

import pytest

import engine
from bot.chat.subcommands import what_was_decided
from bot.local.user import local_actor
from bot.mcp.decisions import DecisionLog
from bot.views.exports import export
from engine.new_debate import plan
from engine.record import events as ev
from engine.record.erasure import Erasure
from engine.record.options import DAY, Options, Person
from engine.record.state import Debate
from engine.record.turns import Brief
from engine.record.verdict import Verdict
from engine.text.words import Refusal
from jobs.service import LOCAL, Actor, Channels, ChannelSettings, ModeNotAllowed
from jobs.storage import keys, rewrites
from jobs.storage.export_file import read_export
from jobs.worker import erasure, past_decisions
from tests.engine.test_terms import SEARCHES
from tests.released.restore import FORMAT_1

ANA = Actor(LOCAL, Person(id="ana"), "C1", admin=True)
ARCHIVE = [
    "Should we move CI to our own runners?",
    "What did the survey say about the office?",
    "Postgres or MySQL for the payment service?",
    "Go or Rust for the mail service?",
    "Should the search service be rewritten?",
    "앱을 네이티브로 다시 만들까요?",
    "결제 데이터베이스를 어떻게 나눌까요?",
]


class AllPublic(Channels):
    async def is_public(self, channel):
        return True

    async def has_only_members(self, channel):
        return True

    async def is_reader(self, person, channel, *, likely=False):
        return True


def make_all_public(runtime):
    runtime.channels_of = lambda workspace: AllPublic()


@pytest.fixture(autouse=True)
def model(runtime, models):
    runtime.roster.models = [engine.model("openai:gpt-test", api_key="none", base_url=models.url)]


@pytest.fixture
def ask(service):
    async def ask(question, actor=ANA, **options):
        return await service.debates.open(actor, service.debates.prepare(actor, question, Options(**options)))

    return ask


@pytest.fixture
def decide(runtime, ask):
    async def decide(question, actor=ANA, *, close=True, answer="", **options):
        debate = await ask(question, actor, **options)
        verdict = Verdict(choice="Yes", decision="Do it.", alternatives=["Yes", "No"], answer=answer)
        events = [
            plan(debate.opened, runtime.lineup(debate.opened), "quick"),
            ev.Ruled(verdict=verdict, deadline=time.time() + DAY),
            ev.VoteCast(ballot="decision", voter=Person(id="bo"), choice="1"),
        ]
        for event in [*events, ev.VoteClosed()] if close else events:
            await runtime.store.append(debate, event)
        return debate

    return decide


async def past_of(runtime, debate):
    recalled = await past_decisions.recall(runtime, debate) or ev.Recalled()
    return [await past_decisions.text_of(runtime, debate, source) for source in recalled.decisions]


async def test_speakers_search_only_the_decisions_that_the_channel_may_see_at_that_moment(runtime, ask, decide):
    await decide(ARCHIVE[1])
    await decide(ARCHIVE[2], replace(ANA, channel="C2"))
    await decide(ARCHIVE[3], close=False)
    here, elsewhere = await ask("Tabs or spaces?"), await ask("Tabs or spaces?", replace(ANA, channel="C3"))
    assert [each.title for each in await past_decisions.search(runtime, here, "office payment mail")] == [ARCHIVE[1]]
    assert (await past_decisions.recall(runtime, here)).can_search and await past_decisions.recall(
        runtime, elsewhere
    ) is None
    make_all_public(runtime)
    assert [each.title for each in await past_decisions.search(runtime, here, "office payment mail")] == [
        ARCHIVE[2],
        ARCHIVE[1],
    ]
    assert await runtime.redis.keys("*:texts") == []


async def test_a_past_decision_is_read_without_the_words_that_it_has_yet_to_erase(runtime, ask, decide):
    earlier = await decide(ARCHIVE[2])
    await runtime.store.append(earlier, settled := ev.Settled(by=ANA.person, sentence="Zebras like it."))
    again, other = await ask(ARCHIVE[2]), await ask("Tabs or spaces?")

    async def read():
        found = await past_decisions.search(runtime, other, "payment")
        return [*await past_of(runtime, again), *(each.text for each in found)]

    assert ["Zebras" in text for text in await read()] == [True, True]
    owed = Erasure(said=[settled.key])
    meta = keys.of_debate(earlier.workspace, earlier.id, "meta")
    await runtime.redis.hset(meta, rewrites.OWED + owed.key, owed.model_dump_json())
    assert ["Zebras" in text for text in await read()] == [False, False]


async def test_the_tiny_models_verdict_is_marked_everywhere_and_is_never_a_source(runtime, service, ask, decide):
    runtime.roster.models[0].ref.weak = True
    debate = await decide(ARCHIVE[2], local_actor())
    debate.shown.append(ev.Briefed(step="brief", brief=Brief(decision=ARCHIVE[2])))
    later = await ask(ARCHIVE[2], local_actor())
    assert await past_of(runtime, later) == [] and await past_decisions.search(runtime, later, "payment") == []

    shown = [export(debate, each).data.decode() for each in ("json", "madr", "html", "markdown")]
    shown.append(str(await DecisionLog(service).decision_search("payment")))
    shown.append(str(await what_was_decided(service, local_actor(), "payment")))
    assert all("tiny model" in each for each in shown)


async def test_a_terminal_debate_and_an_mcp_search_see_only_their_own_folder(
    runtime, service, ask, decide, tmp_path, monkeypatch
):
    for client in ("acme", "globex"):
        (tmp_path / client).mkdir()
        monkeypatch.chdir(tmp_path / client)
        assert await past_of(runtime, await ask(ARCHIVE[2], local_actor())) == []
        debate = await decide(ARCHIVE[2], local_actor())
        assert len(await past_of(runtime, await ask(ARCHIVE[2], local_actor()))) == 1
        found = await DecisionLog(service).decision_search("payment")
        assert [each["id"] for each in found["decisions"]] == [debate.id]
    assert len((await service.decisions.newest(local_actor())).listed) == 2


async def test_a_plain_question_finds_its_subject_and_nothing_else(service, decide):
    for question in ARCHIVE:
        await decide(question)
    for asked, expected in {
        "what did we decide about CI": [0],
        "Why didn't we go with MySQL?": [2],
        "Who owns the payment service decision, and has it worked?": [2],
        "CI는 어떻게 하기로 했지?": [0],
        "앱은 어떻게 하기로 했죠?": [5],
        "지난번에 데이터베이스에 대해서 뭐라고 결정했었나요?": [6],
        "what did we decide about Kafka?": [],
        "카프카는 어떻게 하기로 했지?": [],
        "What did we decide?": [6, 5, 4, 3, 2],
    }.items():
        found = await service.decisions.search(ANA, asked)
        assert [ARCHIVE.index(each.question) for each in found.debates] == expected, asked


@pytest.mark.parametrize(("query", "wanted", "other"), SEARCHES)
async def test_the_record_is_searched_in_any_script(service, decide, query, wanted, other):
    for question in (wanted, other):
        await decide(question)
    assert [each.question for each in (await service.decisions.search(ANA, query)).debates] == [wanted]


async def test_a_debate_on_the_subject_comes_before_newer_ones_that_mention_it(service, decide):
    about = await decide(ARCHIVE[0])
    for number in range(6):
        await decide(f"Adopt linter {number}?", answer="Run it in CI.")
    assert (await service.decisions.search(ANA, "CI?")).debates[0] is about


async def test_what_the_release_stored_is_in_the_log_and_answers_a_plain_question(service, runtime):
    await FORMAT_1.restore_redis(runtime.redis)
    stored = FORMAT_1.debates["slack-decided"]
    reader = Actor(stored["workspace"], ANA.person, channels=AllPublic())
    assert [each.id for each in (await service.decisions.newest(reader)).debates] == [stored["id"]]
    found = await service.decisions.search(reader, f"what did we decide about {stored['json']['question']}", 20)
    assert stored["id"] in [each.id for each in found.debates]
    assert await runtime.redis.keys(f"moot:{stored['workspace']}:term:*") == []


async def test_an_answer_has_the_outcome_and_when_said_aloud_only_what_the_channel_may_see(
    service, runtime, ask, decide
):
    debate = await decide(ARCHIVE[0], replace(ANA, channel="C2"))
    await runtime.store.append(debate, ev.Settled(by=ANA.person, sentence="Not before March."))
    await ask("Is CI too slow?")
    reader = replace(ANA, channels=AllPublic())

    _, line, closing = (await what_was_decided(service, reader, "what did we decide about CI?")).parts
    assert line.text.startswith(f"{ARCHIVE[0]} · Closed: No") and closing.text == "ana: Not before March."
    assert (
        await service.decisions.find_with_verdict(reader, "what did we decide about CI?", audience=ANA.everyone)
    ).listed == []


@pytest.mark.parametrize(
    ("earlier", "question", "related"),
    [
        (ARCHIVE[2], "Should the payment service stay on Postgres now that volume has tripled?", True),
        (ARCHIVE[6], "결제 데이터베이스는 다시 합쳐야 할까요?", True),
        (ARCHIVE[2], ARCHIVE[3], False),
        ("Should we switch to a new CRM next year?", "Should we switch to a new office next year?", False),
        (ARCHIVE[6], "분석용 데이터베이스를 새로 도입할까요?", False),
    ],
)
async def test_only_a_related_decision_is_a_source(runtime, ask, decide, earlier, question, related):
    await decide(earlier)
    assert len(await past_of(runtime, await ask(question))) == related


async def test_at_most_three_are_sources_and_none_from_elsewhere_when_the_platform_cannot_say(runtime, ask, decide):
    for _ in range(4):
        await decide(ARCHIVE[2], replace(ANA, channel="C2"))
    assert await past_of(runtime, await ask(ARCHIVE[2])) == []
    make_all_public(runtime)
    assert len(await past_of(runtime, await ask(ARCHIVE[2]))) == 3


async def test_a_reopened_debate_gets_its_parents_outcome_and_the_others_as_they_stand(service, runtime, decide):
    first = await decide(ARCHIVE[2])
    second = await decide(ARCHIVE[2], hidden=True, close=False)
    await runtime.store.append(first, ev.Settled(by=ANA.person, sentence="Look again in May."))

    parent, older = await past_of(runtime, await service.controls.reopen(ANA, second, ""))
    assert "has not decided yet" in parent and "Votes on" not in parent
    assert "The team decided: No" in older and "Look again in May." in older


async def test_a_thread_follows_its_parent_channel(service, runtime, ask):
    await service.channels.change_settings(ANA, ChannelSettings(modes=["quick"], listening=False))
    await service.standing_facts.save(ANA, "We are four.")
    in_thread = replace(ANA, channel="T9", thread="T9", parent="C1")
    debate = await ask(ARCHIVE[0], in_thread)
    assert [ref.id for ref in (await past_decisions.recall(runtime, debate)).facts] == [
        (await service.standing_facts.here(ANA)).all[0].id
    ]
    settings = [await service.channels.settings_of(LOCAL, channel) for channel in (debate.opened.home, "C2")]
    assert [each.listening for each in settings] == [False, True]
    with pytest.raises(ModeNotAllowed):
        await service.debates.start(debate, "self-debate")


async def test_a_stopped_debate_does_not_start_again_in_a_mode_that_is_no_longer_allowed(service, runtime, ask):
    debate = await ask(ARCHIVE[0], mode="self-debate")
    await runtime.store.append(debate, ev.Failed(failures=[]))
    await service.channels.change_settings(ANA, ChannelSettings(modes=["quick"]))
    with pytest.raises(ModeNotAllowed):
        await service.controls.start_again(ANA, debate)


@pytest.mark.parametrize("settings", [{"default_mode": "cross-model"}, {"modes": ["cross-model"]}])
async def test_settings_that_no_debate_could_run_under_are_refused(service, settings):
    with pytest.raises(Refusal, match="two makers"):
        await service.channels.change_settings(ANA, ChannelSettings(**settings))


async def test_facts_added_at_once_are_all_kept_up_to_the_limit(service):
    adding = [service.standing_facts.save(ANA, f"Fact {number}.") for number in range(14)]
    refused = [each for each in await asyncio.gather(*adding, return_exceptions=True) if each]
    assert [each.key for each in refused] == ["refusal.many_facts"] * 2
    assert len((await service.standing_facts.here(ANA)).all) == 12


async def test_facts_and_settings_survive_an_export_and_a_released_export_has_the_defaults(service, runtime):
    actor = replace(ANA, workspace="slack:T1", channels=AllPublic())
    settings = ChannelSettings(default_mode="quick", modes=["quick"], others_pick=False, listening=False)
    await service.channels.change_settings(actor, settings)
    await service.standing_facts.save(actor, "We are four.")
    await service.standing_facts.save(actor, "예산은 월 500만 원입니다.", everywhere=True)
    facts = await service.standing_facts.here(actor)
    exported = "\n".join([line async for line in service.backup.export(print)])

    await runtime.redis.flushall()
    await service.backup.restore(read_export(FORMAT_1.export_text().split("\n")))
    assert await service.channels.settings(actor) == ChannelSettings()
    await service.backup.restore(read_export(exported.split("\n")))
    assert await service.channels.settings(actor) == settings
    assert await service.standing_facts.here(actor) == facts and len(facts.all) == 2


async def test_a_decision_that_is_deleted_while_it_is_being_recalled_leaves_no_trace(runtime, ask, decide):
    earlier = await decide("Hosted or Own secret runners for nightly builds?")
    later = await ask("Linux or Mac runners for nightly builds?", mode="quick")
    recalled = await past_decisions.recall(runtime, later)
    await erasure.delete(runtime, LOCAL, earlier.id)
    await runtime.store.append(later, recalled)
    assert await erasure.erase_if_outdated(runtime, later, recalled, read_at=0)
    assert "secret" not in str((await runtime.store.load(LOCAL, later.id)).events)


async def test_what_is_withdrawn_while_a_debate_is_being_reopened_is_not_carried_over(runtime, service, decide):
    first = await decide("Hosted or Own?")
    await runtime.store.append(first, ev.PersonSpoke(key="said", by=ANA.person, text="My secret."))
    as_read = Debate(first.opened, first.events[1:])
    await service.erasure.withdraw(ANA, first, "said")
    with suppress(Refusal):  # it may be told to try again
        await service.controls.reopen(ANA, as_read, "")
    (second, _) = (await service.debates.newest(ANA, "all")).debates
    assert second.opened.parent == first.id and "secret" not in str(second.events)
