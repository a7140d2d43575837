"""`moot export` and `moot import`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from bot.app import bootstrap, durability
from bot.cli.command import FAILURE, name_the_others, runs
from bot.local.user import local_actor
from bot.settings.settings import Settings, SettingsError
from engine.text.words import Refusal, Words
from jobs.service import BadExport, Fault, Lost, StorageError, Unreadable, checked_export


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option("--with-tokens", is_flag=True, help="Include the Slack tokens of OAuth installs.")
@runs
async def export(settings: Settings, file: str, with_tokens: bool) -> int | None:
    if file != "-" and Path(file).exists():
        raise Refusal("refusal.exists", path=file)
    lost: list[Lost] = []

    def report(fault: Fault) -> None:
        if isinstance(fault, Lost):
            lost.append(fault)
        kept = " It is exported as it is." if isinstance(fault, Unreadable) else ""
        click.echo(f"moot: {fault}{kept}", err=True)

    async with bootstrap.service(settings) as service:
        with _standard_output() if file == "-" else _whole_or_absent(file) as target:
            async for line in service.backup.export(report, tokens=with_tokens):
                target.write(f"{line}\n".encode())
    return FAILURE if lost else None


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    """Opens stdout with a buffer of its own, so that a write that fails does so here, and only once."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        yield stream


@contextmanager
def _whole_or_absent(path: str) -> Iterator[IO[bytes]]:
    """Opens a new private file, and removes it if the block does not finish."""
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115 - closing can fail too
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        os.unlink(path)
        click.echo(f"moot: The export did not finish, so {path} was removed.", err=True)
        raise


@click.command("import")
@click.argument("file", type=click.File("rb"))
@runs
async def import_(settings: Settings, file: IO[bytes]) -> int | None:
    with _rereadable(file) as source:
        try:
            entries = checked_export(source)
        except BadExport as error:
            raise SettingsError(f"{file.name}: {error} Nothing was imported.") from error
        await durability.require(settings)
        async with bootstrap.service(settings) as service:
            try:
                restored = await service.backup.restore(entries)
            except StorageError:
                click.echo("moot: The import stopped. What it stored is kept; run it again for the rest.", err=True)
                raise
            click.echo(f"Debates imported: {restored.added}. There already: {restored.already_there}.")
            if restored.to_vote_again:
                click.echo(Words()("vote.to_vote_again", ids=restored.to_vote_again), err=True)
            await name_the_others(service, local_actor())
    for unreadable in restored.unreadable:
        click.echo(f"moot: {unreadable} It was not imported.", err=True)
    return FAILURE if restored.unreadable else None


@contextmanager
def _rereadable(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Yields the file, or a temporary copy if it is a pipe, since an import reads it twice."""
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy
