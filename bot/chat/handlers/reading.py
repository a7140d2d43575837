"""Reading, exporting and erasing the record."""

from dataclasses import replace
from functools import partial

from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views import exports
from bot.views.actions import Action, Verb
from bot.views.erasure import contributions_post, deleted_post, withdrawn_post
from bot.views.ledger import ledger
from bot.views.posts import Button, Post, Reply
from bot.views.thread import details
from engine.record.state import Debate

LEDGER_PAGE = 30


@on_debate(Verb.DETAILS)
async def show_details(click: Click, debate: Debate) -> Reply:
    return Post(details(await click.actor.alone.view_of(debate), click.action.subject))


@on_debate(Verb.EVIDENCE)
async def show_evidence(click: Click, debate: Debate) -> Reply:
    parts = ledger(await click.actor.alone.view_of(debate), click.say)
    start = int(click.action.subject or 0)
    end = start + LEDGER_PAGE
    buttons = []
    if end < len(parts):
        buttons.append(Button(click.say("button.more"), Action(Verb.EVIDENCE, debate.id, str(end))))
    return Post(parts[start:end], buttons)


@on_debate(Verb.EXPORT)
async def export(click: Click, debate: Debate) -> Reply:
    """On Slack the file goes into the thread, for everyone there."""
    readers = click.service.finder.readers_of(click.actor, debate)
    file = exports.export(await readers.view_of(debate), click.action.subject)
    return replace(file, on_posted=partial(click.service.withdrawing.note_post, debate.workspace, [debate.id]))


@on(Verb.DELETE)
async def delete(click: Click) -> Reply:
    return deleted_post(click.say, len(await click.service.deleting.delete(click.actor, click.action.target)))


@on_debate(Verb.WITHDRAW)
async def withdraw(click: Click, debate: Debate) -> Reply:
    """With no subject, it shows them what they have said."""
    if not click.action.subject:
        return contributions_post(click.say, debate, await click.service.withdrawing.said_by(click.actor, debate))
    return withdrawn_post(
        click.say, await click.service.withdrawing.withdraw(click.actor, debate, click.action.subject)
    )
