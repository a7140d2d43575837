"""Text as people type and save it."""

import codecs
import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_TERM = re.compile(f"[{CJK}]+|[^\\W{CJK}]+[+#]*")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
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
    """The clean text in a file of unknown encoding. Raises ValueError for one that holds no text."""
    return clean(decode_exactly(data, declared))


def decode_exactly(data: bytes, declared: str | None = None) -> str:
    for mark, name in _BOMS:
        if data.startswith(mark):
            return data.decode(name, "replace")
    # Half of every space and Latin letter in UTF-16 is a zero. A stray one, as fixed-width exports leave, is not that.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) > max(1, len(data) // 50):
        data = data.decode("utf-16-le" if odd > even else "utf-16-be").encode()
    if len(_BINARY.findall(data[:20_000].rstrip(b"\0"))) > max(2, min(len(data), 20_000) // 50):
        raise ValueError("not text")
    for name in filter(None, ("utf-8", declared)):
        try:
            return data.decode(name)
        except (UnicodeError, LookupError):
            continue
    return _legacy(data)


def _legacy(data: bytes) -> str:
    # Detectors guess badly on short files, so the two likeliest encodings are tested by their own signs first.
    korean = data.decode("cp949", "replace")
    foreign = [char for char in korean if not char.isascii()]
    common = sum(bool(_HANGUL.match(char)) and len(char.encode("euc-kr")) == 2 for char in foreign)
    if "\ufffd" not in korean and common >= 0.8 * len(foreign):
        return korean
    western = data.decode("cp1252", "replace")
    if "\ufffd" not in western and not re.search(r"[^\x00-\x7f]{4}", western):
        return western
    from charset_normalizer import from_bytes

    if (guess := from_bytes(data).best()) is None:
        raise ValueError("not text")
    return str(guess)


def language_of(text: str) -> str:
    """Which of the catalogue's languages fits the text."""
    return "ko" if _HANGUL.search(text) and len(_HANGUL.findall(text)) * 12 >= len(text) else "en"


def fold(text: str) -> str:
    """A form for comparing names, blind to case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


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
