"""A connector's sessions, its tools' schemas, and its place in a debate's replay."""

import asyncio
import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import jsonschema
import psutil
import pytest

from engine.materials.connectors import connector as limits
from engine.materials.connectors.connector import Connector
from engine.materials.connectors.schemas import name_for, simplified
from engine.materials.connectors.server import Server, Unreachable
from engine.record import events as ev
from engine.record.standing_facts import EVERYWHERE
from engine.record.state import Debate
from engine.record.tool_results import ToolResult
from jobs.audience import Channels, Everyone, Unanswered
from jobs.worker.connectors import Connectors
from tests.engine.calls import first_answer, may_call_first
from tests.standins import connector as stand_in
from tests.standins.connector import PAGE, OverHttp
from tests.standins.loopback import until

TOOLS = ["search", "misbehave", "pages/read.v2", "edit", "append", "purge", "browse"]


@pytest.fixture
def site():
    with OverHttp() as server:
        yield server


@pytest.fixture
async def wiki(site):
    server = Server(url=site.url, headers={"Authorization": f"Bearer {site.token}"})
    yield (connector := Connector("wiki", server, TOOLS, ["terminal", "C1"], seconds=120))
    await connector.close()


@pytest.fixture
async def program():
    server = Server(command=[sys.executable, stand_in.__file__])
    yield (connector := Connector("wiki", server, TOOLS, seconds=120))
    await connector.close()


@pytest.fixture(params=["program", "wiki"])
def either(request, program, wiki):
    return {"program": program, "wiki": wiki}[request.param]


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def access(wiki, debate, channels=None):
    readers = Everyone(channels or Channels(), debate.opened.channel, debate.opened.room)
    return Connectors(SimpleNamespace(connectors=[wiki], readers_of=lambda _: readers), debate)


async def opened_with(chamber, wiki, mode="cross-model", **settings):
    debate = chamber.open(mode, **settings)
    connectors = access(wiki, debate)
    debate.apply(await connectors.offer())
    chamber.stage.call_connector = connectors.call
    return debate


@pytest.mark.parametrize("how", ["die", "long_line", "short_lines", "notifications"])
async def test_a_server_that_dies_or_floods_costs_that_call_alone(either, how):
    with pytest.raises(Unreachable, match=r"program ended|MCP error" if how == "die" else "more than 4 MiB"):
        await either.call("misbehave", {"how": how})
    assert (await either.call("search", {})).text == PAGE


async def test_a_call_that_hangs_holds_no_other_and_is_given_up(either):
    hanging = asyncio.create_task(either.call("misbehave", {"how": "hang"}))
    assert (await either.call("search", {})).text == PAGE and not hanging.done()
    either.seconds = 0.3
    with pytest.raises(Unreachable, match=r"no answer in 0\.3 seconds"):
        await either.call("misbehave", {"how": "hang"})
    either.seconds = 120
    assert (await either.call("search", {})).text == PAGE
    await either.close()
    with pytest.raises(Unreachable):
        await hanging


async def test_calls_that_hang_in_every_place_make_no_other_fail(wiki, site, monkeypatch):
    monkeypatch.setattr(limits, "SLOW", 0.002)
    hanging = [asyncio.create_task(wiki.call("misbehave", {"how": "hang"})) for _ in range(limits.PLACES)]
    await until(lambda: len(site.calls) == limits.PLACES)
    assert (await wiki.call("search", {})).text == PAGE and not any(each.done() for each in hanging)
    site.released.set()
    await asyncio.gather(*hanging)


async def test_a_listing_that_hangs_is_not_awaited_once_another_has_ended(wiki, site, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 0.01)
    site.lists.clear()
    for wiki.seconds in (0.1, 120):
        with pytest.raises(Unreachable, match=r"no answer in 0\.1 seconds"):
            await wiki.listing()
    site.lists.set()
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 120)
    listing = await wiki.listing()
    monkeypatch.setattr(limits, "PATIENCE_SECONDS", 0.01)
    site.lists.clear()
    assert "search" in listing.usable and await wiki.listing() is listing


async def test_a_server_is_used_again_replaced_if_it_died_and_ended_with_its_children(program):
    server, child = (await program.call("misbehave", {"how": "linger"})).text.split()
    assert (await program.call("misbehave", {"how": "linger"})).text.split()[0] == server
    psutil.Process(int(server)).kill()
    others = (await program.call("misbehave", {"how": "linger"})).text.split()
    await program.close()
    await until(lambda: all(map(has_ended, [server, child, *others])))


async def test_a_compressed_answer_is_not_unpacked(wiki, site):
    site.compresses = True
    with pytest.raises(Unreachable, match="compressed"):
        await wiki.listing()


async def test_only_listed_tools_that_read_are_called_as_they_are_declared_now(wiki, site):
    listing = await wiki.listing()
    assert list(listing.refused) == ["edit", "append", "purge", "browse"]
    site.tools[0]["annotations"] = {"readOnlyHint": False}
    wiki.tools = [name for name in TOOLS if name != "misbehave"]
    for name in ("search", "misbehave", "edit", "append", "purge", "browse"):
        assert "is refused" in (await wiki.call(name, {})).text
    assert site.calls == []
    wiki.trust_open_world = True
    assert (await wiki.call("browse", {})).text == PAGE


