"""The commands that read the record."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import click

from bot.app import bootstrap
from bot.chat import overview
from bot.cli.running import runs, workspace_option, write_new
from bot.local.machine import local_actor
from bot.settings.settings import Settings
from bot.terminal.screen import Screen
from bot.terminal.sitting import Sitting
from bot.views.evidence import ledger
from bot.views.exports import FORMATS, export
from engine.text.parts import bold, part
from jobs.service.actor import Actor
from jobs.service.debates import Service


@asynccontextmanager
async def _reader(settings: Settings, workspace: str) -> AsyncIterator[tuple[Service, Actor]]:
    async with bootstrap.runtime(settings) as runtime:
        yield Service(runtime), local_actor(workspace)


@click.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@workspace_option
@runs
async def list_(settings: Settings, limit: int, workspace: str) -> None:
    """List the newest debates."""
    async with _reader(settings, workspace) as (service, actor):
        Screen().show(await overview.listed(service, actor.say, await service.finder.newest(actor, "all", limit)))


@click.command()
@click.argument("debate_id", metavar="ID")
@click.option(
    "--format",
    "format_",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Export it. `files` is a zip of its documents.",
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A new file for the export, in place of stdout."
)
@workspace_option
@runs
async def show(settings: Settings, debate_id: str, format_: str | None, out: Path | None, workspace: str) -> None:
    """Show a debate with its evidence, or export it."""
    async with _reader(settings, workspace) as (service, actor):
        debate, screen = await service.look_up(actor, debate_id), Screen()
    if out:
        write_new(out, export(debate, format_ or "markdown").data)
    elif format_:
        click.echo(export(debate, format_).data, nl=False)
    else:
        screen.show(
            [part("text", bold(debate.question)), part("note", f"{debate.say(f'status.{debate.phase}')} · {debate.id}")]
        )
        Sitting(service, actor, debate, screen, attended=False).catch_up()
        screen.show(ledger(debate, debate.say) if debate.sources else [])


@click.command()
@click.argument("debate_id", metavar="[ID]", required=False)
@workspace_option
@runs
async def watch(settings: Settings, debate_id: str | None, workspace: str) -> None:
    """Watch one debate live, or all of them until Ctrl-C."""
    async with _reader(settings, workspace) as (service, actor):
        screen, watched = Screen(), dict[str, Sitting]()
        if debate_id:
            await Sitting(service, actor, await service.look_up(actor, debate_id), screen, attended=False).follow()
            return
        past = {
            debate.id
            for debate in await service.finder.newest(actor, "all", 50)
            if debate.phase not in ("open", "running")
        }
        screen.tell(actor.say("terminal.watching"))
        while True:
            for debate in reversed(await service.finder.newest(actor, "all", 50)):
                if debate.id not in past:
                    watched.setdefault(debate.id, Sitting(service, actor, debate, screen, attended=False)).catch_up(
                        headed=True
                    )
            await asyncio.sleep(0.5)


@click.command()
@click.argument("words", nargs=-1, required=True)
@workspace_option
@runs
async def search(settings: Settings, words: tuple[str, ...], workspace: str) -> None:
    """Find past decisions."""
    async with _reader(settings, workspace) as (service, actor):
        Screen().show((await overview.search(service, actor, " ".join(words))).parts)


@click.command()
@click.argument("month", metavar="[YYYY-MM]", default="")
@workspace_option
@runs
async def usage(settings: Settings, month: str, workspace: str) -> None:
    """Show a month's calls, tokens and spend."""

    async def channel_name(channel: str) -> str:
        return channel or workspace

    async with _reader(settings, workspace) as (service, actor):
        Screen().show((await overview.usage(service, actor, month, channel_name)).parts)


@click.command()
@click.argument("debate_id", metavar="ID")
@workspace_option
@runs
async def delete(settings: Settings, debate_id: str, workspace: str) -> None:
    """Delete a debate for good."""
    async with _reader(settings, workspace) as (service, actor):
        await service.delete(actor, await service.look_up(actor, debate_id))
        click.echo(actor.say("told.deleted"))
