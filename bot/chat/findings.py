"""One line of `moot doctor`."""

import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warn", "fail"]
    text: str
    advice: str = ""


def unforeseen(what: str, error: Exception) -> Finding:
    """Without the error's own words, which can quote a secret."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    return Finding("fail", f"{what} could not be checked ({cause})", "If its settings are right, report this line.")
