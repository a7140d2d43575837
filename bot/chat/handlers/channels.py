"""The buttons under `/moot settings` and the help."""

from bot.chat.handlers.clicks import Click, on
from bot.chat.subcommands import SUBCOMMANDS, offer_here
from bot.views.actions import Verb
from bot.views.channels import settings_form, settings_post, submitted_settings
from bot.views.help import full_help
from bot.views.posts import Reply


@on(Verb.SETTINGS)
async def change_settings(click: Click) -> Reply:
    channels = click.service.channels
    channels.require_may_change(click.actor)
    if click.values is None:
        return settings_form(click.say, await channels.settings(click.actor))
    await channels.change_settings(click.actor, submitted_settings(click.values))
    return settings_post(click.say, await channels.settings(click.actor))


@on(Verb.HELP)
async def show_all_options(click: Click) -> Reply:
    return full_help(click.say, await offer_here(click.service, click.actor), SUBCOMMANDS)
