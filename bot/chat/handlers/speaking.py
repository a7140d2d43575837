"""Telling a debate something, or asking it."""

from bot.chat.handlers.clicks import Click, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.posts import Reply
from engine.record import events as ev
from engine.record.state import Debate


@on_debate(Verb.CONTEXT)
async def add_context(click: Click, debate: Debate) -> Reply:
    steering = click.service.steering
    steering.require_open_to_context(debate)
    if click.values is None:
        return forms.context(click.say, debate)
    kind: ev.ContextKind = "constraint" if click.field("kind") == "constraint" else "fact"
    return click.told(await steering.add_context(click.actor, debate, click.field("text"), kind))


@on_debate(Verb.RESULT)
async def report_result(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.result(click.say, debate)
    confirmation = await click.service.steering.add_context(
        click.actor, debate, click.field("text"), "result", click.field("claim")
    )
    return click.told(confirmation)


@on_debate(Verb.ASK)
async def ask_follow_up(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.ASK)
    await click.service.steering.ask_follow_up(click.actor, debate, click.field("text"))
    return click.told("told.asked")
