"""What a journal keeps of speakers and their calls."""

from typing import Literal

from pydantic import BaseModel

from engine.text.words import Notice, Words, notice

SpeakerKind = Literal["model", "assistant", "tab", "person"]


class SpeakerRef(BaseModel):
    name: str
    family: str
    kind: SpeakerKind = "model"
    label: str = ""
    role: str = ""
    room: int = 70_000  # characters of material that fit beside a debate
    weak: bool = False

    def __str__(self) -> str:
        return self.label or self.name


class Lineup(BaseModel):
    models: list[SpeakerRef]  # they moderate and judge
    named: list[SpeakerRef] = []  # the speakers that the asker chose
    offered: list[SpeakerRef] = []  # who else could be chosen

    @property
    def debaters(self) -> list[SpeakerRef]:
        return self.named or self.models


class Usage(BaseModel):
    """One call that was paid for. None means that it is not known."""

    model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


class Failure(BaseModel):
    """`kind` names an entry under [failure] in the catalogue."""

    kind: str
    speaker: str = ""
    detail: str = ""

    @property
    def notice(self) -> Notice:
        return notice(f"failure.{self.kind}", speaker=self.speaker, detail=self.detail)

    def told(self, say: Words) -> str:
        return say.text(self.notice).strip()
