"""The buttons that take a turn in a debate, or reword, cancel, retry, reopen or follow it."""

from bot.chat import debates
from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.direct import muted_post
from bot.views.posts import Post, Reply
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import link, part


@on_debate(Verb.FOLLOW)
async def follow(click: Click, debate: Debate) -> Reply:
    await click.service.controls.follow(click.actor, debate)
    if await click.service.controls.is_muted(click.actor):
        return muted_post(click.say, click.actor.workspace)
    return click.told("told.following")


@on_debate(Verb.CANCEL)
async def cancel(click: Click, debate: Debate) -> None:
    await click.service.controls.cancel(click.actor, debate)


@on_debate(Verb.HISTORY)
async def allow_history(click: Click, debate: Debate) -> None:
    await click.service.controls.allow_history(click.actor, debate)


@on_debate(Verb.HASTEN)
async def hasten(click: Click, debate: Debate) -> None:
    await click.service.controls.hasten(click.actor, debate)


@on_debate(Verb.WRAP_UP)
async def wrap_up(click: Click, debate: Debate) -> Reply:
    await click.service.controls.wrap_up(click.actor, debate)
    return click.told("told.wrapping_up")


@on_debate(Verb.GO_ON)
async def go_on(click: Click, debate: Debate) -> None:
    await click.service.controls.go_on(click.actor, debate)


@on_debate(Verb.RETRY)
async def retry(click: Click, debate: Debate) -> None:
    index = click.action.subject
    chair = debate.plan.lineup.models[int(index)].name if index else ""
    await click.service.controls.retry(debate, chair)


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
    await click.service.controls.answer(click.actor, debate, click.action.subject, [])


@on_debate(Verb.PROMPT)
async def show_prompt(click: Click, debate: Debate) -> Reply:
    return Post([part("code", _question(click, await click.actor.alone.view_of(debate)).paste)])


def _question(click: Click, debate: Debate) -> ev.PersonAsked:
    return click.service.controls.question_for(click.actor, debate, click.action.subject)


async def _give_answer(click: Click, debate: Debate, given: list[str]) -> None:
    """Answers the question that the click names. `given` is a text, or the positions of options."""
    asked = _question(click, debate)
    values = given if asked.form == "text" else [asked.options[int(index)] for index in given]
    await click.service.controls.answer(click.actor, debate, asked.key, values)


@on_debate(Verb.AGAIN)
async def start_again(click: Click, debate: Debate) -> Reply:
    child = await click.service.controls.start_again(click.actor, debate)
    if unattended := await debates.warn_of_no_worker(click.service, click.actor, child):
        return unattended
    return click.told("told.again", debate=link(child.id, await click.service.debates.link(child)))


@on_debate(Verb.REOPEN)
async def reopen(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.REOPEN)
    child = await click.service.controls.reopen(click.actor, debate, click.field("text"), ask=click.people("ask"))
    return await _reopened(click, child)


@on_debate(Verb.REOPEN_ON)
async def reopen_on_premise(click: Click, debate: Debate) -> Reply:
    child = await click.service.controls.reopen_on_premise(click.actor, debate, click.action.subject)
    if child.phase == "open":
        return await _reopened(click, child)
    if unattended := await debates.warn_of_no_worker(click.service, click.actor, child):
        return unattended
    return click.told("told.again", debate=link(child.id, await click.service.debates.link(child)))


@on_debate(Verb.DEEPEN)
async def deepen(click: Click, debate: Debate) -> Reply:
    return await _reopened(click, await click.service.controls.deepen(click.actor, debate))


@on_debate(Verb.ARGUE)
async def argue_out(click: Click, debate: Debate) -> Reply:
    child = await click.service.controls.argue_out(click.actor, debate)
    if unattended := await debates.warn_of_no_worker(click.service, click.actor, child):
        return unattended
    return click.told("told.arguing", debate=link(child.id, await click.service.debates.link(child)))


async def _reopened(click: Click, child: Debate) -> Post:
    return click.told("told.reopened", debate=link(child.id, await click.service.debates.link(child)))


@on_debate(Verb.REWORD)
async def reword(click: Click, debate: Debate) -> Reply:
    click.service.controls.require_may_reword(click.actor, debate)
    if click.values is None:
        return forms.rewording(click.say, debate)
    await click.service.controls.reword(click.actor, debate, click.field("question"), click.field("options"))
    return None


@on(Verb.MUTE)
async def mute(click: Click) -> Reply:
    await click.service.controls.set_direct_messages(click.actor, click.action.subject, wanted=False)
    return muted_post(click.say, click.action.subject)


@on(Verb.UNMUTE)
async def unmute(click: Click) -> Reply:
    await click.service.controls.set_direct_messages(click.actor, click.action.subject, wanted=True)
    return click.told("told.unmuted")
