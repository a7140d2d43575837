"""The commands that set Moot up and keep it running. Each imports its heavy parts only when it runs."""

import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

import click

from bot.app import bootstrap
from bot.cli.running import FAILURE, runs
from bot.cli.workspaces import name_the_others
from bot.local.user import local_actor
from bot.settings.settings import Settings, SettingsError
from bot.slack.manifest import manifest as slack_manifest
from engine.text.plain import decode
from engine.text.words import Refusal
from jobs.service import Unreadable, read_export


@click.command()
@runs
async def serve(settings: Settings) -> None:
    """Run the Slack and Discord front ends. With no REDIS_URL, a Redis and a worker too."""
    from bot.app import serving

    await serving.serve(settings)


@click.command()
@runs
async def worker(settings: Settings) -> None:
    """Run debates and deliver them."""
    from bot.app import serving

    await serving.work(settings)


@click.command()
@runs
async def mcp(settings: Settings) -> None:
    """Offer debates to an MCP client, over stdio."""
    from bot.mcp.server import serve_stdio

    async with bootstrap.service(settings, patience=10) as service:
        await serve_stdio(settings, service)


@click.command()
@click.option(
    "--rehearse",
    "channel",
    metavar="CHANNEL",
    help="Instead, try each kind of message in the Slack or Discord channel with this id, and delete them again.",
)
@runs
async def doctor(settings: Settings, channel: str | None) -> int | None:
    """Check Redis, tokens, scopes and each model, and say how to fix what fails."""
    from bot.app.doctor import examine, rehearse

    findings = examine(settings) if channel is None else rehearse(settings, channel)
    failed = False
    async for finding in findings:
        mark, colour = {"ok": ("✓", "green"), "warn": ("!", "yellow"), "fail": ("✗", "red")}[finding.level]
        click.echo(f"{click.style(mark, fg=colour)} {finding.text}")
        if finding.advice:
            click.echo(f"  {finding.advice}")
        failed |= finding.level == "fail"
    return FAILURE if failed else None


@click.command()
@click.option("--url", metavar="URL", help="Moot's public address, for HTTP. Without it: Socket Mode.")
def manifest(url: str | None) -> None:
    """Print the Slack app's manifest."""
    if url and not url.startswith("https://"):
        raise click.BadParameter("Slack needs an https:// address.", param_hint="--url")
    click.echo(json.dumps(slack_manifest(url), indent=2))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option("--with-tokens", is_flag=True, help="Include the Slack tokens of OAuth installs.")
@runs
async def export(settings: Settings, file: str, with_tokens: bool) -> None:
    """Write everything stored to a new file, or to stdout."""
    if file != "-" and Path(file).exists():
        raise Refusal("refusal.exists", path=file)

    def report(unreadable: Unreadable) -> None:
        click.echo(f"moot: {unreadable} It is exported as it is.", err=True)

    async with bootstrap.service(settings) as service:
        with _export_target(file) as target:
            async for line in service.backup.export(report, tokens=with_tokens):
                target.write(f"{line}\n".encode())


def _export_target(file: str) -> AbstractContextManager[BinaryIO]:
    if file == "-":
        return nullcontext(sys.stdout.buffer)
    return open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600))


@click.command("import")
@click.argument("file", type=click.File("rb"))
@runs
async def import_(settings: Settings, file: BinaryIO) -> int | None:
    """Read an export. Debates that are stored already are left as they are."""
    try:
        exported = read_export(decode(file.read()))
    except ValueError as error:
        raise SettingsError(f"{file.name}: {error} Nothing was imported.") from error
    async with bootstrap.service(settings) as service:
        restored = await service.backup.restore(exported)
        click.echo(f"Imported {restored.added} debates; {restored.already_there} were there already.")
        await name_the_others(service, local_actor())
    for unreadable in restored.unreadable:
        click.echo(f"moot: {unreadable} It was not imported.", err=True)
    return FAILURE if restored.unreadable else None
