"""Turning direct messages off, and on again."""

from bot.chat.handlers.clicks import Click, on
from bot.views.actions import Verb
from bot.views.direct import muted_post
from bot.views.posts import Reply


@on(Verb.MUTE)
async def mute(click: Click) -> Reply:
    await click.service.direct_messages.switch(click.actor, click.action.subject, wanted=False)
    return muted_post(click.say, click.action.subject)


@on(Verb.UNMUTE)
async def unmute(click: Click) -> Reply:
    await click.service.direct_messages.switch(click.actor, click.action.subject, wanted=True)
    return click.told("told.unmuted")
