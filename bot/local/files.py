"""Reads the files that a user names, and writes files that only their owner can read."""

import os
from contextlib import suppress
from pathlib import Path

from engine.materials.files.limits import check_size
from engine.materials.uploads import Upload
from engine.text.words import Refusal


def create_private(path: Path, data: bytes) -> None:
    """Writes a new file, in a private folder if there is none yet. Raises FileExistsError if the file is there."""
    with suppress(FileExistsError):  # if a file has the folder's name, opening says so
        path.parent.mkdir(mode=0o700, parents=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)


def write_new(path: Path, data: bytes) -> None:
    """Writes a new private file, and raises a Refusal if it exists."""
    try:
        create_private(path, data)
    except FileExistsError:
        raise Refusal("refusal.exists", path=str(path)) from None


def read_upload(path: Path) -> Upload:
    """Reads a file for a debate, unless it is too large."""
    check_size(path.name, path.stat().st_size)
    return Upload(path.name, path.read_bytes())
