"""Collects what a reader finds in a file."""

from collections import Counter

from engine.materials.files.limits import LONGEST_TEXT
from engine.record.sources import Material, Materials
from engine.text.plain import clean, encoding_of
from engine.text.secrets import redact
from engine.text.words import Refusal, Value, notice

Row = list[str]
KEPT_SPACE = "\u2007"  # HTML does not join these, and they are read as ordinary spaces
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Found:
    """A file's sources without their secrets, and notes on whatever was left out or changed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.materials = Materials()
        self._secrets: Counter[str] = Counter()

    def title(self, part: str) -> str:
        return f"{self.name} · {part}" if part else self.name

    def note(self, key: str, part: str = "", **values: Value) -> None:
        """Adds a note, unless the file has the same one already."""
        if (note := notice(key, name=self.title(part), **values)) not in self.materials.notes:
            self.materials.notes.append(note)

    def text(self, text: str, part: str = "") -> str:
        """Adds a source. Returns its text as it is kept."""
        if len(text) > LONGEST_TEXT:
            raise Refusal("material.too_long", name=self.title(part), limit=f"{LONGEST_TEXT:,}")
        text, removed = redact(clean(text).strip())
        if text:
            self.materials.sources.append(Material(self.title(part), "file", text))
        self.note_secrets(removed, part)
        return text

    def decoded(self, data: bytes, declared: str | None) -> str:
        """Decodes the bytes, and adds a note if their encoding had to be guessed."""
        encoding = encoding_of(data, declared)
        was_told = declared and not declared.lower().startswith("utf")
        if not (was_told or data.isascii() or encoding.lower().startswith("utf")):
            self.note("material.guessed_encoding", encoding=encoding)
        return clean(data.decode(encoding))

    def note_secrets(self, count: int, part: str = "") -> None:
        """Notes that secrets were removed from a part. Each part has one such note, with the total."""
        if not count:
            return
        if part in self._secrets:
            self.materials.notes.remove(notice("material.secrets", name=self.title(part), count=self._secrets[part]))
        self._secrets[part] += count
        self.note("material.secrets", part, count=self._secrets[part])
