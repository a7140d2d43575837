"""Decodes, cleans, compares and shortens plain text."""

import re
import unicodedata
from collections.abc import Iterable

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
DASHES = "--|[—–―−]-?|-[—–]"  # what keyboards and editors make of the two hyphens before an option
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_ASCII_CONTROL = dict.fromkeys(code for code in range(128) if _CONTROL.match(chr(code)))
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")

_HANGUL = re.compile("[\uac00-\ud7a3]")


def clean(text: str) -> str:
    """Composes characters, makes line ends Unix ones, and removes control characters that could drive a terminal."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii() and len(text) > 1_000:  # the same, many times sooner
        return text.translate(_ASCII_CONTROL)
    return unicodedata.normalize("NFC", _CONTROL.sub("", text))


def ranges(numbers: Iterable[int]) -> str:
    """Writes numbers in order, with runs joined: `1, 4–6`."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ", ".join("–".join(map(str, run)) for run in runs)


def decode(data: bytes, declared: str | None = None) -> str:
    """Decodes a file, which may have `declared` its encoding. Raises ValueError for one that holds no text."""
    return data.decode(encoding_of(data, declared))


def encoding_of(data: bytes, declared: str | None = None) -> str:
    import chardet
    from chardet.registry import lookup_encoding

    named = lookup_encoding(declared or "") or "utf-8"
    # What a server or a page declares is often its default, and untrue: the file is then most likely in UTF-8.
    named = "cp1252" if named in ("ascii", "iso8859-1") else named  # as a browser reads those
    candidates = None if named.startswith("utf") else (named, "utf-8")
    encoding = chardet.detect(
        data[: 2**18] if data.isascii() else data,
        encoding_era=chardet.EncodingEra.ALL if candidates else chardet.EncodingEra.MODERN_WEB,
        include_encodings=candidates,
        prefer_superset=True,
        max_bytes=len(data) + 1,  # one letter at its end may decide
    )["encoding"]
    return encoding or "utf-8"  # it names none for a log that is full of colour codes


def language_of(text: str) -> str:
    """Which of the catalogue's languages fits the text."""
    return "ko" if _HANGUL.search(text) and len(_HANGUL.findall(text)) * 12 >= len(text) else "en"


def fold(text: str) -> str:
    """Reduces text to a form for comparing names, whatever their case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def has_any(text: str, words: Iterable[str]) -> bool:
    """Whether the text holds any of the lower-case words, in any case. It is many times quicker than a pattern."""
    folded = text.casefold()
    return any(word in folded for word in words)


def clip(text: str, limit: int) -> str:
    """Shortens text to one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
