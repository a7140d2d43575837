"""Every module here is a mode, and has a `MODE`."""

import importlib
import pkgutil
import re
from functools import cache

from engine.mode import Mode
from engine.record.events import Lineup
from engine.text.plain import clip, fold
from engine.text.words import Refusal


@cache
def all_modes() -> dict[str, Mode]:
    modes = [importlib.import_module(f"{__name__}.{each.name}").MODE for each in pkgutil.iter_modules(__path__)]
    return {mode.name: mode for mode in sorted(modes, key=lambda mode: mode.rank)}


def find_mode(name: str) -> Mode:
    """The mode of this name, however its case and dashes were typed."""
    for mode in all_modes().values():
        if mode.name.replace("-", "") == re.sub(r"[\W_]", "", fold(name)):
            return mode
    raise Refusal("refusal.unknown_mode", mode=clip(name, 40), modes=", ".join(all_modes()))


def recommended(lineup: Lineup) -> Mode:
    return next(mode for mode in all_modes().values() if mode.can_run(lineup))
