"""Finds the equations in prose and works them out. Only numbers and the four operations are ever evaluated."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from engine.checks.numbers import NUMBER, PERCENT, Number, read_number

_LONGEST = 300
_CONTEXT = 160

_TYPOGRAPHY = str.maketrans(dict.fromkeys("−–", "-") | dict.fromkeys("\u00a0\u2007\u2009\u202f", " "))
_NOT_PROSE = re.compile(
    r"""^[ >]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)(?:^[ >]*+(?P=fence)|\Z)
    |(?<!`)`++[^`\n]++`++
    |~~[^~\n]++~~""",
    re.VERBOSE | re.MULTILINE,
)
# Bold marks touch a word on one side. The stars of 2**3 and 2 ** 3 are a power, and stay.
_BOLD = re.compile(r"(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\d(])|(?<!\w)__|__(?!\w)")
_BULLET = re.compile(r"^[ >]*+[-*] ", re.MULTILINE)

_TERM = rf"\({{0,3}}-?{NUMBER}\){{0,3}}"
# A run of terms is taken whole, with or without a result, so that it is read once.
# The result is only looked at, because in a chain it opens the next equation.
_RUN = re.compile(
    rf"(?P<left>{_TERM}(?: *+[-+*/×÷x] *+{_TERM})*+)"
    rf"(?=(?P<right> *+(?P<sign>≈|= ?(?:~|about|roughly|약)|=) *+(?P<result>-?{NUMBER})))?"
)
_NUMBER = re.compile(NUMBER)
# What makes a run the tail of something longer: a name or function joined to it, a time, an operator.
_HEAD = re.compile(r"""(?:[^\s(\["“'‘:~=≈|—>]|\d:|(?:[-+*/×÷^√±]|\b[xX]|\S ·)\s*)\Z""")
# What makes a result the head of something longer. The slash of "480/month" does not.
_TAIL = re.compile(r"[\d^⁰¹²³⁴-⁹¼½¾]|[.,:]\d| *[-+*/×÷x·^±~]+ *[\d($€£¥₩]")
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")

_OPERATIONS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Equation:
    written: str
    left: str
    result: str
    approximate: bool
    before: str
    after: str
    """With `before`, the rest of its sentence."""

    @property
    def shape(self) -> str:
        """The left side with an n for each number: (n+n)*n."""
        shape = _NUMBER.sub("n", self.left).replace(" ", "").translate(str.maketrans("×x÷", "**/"))
        return shape.removeprefix("(") if shape.count("(") > shape.count(")") else shape

    def numbers(self, *, decimal_comma: bool = False) -> tuple[list[Number], Number]:
        """The operands and the result. Raises ValueError if they do not all fit the convention."""
        operands = [read_number(each, decimal_comma=decimal_comma) for each in _NUMBER.findall(self.left)]
        result = read_number(self.result, decimal_comma=decimal_comma)
        if self.result.startswith("-"):
            result = Number(-result.value, result.scale, result.step)
        return operands, result


def find_equations(markdown: str) -> Iterator[Equation]:
    """Each whole equation of plain numbers, outside code. One with units between its numbers is passed over."""
    if "=" not in markdown and "≈" not in markdown:
        return
    text = _prose(markdown)
    for run in _RUN.finditer(text):
        if not run["right"] or len(run["left"]) > _LONGEST or len(_NUMBER.findall(run["left"])) < 2:
            continue
        start, end = run.start(), run.end("right")
        before = text[max(0, start - _CONTEXT) : start]
        after = text[end : end + _CONTEXT]
        if _HEAD.search(before[-10:]) or _TAIL.match(after):
            continue
        yield Equation(
            written=text[start:end],
            left=run["left"],
            result=run["result"],
            approximate=run["sign"] != "=",
            before=_SENTENCE_END.split(before)[-1],
            after=_SENTENCE_END.split(after)[0],
        )


def _prose(markdown: str) -> str:
    text = _NOT_PROSE.sub("□", markdown.translate(_TYPOGRAPHY))
    return _BULLET.sub("• ", _BOLD.sub("", text))


def evaluate(shape: str, operands: Sequence[Number], *, markup: bool = True) -> Fraction:
    """With `markup`, 100 + 20% is 120. Raises SyntaxError for unmatched brackets, and ZeroDivisionError."""
    remaining = iter(operands)

    def walk(node: ast.expr) -> tuple[Fraction, bool]:
        """The value, and whether it is a percentage."""
        match node:
            case ast.Name():
                number = next(remaining)
                return number.value, number.scale == PERCENT
            case ast.UnaryOp(operand=operand):
                value, percentage = walk(operand)
                return -value, percentage
            case ast.BinOp(left=left, op=op, right=right):
                first, first_is_percentage = walk(left)
                second, second_is_percentage = walk(right)
                if markup and isinstance(op, ast.Add | ast.Sub) and second_is_percentage and not first_is_percentage:
                    second *= first
                return _OPERATIONS[type(op)](first, second), first_is_percentage and second_is_percentage
        raise SyntaxError("not arithmetic")

    return walk(ast.parse(shape, mode="eval").body)[0]
