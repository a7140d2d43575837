"""The bot's own words, from the catalogue in words.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from engine.text.parts import Span

LANGUAGES = ("en", "ko")


@cache
def catalogue() -> dict[str, list[str]]:
    groups = tomllib.loads((files("engine.text") / "words.toml").read_text("utf-8"))
    return {f"{group}.{name}": entry for group, entries in groups.items() for name, entry in entries.items()}


@dataclass(frozen=True)
class Words:
    """Call it with a key and the values of its placeholders."""

    language: str = "en"

    def __call__(self, key: str, /, **values: object) -> str:
        return self._template(key).format(**values)

    def spans(self, key: str, /, **values: object) -> list[Span]:
        """The same, for values that must stay spans: times and links."""
        pieces = re.split(r"\{(\w+)\}", self._template(key))
        bits = [values[piece] if index % 2 else piece for index, piece in enumerate(pieces)]
        return [bit if isinstance(bit, Span) else Span(text=str(bit)) for bit in bits if bit != ""]

    def _template(self, key: str) -> str:
        return catalogue()[key][LANGUAGES.index(self.language)]


class Refusal(ValueError):
    """A request that cannot be met, with a catalogue entry that tells the person why."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values
        super().__init__(self.told(Words()))

    def told(self, say: Words) -> str:
        return say(self.key, **self.values)
