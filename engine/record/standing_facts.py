"""What a team has said once, for every debate in a channel or a workspace."""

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
    """What a debate keeps of a standing fact. It finds the fact for as long as that is unchanged."""

    id: str
    revision: int = 0
