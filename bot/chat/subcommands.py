"""`/moot`: everything that is not starting a debate."""

from collections.abc import Awaitable, Callable

from bot.views import lists
from bot.views.posts import Post, plain
from bot.views.words import words_for
from engine.text.plain import fold
from engine.text.words import Refusal
from jobs.service import Actor, Service

ChannelName = Callable[[str], Awaitable[str]]
SUBCOMMANDS = {"list": "", "search": "words", "usage": "month", "delete": "id", "suggest": "switch", "help": ""}
"""Each with the name of its argument."""


async def answer(service: Service, actor: Actor, name: str, argument: str, channel_name: ChannelName) -> Post:
    say = words_for(actor.person)
    match fold(name):
        case "list":
            return await agenda(service, actor)
        case "search":
            return lists.search_results(say, await service.finder.search(actor, argument))
        case "usage":
            usage = await service.workspaces.usage(actor, argument)
            names = {channel: await channel_name(channel) for channel in usage.by_channel}
            return lists.usage_report(say, usage, names)
        case "delete":
            return lists.confirm_deletion(say, await service.deleting.look_up(actor, argument))
        case "suggest":
            wanted = await service.workspaces.switch_suggestions(actor, argument)
            return plain(say("told.suggest_on") if wanted else say("told.suggest_off"))
        case "help" | "":
            return help_post(service, actor)
    raise Refusal("refusal.subcommand", name=name[:40], names=", ".join(SUBCOMMANDS))


async def agenda(service: Service, actor: Actor) -> Post:
    awaiting_vote = await service.finder.awaiting_vote(actor)
    running = await service.finder.newest(actor, "running")
    return lists.agenda(words_for(actor.person), awaiting_vote, running)


def help_post(service: Service, actor: Actor) -> Post:
    return lists.help_post(words_for(actor.person), service.speakers.offer_in(actor.workspace), SUBCOMMANDS)
