"""The one interface of all speakers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from pydantic_core import to_json

from engine.prompts import prompt
from engine.speakers.schema import Schema, without_lengths
from engine.text.parts import Part, part
from engine.text.words import Words

SpeakerKind = Literal["model", "assistant", "tab", "person"]


class SpeakerRef(BaseModel):
    """What a journal keeps of a speaker."""

    name: str
    family: str
    kind: SpeakerKind = "model"
    label: str = ""
    role: str = ""
    room: int = 70_000  # characters of material that fit beside a debate
    weak: bool = False

    def __str__(self) -> str:
        return self.label or self.name


class Usage(BaseModel):
    """One answered call. None means that it is not known."""

    model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None


class Failure(BaseModel):
    kind: str
    speaker: str = ""
    detail: str = ""

    def told(self, say: Words) -> str:
        return say(f"failure.{self.kind}", speaker=self.speaker, detail=self.detail).strip()

    def parts(self, say: Words) -> list[Part]:
        return [part("text", self.told(say))]


@dataclass(frozen=True)
class Request:
    """`blocks` run from the most lasting to the task at hand, so that providers can cache the front."""

    system: str
    blocks: tuple[str, ...]
    schema: Schema
    name: str
    seat: str = ""
    max_tokens: int = 8_000

    @property
    def format_note(self) -> str:
        return prompt("common.format", schema=to_json(without_lengths(self.schema)).decode())

    def as_text(self) -> str:
        """The whole request, for a speaker that takes one prompt and no schema."""
        return "\n\n".join([self.system, self.format_note, *self.blocks])


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage


class SpeakerError(Exception):
    """A call that gave no usable reply. `kind` names an entry under [failure] in the catalogue."""

    def __init__(self, kind: str, detail: str = "", *, wait: float = 0, usage: Usage | None = None) -> None:
        super().__init__(f"{kind}: {detail}" if detail else kind)
        self.kind, self.detail, self.wait, self.usage = kind, detail, wait, usage


class NeedsPerson(Exception):
    """The turn has to come from a person, who may have to carry `paste` to a chat site."""

    def __init__(self, paste: str = "") -> None:
        self.paste = paste


class Speaker(ABC):
    """Subclass it and set `ref`. `provider` says where prompts go, and which speakers share a rate limit."""

    ref: SpeakerRef
    provider: str = ""
    needs_this_machine: bool = False
    patience: float = 1  # how many times the usual time limit a call may take

    @abstractmethod
    async def speak(self, request: Request) -> Reply: ...

    async def close(self) -> None:  # noqa: B027 - most speakers hold nothing
        """Releases connections and processes."""
