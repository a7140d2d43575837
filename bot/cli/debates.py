"""`moot run`, `resume`, `ask`, `reopen`, `add` and `cancel`: the commands that hold a debate or take part in one."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from bot.app import bootstrap, durability
from bot.cli.command import FAILURE, in_terminal_words, in_workspace, runs, workspace_option
from bot.local.archive import archive
from bot.local.files import read_upload, write_new
from bot.local.user import informants_for, local_actor
from bot.settings.settings import Settings
from bot.terminal.follower import Follower, ask_mode
from bot.terminal.screen import Screen
from bot.views.exports.transcript import transcript
from bot.views.words import Wording, words_for
from engine.materials.uploads import extract, read_uploads, require_sight
from engine.new_debate import checked_question
from engine.record import events as ev
from engine.record.result import result
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.addresses import URL
from engine.text.parts import bold, part
from engine.text.plain import clip
from engine.text.words import Refusal
from jobs.service import Files, Service, read_options, typed_options

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Ask nothing, and print one JSON document.")
out_option = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="A new or empty folder for the debate's documents."
)


def debate_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds a flag for each option of a debate that the terminal offers."""
    for option in reversed([each for each in typed_options().values() if not each.chat_only]):
        shape: dict[str, Any] = {"is_flag": True} if option.kind == "flag" else {"metavar": option.kind.upper()}
        command = click.option(f"--{option.name}", help=Wording()(f"option.{option.name}"), **shape)(command)
    return click.option("--history", is_flag=True, hidden=True)(command)  # only so that its refusal can say why


@dataclass
class Session:
    """Runs debates in this terminal."""

    settings: Settings
    service: Service
    screen: Screen
    as_json: bool

    async def see_through(self, debate: Debate, out: Path | None = None, *, news_only: bool = False) -> int | None:
        """Follows a debate to its end and its vote, starting it if need be. Returns an exit code if it did not end.

        With `news_only`, it shows only what happens from now on, and neither archives nor votes.
        """
        service = self.service
        screen = self.screen
        say = words_for(debate)
        if debate.phase == "open":
            await self._start(debate)
        if not news_only:
            screen.show([part("text", bold(debate.question)), part("note", f"{debate.mode} · {debate.id}")])
        follower = Follower(service, local_actor(), debate, screen, attended=not self.as_json)
        if news_only:
            follower.skip_to_now()
        if await service.workers.missing_for(debate):
            screen.tell(say("terminal.no_worker"))
        try:
            async with service.workers.running(debate):
                await follower.follow()
            if not news_only:
                await follower.ask_open_questions()
        except asyncio.CancelledError:
            screen.tell(say("terminal.left", id=debate.id))
            raise
        debate = follower.debate
        if self.as_json:
            click.echo(result(debate).model_dump_json(indent=2))
        if debate.phase not in ev.ENDED:
            way_on = "terminal.again" if debate.failed and debate.failed.final else "terminal.retry"
            screen.tell(say(way_on, id=debate.id) if debate.failed else say("phase.cancelled"))
            if debate.failed and debate.failed.replaceable:
                screen.tell(say("terminal.chair", id=debate.id))
            if debate.failed and debate.failed.absent:
                screen.tell(say("terminal.go_on", id=debate.id))
            return FAILURE
        if not news_only:
            self._file(debate, out)
            await follower.vote()
        return None

    async def _start(self, debate: Debate) -> None:
        mode = debate.options.mode
        if not mode and not self.as_json:
            mode = await ask_mode(self.service, debate, self.screen)
        await self.service.debates.start(debate, mode, await self.service.workers.queue_for(debate.opened))

    def _file(self, debate: Debate, out: Path | None) -> None:
        """Writes the debate to the archive, and its documents to `out`."""
        written = archive(self.settings, debate)
        if out:
            for name, text in (Writer(debate).documents() or {"debate.md": transcript(debate)}).items():
                write_new(out / name, text.encode())
            written.append(out)
        for path in written:
            self.screen.tell(words_for(debate)("terminal.written", path=path))


@asynccontextmanager
async def _session(settings: Settings, as_json: bool = False, out: Path | None = None) -> AsyncIterator[Session]:
    if out and out.exists() and any(out.iterdir()):  # before anything is paid for
        raise Refusal("refusal.exists", path=str(out))
    await durability.require(settings)
    roster = bootstrap.roster(settings, Screen(stderr=True).tell, own_machine=True)
    async with bootstrap.service(settings, roster, patience=bootstrap.WORKER_PATIENCE) as service:
        yield Session(settings, service, Screen(stderr=as_json), as_json)


