"""Who can speak here, and where a debate's text could go."""

from engine.record.events import Opened
from engine.record.speakers import Lineup
from engine.record.state import Debate
from engine.speakers.base import Speaker
from engine.text.words import Refusal
from jobs.runtime import Runtime


class Speakers:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @property
    def can_search(self) -> bool:
        return self._runtime.search is not None

    @property
    def models(self) -> list[Speaker]:
        return self._runtime.roster.models

    @property
    def machine_speakers(self) -> list[Speaker]:
        """Assistants and browser tabs."""
        return self._runtime.roster.others

    def use_models(self, models: list[Speaker]) -> None:
        self._runtime.roster.models = models

    def use_machine_speakers(self, speakers: list[Speaker]) -> None:
        self._runtime.roster.others = speakers

    def lineup(self, opened: Opened) -> Lineup:
        return self._runtime.lineup(opened)

    def offered_in(self, workspace: str) -> Lineup:
        """What a new debate could use."""
        return self.lineup(Opened(question="", workspace=workspace))

    def shown_for(self, debate: Debate) -> Lineup:
        """What the debate's channel message names."""
        if debate.mode:
            return debate.plan.lineup
        try:
            return self.lineup(debate.opened)
        except Refusal:  # this process lacks a speaker that the asker named
            return Lineup(models=[model.ref for model in self.models])

    def providers(self, opened: Opened) -> list[str]:
        return self._runtime.roster.providers(self.lineup(opened))
