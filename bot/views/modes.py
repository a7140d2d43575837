"""How the modes are offered: what each is for, and about how long it takes and how much it costs."""

from engine.modes import all_modes
from engine.modes.mode import Mode
from engine.record.speakers import Lineup
from engine.text.words import Words
from jobs.service import Offer


def ranked_modes(lineup: Lineup) -> list[Mode]:
    """Lists the modes: the recommended one, the others that can run, then the rest."""
    return sorted(all_modes().values(), key=lambda mode: not mode.can_run(lineup))


def offered_modes(offer: Offer) -> list[Mode]:
    """Lists, in rank, the modes that the channel allows."""
    return [mode for mode in ranked_modes(offer.lineup) if not offer.allowed or mode.name in offer.allowed]


def mode_title(say: Words, mode: Mode) -> str:
    return f"{say(f'mode_title.{mode.name}')} ({mode.name})"


def mode_line(say: Words, mode: Mode, offer: Offer) -> str:
    if not mode.can_run(offer.lineup):
        return say("card.needs_families")
    estimate = say("card.minutes", minutes=max(1, round(mode.depth * offer.seconds / 60)))
    if offer.dollars is not None:
        estimate += f", ${mode.calls * offer.dollars:.2f}"
    searches = f"{say('card.searches')} " if offer.searching and (mode.searches or offer.search_wanted) else ""
    return f"{searches}{say(f'mode.{mode.name}')} {estimate}."
