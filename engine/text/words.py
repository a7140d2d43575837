"""Looks up what Moot itself says, in the reader's language. It is stored as a notice, and worded only when read."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import ClassVar

from pydantic import BaseModel

from engine.text.parts import Span

LANGUAGES = ("en", "ko")


class Notice(BaseModel):
    """A key of the catalogue, and the values of its placeholders."""

    key: str
    values: dict[str, "int | float | str | Notice | list[str | Notice]"] = {}


Text = str | Notice
"""What a person or a model wrote, or something that Moot says."""
Value = int | float | Text | Sequence[Text]


def notice(key: str, /, **values: Value) -> Notice:
    return Notice.model_validate({"key": key, "values": values})


@cache
def catalogue(*packages: str) -> dict[str, list[str]]:
    """The entries in each package's words.toml."""
    found: dict[str, list[str]] = {}
    for package in packages:
        groups = tomllib.loads((files(package) / "words.toml").read_text("utf-8"))
        found |= {f"{group}.{name}": entry for group, entries in groups.items() for name, entry in entries.items()}
    return found


@dataclass(frozen=True)
class Words:
    """The catalogue in one language. Call it with a key and the values of its placeholders."""

    packages: ClassVar[tuple[str, ...]] = ("engine.text",)
    language: str = "en"

    def __call__(self, key: str, /, **values: object) -> str:
        return self._template(key).format(**{name: self._filled(value) for name, value in values.items()})

    def text(self, text: Text) -> str:
        return text if isinstance(text, str) else self(text.key, **text.values)

    def spans(self, key: str, /, **values: object) -> list[Span]:
        """Words an entry as spans, for values that must stay spans: times and links."""
        pieces = re.split(r"\{(\w+)\}", self._template(key))
        bits = [self._filled(values[piece]) if index % 2 else piece for index, piece in enumerate(pieces)]
        return [bit if isinstance(bit, Span) else Span(text=str(bit)) for bit in bits if bit != ""]

    def _filled(self, value: object) -> object:
        if isinstance(value, list):
            return ", ".join(map(self.text, value))
        return self.text(value) if isinstance(value, Notice) else value

    def _template(self, key: str) -> str:
        return catalogue(*self.packages)[key][LANGUAGES.index(self.language)]


class Refusal(ValueError):
    """A request that cannot be met, with a catalogue entry that tells the person why."""

    def __init__(self, key: str, /, **values: Value) -> None:
        self.key = key
        self.values = values

    def __str__(self) -> str:
        return self.told(Words())

    @property
    def notice(self) -> Notice:
        return notice(self.key, **self.values)

    def told(self, say: Words) -> str:
        return say(self.key, **self.values)
