"""What a debate may quote."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel


class Source(BaseModel):
    id: str = ""
    title: str
    url: str = ""
    origin: Literal["chat", "file", "link", "search"]
    text: str


@dataclass
class Materials:
    """What an asker brings, with notes on what could not be read."""

    sources: list[Source] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
