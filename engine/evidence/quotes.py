"""Looks for a quotation in a source. It forgives spacing and typography, never a number, a sign or a negation."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

from engine.record.sources import Material
from engine.text.plain import CJK

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–−﹣", "-")
    | dict.fromkeys("‘’‚′`´", "'")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060", "")
    | {raised: f"^{plain}" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)}
    | {fraction: f" {fraction}" for fraction in "¼½¾"}
)
_LETTER = rf"[^\W\d_{CJK}]"
_TOKEN = re.compile(
    rf"""(?:(?<![\w%])[-+](?:\ (?<!\n-\ )(?<!\A-\ ))?)?(?:[$€£¥₩]-?)?(?:(?<![\w.])\.)?\d+(?:[.,:/⁄]\d+)*
    |(?<=[\d%])-(?=\d)
    |[{CJK}]
    |{_LETTER}+(?:(?:'|-\n?){_LETTER}+)*
    |!=|!(?=\w)|[%‰$€£¥₩<>=≠≤≥±~≈^¬+×]""",
    re.VERBOSE,
)
_NEGATION = re.compile("no|not|never|non|nor|neither|none|without|cannot|hardly|rarely|.*n't")
_NEGATING_PREFIX = re.compile(r"(?:[불비무미부]|(?<!\S)[안못] ?)\Z")
_NEGATING_END = re.compile(rf"[{CJK}]{{0,4}} ?(?:수 ?[는가]? ?)?(?:않|못|없|아니|아닌|아닙)")
_MAGNITUDE = re.compile("[%‰^kmb천만억조]|thousand|million|billion|trillion")
_BOUND = re.compile("[<>≤≥±¬!]")


def _normal(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).casefold()
    return re.sub(r"(?<=\d)\s+-\s+(?=\d)", "-", text)


def _token(match: re.Match[str]) -> str:
    word = match[0]
    return word.replace("-", "").replace("\n", "") if word[0].isalpha() else word.replace(" ", "")


class Quotable:
    def __init__(self, text: str) -> None:
        self._text = _normal(text)
        matches = list(_TOKEN.finditer(self._text))
        self._tokens, self._spans = [_token(match) for match in matches], [match.span() for match in matches]
        self._line = f" {' '.join(self._tokens)} "
        self._starts = [0, *accumulate(len(token) + 1 for token in self._tokens)]

    def locate(self, quote: str) -> str | None:
        """The quotation with the text around it, or None."""
        tokens = [_token(match) for match in _TOKEN.finditer(_normal(quote))]
        needle, at = f" {' '.join(tokens)} ", -1
        while len(tokens) >= 2 and (at := self._line.find(needle, at + 1)) >= 0:
            first = bisect_left(self._starts, at)
            last = first + len(tokens) - 1
            if not self._cut_short(first, last):
                return self._text[max(0, self._spans[first][0] - 250) : self._spans[last][1] + 250]
        return None

    def _cut_short(self, first: int, last: int) -> bool:
        """Whether the quotation stops just short of something that reverses or rescales it."""
        start, end = self._spans[first][0], self._spans[last][1]
        clause = re.split(r"[.,;:!?]\s|\n\n", self._text[max(0, start - 40) : start])[-1]
        before = [_token(match) for match in _TOKEN.finditer(clause)][-3:]
        if any(_NEGATION.fullmatch(word) for word in before) or _NEGATING_PREFIX.search(clause):
            return True
        if before and self._tokens[first][-1].isdigit() and _BOUND.fullmatch(before[-1]) and clause.strip() != ">":
            return True
        following = (
            self._tokens[last + 1]
            if self._text[end : end + 1] in " %‰^kmb천만억조" and last + 1 < len(self._tokens)
            else ""
        )
        if self._tokens[last][-1].isdigit() and _MAGNITUDE.fullmatch(following):
            return True
        return following in ("not", "never") or bool(_NEGATING_END.match(self._text, end))


@dataclass(frozen=True)
class Finding:
    source: Material
    passage: str


class Library:
    """The sources that a debate has read so far."""

    def __init__(self) -> None:
        self.sources: list[Material] = []
        self._indexed: dict[str, Quotable] = {}

    def find(self, named: str, quote: str) -> Finding | None:
        """Looks in the named source first, then in the others."""
        for source in sorted(self.sources, key=lambda source: named not in (source.id, source.title, source.url)):
            if source.id not in self._indexed:
                self._indexed[source.id] = Quotable(source.text)
            if (passage := self._indexed[source.id].locate(quote)) is not None:
                return Finding(source, passage)
        return None
