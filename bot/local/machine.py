"""What the terminal and MCP share: one user, the queues of this machine, and the archive on disk."""

import getpass
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from bot.settings.settings import Settings
from bot.views.exports.transcript import transcript
from engine.record.events import Lineup
from engine.record.options import Person
from engine.record.state import Debate
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage import keys
from jobs.storage.effects import periods
from jobs.worker.process import served_models, working


async def _everywhere(channel: str) -> bool:
    return True


def local_actor(workspace: str = keys.LOCAL) -> Actor:
    """Whoever has the command line has Redis too, so they see and may do everything."""
    name = "you"
    with suppress(OSError, KeyError):
        name = getpass.getuser()
    return Actor(workspace, Person(id=name, name=name), sees_elsewhere=_everywhere, operator=True)


async def queue_for(runtime: Runtime, lineup: Lineup, debate_id: str) -> str:
    """The shared queue if its workers have every speaker; otherwise one that this command serves itself."""
    speakers = runtime.roster.speakers
    used = [speakers[ref.name] for ref in [*lineup.models, *lineup.named, *lineup.offered] if ref.name in speakers]
    portable = not any(each.needs_this_machine for each in used) and {
        each.ref.name for each in used
    } <= await served_models(runtime)
    return keys.RUN_QUEUE if portable else f"moot-here-{debate_id}"


@asynccontextmanager
async def serving(runtime: Runtime, queue: str, slots: int = 4) -> AsyncIterator[None]:
    if queue == keys.RUN_QUEUE:
        yield
        return
    async with working(runtime, [queue], slots, grace=0.5):
        yield
    await runtime.queues.forget(queue)


def archive_paths(settings: Settings, debate: Debate) -> list[Path]:
    slug = "-".join(re.findall(r"\w+", debate.question.lower()))[:50].strip("-")
    vault = settings.config.obsidian_vault
    folders = [settings.moot_data_dir / "archive", *([vault.expanduser() / "Moot"] if vault else [])]
    return [folder / f"{periods(debate.opened.at)[0]}-{slug}-{debate.id}.md" for folder in folders]


def archive(settings: Settings, debate: Debate) -> list[Path]:
    """Files a finished table with its hand-off. A note that is there already may have been edited, and stays."""
    if "handoff.md" not in debate.documents:
        return []
    for path in (paths := archive_paths(settings, debate)):
        path.parent.mkdir(parents=True, exist_ok=True)
        for target, text in (
            (path, transcript(debate)),
            (path.with_suffix(".handoff.md"), debate.documents["handoff.md"]),
        ):
            with suppress(FileExistsError), target.open("x", encoding="utf-8") as file:
                file.write(text)
    return paths
