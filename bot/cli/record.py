"""`moot list`, `show`, `watch`, `search` and `usage`: the commands that only read."""

import asyncio
from pathlib import Path

import click

from bot.cli.command import in_workspace, name_the_others, runs, workspace_option
from bot.local.files import write_new
from bot.settings.settings import Settings
from bot.terminal.follower import Follower
from bot.terminal.screen import Screen
from bot.views import lists
from bot.views.exports import FORMATS, export
from bot.views.ledger import ledger
from bot.views.thread import story
from bot.views.usage import usage_report
from bot.views.words import words_for
from engine.text.parts import bold, part
from jobs.service import Actor, Service

MOST_WATCHED = 50

INDEXING_SECONDS = 120


@click.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@workspace_option
@runs
async def list_(settings: Settings, limit: int, workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, actor):
        found = await service.debates.newest(actor, "all", limit)
        Screen().show(lists.debate_list(words_for(actor.person), found))
        if not found.listed:
            await name_the_others(service, actor)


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
    async with in_workspace(settings, workspace) as (service, actor):
        debate = await service.debates.find(actor, debate_id)
    if out:
        write_new(out, (await asyncio.to_thread(export, debate, format_ or "markdown")).data)
    elif format_:
        click.echo((await asyncio.to_thread(export, debate, format_)).data, nl=False)
    else:
        screen = Screen()
        say = words_for(debate)
        status = say(f"status.{debate.phase}")
        screen.show([part("text", bold(debate.question)), part("note", f"{status} · {debate.id}"), *story(debate)])
        if debate.citable:
            screen.show(ledger(debate, say))


@click.command()
@click.argument("debate_id", metavar="[ID]", required=False)
@workspace_option
@runs
async def watch(settings: Settings, debate_id: str | None, workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, actor):
        if debate_id:
            debate = await service.debates.find(actor, debate_id)
            await Follower(service, actor, debate, Screen(), attended=False, watching=True).follow()
        else:
            await _watch_all(service, actor, Screen())


async def _watch_all(service: Service, actor: Actor, screen: Screen) -> None:
    found = await service.debates.newest(actor, "all", MOST_WATCHED)
    past = {debate.id for debate in found.debates if debate.phase not in ("open", "running")}
    followers: dict[str, Follower] = {}
    screen.tell(words_for(actor.person)("terminal.watching"))
    while True:
        found = await service.debates.newest(actor, "all", MOST_WATCHED)
        for unreadable in found.unreadable:
            if unreadable.id not in past:
                past.add(unreadable.id)
                screen.tell(unreadable.told(words_for(actor.person)))
        for debate in reversed(found.debates):
            if debate.id not in past:
                follower = followers.setdefault(
                    debate.id, Follower(service, actor, debate, screen, attended=False, watching=True)
                )
                follower.debate = debate  # another object, after an erasure
                follower.catch_up(headed=True)
        await asyncio.sleep(0.5)


@click.command()
@click.argument("words", nargs=-1, required=True)
@workspace_option
@runs
async def search(settings: Settings, words: tuple[str, ...], workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, actor):
        await service.decisions.prepare_search(actor, INDEXING_SECONDS, Screen().tell)
        found = await service.decisions.search(actor, " ".join(words))
        Screen().show(lists.search_results(words_for(actor.person), found).parts)
        if not found.listed:
            await name_the_others(service, actor)


@click.command()
@click.argument("month", metavar="[YYYY-MM]", default="")
@workspace_option
@runs
async def usage(settings: Settings, month: str, workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, actor):
        used = await service.usage.report(actor, month)
    names = {channel: channel or workspace for channel in used.by_channel}
    Screen().show(usage_report(words_for(actor.person), used, names).parts)
