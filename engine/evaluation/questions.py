"""Reads questions with known answers, and grades an answer."""

import csv
import json
import re
from dataclasses import dataclass
from decimal import Decimal
from string import ascii_lowercase
from typing import Any

from engine.materials.files.limits import check_size
from engine.materials.files.separated import rows_with_header
from engine.record.options import LONGEST_QUESTION
from engine.steps.options import MOST_SIDES
from engine.text.numbers import CURRENCIES, SPACES, in_thousands, plain_digits
from engine.text.plain import clean, decode, fold

_NUMBER = re.compile(rf"(?<![\w.])-?(?:{in_thousands(',')}|\d+)(?:\.\d+)?")
_UNITS = f"{CURRENCIES}%{SPACES}"
_CHOICE_COLUMN = re.compile(r"(?:(?:option|choice|answer)[ _-]?)?([a-j])|(?:option|choice)[ _-]?(\d)")
_NOT_SPACE = re.compile(r"\S")
_TRUTH = {"true": "yes", "false": "no"}
_TYPOGRAPHY = str.maketrans("“”‘’–—−", "\"\"''---")


class BadQuestions(ValueError):
    pass


@dataclass(frozen=True)
class Question:
    text: str
    answer: str
    choices: tuple[str, ...] = ()

    def is_right(self, given: str) -> bool:
        return canonical(given, self) == canonical(self.answer, self)


def _plain(text: str) -> str:
    plain = fold(text.translate(_TYPOGRAPHY)).strip(" .\"'")
    return _TRUTH.get(plain, plain)


def canonical(given: str, question: Question) -> str:
    """Reduces an answer to the form in which it is compared.

    If the right answer is a number, that is its one number.
    """
    plain = _plain(given)
    if not question.choices and _NUMBER.fullmatch(_plain(question.answer).strip(_UNITS)):
        numbers = {Decimal(each.replace(",", "")).normalize() for each in _NUMBER.findall(plain)}
        return f"{numbers.pop():f}" if len(numbers) == 1 else plain
    return plain


def read_questions(name: str, data: bytes) -> list[Question]:
    """Reads JSON Lines, a JSON list, or CSV. Raises BadQuestions with the place and the cause."""
    text = readable_text(name, data)
    rows, delimiter = (json_rows(name, text), "") if text[:1] in ("{", "[") else _csv_rows(name, text)
    if not (questions := [_question(f"{name}, {place}", row, delimiter) for place, row in rows]):
        raise BadQuestions(f"{name} has no questions.")
    return questions


def readable_text(name: str, data: bytes) -> str:
    check_size(name, len(data))
    try:
        return re.sub(r"\A```\w*\n|\n```\Z", "", clean(decode(data)).strip())  # as pasted from a chat
    except ValueError:
        raise BadQuestions(f"{name} is not a text file. Save it as CSV or JSON Lines.") from None


def json_rows(name: str, text: str) -> list[tuple[str, Any]]:
    """Reads JSON Lines or a JSON list. Returns each value with its place in the file."""
    rows = []
    at = 0
    line = 1
    while True:
        try:
            value, end = json.JSONDecoder().raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise BadQuestions(f"{name} is not valid JSON: {error}.") from None
        if isinstance(value, list):
            rows += [(f"item {number}", item) for number, item in enumerate(value, 1)]
        else:
            rows.append((f"line {line}", value))
        if not (following := _NOT_SPACE.search(text, end)):
            return rows
        line += text.count("\n", at, following.start())
        at = following.start()


def _csv_rows(name: str, text: str) -> tuple[list[tuple[str, Any]], str]:
    """The rows by their places, and the file's delimiter."""
    try:
        rows, delimiter = rows_with_header(text, lambda row: {"question", "answer"} <= set(map(fold, row)))
    except csv.Error:  # a cell of enormous length
        raise BadQuestions(f"{name} has a cell that does not end. Look for an unclosed quotation mark.") from None
    if not rows:
        raise BadQuestions(f"{name} needs a header row with the columns `question` and `answer`.")
    columns = list(map(fold, rows[0]))
    if columns.count("question") + columns.count("answer") > 2:
        raise BadQuestions(f"{name} has two columns named `question` or `answer`. Keep one of each.")
    found = []
    for number, row in enumerate((row for row in rows[1:] if row != rows[0]), 1):
        if any(row[len(columns) :]):
            raise BadQuestions(
                f"{name}, question {number} has more cells than the header. Put text with commas in quotation marks."
            )
        found.append((f"question {number}", dict(zip(columns, row, strict=False))))
    return found, delimiter


