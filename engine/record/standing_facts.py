"""Standing facts: what a team has said once, for every debate in a channel or a workspace."""

import secrets

from pydantic import BaseModel, Field

from engine.record.options import Person

EVERYWHERE = "*"  # stands for a channel, for the facts of the whole workspace


class StandingFact(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    revision: int = 0  # raised by each change
    text: str
    by: Person  # its author
    at: float = 0  # when it was written, unless an earlier release kept it


class FactRef(BaseModel):
    """A debate's reference to a standing fact. It no longer finds the fact once that is changed."""

    id: str
    revision: int = 0
