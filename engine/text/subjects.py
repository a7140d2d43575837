"""Finds what a question is about: its words, less those that any English or Korean question has."""

import re
from importlib.resources import files
from tomllib import loads

from engine.text.plain import fold
from engine.text.terms import findable_by, terms, words_of

_LISTS = loads((files(__package__) / "subjects.toml").read_text("utf-8"))


def _any_of(name: str) -> str:
    return "|".join(_LISTS[name].split())


_PHRASES = re.compile(r"(?:n['’]t|['’](?:s|re|ve|d|ll|m))\b|\b(?:go|going|went|gone) (?:with|for)\b|\bend(?:ed)? up\b")
_PARTICLE = f"(?:{_any_of('particles')})"
_ASKING = re.compile(f"(?:{_any_of('asking')}){_PARTICLE}?")
_WEIGHING = re.compile(_any_of("weighing"))
# Many nouns of two syllables end like a particle (속도, 회의, 평가), so only the surest is taken off those.
_WITH_ENDING = re.compile(f"([가-힣]{{2,}}?)(?:{_PARTICLE}|{_any_of('endings')})|([가-힣])[은는을를]")


def subject(text: str) -> list[str]:
    """The words of the text that are worth searching for."""
    found = []
    for word in words_of(_PHRASES.sub(" ", fold(text))):
        if _ASKING.fullmatch(word) or re.fullmatch(_PARTICLE, word):
            continue
        stem = _WITH_ENDING.fullmatch(word)
        found.append(stem[1] or stem[2] if stem else word)
    return [word for word in dict.fromkeys(found) if terms(word)]


def topic(question: str) -> list[str]:
    """The subject of a question to debate, less the words that fit any choice."""
    return [word for word in subject(question) if not _WEIGHING.fullmatch(word)]


def share_in(words: str, text: str) -> float:
    """The share of the words' terms that the text has, with or without a Korean particle."""
    wanted = set(terms(words))
    return len(wanted & _terms_in(text)) / len(wanted) if wanted else 0


def named_in(words: list[str], text: str) -> list[str]:
    """Those of the words that the text has, with or without a Korean particle."""
    there = _terms_in(text)
    return [word for word in words if there.issuperset(terms(word))]


def _terms_in(text: str) -> set[str]:
    return set(findable_by(text if text.isascii() else " ".join([text, *subject(text)])))
