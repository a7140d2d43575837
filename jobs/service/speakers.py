"""Says which speakers a debate could use, what they would cost, and which providers would get its text."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.record.events import Opened
from engine.record.speakers import Lineup
from engine.speakers.base import Speaker
from engine.text.words import Refusal
from jobs.runtime import Runtime

# A typical call of a model that thinks first, for the estimates beside each mode.
TOKENS_READ = 3_000
TOKENS_WRITTEN = 1_000
SECONDS = 15


@dataclass(frozen=True)
class Offer:
    """The speakers and modes that a new debate could use, with the rough time and cost of one call."""

    lineup: Lineup
    searching: bool = False
    search_wanted: bool = False  # in every mode
    seconds: float = SECONDS
    dollars: float | None = None  # None unless every price is known
    allowed: Sequence[str] = ()  # modes; empty: all


class Speakers:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @property
    def models(self) -> list[Speaker]:
        return self._runtime.roster.models

    @property
    def machine_speakers(self) -> list[Speaker]:
        """The speakers that run on this machine: assistants and browser tabs."""
        return self._runtime.roster.others

    def use_models(self, models: list[Speaker]) -> None:
        self._runtime.roster.models = models

    def use_machine_speakers(self, speakers: list[Speaker]) -> None:
        self._runtime.roster.others = speakers

    def lineup(self, opened: Opened) -> Lineup:
        return self._runtime.lineup(opened)

    def offer_in(self, workspace: str) -> Offer:
        return self.offer_for(Opened(question="", workspace=workspace))

    def offer_for(self, opened: Opened) -> Offer:
        try:
            lineup = self.lineup(opened)
        except Refusal:  # this process lacks a speaker that the asker named
            lineup = Lineup(models=[model.ref for model in self.models])
        known = self._runtime.roster.speakers
        used = [known[ref.name] for ref in [*lineup.models, *lineup.named] if ref.name in known]
        material = opened.material_tokens(each.ref for each in used)
        costs = [each.cost(TOKENS_READ + material, TOKENS_WRITTEN) for each in used]
        priced = [cost for cost in costs if cost is not None]
        return Offer(
            lineup,
            searching=self._runtime.search is not None and opened.options.search is not False,
            search_wanted=opened.wants_search,
            seconds=SECONDS * (4 if any(each.needs_this_machine for each in used) else 1),
            dollars=sum(priced) / len(priced) if costs and priced == costs else None,
            allowed=opened.modes,
        )

    def providers(self, opened: Opened) -> list[str]:
        """Names the providers that this debate's text would be sent to."""
        return self._runtime.roster.providers(self.lineup(opened))
