"""Looks for a quotation in a source. It forgives layout and typography, never a number, a symbol or a negation."""

import re
from array import array
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from engine.checks.plain_words import without_marks, wording
from engine.record.sources import Material
from engine.text.plain import CJK

_SURROUNDINGS = 250
# Keeps the time linear when a source repeats one negated phrase without end.
_MOST_OCCURRENCES = 500

_LETTER = rf"[^\W\d_{CJK}]"
# Currencies, arrows, mathematics, shapes and emoji. Bullets and the lines of drawn tables are left out.
_SYMBOL = r"(?![▪▫■])[%‰$¢£¥<>=±~^¬+×÷°₠-₿←-⏿■-⟿⤀-⯿\U0001f000-\U0001faff]"
_TOKEN = re.compile(
    rf"""(?![ ])({_LETTER}++(?:['-]{_LETTER}++)*+(?:\+\+|\#(?!{_LETTER}))?
    |(?:(?<![\w%])[-+])?(?:[$€£¥₩]-?)?(?:(?<![\w.])\.)?\d+(?:[.,:/⁄]\d+)*
    |[{CJK}]
    |->|[!<>]=|!(?=\w)|{_SYMBOL})""",
    re.VERBOSE,
)

# A negation reaches no further than its clause, cell or line.
_CLAUSE_END = re.compile(r"[.;:!?]\s|,(?!\d)|[\n\t|)—]| - |\b(?:and|but|so|because|not only|not just)\b")
_NEGATION = re.compile(r"no|not|never|non|nor|neither|without|cannot|hardly|rarely|.*n't")
# What may stand between a negation and what it denies. Any other word is itself what is denied: "not paid".
_PASSED_OVER = re.compile(
    r"an?|the|any|to|be|been|being|at|all|as|too|very|quite|yet|even|ever|always|longer"
    r"|(?:real|actual|current|ful|entire|complete|necessari|general|usual|normal|official|automatical|particular)ly"
)
# Here a negation ends its clause, and another begins with no comma: "if not", "whether or not", "if you do not we".
_DENIES_NOTHING = re.compile(
    r"\b(?:(?:if|or) (?:not|without) \w+|\S+ (?:i|we|you|he|she|it|they|there|if|unless|when|until)"
    r"|(?:no|cannot|(?:do|does|did|will|can) not|(?:do|does|did|wo|ca)n't) (?:an?|the|our|your|their|this))\Z"
)
_NEGATING_START = re.compile(
    r"(?:[불비무미부]|(?<!\S)[안못] ?|\bnone of (?:(?:the|our|your|their|its|these|those) )?)\Z"
)
_CROSSED_OFF = re.compile(r"\n[✗🚫⛔👎] *\Z")
_AUXILIARY = re.compile(
    r"am|is|are|was|were|do|does|did|has|have|had|need|must|may|might|can|will|shall|\w+ould|.+'\w+"
)
_NOT_NEXT = re.compile(r" +(?:not|never)\b(?! only| just)")
_NEGATING_END = re.compile(rf"[{CJK}]{{0,4}} ?(?:수 ?[는가]? ?)?(?:않|못|없|아니|아닌|아닙)")
# What belongs to a number, on its left (<5, ↓ 5, 2-5, v5) and on its right (5bn, 5 million, 5+, 5-10).
_NUMBER_START = re.compile(r"(?:(?:(?<![-\n])>|[<±¬↑↓▲▼]|[<>!]=) *|\d-|[a-z])\Z")
_NUMBER_END = re.compile(
    r"[a-z+^]|-\$?\d| ?(?:[%‰]|(?:[kmb]|bn|mn|mm|tn|thousand|million|billion|trillion|percent|per cent)\b)"
    r"|[십백천만억조万億亿]| [천만억조]+(?:\b|원)"
)
# What belongs to a short name: S3, A+.
_NAME_END = re.compile(r"\d|\+(?!\w)")


def _unhyphenated(tokens: list[str]) -> list[str]:
    return [each.replace("-", "") if "-" in each and each[0].isalpha() else each for each in tokens]


