"""`moot decision`, which shows a decision and records what follows it."""

from typing import get_args

import click

from bot.app import bootstrap
from bot.cli.command import runs
from bot.local.user import local_actor
from bot.settings.settings import Settings
from bot.terminal.screen import Screen
from bot.views.outcome import outcome_parts, undone_post
from bot.views.words import words_for
from engine.record import events as ev
from engine.record.action_plans import awaited_plan
from engine.record.decision import decision as state_of
from engine.record.events import Progress
from engine.record.options import Person
from engine.text.plain import clean, clip
from engine.text.words import Refusal


@click.command()
@click.argument("debate_id", metavar="ID")
@click.option("--owner", default="", metavar="NAME", help="Who sees it through.")
@click.option("--date", default="", metavar="DATE", help="When to check on it, such as 2027-03-15 or 'in 2 weeks'.")
@click.option("--went", type=click.Choice(get_args(Progress)), help="Whether it was done, and whether it worked.")
@click.option("--note", default="", help="What happened. It goes with --went.")
@click.option("--reason", default="", help="Why the team chose as it did.")
@click.option("--supersede", "replaces", is_flag=True, help="It replaces the earlier decision on its question.")
@click.option("--keep-earlier", "kept", is_flag=True, help="The earlier decision holds, and this one does not.")
@click.option("--same", is_flag=True, help="Both stand: it is the same decision, or another matter.")
@click.option("--undo", is_flag=True, help="Undo the close, and open the vote again.")
@runs
async def decision(
    settings: Settings,
    /,
    debate_id: str,
    owner: str,
    date: str,
    went: str | None,
    note: str,
    reason: str,
    undo: bool,
    **answers: bool,
) -> None:
    answer, *others = [each for each in get_args(ev.Answer) if answers[each]] or [None]
    if others:
        raise click.UsageError("Give only one of --supersede, --keep-earlier and --same.")
    if note and not went:
        raise click.UsageError("--note goes with --went.")
    if undo and (owner or date or went or reason or answer):
        raise click.UsageError("--undo goes with no other option.")
    actor = local_actor()
    screen = Screen()
    async with bootstrap.service(settings) as service:
        debate = await service.debates.find(actor, debate_id)
        say = words_for(debate)
        if undo:
            await service.votes.undo_close(actor, debate)
            screen.show(undone_post(say, debate).parts)
            screen.tell(say("terminal.vote_later", id=debate.id))
            return
        if debate.phase != "decided":
            if debate.phase == "voting":
                Screen(stderr=True).tell(say("terminal.vote_later", id=debate.id))
            raise Refusal(f"phase.{debate.phase}")
        if (name := clip(clean(owner), 80)) or date:
            await service.decisions.assign(actor, debate, Person(id=name, name=name) if name else None, date)
        if reason:
            await service.votes.settle(actor, debate, "", reason)
        if went:
            await service.decisions.review(actor, debate, went, note)
        if answer:
            await service.decisions.answer_for_earlier(actor, debate, answer)
    screen.show(outcome_parts(debate))
    if awaited_plan(debate):
        screen.tell(say("terminal.plan_later", id=debate.id))
    if (decided := state_of(debate)) and decided.awaits_agreement:
        screen.tell(say("terminal.supersede", id=debate.id))
