"""What an asker may set for one debate, and the limits that an operator sets for all."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

LONGEST_QUESTION = 2_000
LONGEST_CONTEXT = 3_000
MOST_ROUNDS = 10
MOST_SPEAKERS = 8
DAY = 86_400
LONGEST_WAIT = 90 * DAY


class Person(BaseModel):
    id: str
    name: str = ""
    language: str = ""

    def __str__(self) -> str:
        return self.name or self.id


class Options(BaseModel):
    """Durations are in seconds. docs/commands.md explains each option."""

    model_config = ConfigDict(extra="forbid")

    mode: str | None = None
    rounds: int | None = Field(None, ge=1, le=MOST_ROUNDS)
    choices: list[str] = Field([], max_length=8)
    speakers: list[str] = Field([], max_length=MOST_SPEAKERS)
    wait: float = Field(0, ge=0, le=LONGEST_WAIT)
    vote: float = Field(3 * DAY, gt=0, le=LONGEST_WAIT)
    voters: list[Person] = Field([], max_length=200)
    quorum: int | None = Field(None, ge=1)
    hidden: bool = False
    anonymous: bool = False
    scope: Literal["full", "analysis", "arguments", "one-sided", "evaluate"] = "full"
    format: Literal["free", "parliamentary", "lincoln-douglas"] = "free"
    purpose: Literal["decision", "education", "competition", "analysis"] = "decision"
    side: Literal["pro", "con"] = "pro"
    practise: bool = False
    bring: bool = False
    arguments: str = Field("", max_length=40_000)


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid")

    call_seconds: float = Field(180, gt=0)
    reply_tokens: int = Field(8_000, gt=0)  # reasoning counts against it
    person_seconds: float = Field(DAY, gt=0)
    cross_check_calls: int = Field(8, ge=3)
    cross_check_minutes: float = Field(25, gt=0)
