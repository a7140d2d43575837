"""The question form, and the buttons that edit or confirm a draft."""

from dataclasses import replace

from bot.chat import debates
from bot.chat.handlers.clicks import Click, on
from bot.views.actions import Verb
from bot.views.posts import Post, Reply
from jobs.service import Actor, Proposal


@on(Verb.NEW)
async def new_debate(click: Click) -> Reply:
    if click.values is None:
        return await debates.question_form(click.service, click.actor, click.action)
    proposal = Proposal(question=click.field("question"))
    proposal.options.mode = click.field("mode") or None
    proposal.options.ask = click.people("ask")
    await click.readers(click.actor).add_linked(proposal)
    return await debates.begin(click.service, click.actor, proposal, click.download)


@on(Verb.EDIT)
async def edit_draft(click: Click) -> Reply:
    if click.values is None:
        proposal = await click.service.drafts.find(_drafter(click), click.action.target)
        return await debates.question_form(click.service, _drafter(click), click.action, proposal.question)
    return await _confirm(click, click.field("question"), click.field("mode"))


@on(Verb.CONFIRM)
async def confirm_draft(click: Click) -> Reply:
    return await _confirm(click)


async def _confirm(click: Click, question: str | None = None, mode: str = "") -> Reply:
    actor = _drafter(click)
    draft = click.action.target
    proposal = await click.service.drafts.find(actor, draft)
    if question is not None:
        proposal.reword(question)
    proposal.options.ask += click.people("ask")
    if click.readers(actor).permalink.search(proposal.question):
        proposal.options.mode = mode or proposal.options.mode
        return await _ask_consent_again(click, proposal.as_drafted(actor), proposal)
    debate = await click.service.drafts.confirm(
        actor, draft, click.download, question=question, mode=mode, ask=click.people("ask")
    )
    if waiting := await debates.explain_wait(click.service, actor, debate):
        return waiting
    return None if actor.workspace == click.actor.workspace else click.told("told.started")


async def _ask_consent_again(click: Click, actor: Actor, proposal: Proposal) -> Post:
    """Asks for consent to send the messages that an edited question links to."""
    await click.readers(actor).add_linked(proposal)
    post = await debates.ask_consent(click.service, actor, proposal, click.download)
    buttons = [replace(each, action=replace(each.action, subject=click.action.subject)) for each in post.buttons]
    return replace(post, buttons=buttons)  # they name the workspace if the draft's did


def _drafter(click: Click) -> Actor:
    """The actor in the draft's workspace, which a button in a direct message names."""
    return click.actor.acting_in(click.action.subject)
