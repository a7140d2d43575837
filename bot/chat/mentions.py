"""Answers what is said to Moot outside a debate's thread: a mention, or a direct message."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.chat import debates, subcommands
from bot.chat.command import parse
from bot.views.drafts import when_unsure, without_a_question
from bot.views.help import short_help
from bot.views.posts import Post, Reply
from bot.views.words import words_for
from engine import clock
from engine.intent import Routed
from engine.text.plain import fold
from jobs.service import Actor, Download, People, Proposal, Said, Service


@dataclass(frozen=True)
class Mention:
    text: str  # without the mention
    people: People
    has_files: bool  # or a forward, a table or the like
    direct: bool
    gather: Callable[[], Awaitable[Proposal]]  # its files and its thread, in case it is to be debated
    answer_aloud: Callable[[Post], Awaitable[None]]


async def answer(service: Service, actor: Actor, mention: Mention, download: Download) -> Reply:
    """Does what a mention asks for. Commands are taken literally, and a model routes everything else."""
    service.access.require_insider(actor)
    say = words_for(actor.person)
    words, options = parse(mention.text, mention.people)
    if options.model_fields_set or not words:
        routed = Routed(route="debate")
    elif fold(words) in subcommands.SUBCOMMANDS and not mention.has_files:
        return await subcommands.answer(service, actor, words, "")
    else:
        routed = await _route(service, actor, mention, words)

    route = routed.route
    if route == "thanks":
        return None
    if route == "help":
        return short_help(say)
    if route == "record":
        return await _answer_from_the_record(service, actor, mention, words, routed.topics)

    proposal = await mention.gather()
    proposal.options = options
    if mention.text:  # otherwise it may have a forwarded question
        proposal.question = words
    if route == "unsure":
        return when_unsure(say, await service.drafts.save(actor, proposal, download), actor.workspace)
    if words and options.model_fields_set and proposal.messages:  # the words may only point at the conversation
        route = (await service.mentions.route(actor, words)).route
    if route == "thread" or (proposal.messages and not proposal.question):
        return await _settle(service, actor, proposal, download)
    if not proposal.question and not proposal.needs_consent:
        return short_help(say)
    return await debates.begin(service, actor, proposal, download)


async def _route(service: Service, actor: Actor, mention: Mention, words: str) -> Routed:
    routed = Routed(route="help") if fold(words) in debates.HELP else await service.mentions.route(actor, words)
    if routed.route in ("thanks", "help") and mention.has_files:  # the model saw none of them, and cannot dismiss them
        return Routed(route="unsure")
    return routed


async def _settle(service: Service, actor: Actor, proposal: Proposal, download: Download) -> Post:
    """Offers to settle the conversation. Words such as "settle this" join it, since they may hold a fact too."""
    say = words_for(actor.person)
    if not proposal.messages:
        return without_a_question(say, await service.drafts.save(actor, proposal, download), actor.workspace)
    if proposal.question:
        request = Said(name=str(actor.person), text=proposal.question, by=actor.person.id, at=clock.now())
        proposal.messages.append(request)
    proposal.settle(actor.person, "always")
    return await debates.ask_consent(service, actor, proposal, download)


async def _answer_from_the_record(
    service: Service, actor: Actor, mention: Mention, question: str, topics: list[str]
) -> Reply:
    """Answers from past decisions: in the channel if all its readers may see a match, and otherwise privately.

    A doubtful match must not hide a better one that only the asker may see, so they get that one too.
    """
    if not mention.direct:
        found = await service.decisions.find_with_verdict(actor, question, audience=actor.everyone, topics=topics)
        if found.listed:
            await mention.answer_aloud(subcommands.from_the_record(service, actor, found))
            if not found.in_part:
                return None
            own = await service.decisions.find_with_verdict(actor, question, topics=topics)
            is_better = own.listed and own.debates[0].id not in {each.id for each in found.debates}
            return subcommands.from_the_record(service, actor, own) if is_better else None
    return await subcommands.what_was_decided(service, actor, question, topics)