async def test_the_channel_and_its_readers_are_checked_at_each_call(wiki, site):
    class Platform(Channels):
        answer = True

        async def has_only_members(self, channel):
            if self.answer is None:
                raise Unanswered
            return self.answer

    def debate_in(channel):
        return Debate(ev.Opened(question="Why?", workspace="slack:T1", channel=channel))

    connectors = access(wiki, debate_in("C1"), platform := Platform())
    offered = await connectors.offer()
    assert offered.places == [EVERYWHERE]  # a tool's description is the server's text too
    search = offered.connector_tools[0]
    assert (await connectors.call(search, {})).result == PAGE
    assert "not listed" in (await access(wiki, debate_in("C2"), platform).call(search, {})).remark
    for platform.answer in (False, None):
        assert "not everyone" in (await connectors.call(search, {})).remark
    assert len(site.calls) == 1


async def test_a_debate_resumes_after_the_server_has_changed_and_gone(chamber, models, wiki, site):
    debate = await opened_with(chamber, wiki)
    models.use_tools(lambda call: first_answer(call) and may_call_first(call), [("wiki__search", {})], 2)
    await chamber.run(debate)
    calls = len(models.calls)
    site.tools.clear()
    wiki.server = replace(wiki.server, fault="it is down")
    again = Debate(debate.opened, [each for each in debate.events[1:] if not isinstance(each, ev.Ruled)])
    assert (await chamber.run(again)).verdict == debate.verdict
    assert len(models.calls) == calls and len(site.calls) == 2


async def test_a_long_result_is_read_in_parts_with_its_addresses_whole(chamber, models, wiki):
    address = "https://wiki.example.com/pages/41?tab=costs#total"
    debate = await opened_with(chamber, wiki)

    async def long_page(tool, arguments):
        assert arguments == {"words": "a"}
        return ToolResult(query="", result=f"{address} " * 5_000)

    chamber.stage.call_connector = long_page
    models.use_tools(may_call_first, [("wiki__search", {"words": "a", "result_part": part}) for part in (1, 2, 999)])
    await chamber.run(debate)
    first, second, beyond = sorted((ran.result for ran in debate.all(ev.ToolRan)), key=lambda each: each.query)
    assert set(first.result.split()) == set(second.result.split()) == {address}
    assert "part 2 of" in second.remark and "a number from 1 to" in beyond.remark and not beyond.citable


AWKWARD = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "$defs": {"Filter": {"properties": {"not": {"$ref": "#/$defs/Filter"}, "tags": {"type": "array"}}}},
    "allOf": [{"properties": {"words": {"type": "string", "format": "uri"}}, "required": ["words", "gone"]}],
    "properties": {
        "filter": {"anyOf": [{"$ref": "#/$defs/Filter"}, {"type": "null"}], "default": None},
        "limit": {"type": ["integer", "null"], "enum": [10, 50]},
        "order": {"oneOf": [{"const": "new"}, {"type": "number"}]},
        "$top": {"type": "integer"},
        "remote": {"$ref": "other.json"},
    },
}


def test_a_schema_is_left_with_what_every_api_takes():
    schema = simplified(AWKWARD, str)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["required"] == ["words"]
    assert schema["properties"] == {
        "words": {"type": "string", "description": '{"format": "uri"}'},
        "filter": {
            "type": "object",
            "properties": {"not": {"type": "object"}, "tags": {"type": "array", "items": {}}},
            "required": [],
        },
        "limit": {"type": "integer", "description": '{"enum": [10, 50]}'},
        "order": {"anyOf": [{"type": "string", "enum": ["new"]}, {"type": "number"}]},
        "remote": {},
    }


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"a": {"$ref": "#/$defs/Gone"}}},
        {"properties": ["a"]},
        {"properties": {"a b": {}}, "required": ["a b"]},
        {"properties": {f"a{n}": {} for n in range(1_000)}},
    ],
)
def test_a_schema_that_no_model_could_be_given_is_refused(schema):
    with pytest.raises(ValueError, match="argument"):
        simplified(schema, str)


def test_names_are_valid_and_unique():
    names = [name_for("web", tool) for tool in ("search", "a.b", "a/b", "a_b", "검색", "x" * 99, "x" * 100)]
    assert len({*names, "web_search"}) == 8 and all(name.isidentifier() and name.isascii() for name in names)
    assert max(map(len, names)) == 64


@pytest.mark.parametrize("model", ["anthropic:claude-test", "openai:gpt-test", "responses:gpt-6.2", "openai:gemma3"])
async def test_each_kind_of_speaker_can_call_a_connector(chamber, models, wiki, site, model):
    if model == "openai:gemma3":  # which can only ask in JSON
        models.server = "ollama"
    site.tools[2]["inputSchema"] = {"type": "object", **AWKWARD}
    models.use_tools(may_call_first, [(name_for("wiki", "pages/read.v2"), {"words": "a"})])
    debate = await chamber.run(await opened_with(chamber, wiki, "quick", models=[model]))
    assert debate.verdict and site.calls == [("pages/read.v2", {"words": "a"})]
    assert "$ref" not in json.dumps([call.body for call in models.calls])
