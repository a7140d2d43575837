"""What a journal keeps of speakers and their calls."""

from typing import Literal

from pydantic import BaseModel

from engine.text.words import Notice, Words, notice

SpeakerKind = Literal["model", "assistant", "tab", "person"]
_EXPLAINED_BY_THE_SERVER = ("no_model", "forbidden", "not_for_chat", "too_long")


class SpeakerRef(BaseModel):
    name: str
    family: str
    kind: SpeakerKind = "model"
    label: str = ""
    role: str = ""
    room: int = 70_000  # characters of material that fit beside a debate
    weak: bool = False
    sees: bool = False  # it takes images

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
    cache_read_tokens: int = 0  # these two are part of the input
    cache_write_tokens: int = 0
    thinking_tokens: int = 0  # part of the output
    interrupted: bool = False  # the provider bills it, and never says for how much


class Failure(BaseModel):
    """`kind` names an entry under [failure] in the catalogue."""

    kind: str
    speaker: str = ""
    detail: str = ""

    @property
    def notice(self) -> Notice:
        told = notice(f"failure.{self.kind}", speaker=self.speaker, detail=self.detail)
        if self.kind in _EXPLAINED_BY_THE_SERVER and self.detail and not self.detail.isdigit():
            return notice("failure.quoting", failure=told, detail=self.detail)
        return told

    def told(self, say: Words) -> str:
        return say.text(self.notice).strip()
