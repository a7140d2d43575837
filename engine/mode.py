"""What a mode declares about itself."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from engine.record.events import Lineup
from engine.record.verdict import Verdict
from engine.replay.floor import Floor
from engine.text.words import Refusal


@dataclass(frozen=True)
class Mode:
    name: str
    run: Callable[[Floor], Awaitable[Verdict | None]]
    calls: int  # with two options, default rounds, and nothing to check
    rank: int  # its place among the buttons
    everyday: bool = False
    families: int = 1
    searches: bool = False
    rounds: int = 3
    most_rounds: int = 3
    fixed_rounds: bool = False
    open_ended: bool = False  # it can be ended early, with a synthesis
    version: int = 1  # raise it when a half-run debate's steps would no longer fit the function

    def can_run(self, lineup: Lineup) -> bool:
        return len({speaker.family for speaker in lineup.debaters}) >= self.families

    def require(self, lineup: Lineup) -> None:
        if not self.can_run(lineup):
            from engine.modes import all_modes

            others = ", ".join(mode.name for mode in all_modes().values() if mode.can_run(lineup))
            have = ", ".join(map(str, lineup.debaters))
            raise Refusal("refusal.families", mode=self.name, have=have, others=others)
