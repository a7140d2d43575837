"""Answers `/moot`, which does everything but start a debate."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bot.views import lists
from bot.views.channels import settings_post
from bot.views.erasure import confirm_deletion, contributions_post
from bot.views.help import short_help
from bot.views.posts import Post, plain
from bot.views.standing_facts import facts_post
from bot.views.usage import usage_report
from bot.views.words import words_for
from engine.text.plain import fold
from engine.text.words import Refusal
from jobs.service import Actor, Found, Offer, Service

SUBCOMMANDS = {
    "list": "",
    "search": "words",
    "context": "fact",
    "settings": "",
    "usage": "month",
    "delete": "id",
    "withdraw": "id",
    "suggest": "switch",
    "help": "",
}
"""Each with the name of its argument."""
OPTIONAL_ARGUMENTS = ("fact", "month")
_NO_FACT = re.compile(r"(?:list|show|help|add|edit|remove|delete|clear|목록|수정|삭제)?(?: \d+| all)?")


async def answer(service: Service, actor: Actor, name: str, argument: str) -> Post:
    say = words_for(actor.person)
    match fold(name):
        case "list":
            return await agenda(service, actor)
        case "search":
            return lists.search_results(say, await service.decisions.search(actor, argument))
        case "context":
            if not _NO_FACT.fullmatch(fold(argument)):  # a guess at a command gets the buttons for it
                await service.standing_facts.save(actor, argument)
            return facts_post(say, await service.standing_facts.here(actor))
        case "settings":
            return settings_post(say, await service.channels.settings(actor))
        case "usage":
            usage = await service.usage.report(actor, argument)
            names = await asyncio.gather(*map(actor.channels.name, usage.by_channel))
            return usage_report(say, usage, dict(zip(usage.by_channel, names, strict=True)))
        case "delete":
            if not argument.strip():
                raise Refusal("refusal.no_id")
            doomed = await service.erasure.find_deletable(actor, argument)
            return confirm_deletion(say, doomed, await service.erasure.count_drawing_on(actor, doomed.id))
        case "withdraw":
            if not argument.strip():
                raise Refusal("refusal.no_id")
            debate = await service.debates.find(actor, argument)
            return contributions_post(say, debate, await service.erasure.said_by(actor, debate))
        case "suggest":
            wanted = await service.channels.switch_suggestions(actor, argument)
            return plain(say("told.suggest_on") if wanted else say("told.suggest_off"))
        case "help" | "":
            return short_help(say)
    raise Refusal("refusal.subcommand", name=name[:40], names=", ".join(SUBCOMMANDS))


async def agenda(service: Service, actor: Actor) -> Post:
    """Lists the votes that wait for the actor, the running debates and the newest decisions."""
    found = await asyncio.gather(
        service.debates.awaiting_vote(actor), service.debates.newest(actor, "running"), service.decisions.newest(actor)
    )
    return lists.agenda(words_for(actor.person), *found)


async def what_was_decided(service: Service, actor: Actor, question: str, topics: Sequence[str] = ()) -> Post:
    """Answers a plain question from the record, for the actor alone to see."""
    return from_the_record(service, actor, await service.decisions.find_with_verdict(actor, question, topics=topics))


def from_the_record(service: Service, actor: Actor, found: Found) -> Post:
    """Lists found decisions in a post that is taken down if one of them is erased."""
    note = partial(service.erasure.note_post, found.debates)
    return replace(lists.decisions(words_for(actor.person), found), on_posted=note)


async def offer_here(service: Service, actor: Actor) -> Offer:
    """The speakers and modes that a debate in the actor's channel could use."""
    settings = await service.channels.settings(actor)
    return replace(service.speakers.offer_in(actor.workspace), allowed=settings.modes, search_wanted=settings.search)
