"""Text as people type and save it."""

import math
import re
import unicodedata
from collections.abc import Iterable

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
DASHES = "--|[—–―−]-?|-[—–]"  # what keyboards and editors make of the two hyphens before an option
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")

_HANGUL = re.compile("[\uac00-\ud7a3]")
# Left to choose among all that it knows, the detector misreads short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp949", "cp1252", "cp932", "gb18030", "cp1251"),
)
# Terminals and exports leave these in text, and the detector takes them for binary. It needs the escapes of ISO 2022.
_TEXT_CONTROLS = re.compile(rb"[\x07\x08\x0b\x0c\x1a\x1c-\x1f]|\x1b(?!\$|\([BJ](?!\x1b\[))")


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


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, for labels and previews."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
