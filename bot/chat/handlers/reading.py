"""Reading, exporting and deleting the record."""

from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views import exports
from bot.views.actions import Action, Verb
from bot.views.ledger import ledger
from bot.views.posts import Button, Post, Reply
from bot.views.story import details
from engine.record.state import Debate

LEDGER_PAGE = 30


@on_debate(Verb.DETAILS)
async def show_details(click: Click, debate: Debate) -> Reply:
    return Post(details(debate, click.action.subject))


@on_debate(Verb.EVIDENCE)
async def show_evidence(click: Click, debate: Debate) -> Reply:
    parts = ledger(debate, click.say)
    start = int(click.action.subject or 0)
    end = start + LEDGER_PAGE
    buttons = []
    if end < len(parts):
        buttons.append(Button(click.say("button.more"), Action(Verb.EVIDENCE, debate.id, str(end))))
    return Post(parts[start:end], buttons)


@on_debate(Verb.EXPORT)
async def export(click: Click, debate: Debate) -> Reply:
    return exports.export(debate, click.action.subject)


@on(Verb.DELETE)
async def delete(click: Click) -> Reply:
    await click.service.deleting.delete(click.actor, click.action.target)
    return click.told("told.deleted")