class Quotable:
    """A text in which quotations can be looked for."""

    def __init__(self, text: str) -> None:
        self._whole = _Index(wording(text))

    def locate(self, quote: str) -> str | None:
        """Finds the quotation, and returns it with the text around it. None if it is not there."""
        words = wording(quote)
        tokens = _unhyphenated(_TOKEN.findall(words))
        if len(tokens) < 2:
            return self._whole.locate_line(words.strip()) if tokens else None
        return self._whole.locate(tokens) or self._without_marks.locate(tokens)

    @cached_property
    def _without_marks(self) -> "_Index":
        text = without_marks(self._whole.text)
        return self._whole if text == self._whole.text else _Index(text)


class _Index:
    """A text's tokens on one line, to be searched as a string."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._spans = array("I")  # each token's start and end in the text
        tokens: list[str] = []
        start = 0
        for line in text.splitlines(keepends=True):  # a long text in one go would hold up other threads
            *pieces, _ = _TOKEN.split(line)  # in turn, what stands before a token, and the token
            self._spans.extend(list(accumulate(map(len, pieces), initial=start))[1:])
            tokens += _unhyphenated(pieces[1::2])
            start += len(line)
        self._line = f" {' '.join(tokens)} "
        self._starts = array("I", accumulate((len(token) + 1 for token in tokens), initial=0))

    def locate(self, tokens: list[str]) -> str | None:
        needle = f" {' '.join(tokens)} "
        at = -1
        for _ in range(_MOST_OCCURRENCES):
            at = self._line.find(needle, at + 1)
            if at < 0:
                break
            first = bisect_left(self._starts, at)
            start = self._spans[2 * first]
            end = self._spans[2 * (first + len(tokens)) - 1]
            before = self.text[start - 40 : start] if start > 40 else "\n" + self.text[:start]
            if not _starts_late(before, tokens[0]) and not _ends_early(tokens[-1], self.text[end : end + 40]):
                return _surroundings(self.text, start, end)
        return None

    def locate_line(self, line: str) -> str | None:
        """Finds one word or number only where it is a whole line, as a tool's result often is."""
        found = re.search(rf"^{re.escape(line)}$", self.text, re.MULTILINE)
        return _surroundings(self.text, *found.span()) if found else None


def _surroundings(text: str, start: int, end: int) -> str:
    """Returns the quoted text with what stands around it, cut between words wherever there are spaces."""
    before = text[max(0, start - _SURROUNDINGS) : start]
    after = text[end : end + _SURROUNDINGS]
    if start > _SURROUNDINGS:
        before = "… " + re.sub(r"\A\S*\s", "", before)
    if end + _SURROUNDINGS < len(text):
        after = re.sub(r"\s\S*\Z", "", after) + " …"
    return before + text[start:end] + after


def _starts_late(before: str, first: str) -> bool:
    """Whether the quotation leaves out something just before it that reverses or bounds it."""
    clause = _CLAUSE_END.split(before)[-1]
    if _is_denied(_TOKEN.findall(clause), first) or _NEGATING_START.search(clause) or _CROSSED_OFF.search(before):
        return True
    return first[-1].isdigit() and bool(_NUMBER_START.search(before))


def _is_denied(words: list[str], first: str) -> bool:
    """Whether `words` end in a negation of what follows them. A doubtful one is left to the support check."""
    for place in reversed(range(len(words))):
        if _NEGATION.fullmatch(words[place]):
            following = [*words[place + 1 :], first][0]
            return not _DENIES_NOTHING.search(" ".join([*words[: place + 1], following]))
        if not _PASSED_OVER.fullmatch(words[place]):
            break
    return False


def _ends_early(last: str, after: str) -> bool:
    """Whether the quotation stops just short of something that reverses, rescales or renames it."""
    if last[-1].isdigit() and _NUMBER_END.match(after):
        return True
    if last.isascii() and last.isalpha() and len(last) <= 3 and _NAME_END.match(after):
        return True
    if _AUXILIARY.fullmatch(last) and _NOT_NEXT.match(after):
        return True
    return bool(_NEGATING_END.match(after))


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
