import re
from dataclasses import replace

import pytest

from bot.chat.rehearsal.samples import OFFER
from bot.views.card import card as picker
from bot.views.words import Wording
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.options import Options
from engine.record.state import Debate
from tests.standins.chat import word_count
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
PRICED = """
[models."openai:gpt-test"]
price = { input = 2, output = 14 }
"""


def estimates(card):
    return dict(re.findall(r"^• (.*?): .* ~(.*)$", card.text, re.MULTILINE))


async def test_three_modes_are_buttons_with_their_usual_minutes_and_the_rest_are_under_more(team):
    card = await team.ask("ana", QUESTION)
    modes = ["Full debate", "Stress test", "Quick answer"]
    assert team.outside_the_menu(card) == [*modes, "Use chat history", "Add context"]
    assert estimates(card) == {"Full debate": "1 min", "Stress test": "4 min", "Quick answer": "1 min"}
    assert {Wording()(f"mode_title.{name}") for name in all_modes()} <= set(card.buttons)

    await team.click("bo", card, "Three views")
    await team.shows(card, "Asked by ana · Three views")
    await team.sees(card, "What do we decide?")


async def test_the_three_follow_what_came_with_the_question(team):
    card = await team.ask("ana", QUESTION)
    await team.fill("ana", card, "Edit the question", question="Which API?", options="REST\ngRPC\nGraphQL")
    await team.shows(card, "Three views: for open questions, web search.")

    _, request = await team.say("ana", f"{team.at('moot')} Alder or Birch?", {"quote.txt": b"Alder wants 70 euros."})
    await team.click("ana", await request.told("this goes to"), "Send and debate")
    (card,) = await until(lambda: team.cards()[1:])
    assert list(estimates(card)) == ["Full debate", "Fact check", "Quick answer"]


@pytest.mark.parametrize("search", [None, True])
@pytest.mark.parametrize("links", [[], ["https://example.com"]])
@pytest.mark.parametrize("history", [None, True])
def test_the_picker_is_under_50_words_with_prices_and_every_notice(search, links, history):
    options = Options(search=search, history=history)
    opened = ev.Opened(question="Which?", listening="replies", links=links, options=options, has_history=True)
    offer = replace(OFFER, dollars=0.02, searching=True, search_wanted=bool(search))
    _, *shown = (each.text for each in picker(Debate(opened), lambda _: offer).parts)
    assert word_count(" ".join(shown)) < 50 and "go to the models" in shown[-1]
    assert ("Searches the web." in shown) == bool(search)


async def test_with_one_priced_model_dollars_show_and_what_cannot_run_is_in_the_menu(deploy, platform, models):
    await (await deploy(platform, models, config=PRICED, MOOT_MODELS="openai:gpt-test")).serve()
    team = await platform.new_team()
    card = await team.ask("ana", QUESTION)
    assert team.outside_the_menu(card)[:3] == ["One-model debate", "Three views", "Quick answer"]
    assert ("Use chat history" in card.buttons) == (platform.name == "slack")  # this Discord app lacks the intent
    assert estimates(card) == {  # two cents a call
        "One-model debate": "1 min, $0.12",
        "Three views": "5 min, $0.68",
        "Quick answer": "1 min, $0.14",
    }

    await (await team.click("ana", card, "Full debate")).told("needs models from two makers")
    await team.click("ana", card, "Quick answer")
    details = await team.details("ana", await team.sees(card, "Verdict"))
    assert re.search(r"7 calls .* \$0\.\d{3}", details.text)
