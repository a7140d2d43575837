"""The buttons under `/moot context`, `/moot settings` and the help."""

from bot.chat.handlers.clicks import Click, on
from bot.chat.subcommands import SUBCOMMANDS, offer_here
from bot.views.actions import Verb
from bot.views.channels import settings_form, settings_post, submitted_settings
from bot.views.help import full_help
from bot.views.posts import Reply
from bot.views.standing_facts import ERASE, REMOVE, WORKSPACE, fact_form, facts_post


@on(Verb.FACT)
async def change_fact(click: Click) -> Reply:
    """With no target, it adds one."""
    standing, fact_id = click.service.standing, click.action.target
    if click.values is None:
        return fact_form(click.say, *await standing.look_up(click.actor, fact_id)) if fact_id else fact_form(click.say)
    if click.field("place") in (REMOVE, ERASE):
        await standing.remove(click.actor, fact_id, erase=click.field("place") == ERASE)
    else:
        everywhere = click.field("place") == WORKSPACE
        await standing.keep(click.actor, click.field("text"), everywhere=everywhere, in_place_of=fact_id)
    return facts_post(click.say, await standing.here(click.actor))


@on(Verb.SETTINGS)
async def change_settings(click: Click) -> Reply:
    administering = click.service.administering
    administering.require_may_change(click.actor)
    if click.values is None:
        return settings_form(click.say, await administering.here(click.actor))
    await administering.change(click.actor, submitted_settings(click.values))
    return settings_post(click.say, await administering.here(click.actor))


@on(Verb.HELP)
async def show_all_options(click: Click) -> Reply:
    return full_help(click.say, await offer_here(click.service, click.actor), SUBCOMMANDS)
