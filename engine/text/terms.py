"""Turns text in any script into terms for searching and comparing. ICU finds the words, and Snowball their stems."""

import re
import unicodedata
from functools import lru_cache

from engine.text.plain import fold

SHORTEST_PART = 6  # letters
LONGEST_PART = 14
SHORTEST_COMPOUND = 10
# A text does not say what language it is in, but its script nearly does. In the Latin script, the English rules also
# cover most French and Spanish plurals.
_STEMMERS = {
    "LATIN": ("english", "german", "english"),
    "CYRILLIC": ("russian",),
    "DEVANAGARI": ("hindi",),
    "ARABIC": ("arabic", "arabic"),  # a pass that takes off the article leaves the ending
    "GREEK": ("greek",),
    "TAMIL": ("tamil",),
}
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")  # accents, and Hebrew and Arabic vowels
_STROKED = str.maketrans("øłđı", "oldi")
_JOINERS = re.compile("[._'’:,]|(?<=[a-z0-9])(?=[가-힣])|(?<=[가-힣])(?=[a-z0-9])")  # ICU breaks no word at these
_FILLER = re.compile(
    "a|an|and|are|as|at|be|by|do|does|for|from|how|i|in|is|it|of|on|or|our|should|that|the|this|to|use|vs|we"
    "|what|which|with"
)


def words_of(text: str) -> list[str]:
    """Splits a text into lower-case words."""
    from icu4py.breakers import WordBreaker

    spelled_out = re.sub(r"(?<=\w)(?:\+\+|#)", lambda sign: "sharp" if sign[0] == "#" else "plusplus", fold(text))
    return [word for word in WordBreaker(_JOINERS.sub(" ", spelled_out), "und") if word[0].isalnum()]


def terms(text: str) -> list[str]:
    """The stems of a text's words, less those that any English sentence has."""
    return [term for word in words_of(text) for term in _terms_of(word)]


def findable_by(text: str) -> list[str]:
    """A text's terms and the beginnings of its long words, so that "Werkstudent" finds "Werkstudentenvertrag"."""
    found = terms(text)
    for term in [each for each in found if len(each) >= SHORTEST_COMPOUND and each.isalpha()]:
        found += [term[:length] for length in range(SHORTEST_PART, min(len(term), LONGEST_PART))]
    return found


def likeness(one: str, other: str) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    first = set(terms(one))
    second = set(terms(other))
    return len(first & second) / len(first | second) if first or second else 1.0


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    from Stemmer import Stemmer

    if _FILLER.fullmatch(word):
        return ()
    script = unicodedata.name(word[0], "").partition(" ")[0]
    if script == "HANGUL":  # Snowball has no Korean, whose particles are glued on, so it is cut into overlapping pairs
        return tuple(word[start : start + 2] for start in range(max(1, len(word) - 1)))
    if script != "CYRILLIC":  # й is a letter of its own
        word = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word)))
    word = word.translate(_STROKED)
    for language in _STEMMERS.get(script, ()):
        word = Stemmer(language, 0).stemWord(word)  # a new one, since threads cannot share one
    return (word,)
