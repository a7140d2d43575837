"""The archive of finished tables on this machine's disk."""

import re
from contextlib import suppress
from pathlib import Path

from bot.local.private_files import create_private
from bot.settings.settings import Settings
from bot.views.exports.transcript import transcript
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.dates import day_of


def archive_paths(settings: Settings, debate: Debate) -> list[Path]:
    folders = [settings.moot_data_dir / "archive"]
    if vault := settings.config.obsidian_vault:
        folders.append(vault.expanduser() / "Moot")
    slug = "-".join(re.findall(r"\w+", debate.question.lower()))[:50].strip("-")
    return [folder / f"{day_of(debate.opened.at)}-{slug}-{debate.id}.md" for folder in folders]


def archive(settings: Settings, debate: Debate) -> list[Path]:
    """Files a finished table with its hand-off."""
    if "handoff.md" not in debate.documents:
        return []
    paths = archive_paths(settings, debate)
    own_folder = paths[0].parent
    own_folder.mkdir(parents=True, exist_ok=True)
    own_folder.chmod(0o700)  # it may hold older transcripts that anyone can read
    for path in paths:
        _write_unless_there(path, transcript(debate))
        _write_unless_there(path.with_suffix(".handoff.md"), Writer(debate).documents()["handoff.md"])
    return paths


def _write_unless_there(path: Path, text: str) -> None:
    """A note that is there already may have been edited."""
    with suppress(FileExistsError):
        create_private(path, text.encode())
