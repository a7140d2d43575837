"""What is said to the bot outside a debate's thread: by a mention, or in a direct message."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.chat import asking, subcommands
from bot.chat.command import parse
from bot.chat.intent import Intent, intent_of
from bot.views import lists
from bot.views.consent import when_unsure
from bot.views.help import short_help
from bot.views.posts import Post, Reply
from bot.views.words import words_for
from engine.text.plain import fold
from jobs.service import Actor, Download, People, Proposal, Service


@dataclass(frozen=True)
class Remark:
    text: str  # without the mention
    people: People
    has_files: bool  # or a forward, a table or the like
    direct: bool
    gather: Callable[[], Awaitable[Proposal]]  # its files and its thread, in case it is to be debated
    answer_aloud: Callable[[Post], Awaitable[None]]


async def answer(service: Service, actor: Actor, remark: Remark, download: Download) -> Reply:
    question, options = parse(remark.text, remark.people)
    intent = Intent.DEBATE if options.model_fields_set or not question else intent_of(question)
    if intent in (Intent.THANKS, Intent.GREETING, Intent.HELP) and remark.has_files:
        intent = Intent.UNSURE
    if intent is Intent.THANKS:
        return None
    service.workspaces.require_insider(actor)
    if intent in (Intent.GREETING, Intent.HELP):
        return short_help(words_for(actor.person))
    if intent is Intent.LOOK_UP:
        return await _look_up(service, actor, remark, question)
    if intent is Intent.UNSURE and fold(question) in subcommands.SUBCOMMANDS:
        return await subcommands.answer(service, actor, question, "")

    proposal = await remark.gather()
    if not remark.text:
        question = proposal.question  # a forwarded one
    if not question and not proposal.attachments:
        question = _question_in(proposal)
    proposal = proposal.model_copy(update={"question": question, "options": options})
    if intent is Intent.UNSURE:
        return when_unsure(
            words_for(actor.person), await service.drafts.keep(actor, proposal, download), actor.workspace
        )
    return await asking.begin(service, actor, proposal, download)


def _question_in(proposal: Proposal) -> str:
    """For a bare mention. With only material to go by, the asker is left to write one."""
    if proposal.messages:
        return proposal.messages[0].text
    return "" if proposal.needs_consent else "help"


async def _look_up(service: Service, actor: Actor, remark: Remark, question: str) -> Reply:
    """Aloud if there is something that the whole channel may see. Otherwise the asker gets what they may see."""
    if not remark.direct:
        found = await service.decisions.look_up(actor, question, aloud=True)
        if found.listed:
            await remark.answer_aloud(lists.decisions(words_for(actor.person), found))
            return None
    return await subcommands.what_was_decided(service, actor, question)