@click.command()
@click.argument("question", nargs=-1, required=True)
@debate_options
@click.option("--ask", metavar="me", help="Have Moot ask what only you know, before it debates.")
@click.option("--file", "files", type=FILE, multiple=True, help="Material to debate on. Repeat it for more.")
@click.option("--url", "urls", multiple=True, metavar="URL", help="A page to debate on. Repeat it for more.")
@click.option("--arguments", type=FILE, help="formal: your own arguments, or the debate to evaluate.")
@out_option
@json_option
@runs
async def run(
    settings: Settings,
    /,
    question: tuple[str, ...],
    ask: str | None,
    files: tuple[Path, ...],
    urls: tuple[str, ...],
    arguments: Path | None,
    out: Path | None,
    as_json: bool,
    **typed: str | bool | None,
) -> int | None:
    asked = checked_question(" ".join(question))
    informants = informants_for(ask)
    brought = extract(arguments.name, read_upload(arguments).data)[0] if arguments else ""
    options = read_options(
        {name: str(value) for name, value in typed.items() if value not in (None, False)}, {}, arguments=brought
    )
    materials = await read_uploads(map(read_upload, files))
    if bad := [url for url in urls if not URL.match(url.strip().lower())]:
        raise Refusal("material.not_web", name=clip(bad[0], 120))
    materials.links += [url.strip() for url in urls]
    async with _session(settings, as_json, out) as session:
        service = session.service
        require_sight(materials, [model.ref for model in service.speakers.models])
        if as_json or not session.screen.has_keyboard:
            informants = []
        new = service.debates.prepare(
            local_actor(), asked, options, materials, attended=not as_json, informants=informants
        )
        debate = await service.debates.open(local_actor(), new, await service.workers.queue_for(new.opened))
        del materials, new  # large texts are stored by now, and the worker loads its own
        return await session.see_through(debate, out)


@click.command()
@click.argument("debate_id", metavar="ID")
@click.option("--chair", default="", metavar="MODEL", help="Another model to moderate and rule, if one failed.")
@click.option("--go-on", is_flag=True, help="Go on without a side that could not be heard.")
@out_option
@json_option
@runs
async def resume(
    settings: Settings, debate_id: str, chair: str, go_on: bool, out: Path | None, as_json: bool
) -> int | None:
    async with _session(settings, as_json, out) as session:
        service = session.service
        debate = await service.debates.find(local_actor(), debate_id)
        if debate.failed and debate.failed.final:
            queue = await service.workers.queue_for(debate.opened)
            debate = await service.controls.start_again(local_actor(), debate, queue, attended=not as_json)
        elif go_on:
            await service.controls.go_on(local_actor(), debate)
        elif debate.failed:
            await service.controls.retry(debate, chair)
        return await session.see_through(debate, out)


@click.command()
@click.argument("debate_id", metavar="ID")
@click.argument("question")
@runs
async def ask(settings: Settings, debate_id: str, question: str) -> int | None:
    async with _session(settings) as session:
        debate = await session.service.debates.find(local_actor(), debate_id)
        await session.service.team_input.ask_follow_up(local_actor(), debate, question)
        return await session.see_through(debate, news_only=True)


@click.command()
@click.argument("debate_id", metavar="ID")
@click.argument("fact")
@json_option
@runs
async def reopen(settings: Settings, debate_id: str, fact: str, as_json: bool) -> int | None:
    async with _session(settings, as_json) as session:
        debate = await session.service.debates.find(local_actor(), debate_id)
        child = await session.service.controls.reopen(local_actor(), debate, fact, attended=not as_json)
        return await session.see_through(child)


@click.command()
@click.argument("debate_id", metavar="ID")
@json_option
@runs
async def argue(settings: Settings, debate_id: str, as_json: bool) -> int | None:
    async with _session(settings, as_json) as session:
        service = session.service
        debate = await service.debates.find(local_actor(), debate_id)
        queue = await service.workers.queue_for(debate.opened)
        child = await service.controls.argue_out(local_actor(), debate, queue, attended=not as_json)
        return await session.see_through(child)


@click.command()
@click.argument("debate_id", metavar="ID")
@click.argument("text", default="")
@click.option("--file", "files", type=FILE, multiple=True, help="A file to add. Repeat it for more.")
@click.option("--constraint", is_flag=True, help="It changes the brief.")
@click.option("--result-of", default="", metavar="CLAIM", help="It is the result of this claim's test.")
@runs
async def add(
    settings: Settings, debate_id: str, text: str, files: tuple[Path, ...], constraint: bool, result_of: str
) -> None:
    kind: ev.ContextKind = "fact"
    if result_of:
        kind = "result"
    elif constraint:
        kind = "constraint"
    actor = local_actor()
    brought = Files(len(files), await read_uploads(map(read_upload, files)))
    async with bootstrap.service(settings) as service:
        debate = await service.debates.find(actor, debate_id)
        confirmation = await service.team_input.add_context(actor, debate, text, kind, result_of, brought)
    say = words_for(actor.person)
    told = in_terminal_words(say, confirmation, id=debate.id)
    click.echo("\n".join([told, *map(say.text, brought.read.notes)]))


@click.command()
@click.argument("debate_id", metavar="ID")
@click.option("--synthesize", is_flag=True, help="roundtable: end early, with a synthesis of what was said.")
@workspace_option
@runs
async def cancel(settings: Settings, debate_id: str, synthesize: bool, workspace: str) -> None:
    async with in_workspace(settings, workspace) as (service, actor):
        debate = await service.debates.find(actor, debate_id)
        if synthesize:
            await service.controls.wrap_up(actor, debate)
            click.echo(words_for(actor.person)("told.wrapping_up"))
        else:
            await service.controls.cancel(actor, debate)
            click.echo(words_for(actor.person)("phase.cancelled"))
