"""The answer links to the messages and pages that it rests on."""

import pytest

from bot.views.exports.html import html_report
from bot.views.exports.madr import madr
from bot.views.verdict import answer_parts, link_parts
from bot.views.words import words_for
from engine.record.tool_results import ToolResult
from engine.record.verdict import Link, Verdict
from engine.steps.links import WantedLink, links_found
from engine.tools import all_tools, past_decisions
from engine.tools.tool import Tool
from tests.engine.calls import briefing, may_call_first

PAGE = "https://wiki.example.com/ci/postmortem"


@pytest.fixture
def wiki(models, monkeypatch):
    async def run(floor, arguments):
        return ToolResult(query=arguments.words, result=f"Runners cost $4,000 a month. See {PAGE}.")

    tool = Tool("wiki", "Searches the wiki.", past_decisions.Search, run, reaches_web=False, citable=True)
    monkeypatch.setitem(all_tools(), "wiki", tool)
    models.use_tools(may_call_first, [("wiki", {"words": "runners"})])


@pytest.mark.parametrize("mode", ["cross-model", "quick", "formal"])
async def test_the_answer_links_to_what_a_tool_found_and_to_nothing_invented(chamber, models, wiki, mode):
    wanted = [{"title": "Invented", "url": "https://wiki.example.com/ci/budget"}, {"title": "Postmortem", "url": PAGE}]
    models.rule(lambda call: call.asks_for("rests_on"), fields={"rests_on": wanted})
    debate = await chamber.hold(mode, rounds=1)
    (line,) = [each for each in answer_parts(debate, debate.verdict) if each.text.startswith("Rests on")]
    assert line.text == "Rests on: Postmortem (wiki.example.com)"
    assert [span.ref for span in line.spans if span.style == "link"] == [PAGE]
    assert f'href="{PAGE}"' in html_report(debate) and PAGE in madr(debate)


@pytest.mark.parametrize(
    ("url", "result"),
    [
        (PAGE, ToolResult(query=f"print('{PAGE}')", result=PAGE, computed=True)),
        ("https://wiki.example.co", ToolResult(query="", result=PAGE)),
        ("https://wiki.example.com/ci", ToolResult(query="", result=PAGE)),
        (f"{PAGE}?salary=90000", ToolResult(query="", result=PAGE)),
        (PAGE, ToolResult(query="", result=f"{PAGE}%202025 {PAGE}+draft")),
        (PAGE, ToolResult(query="", result=f"{PAGE}?id=1 {PAGE}?id=2")),
        (f"{PAGE}?space=CI", ToolResult(query="", result=f"{PAGE}?space=CI&id=2")),
        (PAGE, ToolResult(query=f'{{"words": "{PAGE}"}}', result=f"Nothing matches {PAGE}")),
        ("javascript:alert(1)", ToolResult(query="", result="javascript:alert(1)")),
    ],
)
def test_an_address_that_no_record_holds_whole_is_not_linked(url, result):
    assert links_found([WantedLink(title="A page", url=url)], [result]) == []


def test_an_address_inside_a_servers_json_is_linked_once():
    result = ToolResult(query="", result=rf'{{"text": "URL: {PAGE}\nRunners"}}')
    assert [each.url for each in links_found([WantedLink(title="A page", url=PAGE)] * 2, [result])] == [PAGE]


@pytest.mark.parametrize("url", [PAGE, f"{PAGE}?space=CI&id=2"])
def test_a_link_keeps_the_query_that_names_its_page(url):
    result = ToolResult(query="", result=rf'{{"url": "{PAGE}?space=CI\u0026id=2"}}')
    assert [each.url for each in links_found([WantedLink(title="A", url=url)], [result])] == [f"{PAGE}?space=CI&id=2"]


@pytest.mark.parametrize("url", ["https://wiki.example.com@other.example/a", "https://other.example?.wiki.example.com"])
async def test_a_link_shows_the_host_that_it_leads_to(chamber, url):
    (line,) = link_parts(
        words_for(chamber.open("quick")), Verdict(choice="A", decision="A", links=[Link(title="A page", url=url)])
    )
    assert line.text == "Rests on: A page (other.example)"


async def test_nothing_is_assumed_before_the_records_have_been_searched(chamber, models):
    models.rule(briefing, fields={"assumptions": ["No policy rules it out."]})
    assert (await chamber.hold("quick")).brief.assumptions == ["No policy rules it out."]
    chamber.stage.history = object()
    assert (await chamber.hold("quick")).brief.assumptions == []
