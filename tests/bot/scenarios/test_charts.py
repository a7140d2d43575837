"""A verdict's chart is a picture inside the verdict's own message."""

import base64
import re

import pytest

from tests.bot.scenarios.steps import QUESTION, decide, delete, exported
from tests.engine.calls import may_call_first
from tests.privacy.parrot import parrot
from tests.standins import discord_permissions as may
from tests.standins.discord_rest import Problem
from tests.standins.loopback import until

ROWS = 'for month in range(1, 5):\n    print(f"Month: {month} | REST: {month * 900} | GraphQL: 2000")'
DESCRIPTION = "REST costs more from month 3."
CAPTION = f"Cost in $: {DESCRIPTION}"


@pytest.fixture(autouse=True)
def charting(team, ai):
    def chart(call):
        source = "".join(re.findall(r'<source id="(L\w+)"', call.prompt)[-1:])
        columns = {"x": "Month", "y": ["REST", "GraphQL"]}
        return {"chart": [{"source": source, "title": "Cost in $", "description": DESCRIPTION, **columns}]}

    ai.use_tools(may_call_first, [("python", {"code": ROWS})])
    ai.rule(lambda call: call.asks_for("chart"), fields=chart)
    team.platform.files.clear()


@pytest.fixture
def refusals(world):
    yield
    world.slack.refusals.clear()
    world.slack.early_uses = 1
    world.discord.before_call.clear()


async def verdict_of(team, card=None):
    card = card or await team.ask("ana", QUESTION)
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "What do we decide?")
    (verdict,) = [each for each in team.thread(card) if each.text.startswith("Verdict")]
    return card, verdict


async def test_the_picture_is_posted_once_outlasts_an_edit_and_goes_with_the_debate(team, ai):
    team.platform.fail_once("lose the answer", lambda message: message.pictures)
    card, verdict = await verdict_of(team)
    ((alt, png),) = verdict.pictures
    assert alt == DESCRIPTION and png.startswith(b"\x89PNG") and CAPTION not in verdict.text
    assert not team.platform.faults and all(each.author == "bot" for each in team.thread(card))
    (file,) = team.platform.files
    if team.platform.name == "slack":
        assert not team.platform.files[file].channel

    ai.rule(lambda call: call.asks_for("remark"), fields={"answer": "Take the other one."})
    parrot(ai)
    await (await team.fill("bo", card, "Add context", text="A partner left.")).told("Added")
    await team.shows(verdict, "revised further down")
    assert verdict.pictures == [(alt, png)] and list(team.platform.files) == [file]

    await delete(team, card)
    await until(lambda: verdict not in team.thread(card))
    if team.platform.name == "slack":
        await until(lambda: not team.platform.files)


async def test_the_exports_show_it_until_the_verdict_is_erased(team):
    card = await team.ask("ana", QUESTION)
    reply = await team.tell("bo", card, "We pay 900 a month.")
    _, verdict = await verdict_of(team, card)
    ((_, png),) = verdict.pictures
    (file,) = team.platform.files
    outcome = await decide(team, card, "GraphQL", ["cy"])
    report = await exported(team, outcome, "Report")
    assert f'<img src="data:image/png;base64,{base64.b64encode(png).decode()}" alt="{DESCRIPTION}">' in report
    assert DESCRIPTION in await exported(team, outcome, "Decision record")

    await team.take_back(reply)
    await until(lambda: not verdict.pictures)
    assert DESCRIPTION not in verdict.text and "<img" not in await exported(team, outcome, "Report")
    if team.platform.name == "slack":
        await until(lambda: file not in team.platform.files)
    else:
        assert not verdict.raw["files"]


async def test_without_the_permission_the_verdict_has_the_description(team, refusals):
    if team.platform.name == "slack":
        team.platform.refuse("files.getUploadURLExternal", "missing_scope")
    else:
        await team.overwrite(deny=may.ATTACH)
    _, verdict = await verdict_of(team)
    assert CAPTION in verdict.text and not verdict.pictures and not team.platform.files


async def test_a_picture_that_is_never_taken_does_not_cost_the_verdict(team, refusals):
    def refuse_files(call):
        if call.files:
            raise Problem(413, 40005)

    if team.platform.name == "slack":
        team.platform.early_uses = 1_000
    else:
        team.platform.before_call.append(refuse_files)
    _, verdict = await verdict_of(team)
    assert CAPTION in verdict.text and not verdict.pictures and not team.platform.files
