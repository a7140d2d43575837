"""Keeps finished roundtables as Markdown files, in the data folder and in the Obsidian vault."""

import glob
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bot.local.files import create_private
from bot.settings.settings import Settings
from bot.views.exports.transcript import transcript
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.dates import day_of


def archive_paths(settings: Settings, debate: Debate) -> list[Path]:
    slug = "-".join(re.findall(r"\w+", debate.question.lower()))[:50].strip("-")
    return [folder / f"{day_of(debate.opened.at)}-{slug}-{debate.id}.md" for folder in _folders(settings)]


def archive(settings: Settings, debate: Debate) -> list[Path]:
    """Writes a finished roundtable's transcript and hand-off, and returns the transcript's paths."""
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


def erase(settings: Settings, debate_id: str) -> list[Path]:
    """Removes the debate's files, and returns their paths."""
    found: list[Path] = []
    for folder in _folders(settings):
        for ending in (".md", ".handoff.md"):
            found += folder.glob(f"*-{glob.escape(debate_id)}{ending}")
    for path in found:
        path.unlink()
    return found


def refile(settings: Settings, debates: Iterable[Debate]) -> list[Path]:
    """Writes these debates' files anew after an erasure. Returns the paths that were removed or replaced."""
    removed = []
    for debate in debates:
        if paths := erase(settings, debate.id):
            removed += paths
            archive(settings, debate)
    return removed


def _folders(settings: Settings) -> list[Path]:
    folders = [settings.moot_data_dir / "archive"]
    if vault := settings.config.obsidian_vault:
        folders.append(vault.expanduser() / "Moot")
    return folders


def _write_unless_there(path: Path, text: str) -> None:
    """Writes a file unless it exists, since the user may have edited it."""
    with suppress(FileExistsError):
        create_private(path, text.encode())
