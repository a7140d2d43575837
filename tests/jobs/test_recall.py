"""Finding past decisions by their meaning, with the real embedding model, and by their comments."""

import asyncio
import signal
import threading
from dataclasses import replace

import pytest

from bot.chat.subcommands import what_was_decided
from bot.local.user import local_actor
from bot.mcp.decisions import DecisionLog
from engine.record import events as ev
from engine.record.options import Person
from engine.record.turns import Brief
from engine.speakers.local.embedder import Embedder, NoEmbedder
from engine.speakers.local.weights import _write
from jobs.service import LOCAL, Actor
from jobs.storage.export_file import read_export
from jobs.worker import erasure, past_decisions
from tests.jobs.test_memory import AllPublic, make_all_public
from tests.record import store_decision
from tests.released.restore import FORMAT_1
from tests.standins.loopback import until

ANA = Actor(LOCAL, Person(id="ana"), "C1", admin=True)
DATADOG = {
    "question": "hey all, Datadog renewal is up, stay or move to Grafana??",
    "title": "Renew Datadog, or move to Grafana?",
    "topics": ["monitoring", "observability vendor", "metrics and alerts"],
    "options": ["Datadog", "Grafana"],
    "choice": "Grafana",
    "reason": "The bill tripled.",
    "dissent": "Nobody here has run Prometheus.",
    "went": "It saves 4,000 a month.",
}
DOGS = {"question": "Dogs in the office?", "options": ["Allow", "Ban"], "choice": "Allow", "dissent": "I get asthma."}
LAPTOPS = {"question": "What to do with retired laptops?", "options": ["Sell", "Donate"], "choice": "Donate"}
real_model = pytest.mark.real_model


@pytest.fixture(scope="module")
async def embedder(tmp_path_factory):
    embedder = Embedder(tmp_path_factory.mktemp("models"))
    assert await embedder.start()
    yield embedder
    await embedder.close()


@pytest.fixture
async def decided(runtime):
    return [await store_decision(runtime.store, each) for each in (DATADOG, DOGS, LAPTOPS)]


@pytest.fixture
async def indexed(runtime, service, embedder, decided, monkeypatch):
    monkeypatch.setattr("jobs.storage.meanings.BUSY_SECONDS", 60)
    runtime.meanings.embedder = embedder
    await service.decisions.prepare_search(ANA, 60)
    yield decided
    runtime.meanings.embedder = None  # the next test needs it


async def found(service, words, actor=ANA):
    await service.decisions.prepare_search(actor, 60)
    return [each.id for each in (await service.decisions.search(actor, words)).debates]


async def test_an_answer_has_the_clean_title_the_reason_the_dissent_and_how_it_went(service, decided):
    for question in ("why did we leave datadog?", "what did we decide about monitoring?", "Prometheus", "4,000"):
        *_, line, reason, count, dissent, went = (await what_was_decided(service, ANA, question)).parts
        assert line.text.startswith("Renew Datadog, or move to Grafana? · Closed: Grafana")
        assert (reason.text, count.text) == ("bo: The bill tripled.", "Dissent (1):")
        assert dissent.text == "di (Datadog): Nobody here has run Prometheus."
        assert went.text.endswith("It saves 4,000 a month.")


async def test_mcp_is_told_when_a_match_is_only_the_nearest(service, runtime):
    await store_decision(runtime.store, LAPTOPS, channel=local_actor(LOCAL).channel)
    assert "warning" not in await DecisionLog(service).decision_search("retired laptops")
    assert "come nearest" in (await DecisionLog(service).decision_search("stolen laptops"))["warning"]


async def test_a_comment_is_found_only_once_it_is_public_and_never_by_its_anonymous_voter(service, runtime):
    debate = await store_decision(runtime.store, DOGS, close=False, hidden=True, anonymous=True)
    await runtime.store.append(
        debate, ev.VoteCast(ballot="decision", voter=Person(id="eve"), choice="1", reason="Fleas")
    )
    await runtime.store.append(debate, ev.VoteCast(ballot="decision", voter=Person(id="eve"), choice="0"))
    assert await found(service, "asthma") == [] and await runtime.redis.keys("*:word:asthm*") == []
    await runtime.store.append(debate, ev.VoteClosed())
    assert await found(service, "asthma") == [debate.id]
    assert await found(service, "fleas") == await found(service, "di") == []
    assert "di (" not in str(await what_was_decided(service, ANA, "asthma"))


