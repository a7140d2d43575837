"""What a team has said once, for every debate in a channel or a workspace."""

import secrets

from pydantic import BaseModel, Field

from engine.record.options import Person


class StandingFact(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    text: str
    by: Person  # who last wrote it
