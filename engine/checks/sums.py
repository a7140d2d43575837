"""Recomputes plainly written equations, such as 12 × 40 = 480. It says nothing of any other."""

import ast
import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from engine.record.turns import Sum
from engine.text.numbers import CURRENCIES, MARKS, SPACES, plain_digits

_LONGEST = 300
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "bn": 10**9, "만": 10**4, "천만": 10**7, "억": 10**8}
_OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_CODE_OR_STRUCK = re.compile(r"(```|~~~)(?s:.*?)(?:\1|\Z)|`[^`\n]++`|~~[^~\n]++~~")
_NUMBER = re.compile(
    rf"[{CURRENCIES}]?(\d++(?:[.,]\d++|[{SPACES}]\d{{3}}(?!\d))*+)(%|천?만|억|(?i:k|m|bn)\b|)(?: ?[€원](?!\d))?"
)
_TERM = rf"\({{0,3}}(?>{_NUMBER.pattern})\){{0,3}}"
# A minus or a slash needs spaces, since 9-5 and 24/7 are no arithmetic. A run of terms is read once, result or not.
_EQUATION = re.compile(
    rf"(?P<left>{_TERM}(?:(?: ?[+*×x÷] ?| [-−–/] ){_TERM})*+)"
    rf"(?= ?(?P<sign>[=≈]) ?(?P<result>[-−]?(?>{_NUMBER.pattern}))|)"
)
_PART_OF_MORE_BEFORE = re.compile(r"(?:[\w.,^√]|\d:|[\w)] ?[-−–+*×÷/^] ?)\Z")
_PART_OF_MORE_AFTER = re.compile(r" ?[-−–+*×x÷/^:]? ?[$€£(]?\d")
# Any other words around an equation may add to it ("the fee plus …", "… with VAT"), and so may any other number.
_LEAD_IN = re.compile(r"(?:[\n|]|[.!?:은는] |\n *[-*] |\b(?i:is|are|costs?|so) ) *\Z")
_PLAIN_AFTER = re.compile(r"(?:(?: a | per |/)(?:day|week|month|year)|입니다|이다)? *(?:[.!](?!\S)|[\n|]|\Z)")


def recompute(text: str) -> list[Sum]:
    """The equations in plain or Markdown text that are surely right or surely wrong."""
    if "=" not in text and "≈" not in text:
        return []
    text = "\n" + _CODE_OR_STRUCK.sub("□", text).replace("**", "")
    sums = []
    for equation in _EQUATION.finditer(text):
        start = equation.start()
        end = equation.end("result")
        if end < 0 or end - start > _LONGEST or len(_NUMBER.findall(equation["left"])) < 2:
            continue
        before = text[max(0, start - _LONGEST) : start]
        if _PART_OF_MORE_BEFORE.search(before) or _PART_OF_MORE_AFTER.match(text, end):
            continue
        sentence_so_far = re.split(r"[.!?]\s|[\n|]", before)[-1]
        stands_alone = _LEAD_IN.search(before) and _PLAIN_AFTER.match(text, end) and not _NUMBER.search(sentence_so_far)
        with suppress(SyntaxError, ZeroDivisionError):
            if checked := _check(text[start:end], equation, bool(stands_alone)):
                sums.append(checked)
    return sums


def _check(written: str, equation: re.Match[str], stands_alone: bool) -> Sum | None:
    """Confirms the equation if it holds under either decimal mark, and refutes it if it is plainly a slip."""
    shape = _NUMBER.sub("n", equation["left"]).translate(str.maketrans("×x÷−–", "**/--"))
    if shape.count("(") > shape.count(")"):  # the whole equation is in brackets
        shape = shape.removeprefix("(")
    slip = None
    for mark in MARKS:
        if not (numbers := _numbers(written, mark)):
            continue
        *operands, (stated, step) = numbers
        stated *= -1 if equation["result"][0] in "-−" else 1
        value = _evaluate(ast.parse(shape, mode="eval").body, (operand for operand, _ in operands))
        gap = abs(value - stated)
        if gap <= step / 2 or (equation["sign"] == "≈" and gap <= abs(value) / 20):
            return Sum(written=written, value=_shown(value, written), right=True)
        while stated and stated % (step * 10) == 0:  # 16,000 may be rounded to thousands
            step *= 10
        is_rounded = gap < step or (any(each != 1 for _, each in operands) and gap <= abs(value) / 20)
        is_near = gap < min(abs(value), abs(stated))  # a result that is off by double is more often in another unit
        if is_near and not is_rounded and not slip:
            slip = Sum(written=written, value=_shown(value, written), right=False)
    return slip if stands_alone and equation["sign"] == "=" and _has_one_reading(written, shape) else None


def _has_one_reading(written: str, shape: str) -> bool:
    """False for two currencies, and for additions such as 100 + 20%, 2 + 9m and 10 + 200 × 2."""
    if len(set(written) & set(CURRENCIES)) > 1:
        return False
    if not re.search("[-+]", shape):
        return True
    return not any(scale for _, scale in _NUMBER.findall(written)) and ("(" in shape or not re.search("[*/]", shape))


def _numbers(written: str, mark: str) -> list[tuple[Fraction, Fraction]]:
    """Each number's value, and what its last digit is worth. Empty unless all of them fit the decimal mark."""
    numbers = []
    for digits, suffix in _NUMBER.findall(written):
        if not (plain := plain_digits(digits, mark)):
            return []
        scale = Fraction(1, 100) if suffix == "%" else Fraction(_SCALES[suffix.lower()])
        numbers.append((Fraction(plain) * scale, scale / 10 ** len(plain.partition(".")[2])))
    return numbers


def _evaluate(node: ast.expr, operands: Iterator[Fraction]) -> Fraction:
    if not isinstance(node, ast.BinOp):
        return next(operands)
    value: Fraction = _OPERATIONS[type(node.op)](_evaluate(node.left, operands), _evaluate(node.right, operands))
    return value


def _shown(value: Fraction, written: str) -> str:
    if written.endswith("%"):
        return _shown(value * 100, "") + "%"
    if value.denominator == 1 or abs(value) > 10**15:
        return f"{round(value):,}"
    return f"{float(value):,.{4 if abs(value) >= 0.01 else 10}f}".rstrip("0").rstrip(".")
