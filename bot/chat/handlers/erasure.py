"""The buttons that delete a debate, or withdraw what someone said in it."""

from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views.actions import Verb
from bot.views.erasure import contributions_post, deleted_post, withdrawn_post
from bot.views.posts import Reply
from engine.record.state import Debate


@on(Verb.DELETE)
async def delete(click: Click) -> Reply:
    return deleted_post(click.say, len(await click.service.erasure.delete(click.actor, click.action.target)))


@on_debate(Verb.WITHDRAW)
async def withdraw(click: Click, debate: Debate) -> Reply:
    """Withdraws the contribution that the button names. If it names none, lists the actor's contributions."""
    if not click.action.subject:
        return contributions_post(click.say, debate, await click.service.erasure.said_by(click.actor, debate))
    return withdrawn_post(click.say, await click.service.erasure.withdraw(click.actor, debate, click.action.subject))
