"""Cuts out the words that show which answer someone hopes for, because models yield to them."""

import re
from collections.abc import Sequence

from engine.prompts import Block
from engine.text.terms import likeness

CUT = "[…]"  # or the rest of its sentence would read as garbled
A_NAME = 2  # words
RETOLD = 0.5  # how alike a sentence must be to count as the one that the moderator miscopied


def find_leaning(copied: str, typed: str) -> re.Pattern[str] | None:
    """Finds the moderator's copy of those words in what people typed."""
    exact = _pattern(copied)
    if len(copied.split()) <= A_NAME and (alone := _as_a_sentence(exact)).search(typed):
        return alone  # a closing "Postgres?" must not take that name out of every other sentence
    if exact.search(typed):
        return exact
    nearest = max(re.split(r"(?<=[.?!。])\s+|\n", typed), key=lambda sentence: likeness(sentence, copied))
    return _pattern(nearest) if likeness(nearest, copied) >= RETOLD else None


def without(leanings: Sequence[re.Pattern[str]], block: Block) -> Block:
    """Cuts the leanings out of the block. All matches are found first, because they may overlap."""
    kept, position = [], 0
    for start, end in sorted(match.span() for pattern in leanings for match in pattern.finditer(block.text)):
        if start >= position:
            kept += [block.text[position:start], CUT]
        position = max(position, end)
    return Block("".join(kept) + block.text[position:], block.data)


def _as_a_sentence(words: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(rf"(?:^|(?<=[.?!。] ))(?:{words.pattern})(?: ?[.?!。]+|$)", re.IGNORECASE | re.MULTILINE)


def _pattern(words: str) -> re.Pattern[str]:
    """Matches these words, whatever their case and the punctuation between them."""
    return re.compile(r"\W{0,5}".join(re.findall(r"\w+", words[:500])) or re.escape(words), re.IGNORECASE)
