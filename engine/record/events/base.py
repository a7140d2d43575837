"""What all events have."""

import secrets
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field

from engine import clock

FORMAT = 3
Moment = Annotated[float, Field(ge=0, lt=2e11)]  # seconds since 1970, within the years that a date can have
Phase = Literal["new", "open", "running", "voting", "decided", "finished", "failed", "cancelled"]
ENDED: tuple[Phase, ...] = ("voting", "decided", "finished")


def token() -> str:
    return secrets.token_hex(8)


class Event(BaseModel):
    """One entry in a debate's journal. It may be appended `during` some phases, and `then` may begin another."""

    during: ClassVar[tuple[Phase, ...]] = ("running",)
    then: ClassVar[Phase | None] = None

    at: Moment = Field(default_factory=clock.now)
    key: str = Field(default_factory=token)  # a journal holds each key once
