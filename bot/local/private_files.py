"""Files that only their owner can read, for whatever Moot writes of a debate."""

import os
from contextlib import suppress
from pathlib import Path


def create_private(path: Path, data: bytes) -> None:
    """Writes a new file, in a private folder if there is none yet. Raises FileExistsError if the file is there."""
    with suppress(FileExistsError):  # if a file has the folder's name, opening says so
        path.parent.mkdir(mode=0o700, parents=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
