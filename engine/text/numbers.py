"""Reads numbers as people write them: 1,200.50, 1.200,50 €, (300.00), 1 200.

A `mark` is the decimal mark, "." or ",". No number says which it has, so the caller decides, or tries both.
"""

import re

MARKS = ".,"
CURRENCIES = "$€£¥₩₹원円"
SPACES = " \u00a0\u202f"
_BETWEEN_THOUSANDS = f"{SPACES}'’"
AROUND_A_NUMBER = f"{CURRENCIES}%()+-{_BETWEEN_THOUSANDS}"


def in_thousands(separators: str) -> str:
    """A pattern for digits that are parted into thousands by any of the separators. DuckDB can use it too."""
    return rf"[1-9]\d{{0,2}}(?:[{separators}]\d{{3}}){{1,4}}"


_IN_LAKHS = r"[1-9]\d{0,2}(?:,\d\d)+,\d{3}"
_FORMS = {
    ".": re.compile(rf"[-+]?(?:{in_thousands(',' + _BETWEEN_THOUSANDS)}|{_IN_LAKHS}|\d+)(?:\.\d+)?"),
    ",": re.compile(rf"[-+]?(?:{in_thousands('.' + _BETWEEN_THOUSANDS)}|\d+)(?:,\d+)?"),
}
_TO_PLAIN = {
    ".": str.maketrans("", "", f",{_BETWEEN_THOUSANDS}"),
    ",": str.maketrans(",", ".", f".{_BETWEEN_THOUSANDS}"),
}
_NARROW = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
# Without decimals or thousands, (1) and 65- are as likely to be labels.
_NEGATIVE = re.compile(r"\((\d+[.,][\d.,]+)\)|(\d+[.,][\d.,]+)-")


def plain_digits(written: str, mark: str) -> str | None:
    """Rewrites a bare number as a program would: 1.200,50 gives 1200.50. None if it is no number under this mark."""
    return written.translate(_TO_PLAIN[mark]) if _FORMS[mark].fullmatch(written) else None


def with_plain_sign(written: str) -> str:
    """Rewrites wide digits as ASCII, and an accountant's (1.50) or 1.50- as -1.50."""
    if not written.isascii():
        written = written.translate(_NARROW)
    negative = _NEGATIVE.fullmatch(written) if written.endswith((")", "-")) else None
    return f"-{negative[1] or negative[2]}" if negative else written


def value_of(written: str, mark: str) -> float | None:
    """The value of a number, whatever currency or sign stands around it. None if it is no number under this mark."""
    signed = with_plain_sign(written)
    digits = plain_digits(signed.strip(AROUND_A_NUMBER), mark)
    if digits is None:
        return None
    return float(digits) * (-1 if "-" in signed or "(" in signed else 1)
