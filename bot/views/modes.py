"""How the modes are offered."""

from engine.modes import all_modes
from engine.modes.mode import Mode
from engine.record.speakers import Lineup
from engine.text.words import Words


def ranked_modes(lineup: Lineup) -> list[Mode]:
    """Those that can run come first, and the recommended one before them."""
    return sorted(all_modes().values(), key=lambda mode: not mode.can_run(lineup))


def mode_line(say: Words, mode: Mode, lineup: Lineup, searching: bool) -> str:
    if not mode.can_run(lineup):
        return say("card.needs_families")
    searches = f"{say('card.searches')} " if mode.searches and searching else ""
    return f"{searches}{say(f'mode.{mode.name}')} {say('card.calls', calls=mode.calls)}"
