import re

QUESTION = "REST or GraphQL for our public API?"
PRICED = """
[models."openai:gpt-test"]
price = { input = 2, output = 14 }
"""


def estimates(card):
    return dict(re.findall(r"^• .*?\(([\w-]+)\).* About (.*)\.$", card.text, re.MULTILINE))


async def test_everyday_modes_are_buttons_with_their_minutes_and_the_rest_are_in_the_menu(team):
    card = await team.ask("ana", QUESTION)
    assert team.outside_the_menu(card) == [
        "Full debate (cross-model)",
        "One-model debate (self-debate)",
        "Stress test (agent-teams)",
        "Quick answer (quick)",
        "Add context",
    ]
    assert "Full debate (cross-model), recommended: " in card.text
    assert estimates(card) == {"cross-model": "2 min", "self-debate": "2 min", "agent-teams": "4 min", "quick": "1 min"}

    await team.click("bo", card, "Three views (three-way)")
    await team.shows(card, "Asked by ana · three-way")
    await team.sees(card, "What do we decide?")


async def test_with_one_priced_model_dollars_show_and_what_cannot_run_is_in_the_menu(deploy, platform, models):
    await (await deploy(platform, models, config=PRICED, MOOT_MODELS="openai:gpt-test")).serve()
    team = await platform.new_team()
    card = await team.ask("ana", QUESTION)
    assert team.outside_the_menu(card) == [
        "One-model debate (self-debate)",
        "Quick answer (quick)",
        "Add context",
        "Cancel",
    ]
    assert "One-model debate (self-debate), recommended: " in card.text
    assert estimates(card) == {"self-debate": "2 min, $0.26", "quick": "1 min, $0.14"}  # two cents a call

    await (await team.click("ana", card, "Full debate")).told("needs models from two makers")
    await team.click("ana", card, "Quick answer")
    assert re.search(r"7 calls · \$0\.\d{3}$", (await team.sees(card, "Verdict")).text)
