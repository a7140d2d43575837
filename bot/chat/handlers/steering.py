"""Steering a debate that runs, and taking a turn in it."""

from bot.chat.handlers.clicks import Click, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.direct import muted_post
from bot.views.posts import Post, Reply
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import part


@on_debate(Verb.FOLLOW)
async def follow(click: Click, debate: Debate) -> Reply:
    await click.service.steering.follow(click.actor, debate)
    if await click.service.direct_messages.are_off(click.actor):
        return muted_post(click.say, click.actor.workspace)
    return click.told("told.following")


@on_debate(Verb.CANCEL)
async def cancel(click: Click, debate: Debate) -> None:
    await click.service.steering.cancel(click.actor, debate)


@on_debate(Verb.HASTEN)
async def hasten(click: Click, debate: Debate) -> None:
    await click.service.steering.hasten(click.actor, debate)


@on_debate(Verb.WRAP_UP)
async def wrap_up(click: Click, debate: Debate) -> Reply:
    await click.service.steering.wrap_up(click.actor, debate)
    return click.told("told.wrapping_up")


@on_debate(Verb.GO_ON)
async def go_on(click: Click, debate: Debate) -> None:
    await click.service.steering.go_on(click.actor, debate)


@on_debate(Verb.RETRY)
async def retry(click: Click, debate: Debate) -> None:
    index = click.action.subject
    chair = debate.plan.lineup.models[int(index)].name if index else ""
    await click.service.steering.retry(debate, chair)


@on_debate(Verb.ANSWER)
async def answer(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.answer(click.say, debate, _question(click, debate))
    await _give_answer(click, debate, click.values.get("answer") or [""])
    return None


@on_debate(Verb.PICK)
async def pick(click: Click, debate: Debate) -> None:
    await _give_answer(click, debate, [click.action.choice])


@on_debate(Verb.SKIP)
async def skip(click: Click, debate: Debate) -> None:
    await click.service.steering.answer(click.actor, debate, click.action.subject, [])


@on_debate(Verb.PROMPT)
async def show_prompt(click: Click, debate: Debate) -> Reply:
    return Post([part("code", _question(click, await click.actor.alone.view_of(debate)).paste)])


def _question(click: Click, debate: Debate) -> ev.PersonAsked:
    return click.service.steering.question_for(click.actor, debate, click.action.subject)


async def _give_answer(click: Click, debate: Debate, given: list[str]) -> None:
    """`given` is a text, or the positions of options."""
    asked = _question(click, debate)
    values = given if asked.form == "text" else [asked.options[int(index)] for index in given]
    await click.service.steering.answer(click.actor, debate, asked.key, values)
