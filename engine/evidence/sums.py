"""Recomputes the arithmetic in a claim. Only numbers and the four operations are ever evaluated."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction

from engine.record.turns import Sum

_SCALES = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"천": 10**3, "만": 10**4, "억": 10**8}
_NUMBER = (
    r"[$€£₩]?(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,10})?)(%|[kKMB](?![A-Za-z])|[천만억]| (?:thousand|million|billion))?"
)
_TERM = rf"\({{0,3}}-?{_NUMBER}\){{0,3}}"
_EQUATION = re.compile(
    rf"(?<![\w.,^$€£₩)])(?P<left>{_TERM}(?: ?[-+*/×÷x] ?{_TERM}){{1,20}}) ?(?P<sign>[=≈]) ?"
    rf"(?P<right>-?{_NUMBER})(?![\d^]|[.,]\d| ?[-+*/×÷] ?[\d($])"
)
_OPERATIONS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def recompute(text: str) -> list[Sum]:
    """Every equation of plain numbers in the text. One with units between its numbers is left alone."""
    text, sums = text.replace("−", "-").replace("–", "-"), []
    for match in _EQUATION.finditer(text):
        if re.search(r"(?:[+*/×÷^]|\sx|\w\s-|% of) ?\Z", text[max(0, match.start() - 6) : match.start()]):
            continue  # the tail of a longer expression
        left = match["left"].removeprefix("(") if match["left"].count("(") > match["left"].count(")") else match["left"]
        try:
            value, stated = evaluate(left), evaluate(match["right"])
        except ZeroDivisionError:
            sums.append(Sum(written=match[0], value="undefined", right=False))
        except (SyntaxError, ValueError):
            continue
        else:
            # Right to the precision that it is written with.
            last_digit = evaluate(re.sub(r"\d(?=\D*$)", "1", re.sub(r"\d", "0", match["right"].lstrip("-"))))
            slack = max(last_digit / 2, abs(value) / 20 if match["sign"] == "≈" else 0)
            as_percent = match["right"].endswith("%") and "100" in left and abs(value / 100 - stated) <= slack
            shown = f"{float(value):,.4f}".rstrip("0").rstrip(".")
            sums.append(Sum(written=match[0], value=shown, right=abs(value - stated) <= slack or as_percent))
    return sums


def evaluate(expression: str) -> Fraction:
    def fraction(match: re.Match[str]) -> str:
        unit = (match[2] or "").strip()
        value = Fraction(match[1].replace(",", "")) * (Fraction(1, 100) if unit == "%" else _SCALES.get(unit, 1))
        return f"({value.numerator}/{value.denominator})"

    plain = re.sub(_NUMBER, fraction, expression).translate(str.maketrans("×x÷", "**/"))
    return _value(ast.parse(plain, mode="eval").body)


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int(number)):
            return Fraction(number)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATIONS:
            return _OPERATIONS[type(op)](_value(left), _value(right))
    raise ValueError("not arithmetic")
