"""Text as people type and save it."""

import math
import re
import unicodedata
from collections.abc import Iterable

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
DASHES = "--|[—–―−]-?|-[—–]"  # what keyboards and editors make of the two hyphens before an option
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")

_TERM = re.compile(f"[{CJK}]+|[^\\W{CJK}]+[+#]*")
_HANGUL = re.compile("[\uac00-\ud7a3]")
# Left to choose among all that it knows, the detector misreads short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp949", "cp1252", "cp932", "gb18030", "cp1251"),
)
# Terminals and exports leave these in text, and the detector takes them for binary. It needs the escapes of ISO 2022.
_TEXT_CONTROLS = re.compile(rb"[\x07\x08\x0b\x0c\x1a\x1c-\x1f]|\x1b(?!\$|\([BJ](?!\x1b\[))")
_FILLER = re.compile(
    "a|an|and|are|as|at|be|by|do|does|for|from|how|i|in|is|it|of|on|or|our|should|that|the|this|to|use|vs|we"
    "|what|which|with"
)


def clean(text: str) -> str:
    """Composed characters and Unix line ends, with no control characters to drive a terminal."""
    return unicodedata.normalize(
        "NFC", _CONTROL.sub("", _COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))
    )


def decode(data: bytes, declared: str | None = None) -> str:
    """The text in a file, which may have `declared` its encoding. Raises ValueError for one that holds no text."""
    import chardet
    from chardet.registry import lookup_encoding

    unpadded = math.ceil(len(data.rstrip(b"\0")) / 4) * 4  # a character of UTF-16 or UTF-32 may end in zeros
    sample = _TEXT_CONTROLS.sub(b" ", data[:unpadded])
    candidates = filter(None, (*_ENCODINGS, declared and lookup_encoding(declared)))
    encoding = chardet.detect(sample, include_encodings=candidates, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise ValueError("not text")
    return data.decode(encoding)


def language_of(text: str) -> str:
    """Which of the catalogue's languages fits the text."""
    return "ko" if _HANGUL.search(text) and len(_HANGUL.findall(text)) * 12 >= len(text) else "en"


def fold(text: str) -> str:
    """A form for comparing names, blind to case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def has_any(text: str, words: Iterable[str]) -> bool:
    """In any case. Many times quicker than a pattern, which it can spare most texts."""
    folded = text.casefold()
    return any(word in folded for word in words)


def terms(text: str) -> list[str]:
    """Search terms. Korean glues particles to its words, so CJK text is cut into overlapping pairs."""
    found: list[str] = []
    for word in _TERM.findall(fold(text)):
        if re.match(f"[{CJK}]", word):
            found += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        elif not _FILLER.fullmatch(word):
            found.append(word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word)
    return found


def likeness(one: str, other: str) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) / len(first | second) if first or second else 1.0


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, for labels and previews."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
