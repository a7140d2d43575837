"""The options and limits of one debate, as they are stored. What people type is checked in `engine.modes.options`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

StepKind = Literal["first", "turn", "ruling", "answer", "chore"]
Effort = Literal["default", "low", "medium", "high", "xhigh", "max"]
EFFORTS: dict[StepKind, Effort] = {
    "first": "medium",
    "turn": "medium",
    "ruling": "medium",
    "answer": "medium",
    "chore": "low",
}
LONGEST_QUESTION = 2_000
LONGEST_CONTEXT = 3_000
MOST_ROUNDS = 10
MOST_SPEAKERS = 8
MOST_VOTERS = 200
MOST_INFORMANTS = 25
GROUP = "group:"  # before the id of a user group or a role, which stands among the voters until the debate opens
UNNAMED = "unnamed:"  # before a random id
DAY = 86_400
LONGEST_WAIT = 90 * DAY


class Person(BaseModel):
    id: str
    name: str = ""
    language: str = ""
    zone: str = Field("", exclude_if=lambda zone: not zone)  # their time zone, such as Asia/Seoul, if it is known

    def __str__(self) -> str:
        return self.name or self.id

    @property
    def is_unnamed(self) -> bool:
        """Whether this stands for the writer of a private answer, who gave no name."""
        return self.id.startswith(UNNAMED)

    @property
    def group(self) -> str:
        """The platform's id of the group that this stands for. Empty for a person."""
        return self.id.removeprefix(GROUP) if self.id.startswith(GROUP) else ""


class Options(BaseModel):
    """What the asker chose. Durations are in seconds, and a mode's own options are kept as extra fields."""

    model_config = ConfigDict(extra="allow")

    mode: str | None = None
    rounds: int | None = None
    choices: list[str] = []
    speakers: list[str] = []
    wait: float = 0
    vote: float = 3 * DAY
    voters: list[Person] = []
    ask: list[Person] = Field([], exclude_if=lambda people: not people)  # until the debate opens with its informants
    quorum: int | None = None
    hidden: bool = False
    anonymous: bool = False
    search: bool | None = None  # None leaves it to the channel and the mode
    history: bool | None = Field(None, exclude_if=lambda wanted: wanted is None)  # None leaves it to the channel


class Limits(BaseModel):
    call_seconds: float = 180  # of silence, for a model that streams
    outage_minutes: float = 15
    reply_tokens: int = 8_000  # reasoning counts against it
    person_seconds: float = DAY
    cross_check_calls: int = 8
    cross_check_minutes: float = 25
    effort: dict[StepKind, Effort] = {}

    def effort_for(self, kind: StepKind) -> str:
        """Returns the reasoning effort for this kind of step. Empty where it is left to the model."""
        effort = self.effort.get(kind, EFFORTS[kind])
        return "" if effort == "default" else effort
