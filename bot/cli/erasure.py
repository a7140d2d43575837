"""`moot delete` and `moot withdraw`."""

from dataclasses import replace
from pathlib import Path

import click

from bot.cli.command import in_workspace, runs, workspace_option
from bot.local import archive
from bot.settings.settings import Settings
from bot.terminal.screen import Screen
from bot.views.erasure import contributions_post, deleted_post, withdrawn_post
from bot.views.words import words_for
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.words import Words
from jobs.service import LOCAL


@click.command()
@click.argument("debate_id", metavar="ID")
@workspace_option
@runs
async def delete(settings: Settings, debate_id: str, workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, actor):
        debate = await service.erasure.find_deletable(actor, debate_id)
        removed = archive.erase(settings, debate.id)  # first, since without the debate it could not be tried again
        others = await service.erasure.delete(actor, debate.id)
    say = words_for(actor.person)
    Screen().show(deleted_post(say, len(others), has_posts=workspace != LOCAL).parts)
    _tell_what_follows(say, removed + archive.refile(settings, others), others)


@click.command()
@click.argument("debate_id", metavar="ID")
@click.argument("number", type=click.IntRange(1), required=False)
@click.option("--person", default="", metavar="USER", help="In a chat workspace: the id of the person who said it.")
@workspace_option
@runs
async def withdraw(settings: Settings, debate_id: str, number: int | None, person: str, workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, operator):
        actor = replace(operator, person=Person(id=person)) if person else operator
        debate = await service.debates.find(actor, debate_id)
        say = words_for(actor.person)
        said = await service.erasure.said_by(actor, debate)
        if not said and workspace != LOCAL:
            raise click.BadParameter(say("terminal.whose", person=actor.person.id), param_hint="--person")
        if number is None or not said:
            Screen().show(contributions_post(say, debate, said, most=len(said)).parts)
            Screen().tell(say("terminal.withdraw"))
            return
        if number > len(said):
            raise click.BadParameter(f"It goes from 1 to {len(said)}.", param_hint="NUMBER")
        withdrawn = await service.erasure.withdraw(actor, debate, said[number - 1].keys[-1])
    Screen().show(withdrawn_post(say, withdrawn).parts)
    _tell_what_follows(say, archive.refile(settings, withdrawn.debates), withdrawn.debates)


def _tell_what_follows(say: Words, removed: list[Path], changed: list[Debate]) -> None:
    for path in removed:
        Screen().tell(say("terminal.written" if path.exists() else "terminal.removed", path=path))
    for debate in changed:
        if debate.busy and debate.workspace == LOCAL:
            Screen().tell(say("terminal.write_again", id=debate.id))
