"""`moot serve`, `worker`, `mcp`, `doctor` and `manifest`. Each imports its heavy parts only when it runs."""

import json

import click

from bot.app import bootstrap, durability, platforms
from bot.cli.command import FAILURE, runs
from bot.settings.settings import Settings
from bot.slack.manifest import manifest as slack_manifest
from jobs.service import Service


@click.command()
@runs
async def serve(settings: Settings) -> None:
    from bot.app import server

    await server.serve(settings)


@click.command()
@runs
async def worker(settings: Settings) -> None:
    from bot.app import server

    await server.work(settings)


@click.command()
@runs
async def mcp(settings: Settings) -> None:
    from bot.mcp.server import serve_stdio

    await durability.require(settings)
    async with bootstrap.runtime(settings, patience=10) as runtime:
        for name, platform in platforms.configured(settings).items():  # to ask which channels are public
            runtime.publishers[name] = platform.publisher(Service(runtime))
        await serve_stdio(settings, Service(runtime))


@click.command()
@click.option(
    "--rehearse",
    "channel",
    metavar="CHANNEL",
    help="Instead, try each kind of message in the Slack or Discord channel with this id, and delete them again.",
)
@runs
async def doctor(settings: Settings, channel: str | None) -> int | None:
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
    if url and not url.startswith("https://"):
        raise click.BadParameter("Slack needs an https:// address.", param_hint="--url")
    click.echo(json.dumps(slack_manifest(url), indent=2))
