"""How the modes are offered: what each is for, and about how long it takes and how much it costs."""

from engine.modes import all_modes
from engine.modes.mode import Mode
from engine.record.events import Opened
from engine.record.speakers import Lineup
from engine.text.words import Words
from jobs.service import Offer

SUGGESTED = 3


def ranked_modes(lineup: Lineup) -> list[Mode]:
    """Lists the modes: the recommended one, the others that can run, then the rest."""
    return sorted(all_modes().values(), key=lambda mode: not mode.can_run(lineup))


def offered_modes(offer: Offer) -> list[Mode]:
    """Lists, in rank, the modes that the channel allows."""
    return [mode for mode in ranked_modes(offer.lineup) if not offer.allowed or mode.name in offer.allowed]


def suggested_modes(opened: Opened, offer: Offer) -> list[Mode]:
    """Picks three of the modes that can run here: the recommended one, one for what came with the question, and quick.

    The question's words play no part.
    """
    possible = [mode for mode in offered_modes(offer) if mode.can_run(offer.lineup)]
    fitting = []
    if len(opened.options.choices) == 3:
        fitting.append("three-way")
    if opened.options.choices:
        fitting.append("agent-teams")
    if opened.materials or opened.links or (offer.searching and offer.search_wanted):
        fitting.append("cross-check")
    fitting += ["agent-teams", "three-way"]
    others = {mode.name: mode for mode in possible[1:]}
    best_fit = [name for name in fitting if name in others][:1]
    names = dict.fromkeys([*best_fit, "quick", *others])
    return [*possible[:1], *(others[name] for name in names if name in others)][:SUGGESTED]


def mode_title(say: Words, mode: Mode) -> str:
    return say(f"mode_title.{mode.name}")


def mode_line(say: Words, mode: Mode, offer: Offer) -> str:
    if not mode.can_run(offer.lineup):
        return say("card.needs_families")
    searching = f"{say('card.searches')} " if searches(mode, offer) else ""
    return f"{searching}{say(f'mode.{mode.name}')} {estimate(say, mode, offer)}."


def short_line(say: Words, mode: Mode, offer: Offer, *, tells_of_search: bool = True) -> str:
    """Says in a few words what a suggested mode is for, with its estimate."""
    use = say(f"mode_use.{mode.name}")
    if tells_of_search and searches(mode, offer):
        use += f", {say('card.web_search')}"
    return f"{use}. {estimate(say, mode, offer)}"


def searches(mode: Mode, offer: Offer) -> bool:
    return offer.searching and (mode.searches or offer.search_wanted)


def estimate(say: Words, mode: Mode, offer: Offer) -> str:
    """Says how long the mode usually takes and, if the prices are known, what it usually costs."""
    calls, depth = mode.usual or (mode.calls, mode.depth)
    minutes = say("card.minutes", minutes=max(1, round(depth * offer.seconds / 60)))
    return minutes if offer.dollars is None else f"{minutes}, ${calls * offer.dollars:.2f}"
