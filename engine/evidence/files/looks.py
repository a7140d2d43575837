"""What a workbook says by its cells' formats alone: a currency, or that a cell is struck out."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from engine.evidence.files.numerals import Exact
from engine.evidence.files.office_parts import xml

_BUILT_IN = dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$")
_CURRENCY = re.compile(
    r"[A-Z]{0,2}[$£¥￥￦€₠-₿฿원円元]|\b(?:USD|EUR|GBP|JPY|KRW|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|BRL|MXN"
    r"|SGD|HKD|ZAR|kr|zł|Kč|Ft|Fr)\b"
)
_CELL = re.compile(rb"<(?:\w+:)?c\b(?=[^<>]* s=[\"'](\d+))(?=[^<>]* r=[\"']([A-Z]{1,3})(\d+))")


class Amount(Exact):
    """A number that is shown with a currency."""

    __slots__ = ()
    unit = ""


@dataclass(frozen=True)
class Look:
    amount: type[Amount] | None
    struck: bool


def unit_of(cell: str) -> str:
    return cell.unit if isinstance(cell, Amount) else ""


def with_unit(cell: str) -> str:
    unit = unit_of(cell)
    return f"{cell} {unit}" if unit[-1:].isalpha() else unit + cell


def telling_looks(archive: zipfile.ZipFile) -> dict[int, Look]:
    """By the numbers of their styles."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = xml(archive.read("xl/styles.xml"))
    codes = _BUILT_IN.copy()
    codes |= {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    struck = {str(number) for number, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
    looks = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        unit = _currency(codes.get(style.get("numFmtId"), ""))
        if unit or style.get("fontId") in struck:
            looks[number] = Look(_amount_in(unit) if unit else None, style.get("fontId") in struck)
    return looks


def cells_with(looks: dict[int, Look], pieces: Iterable[bytes]) -> Iterator[tuple[int, int, str, Look]]:
    """The row, column, address and look of each cell of a sheet's XML that has one of these."""
    for piece in pieces if looks else ():
        for cell in _CELL.finditer(piece):
            if look := looks.get(int(cell[1])):
                column = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(cell[2])))
                yield int(cell[3]) - 1, column - 1, (cell[2] + cell[3]).decode(), look


@cache
def _amount_in(unit: str) -> type[Amount]:
    """A class for each currency, so that a million cells need not each hold it."""
    return type("Amount", (Amount,), {"__slots__": (), "unit": unit})


def _currency(code: str) -> str:
    if stated := re.search(r"\[\$([^\]-]{1,8})[\]-]", code):  # as in [$€-407]; [$-407] is only a language
        return stated[1].strip()
    shown = _CURRENCY.search(re.sub(r'\[[^\[\]]*\]|[_*].|["\\]', "", code[:255]))
    return shown[0] if shown else ""


def _is_struck(font: Any) -> bool:
    return any(each.get("val") not in ("0", "false") for each in font.iter("{*}strike"))
