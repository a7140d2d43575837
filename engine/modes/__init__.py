"""Every module or folder here that has a `MODE` is a mode."""

import importlib
import pkgutil
import re
from functools import cache

from engine.modes.mode import Mode
from engine.record.speakers import Lineup
from engine.text.plain import clip, fold
from engine.text.words import Refusal


@cache
def all_modes() -> dict[str, Mode]:
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    modes = [module.MODE for module in modules if hasattr(module, "MODE")]
    return {mode.name: mode for mode in sorted(modes, key=lambda mode: mode.rank)}


def find_mode(name: str) -> Mode:
    """Finds the mode of this name, however its case and dashes were typed."""
    for mode in all_modes().values():
        if mode.name.replace("-", "") == re.sub(r"[\W_]", "", fold(name)):
            return mode
    raise Refusal("refusal.unknown_mode", mode=clip(name, 40), modes=list(all_modes()))


def recommended(lineup: Lineup) -> Mode:
    return next(mode for mode in all_modes().values() if mode.can_run(lineup))


def require(mode: Mode, lineup: Lineup) -> None:
    """Raises a Refusal that says what the mode lacks, and which modes can run."""
    if not mode.can_run(lineup):
        others = [each.name for each in all_modes().values() if each.can_run(lineup)]
        raise Refusal("refusal.families", mode=mode.name, have=list(map(str, lineup.debaters)), others=others)
