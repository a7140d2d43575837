"""Numbers as people write them: $1.5m, 30 percent, 1.200,50 €, 1억 2천만."""

import re
from dataclasses import dataclass
from fractions import Fraction

PERCENT = Fraction(1, 100)
_MAGNITUDES = {
    **dict.fromkeys(["%", "percent", "per cent", "pct", "퍼센트", "프로"], PERCENT),
    **dict.fromkeys(["k", "thousand"], Fraction(10**3)),
    **dict.fromkeys(["m", "mm", "mn", "million"], Fraction(10**6)),
    **dict.fromkeys(["b", "bn", "billion"], Fraction(10**9)),
    **dict.fromkeys(["tn", "trillion"], Fraction(10**12)),
}
# Korean counts in groups of four digits: a small place multiplies one number, and a large one its whole group.
_SMALL_PLACES = {"십": 10, "백": 100, "천": 1000}
_LARGE_PLACES = {"만": 10**4, "억": 10**8, "조": 10**12}
_PLACE = "[십백천만억조]"

_CODE = "USD|EUR|GBP|KRW|JPY|CHF|CAD|AUD|INR"
_DIGITS = r"\d{1,15}(?:[.,]\d{1,10}|[ '’]\d{3}(?!\d)){0,5}"
_KOREAN = rf"{_DIGITS}{_PLACE}{{1,2}}(?: ?{_DIGITS}{_PLACE}{{1,2}}){{0,5}}(?: ?\d,?\d{{2,3}}(?!\d))?"
_MAGNITUDE = rf" ?%|(?i: ?(?:{'|'.join(_MAGNITUDES)}))(?![A-Za-wyz])"
_AMOUNT = re.compile(rf"(?P<korean>{_KOREAN})|(?P<digits>{_DIGITS})(?P<magnitude>{_MAGNITUDE})?")
_KOREAN_PART = re.compile(rf"{_DIGITS}|{_PLACE}")
# Atomic, so that a pattern built on it cannot settle for the first half of a number.
NUMBER = (
    rf"(?>(?:(?:US)?[$€£¥₩₹]|(?:{_CODE}) ?)?"
    rf"(?:{_KOREAN}|{_DIGITS}(?:{_MAGNITUDE})?)"
    rf"(?: ?(?:[€원]|{_CODE})(?! ?\d))?)"
)
_WITH_DECIMAL_POINT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True)
class Number:
    value: Fraction
    scale: Fraction
    """What its magnitude multiplies by: 1,000 for $2.5k."""
    step: Fraction
    """What its last digit is worth: 100 for $2.5k."""


def read_number(written: str, *, decimal_comma: bool = False) -> Number:
    """Raises ValueError if its commas and points do not fit the convention."""
    amount = _AMOUNT.search(written.translate(_SWAP_MARKS) if decimal_comma else written)
    if amount is None:
        raise ValueError("not a number")
    if amount["korean"]:
        return _read_korean(amount["korean"])
    value, step = _read_digits(amount["digits"])
    scale = _MAGNITUDES.get((amount["magnitude"] or "").strip().lower(), Fraction(1))
    return Number(value * scale, scale, step * scale)


def _read_digits(digits: str) -> tuple[Fraction, Fraction]:
    if not _WITH_DECIMAL_POINT.fullmatch(digits):
        raise ValueError("not a number")
    decimals = digits.partition(".")[2]
    step = Fraction(1, 10 ** len(decimals))
    return int(re.sub(r"\D", "", digits)) * step, step


def _read_korean(written: str) -> Number:
    if re.search(r"억 ?\d[천백](?: ?\d백)?\Z", written):
        written += "만"  # 1억 2천 is how people say 1억 2천만
    total = group = pending = Fraction(0)
    scale = step = Fraction(1)
    for part in _KOREAN_PART.findall(written):
        if part in _SMALL_PLACES:
            scale *= _SMALL_PLACES[part]
            group += pending * _SMALL_PLACES[part]
            pending = Fraction(0)
        elif part in _LARGE_PLACES:
            scale *= _LARGE_PLACES[part]
            total += (group + pending) * _LARGE_PLACES[part]
            group = pending = Fraction(0)
        else:
            pending, step = _read_digits(part)
            scale = Fraction(1)
    return Number(total + group + pending, scale, step * scale)
