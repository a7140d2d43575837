"""From a question in chat to a debate, or to what must come first: consent, the form, or help."""

from bot.chat import subcommands
from bot.views import forms
from bot.views.actions import Action, Verb
from bot.views.consent import consent_request
from bot.views.posts import Form, Post, Reply
from bot.views.words import words_for
from engine.text.plain import fold
from jobs.service import Actor, Proposal, Service


async def begin(service: Service, actor: Actor, proposal: Proposal) -> Reply:
    if proposal.needs_consent:
        return await ask_consent(service, actor, proposal)
    if fold(proposal.question) in ("help", "도움말"):
        return subcommands.help_post(service, actor)
    if not proposal.question.strip() and not proposal.options.model_fields_set:
        return question_form(service, actor, Action(Verb.NEW))
    await service.starting.open(actor, service.starting.prepare(actor, proposal.question, proposal.options))
    return None


async def ask_consent(service: Service, actor: Actor, proposal: Proposal) -> Post:
    return consent_request(words_for(actor.person), await service.drafts.keep(actor, proposal))


def question_form(service: Service, actor: Actor, action: Action, initial: str = "") -> Form:
    return forms.question(words_for(actor.person), service.speakers.offer_in(actor.workspace), action, initial)
