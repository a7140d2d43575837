"""Reasons to leave a sum alone that does not come out as written: its writer may have meant something that does."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

from engine.checks.equations import Equation, evaluate
from engine.checks.numbers import NUMBER, PERCENT, Number, read_number

# A range, a date, a version, a hexadecimal or an idiom.
_NOTATION = re.compile(r"\d[%kKmM]?-\D?\d|\A\(?\d+(?:/\d+)+\)?\Z|\A0[\dx]|\b24 ?/ ?[57]\b")
# "Postgres 16", "step 2": the first number is part of a name.
_NAME = re.compile(
    r"(?:\b(?!(?:So|Then|Thus|Hence|But|And|Since|Because|As|At|If|Is|Only|Total|Costs?) )[A-Z][A-Za-z.]*"
    r"|\b(?:version|release|step|option|phase|tier|day|week|year)) \Z"
)
_SMALL_NUMBER = re.compile(r"\d\d?(?:\.\d\d?)? ?[-+/]|\d\d?\.\d\d? |20\d\d ")
_NUMBER_WORDS = {
    **{"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10},
    **{"eleven": 11, "twelve": 12, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60},
    **dict.fromkeys(["both", "twice", "double", "doubled", "half", "halved", "두", "절반"], 2),
    **dict.fromkeys(["triple", "tripled", "third", "세"], 3),
    **{"dozen": 12, "hundred": 100},
}
_NUMBER_WORD = rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b"
_OPERATION = r"plus|minus|times|less|(?:divided|multiplied) by|on top of|added to|mod|modulo|더하기|빼기|곱하기|나누기"
# "$500 plus …", "20 seats at …": the expression began in words.
_BEGUN_IN_WORDS = re.compile(
    rf"(?:\b(?:{_OPERATION}|(?:root|log|average|mean|share|quarter) of)"
    rf"|(?:\d|{_NUMBER_WORD})[^\s,;:]*(?: [^\s,;:]+){{0,3}}? (?:at|of|each|per|by|over|to|@)"
    r"|\d,?) \Z",
    re.IGNORECASE,
)
# "… = 4 times 30", "… = 2 hours 30", "… = $1,440 with VAT": the result goes on in words.
_CONTINUED_IN_WORDS = re.compile(
    rf"(?: ?[^\W\d]+){{0,2}}+ *(?:[-+*×÷]|/ *\d| (?:to|in|of|out of) \D?\d)"
    rf"| ?(?:(?!(?:and|for|but|so|vs) )[^\W\d]+ ?)?[-+]?\d"
    rf"|(?: [^\W\d]+)? (?:{_OPERATION}|squared|cubed|remainder)\b"
    r"|.{0,25}\b(?:after|with|including|incl|net of)\b.{0,20}\b(?:tax|taxes|vat|discount|fees?|overhead|margin)\b"
    r"|.{0,15}(?:부가세|세후|할인)",
    re.IGNORECASE,
)
_CURRENCIES = [
    re.compile(names, re.IGNORECASE)
    for names in (
        r"\$|\busd|dollar|달러",
        r"€|\beur(?:os?)?\b|유로",
        r"£|\bgbp",
        r"₩|\bkrw|\bwon\b|[\d천만억조] ?원",
        r"¥|\bjpy|\byen\b",
        r"₹|\binr|rupee",
        r"\bchf",
        r"\bcad\b",
        r"\baud\b",
    )
]

_Factors = tuple[int | Fraction, ...]
_THOUSANDS = [10**3, 10**6, 10**9, 10**12]
_SIZES = [*_THOUSANDS, 2**10, 2**20, 2**30, 2**40]
_CLOCK = [60, 1000, 1440, 3600, 60_000, 86_400, 2_592_000, 31_536_000]
_CALENDAR = [3, 4, Fraction(52, 12), 7, 12, 24, 30, Fraction(365, 12), 52, 168, 365, 720, 730, 8760]
_WORKING_TIME = [5, 8, 20, 21, 22, 40, 160, 2080]
# A unit that the sentence names, and the factors by which a change of that unit can move a result either way.
_UNITS: list[tuple[re.Pattern[str], _Factors]] = [
    (re.compile(rf"(?<![a-z])(?:{names})(?![a-z])|{korean}", re.IGNORECASE), (*factors,))
    for names, korean, factors in (
        (
            r"[kmgtp]i?b(?:ps|it)?|[gt]i?|\w{0,4}bytes?|bits?",
            "바이트|기가|테라",
            [8, *_SIZES, *(Fraction(size, 8) for size in _SIZES)],
        ),
        (
            r"ms|(?<!['’])s|h|(?:sec|second|min|minute|hr|hour|day|week|wk|month|mo|quarter|year|yr)(?:s|ly)?"
            r"|daily|annual(?:ly)?|annum",
            "시간|하루|[초분일주월달년연]",
            [*_CLOCK, *_CALENDAR, *_WORKING_TIME],
        ),
        (r"k[mgw]h?|[mg]wh?|tonnes?|lit(?:re|er)s?|cores?|v?cpus?|thousands|millions", "킬로", _THOUSANDS),
        (r"cents?|pence|cm|percentage|points?|pp", "[%¢]", [100]),
        (r"bps?|basis", "[만억]", [10**4]),
        (r"km|miles?", "마일", [Fraction("1.609344")]),
        (r"kg|lbs?", "파운드", [Fraction("2.20462")]),
    )
]
# A noun after the result may be a unit that nobody listed: "16 × 8 = 2 racks".
_NOUN = re.compile(
    r" ?(?!(?:an?|per|each|in|for|and|but|so|or|is|to|on|at|which|if|not|total|vs)\b|입니|이다|이므|이고)[^\W\d]"
)
_ROUGHLY = re.compile(r"\b(?:about|around|roughly|approx\w*|nearly|round\w*|ballpark|or so|약|대략)\b|~", re.IGNORECASE)
_NEIGHBOUR = re.compile(rf"{NUMBER}|(?i:{_NUMBER_WORD})")
_OTHER_SUM = re.compile(r"[\d(][-+*/×÷x\d.,()$€£% ]{2,40}[=≈]")
_MOST_NEIGHBOURS = 4


def in_doubt(equation: Equation, operands: list[Number], stated: Number) -> bool:
    if _not_arithmetic(equation) or _loose_percentages(equation, operands, stated):
        return True
    value = evaluate(equation.shape, operands)
    if _NOUN.match(equation.after) and not _units(equation.after[:12]) and 0 < 2 * stated.value <= value:
        return True
    if abs(value - stated.value) < _input_rounding(equation, operands):
        return True
    candidates = _converted(equation, operands, stated) | _with_neighbours(value, equation)
    if any(_rounds_to(each, stated) for each in candidates):
        return True
    if equation.approximate:
        return abs(value - stated.value) <= abs(value) / 3
    hedged = _ROUGHLY.search(equation.before + equation.after)
    return bool(hedged) and abs(value - stated.value) < _last_figure(stated)


def _not_arithmetic(equation: Equation) -> bool:
    sentence = f"{equation.before}{equation.written}{equation.after}"
    return bool(
        _NOTATION.search(equation.left)
        or (_NAME.search(equation.before) and _SMALL_NUMBER.match(equation.left))
        or _BEGUN_IN_WORDS.search(equation.before[-60:])
        or _CONTINUED_IN_WORDS.match(equation.after)
        or sum(bool(currency.search(sentence)) for currency in _CURRENCIES) > 1
    )


def _loose_percentages(equation: Equation, operands: list[Number], stated: Number) -> bool:
    """Whether the base of a percentage is left unsaid: 500 - 400 = 25%, or 100 + 10% + 10% = 120."""
    percentages = sum(each.scale == PERCENT for each in operands)
    if stated.scale == PERCENT:
        return not percentages and "/" not in equation.shape
    return percentages > 1 and bool(re.search("[-+]", equation.shape))


def _input_rounding(equation: Equation, operands: list[Number]) -> Fraction:
    """How far the value moves if an operand such as 4.3 was itself rounded. 1.60 and 0.7 are taken as exact."""
    value = evaluate(equation.shape, operands)
    drift = Fraction(0)
    for position, number in enumerate(operands):
        figures = number.value / number.step
        has_decimals = number.step < number.scale
        is_thirds = number.scale == PERCENT and figures in (33, 66, 67)
        if is_thirds or (has_decimals and figures > 10 and figures % 10):
            nudged = list(operands)
            nudged[position] = replace(number, value=number.value + number.step * (1 if is_thirds else Fraction(1, 2)))
            with suppress(ZeroDivisionError):
                drift += abs(evaluate(equation.shape, nudged) - value)
    return drift


def _readings(equation: Equation, operands: list[Number], stated: Number) -> Iterator[Fraction]:
    """What the left side comes to, in each way that people mean it."""
    shape = equation.shape
    value = evaluate(shape, operands)
    yield value
    if stated.scale == PERCENT:
        yield value - 1  # 120 / 100 = 20% more
    if "/" in shape:
        yield value * 100  # a percentage without its sign
    with suppress(ZeroDivisionError):
        if shape.startswith("n-"):  # "1 - 12 × 40", where the dash is punctuation
            yield evaluate(shape[2:], operands[1:])
        if "(" not in shape:  # from left to right, as a calculator does
            yield evaluate("(" * len(operands) + shape.replace("n", "n)"), operands)
        if all(each.scale == PERCENT for each in operands):  # compounded
            one = Number(Fraction(1), Fraction(1), Fraction(1))
            yield evaluate(f"n+{shape}", [one, *operands]) - 1
        if len({each.scale for each in [*operands, stated]} - {1}) == 1:  # said once for all, or an m for minutes
            bare = [Number(each.value / each.scale, Fraction(1), each.step / each.scale) for each in operands]
            yield evaluate(shape, bare) * stated.scale


def _units(text: str) -> list[_Factors]:
    return [factors for names, factors in _UNITS if names.search(text)]


def _converted(equation: Equation, operands: list[Number], stated: Number) -> set[Fraction]:
    """Each reading in the units that bring it nearest to the result. Two changes can combine: GB a day, TB a month."""
    changes = _units(f"{equation.before} {equation.result}{equation.after}")[:2]
    if stated.scale > 1 and all(each.scale == 1 for each in operands):
        changes = [*changes[:1], tuple(_THOUSANDS)]  # 50 × 20 = $1m, counted in thousands
    factors = _combined(*changes)
    converted: set[Fraction] = set()
    for reading in {abs(each) for each in _readings(equation, operands, stated) if each}:
        nearest = bisect_left(factors, abs(stated.value) / reading)
        converted.update(reading * factor for factor in factors[max(0, nearest - 1) : nearest + 1])
    return converted


@cache
def _combined(*changes: _Factors) -> list[Fraction]:
    factors = {Fraction(1)}
    for change in changes:
        factors |= {moved for each in factors for by in change for moved in (each * by, each / by)}
    return sorted(factors)


def _with_neighbours(value: Fraction, equation: Equation) -> set[Fraction]:
    """What the value comes to with the sentence's other numbers: "For 20 seats, $15 × 12 = $3,600"."""
    before = _neighbours(equation.before)[-_MOST_NEIGHBOURS:]
    after = _neighbours(equation.after)[:_MOST_NEIGHBOURS]
    results: set[Fraction] = set()
    product = value
    for number in before + after:
        by = number.value
        product *= by
        results |= {product, value * by, value / by, value + by, abs(value - by)}
        if number.scale == PERCENT:
            results |= {value * (1 + by), value * (1 - by)}
    return results


def _neighbours(text: str) -> list[Number]:
    numbers = []
    for written in _NEIGHBOUR.findall(_OTHER_SUM.sub("", text)):
        with suppress(ValueError):
            numbers.append(read_number(str(_NUMBER_WORDS.get(written.lower(), written))))
    return [each for each in numbers if each.value]


def _rounds_to(value: Fraction, stated: Number) -> bool:
    """Up or down to the last digit, or to a round figure within 5%: 15,960 is 16,000, but 24k is not 20k."""
    gap = abs(value - abs(stated.value))
    if gap < stated.step and 2 * gap <= value:
        return True
    return 20 * gap <= value and gap < _last_figure(stated)


def _last_figure(number: Number) -> Fraction:
    """What the last digit before any trailing zeros is worth."""
    worth = number.step
    while number.value and number.value % (worth * 10) == 0:
        worth *= 10
    return worth