def _question(place: str, row: Any, delimiter: str) -> Question:
    fields = {fold(key): value for key, value in row.items()} if isinstance(row, dict) else {}
    text = _as_text(fields.get("question"))
    answer = _as_text(fields.get("answer"))
    if not text or not answer:
        raise BadQuestions(f"{place} has no {'answer' if text else 'question'}.")
    if len(text) > LONGEST_QUESTION - 200:
        raise BadQuestions(f"{place} is longer than {LONGEST_QUESTION - 200:,} characters.")
    answer = answer.rpartition("####")[2].strip()  # a worked solution that ends in its result
    lettered = _lettered(fields) or ({"a": "Yes", "b": "No"} if _plain(answer) in ("yes", "no") else {})
    if not (choices := tuple(dict.fromkeys(lettered.values()))):
        _refuse_unread_choices(place, answer, fields)
        return Question(text, _with_decimal_point(place, answer, delimiter))
    if not 2 <= len(choices) <= MOST_SIDES or max(map(len, choices)) > 80:
        raise BadQuestions(
            f"{place} needs 2 to {MOST_SIDES} choices of up to 80 characters, parted by |. It has {len(choices)}."
        )
    known = lettered | {_plain(choice): choice for choice in choices}
    if _plain(answer) not in known:
        raise BadQuestions(f"{place}: the answer {answer!r} is neither one of its choices nor a choice's letter.")
    return Question(text, known[_plain(answer)], choices)


def _with_decimal_point(place: str, answer: str, delimiter: str) -> str:
    """Rewrites a number such as 1.234,5 with a decimal point.

    A file with semicolons may use either mark, so there a number such as 1.234 is refused as ambiguous.
    """
    number = answer.strip(f"-{_UNITS}")
    with_point = plain_digits(number, ".")
    with_comma = plain_digits(number, ",")
    if delimiter == ";" and with_point and with_comma and with_point != with_comma:
        fraction, whole = sorted((with_point, with_comma), key=Decimal)
        raise BadQuestions(
            f"{place}: in a file with semicolons, {number} can be read two ways. "
            f"Write {whole} for the whole number, or {fraction}0 for the fraction."
        )
    return answer.replace(number, with_point or with_comma or number)


def _refuse_unread_choices(place: str, answer: str, fields: dict[str, Any]) -> None:
    """Refuses a row whose answer is a letter and whose choices seem to be in a field of another name."""
    if _plain(answer) not in ("a", "b", "c", "d"):
        return
    for name, value in fields.items():
        if name != "question" and value and (isinstance(value, list) or "|" in str(value)):
            raise BadQuestions(f"{place} has a letter for its answer, and no choices. Rename `{name}` to `choices`.")


def _lettered(fields: dict[str, Any]) -> dict[str, str]:
    """Reads the choices by letter, from one column or from a column each."""
    given = fields.get("choices") or fields.get("options")
    if not given:
        listed = _columns(fields)
    elif isinstance(given, dict):
        listed = _columns(given) or list(given.values())
    else:
        listed = list(filter(_tidy, _listed(given)))
    lettered = zip(ascii_lowercase, map(_tidy, listed), strict=False)
    return {letter: choice for letter, choice in lettered if choice}


def _columns(fields: dict[str, Any]) -> list[Any]:
    found = {}
    for name, value in fields.items():
        if match := _CHOICE_COLUMN.fullmatch(fold(name)):
            found[match[1] or match[2]] = value
    return [found[key] for key in sorted(found)] if {"a", "b"} <= set(found) or {"1", "2"} <= set(found) else []


def _listed(given: Any) -> list[Any]:
    if isinstance(given, list):
        return given
    text = str(given).strip()
    if text.startswith("["):
        try:
            return list(json.loads(text.translate(_TYPOGRAPHY)))
        except ValueError:
            text = text.strip("[]")
    return text.split(next((mark for mark in "|\n;" if mark in text), ","))


def _as_text(value: Any) -> str:
    return "" if value is None else clean(str(value)).strip()


def _tidy(choice: Any) -> str:
    return " ".join(_as_text(choice).replace('"', "").split())
