"""Recomputes the arithmetic in prose. A false alarm costs more than a miss, so a sum in doubt is left alone."""

from contextlib import suppress
from fractions import Fraction

from engine.checks.doubts import in_doubt
from engine.checks.equations import Equation, evaluate, find_equations
from engine.checks.numbers import PERCENT, Number
from engine.record.turns import Sum


def recompute(text: str) -> list[Sum]:
    """The equations in plain or Markdown text that are surely right or surely wrong."""
    sums = []
    for equation in find_equations(text):
        # Unmatched brackets, or digits that fit no convention, are not arithmetic.
        with suppress(SyntaxError, ValueError):
            if checked := _confirmed(equation) or _refuted(equation):
                sums.append(checked)
    return sums


def _confirmed(equation: Equation) -> Sum | None:
    for decimal_comma in (False, True):
        with suppress(ValueError, ZeroDivisionError):
            operands, stated = equation.numbers(decimal_comma=decimal_comma)
            for value in _values(equation, operands, stated):
                slack = max(stated.step / 2, abs(value) / 20 if equation.approximate else 0)
                if abs(value - stated.value) <= slack:
                    return Sum(written=equation.written, value=_shown(value, stated), right=True)
    return None


def _values(equation: Equation, operands: list[Number], stated: Number) -> list[Fraction]:
    value = evaluate(equation.shape, operands)
    values = [value, evaluate(equation.shape, operands, markup=False)]
    if stated.scale == PERCENT and any(each.value == 100 for each in operands):
        values.append(value / 100)  # 30 / 120 × 100 = 25%
    return values


def _refuted(equation: Equation) -> Sum | None:
    if _in_doubt(equation, decimal_comma=False) or _in_doubt(equation, decimal_comma=True):
        return None
    operands, stated = equation.numbers()
    try:
        value = _shown(evaluate(equation.shape, operands), stated)
    except ZeroDivisionError:
        value = "undefined"
    return Sum(written=equation.written, value=value, right=False)


def _in_doubt(equation: Equation, *, decimal_comma: bool) -> bool:
    try:
        return in_doubt(equation, *equation.numbers(decimal_comma=decimal_comma))
    except ValueError:
        return False
    except ZeroDivisionError:
        return " " not in equation.left  # 3/0 is more often a score than a division


def _shown(value: Fraction, stated: Number) -> str:
    sign = ""
    if stated.scale == PERCENT:
        value, sign = value * 100, "%"
    if value.denominator == 1 or abs(value) > 10**15:
        return f"{round(value):,}{sign}"
    decimals = 4 if abs(value) >= Fraction(1, 100) else 10
    return f"{float(value):,.{decimals}f}".rstrip("0").rstrip(".") + sign