async def test_what_a_reader_may_not_see_of_a_debate_does_not_find_it(service, runtime):
    debate = await runtime.store.create(ev.Opened(question="Hire now?", workspace=LOCAL, channel="C1"))
    model = await store_decision(runtime.store, LAPTOPS)
    brief = ev.Briefed(step="brief", brief=Brief(decision="Hire before the merger?"))
    for event in (model.plan, ev.Recalled(places=["C2"]), brief):
        await runtime.store.append(debate, event)
    assert await found(service, "merger", replace(ANA, channels=AllPublic())) == [debate.id]
    assert await found(service, "merger") == []


async def test_without_the_model_a_search_goes_by_words_and_says_so(service, runtime, decided, tmp_path):
    runtime.meanings.embedder = Embedder(tmp_path)
    runtime.meanings.embedder.path.write_text("damaged")
    assert await found(service, "dogs") == [decided[1].id]
    assert "by words alone" in str(await what_was_decided(service, ANA, "dogs"))


async def test_a_terminal_debate_does_not_start_the_model(runtime, decided, tmp_path):
    runtime.meanings.embedder = Embedder(tmp_path / "models")
    debate = await runtime.store.create(ev.Opened(question="More dogs in the office?", workspace=LOCAL, channel="C1"))
    assert [each.debate for each in (await past_decisions.recall(runtime, debate)).decisions] == [decided[1].id]
    assert not [task for task in asyncio.all_tasks() if "Meanings" in repr(task) or "Embedder" in repr(task)]


async def test_the_download_runs_where_moot_is_not_installed_and_says_why_it_failed(tmp_path, monkeypatch, caplog):
    (tmp_path / "engine").mkdir()
    (tmp_path / "engine" / "__init__.py").write_text("raise ImportError")  # as if there were none to be found
    for name, value in {"PYTHONPATH": tmp_path, "HF_HUB_CACHE": tmp_path, "HF_HUB_OFFLINE": 1}.items():
        monkeypatch.setenv(name, str(value))
    embedder = Embedder(tmp_path)
    assert not await embedder.start()
    await embedder.close()
    assert "could not be downloaded" in caplog.text


def test_those_who_want_a_model_together_convert_it_once_and_clear_what_a_killed_one_left(tmp_path):
    conversions = []
    together = threading.Barrier(2)

    def convert(files, partial):
        conversions.append(partial)
        partial.write_text("whole")

    def want():
        together.wait()
        _write(convert, {}, tmp_path / "model.gguf")

    (tmp_path / "model.part").write_text("half")
    other = threading.Thread(target=want)
    other.start()
    want()
    other.join()
    assert len(conversions) == 1 and (tmp_path / "model.gguf").read_text() == "whole"
    assert not list(tmp_path.glob("*.part"))


@real_model
async def test_an_idle_model_is_ended_and_only_a_search_or_a_new_decision_starts_it(
    service, runtime, indexed, embedder, monkeypatch
):
    async def rest():
        with monkeypatch.context() as patch:
            patch.setattr("engine.speakers.local.embedder.IDLE_SECONDS", 0)
            patch.setattr("jobs.storage.meanings.IDLE_SECONDS", 0)
            await runtime.meanings.closeness(LOCAL, "laptops", 0)
        await until(lambda: embedder._process.returncode is not None and not runtime.meanings._vectors)

    await rest()
    await runtime.meanings.index_the_missing(LOCAL)
    assert runtime.meanings._catching_up[LOCAL].done()

    monkeypatch.setattr(past_decisions, "WAIT_SECONDS", 60)
    make_all_public(runtime)
    dogs = await store_decision(runtime.store, DOGS, workspace="slack:T1")
    opened = ev.Opened(question="Sollen wir Hunde im Büro erlauben?", workspace="slack:T1", channel="C1")
    recalled = await past_decisions.recall(runtime, await runtime.store.create(opened))
    assert [each.debate for each in recalled.decisions] == [dogs.id]


@real_model
async def test_a_search_waits_for_a_model_that_loads_slowly(service, indexed, embedder, monkeypatch):
    async def load_slowly():
        await asyncio.sleep(past_decisions.WAIT_SECONDS + 0.2)
        embedder._is_loaded = True

    monkeypatch.setattr(embedder, "_is_loaded", False)
    monkeypatch.setattr(embedder, "_start", load_slowly)
    assert [each.id for each in (await service.decisions.search(ANA, "Hunde im Büro")).debates] == [indexed[1].id]


