"""The options of a formal debate, and how they shape its prompts."""

from typing import Literal, Self

from pydantic import BaseModel

from engine.prompts import Block, Prompts, joined
from engine.replay.floor import Floor

prompt = Prompts(__file__, "prompts.md")


class FormalOptions(BaseModel):
    scope: Literal["full", "analysis", "arguments", "one-sided", "evaluate"] = "full"
    format: Literal["free", "parliamentary", "lincoln-douglas"] = "free"
    purpose: Literal["decision", "education", "competition", "analysis"] = "decision"
    side: Literal["pro", "con"] = "pro"
    bring: bool = False
    practise: bool = False
    arguments: str = ""

    @classmethod
    def of(cls, floor: Floor) -> Self:
        return cls.model_validate(floor.options.model_extra)

    @property
    def setting(self) -> Block:
        return joined(prompt(self.format), prompt(f"for_{self.purpose}"), by=" ")
