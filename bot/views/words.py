"""The words of posts and forms, on top of the engine's own."""

from typing import ClassVar

from engine.record.options import Person
from engine.record.state import Debate
from engine.text.words import Words


class Wording(Words):
    packages: ClassVar[tuple[str, ...]] = (*Words.packages, "bot.views")


def words_for(reader: Debate | Person, otherwise: str = "en") -> Wording:
    """Returns the words in a debate's language, for what all see, or in a person's, for what they alone see."""
    return Wording(reader.language or otherwise)