@real_model
async def test_a_model_that_hangs_is_ended_and_can_be_started_again(embedder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("engine.speakers.local.embedder.IDLE_SECONDS", 0.1)
        await embedder.embed("dogs")
    embedder._process.send_signal(signal.SIGSTOP)
    with pytest.raises(NoEmbedder):
        await embedder.embed("dogs")
    assert await embedder.start() and await embedder.embed("dogs")


@real_model
async def test_the_converted_model_gives_the_cosine_that_its_makers_publish(embedder):
    question = await embedder.embed("Wer hat das Lied Achy Breaky Heart geschrieben?")
    abandoned = asyncio.create_task(embedder.embed("🙂 " * 1_000))
    await asyncio.sleep(0)
    abandoned.cancel()
    answer = await embedder.embed(
        "Achy Breaky Heart is a country song written by Don Von Tress. Originally titled Don't Tell My Heart and "
        "performed by The Marcy Brothers in 1991."
    )
    assert sum(a * b for a, b in zip(question, answer, strict=True)) == pytest.approx(0.9577, abs=0.005)


@real_model
async def test_a_question_in_other_words_or_another_language_finds_its_decision(service, indexed):
    datadog, dogs, laptops = indexed
    for question, wanted in {
        "Warum sind wir von Datadog weg?": datadog,
        "Was haben wir zum Thema Monitoring entschieden?": datadog,
        "can I bring my puppy to work?": dogs,
        "오래된 노트북은 어떻게 처리하나요?": laptops,
    }.items():
        assert (await found(service, question))[0] == wanted.id, question
    assert await found(service, "who won the chess tournament?") == []
    assert await found(service, "can I bring my puppy to work?", replace(ANA, channel="C2")) == []


@real_model
async def test_a_new_debate_is_given_a_decision_in_other_words_and_can_search_for_more(runtime, indexed):
    opened = ev.Opened(question="Sollen wir Hunde im Büro erlauben?", workspace=LOCAL, channel="C1")
    debate = await runtime.store.create(opened)
    assert [each.debate for each in (await past_decisions.recall(runtime, debate)).decisions] == [indexed[1].id]
    assert (await past_decisions.search(runtime, debate, "old computers"))[0].id == indexed[2].id


@real_model
async def test_erasing_takes_a_comment_or_a_decision_out_of_the_index(service, runtime, indexed, traces):
    laptops = indexed[2]
    question = "Which school teacher wanted computers for her pupils?"
    before = await runtime.redis.hgetall("moot:local:vectors")
    said = ev.PersonSpoke(key="said", by=ANA.person, text="A teacher asked for them for her class.")
    await runtime.store.append(laptops, said)
    assert await found(service, question) == [laptops.id]
    assert await runtime.redis.hgetall("moot:local:vectors") != before

    await service.erasure.withdraw(ANA, laptops, "said")
    assert await runtime.redis.hlen("moot:local:vectors") == 2 and await runtime.redis.keys("*:word:teach*") == []
    assert await found(service, "old computers") == [laptops.id]
    assert await runtime.redis.hgetall("moot:local:vectors") == before

    await erasure.delete(runtime, LOCAL, laptops.id)
    assert await traces(laptops) == [] and await runtime.redis.hlen("moot:local:vectors") == 2
    assert laptops.id not in [each.debate for each in await runtime.meanings.closeness(LOCAL, "laptops", 0)]


@real_model
async def test_a_decision_that_is_deleted_while_it_is_being_indexed_leaves_no_vector(
    service, runtime, indexed, embedder, monkeypatch, traces
):
    doomed = await store_decision(runtime.store, LAPTOPS)
    embed = embedder.embed

    async def embed_and_delete(text):
        await runtime.delete(LOCAL, doomed.id)
        return await embed(text)

    monkeypatch.setattr(embedder, "embed", embed_and_delete)
    await service.decisions.prepare_search(ANA, 60)
    assert await traces(doomed) == [] and await runtime.redis.hlen("moot:local:vectors") == 3


@real_model
@pytest.mark.parametrize("is_imported", [False, True])
async def test_what_a_release_stored_or_exported_is_found_by_meaning(service, runtime, indexed, is_imported):
    await runtime.redis.flushall()
    if is_imported:
        await service.backup.restore(read_export(FORMAT_1.export_text().split("\n")))
    else:
        await FORMAT_1.restore_redis(runtime.redis)
    stored = FORMAT_1.debates["slack-decided"]
    reader = Actor(stored["workspace"], ANA.person, channels=AllPublic())
    await service.decisions.prepare_search(reader, 60)
    near = await runtime.meanings.closeness(reader.workspace, stored["json"]["question"], 0.85)
    assert stored["id"] in [each.debate for each in near]


@real_model
async def test_the_topics_of_a_mention_say_what_its_own_words_mean(service, indexed):
    datadog, dogs, _ = indexed
    for topics, meant in ((["pets in the office", "dog policy"], dogs), (["observability", "dashboards"], datadog)):
        found = await service.decisions.find_with_verdict(ANA, "the noisy ones?", topics=topics)
        assert found.debates[0].id == meant.id
