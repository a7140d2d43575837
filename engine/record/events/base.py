"""What all events have."""

import secrets
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from engine import clock

FORMAT = 2
Phase = Literal["new", "open", "running", "voting", "decided", "finished", "failed", "cancelled"]
ENDED: tuple[Phase, ...] = ("voting", "decided", "finished")


def token() -> str:
    return secrets.token_hex(8)


class BaseEvent(BaseModel):
    """An event may be appended only `during` some phases, and may lead to another phase, `then`."""

    during: ClassVar[tuple[Phase, ...]] = ("running",)
    then: ClassVar[Phase | None] = None

    at: float = Field(default_factory=clock.now)
    key: str = Field(default_factory=token)  # a journal holds each key once
