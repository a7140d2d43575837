"""Turns a question from chat into a debate, or into what must come first: a consent request, the form, or help."""

import math
from contextlib import suppress

from bot.chat import subcommands
from bot.views import forms
from bot.views.actions import Action, Verb
from bot.views.drafts import consent_request
from bot.views.help import short_help
from bot.views.posts import Form, Post, Reply, plain
from bot.views.words import words_for
from engine.record.state import Debate
from engine.text.plain import fold
from jobs.service import Actor, Download, Proposal, Service, StorageError

HELP = ("help", "도움말")


async def command(service: Service, actor: Actor, proposal: Proposal, download: Download) -> Reply:
    """Answers `/debate`. A question that is just the name of a `/moot` subcommand runs that subcommand."""
    if fold(proposal.question) in subcommands.SUBCOMMANDS and not proposal.needs_consent:
        return await subcommands.answer(service, actor, proposal.question, "")
    return await begin(service, actor, proposal, download)


async def begin(service: Service, actor: Actor, proposal: Proposal, download: Download) -> Reply:
    """Opens the proposal's debate, unless it needs consent, asks for help, or has no question yet."""
    if proposal.needs_consent:
        return await ask_consent(service, actor, proposal, download)
    if fold(proposal.question) in HELP:
        return short_help(words_for(actor.person))
    if not proposal.question.strip() and not proposal.options.model_fields_set:
        return await question_form(service, actor, Action(Verb.NEW))
    new = service.debates.prepare(actor, proposal.question, proposal.options, informants=proposal.named)
    return await explain_wait(service, actor, await service.debates.open(actor, new))


async def explain_wait(service: Service, actor: Actor, debate: Debate) -> Post | None:
    """Tells the asker why nothing shows yet, if the debate is held up. They would otherwise ask again."""
    if unattended := await warn_of_no_worker(service, actor, debate):
        return unattended
    try:
        seconds = await service.debates.wait_for_card(debate)
    except StorageError:  # the debate is stored, and must not be called unsaved
        seconds = 0
    if seconds is None:
        return None
    say = words_for(actor.person)
    return plain(say("told.in_line", seconds=math.ceil(seconds)) if seconds > 1 else say("told.on_its_way"))


async def warn_of_no_worker(service: Service, actor: Actor, debate: Debate) -> Post | None:
    with suppress(StorageError):
        if await service.workers.missing_for(debate):
            return plain(words_for(actor.person)("told.no_worker"))
    return None


async def ask_consent(service: Service, actor: Actor, proposal: Proposal, download: Download) -> Post:
    return consent_request(words_for(actor.person), await service.drafts.save(actor, proposal, download))


async def question_form(service: Service, actor: Actor, action: Action, initial: str = "") -> Form:
    return forms.question(words_for(actor.person), await subcommands.offer_here(service, actor), action, initial)
