"""Writes a workbook's numbers as their formats show them, but unrounded, and with dates in one order."""

import datetime
import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

from engine.materials.files.columns import Exact

BUILT_IN = {
    **dict.fromkeys((5, 6, 7, 8, 42, 44), "$0"),
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((*range(14, 23), *range(27, 37), 45, 47, *range(50, 59)), "y"),
    46: "[h]",
}
# Its groups are text in quotation marks, an escaped character, a currency as in [$€-407], and what is not text.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|(\[[^\]]*\]|[_*].|General|E[-+]|[0#?.,;@/ymdhs])|(.)', re.I)
_SCALES = {1: "thousands", 2: "millions", 3: "billions"}
_SIGNS = " \u00a0()+-▲▼△↑↓"


def writer_for(code: str, epoch: datetime.datetime) -> Callable[[float], str]:
    """Returns a function that writes numbers in the format `code`. `epoch` is the workbook's day 0."""
    sections: list[list[tuple[str, str]]] = [[]]  # of tokens, each either a symbol or text
    for quoted, escaped, currency, symbol, other in _TOKEN.findall(code):
        if symbol == ";":
            sections.append([])
        else:
            sections[-1].append((symbol.lower().replace("general", "#"), quoted + escaped + currency + other))
    # One section serves for all values, so that 1.2M and 300K can still be added up.
    if re.search(r"\[[<>=]", code):
        return _writer(sections[:3][-1], code, epoch)
    write = _writer(sections[0], code, epoch)
    words = _in_place_of_numbers(sections) if len(sections) > 1 else {}
    return (lambda value: words.get((value > 0) - (value < 0)) or write(value)) if words else write


def _in_place_of_numbers(sections: list[list[tuple[str, str]]]) -> dict[int, str]:
    """What a format such as `"Yes";;"No"` shows for a value, by its sign. A zero that is blank or a dash stays 0."""
    words = {}
    for sign, tokens in zip((1, -1, 0), sections, strict=False):
        text = "".join(text for _, text in tokens).strip()
        if not any(len(symbol) == 1 for symbol, _ in tokens) and (sign or text.strip("-–—$€£ ")):
            words[sign] = text or "(hidden)"
    return words


def _writer(tokens: list[tuple[str, str]], code: str, epoch: datetime.datetime) -> Callable[[float], str]:
    symbols = "".join(symbol for symbol, _ in tokens if len(symbol) == 1)
    elapsed = any(re.fullmatch(r"\[[hms]+\]", symbol) for symbol, _ in tokens)
    if elapsed or re.search("[ymdhs]", symbols):
        return lru_cache(4_096)(partial(_moment, None if elapsed else epoch))
    digits = [index for index, (symbol, _) in enumerate(tokens) if symbol in ("0", "#", "?")]
    if not digits:
        return plain_number
    texts = [text for _, text in tokens]
    percent = "%" in re.sub(r'"[^"]*"|\\.', "", code)
    is_code = symbols.startswith("00") or "-" in "".join(texts[digits[0] : digits[-1]])
    is_code |= any(map(str.isdigit, "".join(texts[: digits[0]])))  # as in an item's number, 1.01
    if is_code and not percent and not symbols.strip("0#"):
        return partial(_code, tokens)
    commas = len(scale[1]) if (scale := re.search(r"[0#?](,+)(?![0#?,])", symbols)) else 0
    before = "".join(texts[: digits[0]]).strip(_SIGNS)
    after = "".join(texts[digits[-1] :]).strip(_SIGNS)
    if commas and not any(map(str.isalpha, after)):
        after = f"{_SCALES.get(commas, f'×1000^{commas}')} {after}".strip()
    kind = _in_unit(before, after)
    factor = (100 if percent else 1) / 1_000**commas
    return lambda value: plain_number(value, kind, factor)


def plain_number(value: float, kind: type[Exact] = Exact, factor: float = 1) -> str:
    value *= factor
    return kind(f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}")  # a spreadsheet keeps 15 digits


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    return f"{'-' if seconds < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{rest:02}"


@cache
def _in_unit(before: str, after: str) -> type[Exact]:
    """Makes a subclass of Exact for the unit, so that a million cells need not each hold it."""
    return type("Exact", (Exact,), {"__slots__": (), "before": before, "after": after})


def _code(tokens: list[tuple[str, str]], value: float) -> str:
    """Writes a code such as a postcode or a phone number, whose digits fill the format from the right."""
    if value < 0 or not value.is_integer():
        return plain_number(value)
    places = [symbol for symbol, _ in tokens if symbol in ("0", "#")]
    digits = f"{value:.0f}".zfill(len("".join(places).lstrip("#"))).rjust(len(places), "_")
    spare = len(digits) - len(places) + 1
    filling = iter([digits[:spare], *digits[spare:]])
    return "".join(next(filling).strip("_") if symbol in ("0", "#") else text for symbol, text in tokens).strip()


def _moment(epoch: datetime.datetime | None, days: float) -> str:
    """Writes a count of days as a date or a time or, with no `epoch`, as a duration."""
    if epoch is None or 0 <= days < 1:
        return duration(days * 86_400)
    if not 0 < days < 2_950_000:  # no date before day 0, or after the year 9999
        return plain_number(days)
    if epoch.year < 1900 and days < 60:  # Excel counts a 29 February 1900
        days += 1
    return str(epoch + datetime.timedelta(seconds=round(days * 86_400))).removesuffix(" 00:00:00")
