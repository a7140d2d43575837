"""The buttons that choose a debate's mode, show its details and evidence, or export it."""

import asyncio
from dataclasses import replace
from functools import partial

from bot.chat import debates
from bot.chat.handlers.clicks import Click, on_debate
from bot.views import exports
from bot.views.actions import Action, Verb
from bot.views.card import allowed_instead
from bot.views.ledger import ledger
from bot.views.posts import Button, Post, Reply
from bot.views.thread import details
from engine.record.state import Debate
from jobs.service import ModeNotAllowed

LEDGER_PAGE = 30


@on_debate(Verb.DETAILS)
async def show_details(click: Click, debate: Debate) -> Reply:
    return details(await click.actor.alone.view_of(debate), click.action.subject)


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
    """Exports the debate as its whole channel may see it, since on Slack the file goes into the thread."""
    readers = click.service.debates.readers_of(click.actor, debate)
    file = await asyncio.to_thread(exports.export, await readers.view_of(debate), click.action.subject)
    return replace(file, on_posted=partial(click.service.erasure.note_post, [debate]))


@on_debate(Verb.MODE)
async def choose_mode(click: Click, debate: Debate) -> Reply:
    try:
        await click.service.debates.choose_mode(click.actor, debate, click.action.subject)
    except ModeNotAllowed as refusal:
        return allowed_instead(click.say, debate, refusal)
    return await debates.warn_of_no_worker(click.service, click.actor, debate)
