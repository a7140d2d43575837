import json

import pytest

from bot.chat.router import OPEN_TO_OUTSIDERS
from bot.views.actions import Action, Verb
from tests.deployment import ADMINS
from tests.standins.chat import Request
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
WEIGHING = "Should we use Postgres or Mongo for events?"
REFUSED = "Only members of the organisation"


def test_outsiders_may_vote_read_mute_and_answer_what_they_are_asked_and_nothing_else():
    allowed = "vote ballot yes_if withdraw follow mute unmute details evidence export answer pick skip prompt"
    if_asked = "PRIVATE WHICH CHANGE FILES SHARE SIGN DROP DONT_KNOW PASS_ON"
    assert set(OPEN_TO_OUTSIDERS) == {*allowed.split(), *(Verb[name] for name in if_asked.split())}


async def shared_team(deploy, slack, models, config=""):
    await (await deploy(slack, models, config=config)).serve()
    team = await slack.new_team()
    team.shared = True
    return team


@pytest.mark.parametrize(("grid", "profiles"), [("E0", "answer"), (None, "answer"), ("E0", "are refused")])
async def test_another_organisation_is_refused_on_every_way_in(deploy, slack, models, grid, profiles):
    slack.grid = grid
    if profiles == "are refused":
        slack.refuse("users.info", "missing_scope")
    team = await shared_team(deploy, slack, models, ADMINS)
    card = await team.ask("ana", QUESTION)

    assert QUESTION in (await (await team.debate("outsider", QUESTION, mode="quick")).told(REFUSED)).text
    await (await team.moot("outsider", "usage")).told(REFUSED)
    for needs_no_admission in ("delete", "withdraw"):
        await (await team.moot("outsider", needs_no_admission, "any")).told(REFUSED)
    message, mention = await team.say("outsider", f"{team.at('moot')} {QUESTION} --mode quick")
    await mention.told(REFUSED)
    unheard, _ = await team.say("outsider", "Our price is final.", under=card)
    _, asked = await team.say("outsider", f"{team.at('moot')} Our price is final.", under=card)
    await asked.told(REFUSED)
    await team.tell("bo", card, "We are three.")
    await team.shows(card, "Context added so far: 1")
    assert not unheard.reactions
    await (await team.debate_this("outsider", message)).told(REFUSED)
    await (await team.click("outsider", card, "Quick answer")).told(REFUSED)
    for verb in set(Verb) - set(OPEN_TO_OUTSIDERS):
        button = {"type": "button", "action_id": f"moot:{Action(verb, 'any').encode()}"}
        await (await team.press("outsider", card, button)).told(REFUSED)

    opening = await team.debate("ana", "")
    form = await until(lambda: opening.form) | {
        "private_metadata": json.dumps({"channel": team.channel, "action": "new"})
    }
    await (await team.submit(Request("outsider", team.channel, form=form), question=QUESTION)).told(REFUSED)

    await (await team.moot("admin", "suggest", "on")).told("quietly offer")
    _, unoffered = await team.say("outsider", WEIGHING)
    _, offered = await team.say("bo", WEIGHING)
    offer = await offered.told("sounds like a decision")
    assert unoffered.replies == []
    await (await team.click("outsider", offer, "Debate it")).told(REFUSED)
    assert team.cards() == [card] and models.calls == [] and len(mention.replies) == 1


async def test_an_outsider_reads_and_votes_and_a_sibling_workspace_does_everything(deploy, slack, models):
    team = await shared_team(deploy, slack, models)
    await team.let_in("outsider", team.channel)
    await team.say("sibling", f"{team.at('moot')} {QUESTION}")
    (card,) = await until(team.cards)
    await team.click("sibling", card, "Quick answer")
    ballot = await team.sees(card, "What do we decide?")
    await (await team.click("outsider", await team.sees(card, "Verdict"), "Details")).told("calls")
    await (await team.click("outsider", ballot, "REST")).told("Your vote")
    await team.shows(ballot, "advice, not counted: REST 1")
    await (await team.fill("outsider", ballot, "Yes, if", condition="We cap spend.")).told("We cap spend.")
    await (await team.fill("outsider", ballot, "Vote with a comment", reason="It is simple.")).told("It is simple.")

    await (await team.click("sibling", ballot, "REST")).told("Your vote")
    await team.close_vote("sibling", ballot)
    (told,) = await until(lambda: team.direct("outsider"))
    muted = await (await team.click("outsider", told, "")).told()
    unmuted = await (await team.click("outsider", muted, "")).told()
    assert REFUSED not in muted.text + unmuted.text


async def test_a_setting_lets_outsiders_in_on_the_teams_own_budget(deploy, slack, models):
    slack.grid = None
    team = await shared_team(deploy, slack, models, "[policy]\nallow_outsiders = true\n")
    await team.sees(await team.ask("outsider", QUESTION, mode="quick"), "Verdict")
    await (await team.moot("ana", "usage")).told("debates 1 ·")


async def test_when_only_another_organisation_has_voted_the_deadline_brings_no_decision(deploy, slack, models):
    team = await shared_team(deploy, slack, models)
    card = await team.ask("ana", QUESTION, mode="quick", vote="20s")
    ballot = await team.sees(card, "What do we decide?")
    await (await team.click("outsider", ballot, "REST")).told("you advise")
    closed = await team.sees(card, "Advice from guests and other organisations")
    assert "Outcome: REST" not in closed.text + card.text and "ana" in closed.text
