"""Searching the record, for someone whose message Moot could not route."""

from bot.chat import subcommands
from bot.chat.handlers.clicks import Click, on
from bot.views.actions import Verb
from bot.views.posts import Reply


@on(Verb.LOOK_UP)
async def search_the_record(click: Click) -> Reply:
    writer = click.actor.acting_in(click.action.subject)
    proposal = await click.service.drafts.recall(writer, click.action.target)
    return await subcommands.what_was_decided(click.service, writer, proposal.question)
