import asyncio
import json
import re

import pytest

from engine.materials import search_engines
from engine.materials.fetch import Fetcher
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.options import Person
from engine.record.receipt import receipt
from engine.record.result import result
from engine.record.sources import Material, for_storage
from engine.record.speakers import Usage
from engine.speakers.endpoint import Endpoint, priced
from tests.chamber import until
from tests.engine.calls import briefing, judging, made, naming_options, researching, speaking

ANA = Person(id="ana")
STUDY = "In the trial, round trips fell by half."
SECRETS = {"file": "Nightingale", "chat": "Kestrel", "decision": "Osprey", "link": "Plover"}
QUIET_MODES = [name for name, mode in all_modes().items() if not mode.searches]


@pytest.fixture(autouse=True)
def online(chamber, models, web):
    chamber.stage.fetcher, chamber.stage.search = Fetcher([f"127.0.0.1:{web.port}"]), search_engines.searxng(web.url)
    models.found = [web.add("study", STUDY)]


def asking_for_queries(models):
    return models.rule(researching, calls=[("web_search", {"query": "rest adoption"})])


@pytest.mark.parametrize("mode", all_modes())
async def test_every_mode_searches_when_asked_and_carries_nothing_private(chamber, models, web, mode):
    secrets = [*SECRETS.values(), "Heron", "Zanzibar", "Lookup", "나이팅게일"]  # the last two stand in no source
    echo = " ".join(secrets)
    models.rule(briefing, fields={"decision": f"REST or {echo}?", "leaning": ["public"], "options": ["REST", echo]})
    models.rule(naming_options, fields={"options": [f"REST {echo}", f"GraphQL {echo}", echo]})
    models.rule(speaking, fields={"headline": f"REST {echo}", "points": [{"text": echo}]})
    models.rule(researching, calls=lambda call: [("web_search", {"query": call.prompt[-900:][:190]})])
    chamber.stage.search_tool = True
    debate = chamber.open(mode, search=True)
    debate.opened.materials, texts = for_storage(Material(text, origin, text) for origin, text in SECRETS.items())
    chamber.recall(debate, ["Zanzibar"])
    debate.apply(ev.PersonSpoke(by=ANA, text="Heron is our only customer."))
    chamber.texts |= texts
    await chamber.run(debate)

    assert debate.verdict and models.searches and STUDY in models.calls[-1].prompt
    assert models.asked("Nightingale") and models.asked("Zanzibar") and models.asked("Heron")
    leaving = json.dumps([call.body for call in [*models.offered("web_search"), *models.searches]], ensure_ascii=False)
    assert not re.search("|".join(secrets), leaving, re.IGNORECASE)


@pytest.mark.parametrize("private", ["file", "reply", "standing", None])
async def test_open_points_are_shown_whole_only_when_nothing_but_the_question_was_brought(chamber, models, private):
    models.rule(speaking, fields={"headline": "Caching favours REST."})
    debate = chamber.open("three-way", rounds=1, sources=["Ours."] if private == "file" else [])
    if private == "reply":
        debate.apply(ev.PersonSpoke(by=ANA, text="Ours."))
    if private == "standing":
        chamber.recall(debate, ["Ours."])
    await chamber.run(debate)
    shown = "… REST" if private else "Caching favours REST."
    assert f"<claim>\n{shown}\n</claim>" in models.offered("web_search")[-1].prompt


@pytest.mark.parametrize("mode", QUIET_MODES)
async def test_the_first_take_does_not_wait_for_a_search(chamber, models, mode):
    held = models.hold(researching)
    debate = chamber.open(mode, search=True)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: held.hits and debate.all(ev.FirstTake))
    held.gate.set()
    await running
    assert STUDY in made(models, judging)[0].prompt


async def test_the_asker_can_decline_a_search(chamber, web):
    for mode in ("quick", "three-way"):
        debate = chamber.open(mode, search=False)
        debate.opened.channel_searches = True
        assert (await chamber.run(debate)).verdict and web.queries == []


@pytest.mark.parametrize("model", ["anthropic:claude-test", "openai:gpt-test", "responses:gpt-test"])
async def test_a_providers_tool_gives_the_addresses_in_a_call_that_is_on_the_receipt(chamber, models, web, model):
    asking_for_queries(models)
    chamber.stage.search_tool = True
    debate = await chamber.hold("self-debate", models=[model], search=True)
    assert web.queries == [] and web.visits == ["study"] and "rest adoption" in models.searches[0].prompt
    assert any(citing.found for round_ in debate.rounds for claim in round_.claims for citing in claim.citations)
    paid = receipt(debate)
    assert paid.calls == len(models.calls) + 1 and "Web search" in [each.seat for each in paid.seats]
    assert sum(call.searches for step in debate.steps.values() for call in step.calls) == 1


@pytest.mark.parametrize(("api", "model"), [("anthropic", "claude-sonnet-5"), ("openai", "gpt-5.5")])
def test_a_search_has_its_fee(api, model):
    usages = (Usage(model=model, input_tokens=10, output_tokens=1, searches=count) for count in (0, 1))
    free, searched = (priced(Endpoint(name=api, api=api), None, usage).cost for usage in usages)
    assert searched - free == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("model", "tool", "why"),
    [
        ("anthropic:claude-test", "disabled", "not enabled"),
        ("anthropic:claude-test", "ignored", "ran no search"),
        ("openai:gpt-test", "absent", "404"),
    ],
)
async def test_a_refused_tool_is_said_once_and_the_engine_takes_over(chamber, models, web, caplog, model, tool, why):
    asking_for_queries(models)
    chamber.stage.search_tool, models.search_tool = True, tool
    debate = await chamber.hold("three-way", models=[model], rounds=1)
    (note,) = [note for note in result(debate).notes if "was refused" in note]
    assert why in note and web.queries == ["rest adoption"] * 2 and debate.sources[0].title == "study"
    assert "refused its search tool" in caplog.text and "rest adoption" not in caplog.text


async def test_a_tool_that_is_down_holds_no_debate_up_and_sends_no_query_elsewhere(chamber, models, web):
    chamber.stage.search_tool, chamber.stage.gate.comes_back, models.search_tool = True, True, "down"
    debate = await chamber.hold("self-debate", search=True)
    assert debate.verdict and "searches failed" in result(debate).notes[0] and web.queries == []


@pytest.mark.parametrize("mode", ["quick", "self-debate"])
async def test_a_mode_that_is_run_again_does_not_search_again(chamber, models, mode):
    chamber.stage.search_tool, held = True, models.hold(judging)
    debate = chamber.open(mode, search=True)
    running = asyncio.create_task(chamber.run(debate))
    await until(lambda: held.hits)
    debate.apply(ev.PersonSpoke(by=ANA, text="We have two engineers."))
    held.gate.set()
    await running
    assert all(text in made(models, judging)[-1].prompt for text in (STUDY, "two engineers"))
    assert debate.verdict and len(models.searches) == len(models.offered("web_search")) == 1


async def test_a_page_that_was_found_is_never_the_debate_to_judge(chamber):
    debate = await chamber.hold("formal", scope="evaluate", search=True)
    assert debate.failed.failures[0].kind == "nothing_to_judge"


async def test_the_question_is_not_searched_when_no_query_is_written(chamber, models, web):
    models.rule(researching, calls=[])
    debate = await chamber.hold("quick", search=True)
    assert debate.verdict and web.queries == [] and models.searches == []
    assert "material.no_queries" in [each.key for each in debate.verdict.caveats]
