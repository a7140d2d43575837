"""What a mode declares about itself."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel

from engine.record.speakers import Lineup, SpeakerRef
from engine.record.verdict import Verdict
from engine.replay.floor import Floor


@dataclass(frozen=True)
class Mode:
    name: str
    run: Callable[[Floor], Awaitable[Verdict | None]]
    calls: int  # with two options, default rounds, and nothing to check
    depth: int  # how many of them wait for one another
    rank: int  # its place among the buttons
    usual: tuple[int, int] | None = None  # its calls and depth in most debates, where those are fewer
    families: int = 1
    assigns_sides: bool = False  # speakers argue the option that they are given
    searches: bool = False
    rounds: int = 3
    most_rounds: int = 3
    fixed_rounds: bool = False
    open_ended: bool = False  # it can be ended early, with a synthesis
    offers_full_debate: bool = False  # its verdict has a button that takes the question on to a full debate
    checks_back: bool = True  # its decisions get an owner and a check without anyone asking
    keeps_its_form: bool = False  # it goes on even when the sides agree
    challenger: Callable[[Lineup], SpeakerRef] | None = None  # who tests the answer, where the mode has a challenge
    options: type[BaseModel] | None = None  # its own: a Literal is a choice, a bool a flag, a str a text to bring
    version: int = 2  # raise it when a half-run debate's steps would no longer fit the function

    def can_run(self, lineup: Lineup) -> bool:
        return len({speaker.family for speaker in lineup.debaters}) >= self.families
