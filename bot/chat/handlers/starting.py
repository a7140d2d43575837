"""Opening a debate, starting it, and opening it again."""

from dataclasses import replace

from bot.chat import asking
from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.card import allowed_instead
from bot.views.posts import Post, Reply
from engine.record.state import Debate
from engine.text.parts import link
from jobs.service import Actor, ModeNotAllowed, Proposal


@on(Verb.NEW)
async def new_debate(click: Click) -> Reply:
    if click.values is None:
        return await asking.question_form(click.service, click.actor, click.action)
    proposal = Proposal(question=click.field("question"))
    proposal.options.mode = click.field("mode") or None
    await click.readers(click.actor).add_linked(proposal)
    return await asking.begin(click.service, click.actor, proposal, click.download)


@on(Verb.EDIT)
async def edit_draft(click: Click) -> Reply:
    if click.values is None:
        proposal = await click.service.drafts.recall(_drafter(click), click.action.target)
        return await asking.question_form(click.service, _drafter(click), click.action, proposal.question)
    return await _confirm(click, click.field("question"), click.field("mode"))


@on(Verb.CONFIRM)
async def confirm_draft(click: Click) -> Reply:
    return await _confirm(click)


async def _confirm(click: Click, question: str | None = None, mode: str = "") -> Reply:
    actor = _drafter(click)
    draft = click.action.target
    proposal = await click.service.drafts.recall(actor, draft)
    if question is not None:
        proposal.question = question
    if click.readers(actor).permalink.search(proposal.question):
        proposal.options.mode = mode or proposal.options.mode
        return await _ask_consent_again(click, proposal.as_drafted(actor), proposal)
    debate = await click.service.drafts.confirm(actor, draft, click.download, question=question, mode=mode)
    if waiting := await asking.word_of_a_wait(click.service, actor, debate):
        return waiting
    return None if actor.workspace == click.actor.workspace else click.told("told.started")


async def _ask_consent_again(click: Click, actor: Actor, proposal: Proposal) -> Post:
    """For a draft whose question links to messages, which its asker has not agreed to send yet."""
    await click.readers(actor).add_linked(proposal)
    post = await asking.ask_consent(click.service, actor, proposal, click.download)
    buttons = [replace(each, action=replace(each.action, subject=click.action.subject)) for each in post.buttons]
    return replace(post, buttons=buttons)  # they name the workspace if the draft's did


def _drafter(click: Click) -> Actor:
    return click.actor.acting_in(click.action.subject)


@on_debate(Verb.MODE)
async def choose_mode(click: Click, debate: Debate) -> Reply:
    try:
        await click.service.starting.choose_mode(click.actor, debate, click.action.subject)
    except ModeNotAllowed as refusal:
        return allowed_instead(click.say, debate, refusal)
    return await asking.word_of_no_worker(click.service, click.actor, debate)


@on_debate(Verb.AGAIN)
async def start_again(click: Click, debate: Debate) -> Reply:
    child = await click.service.starting.again(click.actor, debate)
    if unattended := await asking.word_of_no_worker(click.service, click.actor, child):
        return unattended
    return click.told("told.again", debate=link(child.id, await click.service.finder.link(child)))


@on_debate(Verb.REOPEN)
async def reopen(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.REOPEN)
    return await _reopened(click, await click.service.starting.reopen(click.actor, debate, click.field("text")))


@on_debate(Verb.DEEPEN)
async def deepen(click: Click, debate: Debate) -> Reply:
    return await _reopened(click, await click.service.starting.deepen(click.actor, debate))


async def _reopened(click: Click, child: Debate) -> Post:
    return click.told("told.reopened", debate=link(child.id, await click.service.finder.link(child)))
