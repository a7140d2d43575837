"""The buttons under `/moot context`, which add, edit and remove standing facts."""

from bot.chat.handlers.clicks import Click, on
from bot.views.actions import Verb
from bot.views.posts import Reply
from bot.views.standing_facts import ERASE, REMOVE, WORKSPACE, fact_form, facts_post


@on(Verb.FACT)
async def change_fact(click: Click) -> Reply:
    """Shows or submits the form of the fact that the button names. If it names none, the form adds a fact."""
    standing = click.service.standing_facts
    fact_id = click.action.target
    if click.values is None:
        return fact_form(click.say, *await standing.find(click.actor, fact_id)) if fact_id else fact_form(click.say)
    if click.field("place") in (REMOVE, ERASE):
        await standing.remove(click.actor, fact_id, erase=click.field("place") == ERASE)
    else:
        everywhere = click.field("place") == WORKSPACE
        await standing.save(click.actor, click.field("text"), everywhere=everywhere, in_place_of=fact_id)
    return facts_post(click.say, await standing.here(click.actor))
