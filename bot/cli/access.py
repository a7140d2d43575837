"""`moot admit`, which lets workspaces use Moot or shuts them out."""

import click

from bot.app import bootstrap
from bot.cli.command import runs
from bot.local.user import local_actor
from bot.settings.settings import Settings
from bot.views.words import words_for
from engine.text.words import Words


@click.command()
@click.argument("workspaces", metavar="[WORKSPACE]...", nargs=-1)
@click.option("--revoke", is_flag=True, help="Shut them out instead, whatever admitted them. Their debates are kept.")
@runs
async def admit(settings: Settings, workspaces: tuple[str, ...], revoke: bool) -> None:
    if revoke and not workspaces:
        raise click.UsageError("--revoke needs a workspace, such as slack:T0123 or discord:456.")
    say = words_for(local_actor().person)
    async with bootstrap.service(settings) as service:
        if not workspaces:
            _list(say, await service.access.waiting())
            return
        decisions = await service.access.set_status(workspaces, "revoked" if revoke else "admitted")
    for decided in decisions:
        click.echo(say("admission.revoked" if revoke else "admission.admitted", workspace=decided.workspace))
        if not decided.is_known:
            click.echo(say("admission.unseen", workspace=decided.workspace), err=True)


def _list(say: Words, waiting: dict[str, str]) -> None:
    for workspace, name in waiting.items():
        click.echo(f"{workspace}  {name}".rstrip())
    click.echo(say("admission.how" if waiting else "admission.nobody"), err=True)
