"""Finds the rows of a table that add up other rows, by their labels and by their arithmetic."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from engine.evidence.files.found import Row
from engine.text.plain import clean, clip
from engine.text.secrets import redact
from engine.text.words import Text, notice

Label = Literal["bare", "ending", "beginning", "blank", "other"]
"""As in "Total", "Eng Total" and "Total Eng". The last may as well be a name, such as "Total Energies"."""
MOST_NAMED = 8
SHORT_TABLE = 10_000  # rows; in one, the last row is tried whatever its label
NEAR = 0.1  # a "Total spend" within this share of a sum is in doubt

_WORD = (
    r"(?:(?:sub|grand|sous)[ -]?)?total(?:s|e|es)?|totaal|sum|summa|suma|somme|(?:zwischen|gesamt|end)?summe"
    r"|(?:ins)?gesamt(?:betrag)?|итого|всего|합계|총계|소계|총액|총합|[合小総总][計计]"
    r"|(?:amount|balance) (?:due|payable)|net à payer"
)
_ANYWHERE = re.compile(r"tota|sum|somme|gesamt|итого|всего|[합총소]계|총[액합]|[計计]|due|pay")
_BARE = re.compile(rf"(?:{_WORD})(?: (?:ttc|ht|due|amount|costs?|price|général|general))?")
_ENDING = re.compile(rf".{{1,60}}\b(?:{_WORD})")
_BEGINNING = re.compile(rf"(?:{_WORD})\W+(?:(?:for|of) )?(.{{1,60}})")
_UNIT = re.compile(r"[\s*_`'’$€£¥₩₹원円%]|^[A-Z]{3} | [A-Z]{3}$")
_NUMBERS = {
    ".": re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d+)?"),
}


@dataclass
class Totals:
    kept: list[Row] = field(default_factory=list)
    apart: list[Row] = field(default_factory=list)
    doubtful: list[Row] = field(default_factory=list)  # among those kept

    def notes(self, name: str) -> list[Text]:
        told = {"material.totals": self.apart, "material.possible_totals": self.doubtful}
        return [notice(key, name=name, rows=named(rows)) for key, rows in told.items() if rows]


def named(rows: Sequence[Row]) -> str:
    lines = (redact(clean(" | ".join(filter(None, row))))[0] for row in rows[:MOST_NAMED])
    more = f" (+{len(rows) - MOST_NAMED:,})" if len(rows) > MOST_NAMED else ""
    return "; ".join(clip(" ".join(line.split()), 60) for line in lines) + more


def find_totals(rows: list[Row]) -> Totals:
    """The rows are those under the header, all equally wide."""
    labels: dict[int, Label] = {index: label for index, row in enumerate(rows) if (label := _label(row)) != "other"}
    if 3 < len(rows) <= SHORT_TABLE:
        labels.setdefault(len(rows) - 1, "other")
    if not labels:
        return Totals(rows)
    totals = _sorted_out(rows, labels, ".")
    if len(totals.apart) < len(labels) and len(rows) <= SHORT_TABLE:  # 1.200 may be a thousand and more
        totals = max(totals, _sorted_out(rows, labels, ","), key=lambda each: len(each.apart))
    return totals if totals.kept else Totals(rows)


def _value(cell: str, mark: str) -> float | None:
    signed = _UNIT.sub("", cell) if len(cell) < 40 else ""
    digits = signed.strip("-−+()")
    if not _NUMBERS[mark].fullmatch(digits):
        return None
    value = float(digits.replace(",", "") if mark == "." else digits.replace(".", "").replace(",", "."))
    return value if signed.lstrip("+") == digits else -value


def _words(row: Row) -> list[str]:
    cells = (cell for cell in row if cell and _value(cell, ".") is None and _value(cell, ",") is None)
    plain = (re.sub(r"\([^()]*\)$", "", cell.lower().strip("*_`: ")).strip("*_`:-–— ") for cell in cells)
    return list(filter(None, plain))


def _label(row: Row) -> Label:
    is_named = row[0] or any(cell[:1].isalpha() and cell[-1].isalpha() for cell in row)
    if is_named and not _ANYWHERE.search(" ".join(row).lower()):
        return "other"
    words = _words(row)
    if not words:
        return "blank"
    if any(map(_BARE.fullmatch, words)):
        return "bare"
    if any(map(_ENDING.fullmatch, words)):
        return "ending"
    return "beginning" if any(map(_BEGINNING.fullmatch, words)) else "other"


def _numbers(cells: Iterable[str], likelier: str) -> dict[str, float]:
    """Under the decimal mark that reads most of them."""
    distinct = set(cells)
    readings = (
        {cell: value for cell in distinct if (value := _value(cell, mark)) is not None}
        for mark in (likelier, ".,".replace(likelier, ""))
    )
    return max(readings, key=len)


def _equal(figure: float, total: float) -> bool:
    """But for a cent that rounding left."""
    return abs(figure - total) <= min(0.0101, abs(figure) / 1_000) + abs(figure) * 1e-12 + 1e-9


class _Sums:
    """Running sums of the rows that stay, so that any run of them is added up in one step."""

    def __init__(self, numbers: dict[int, dict[str, float]]) -> None:
        self.numbers = numbers
        self.rows: list[Row] = []
        self.section = 0  # where the rows since the last total begin
        self.edges = {0}
        self._sums = {column: array("d", [0]) for column in numbers}
        self._places = {column: {0.0: 0} for column in list(numbers)[-2:]}  # more would take too much memory

    def add(self, row: Row) -> None:
        for column, places in self._places.items():
            if places.get(key := round(self._sums[column][-1], 2)) not in self.edges:
                places[key] = len(self.rows)
        self.rows.append(row)
        for column, sums in self._sums.items():
            sums.append(sums[-1] + self.numbers[column].get(row[column], 0))

    def end_section(self) -> None:
        self.section = len(self.rows)
        self.edges.add(self.section)

    def figures(self, row: Row) -> dict[int, float]:
        return {column: values[row[column]] for column, values in self.numbers.items() if row[column] in values}

    def since(self, start: int, column: int) -> float:
        return self._sums[column][-1] - self._sums[column][start]

    def run(self, figures: dict[int, float]) -> int | None:
        """Where the run begins that has these sums and ends with the last row."""
        starts = [self.section, 0]
        for column in self._places.keys() & figures.keys():
            starts.append(self._places[column].get(round(self._sums[column][-1] - figures[column], 2), 0))
        for start in starts if any(figures.values()) else ():
            if all(_equal(figure, self.since(start, column)) for column, figure in figures.items()):
                return start
        return None

    def whole_runs(self, figures: dict[int, float]) -> list[tuple[float, float]]:
        """Each figure beside the sum of its section, and beside that of the table."""
        starts = [start for start in (self.section, 0) if len(self.rows) - start > 1]
        return [(figure, self.since(start, each)) for start in starts for each, figure in figures.items() if figure]


def _sorted_out(rows: list[Row], labels: dict[int, Label], mark: str) -> Totals:
    columns = [each for each in range(len(rows[0])) if any(re.search(r"\d", rows[index][each]) for index in labels)]
    numbers = {column: values for column in columns if (values := _numbers((row[column] for row in rows), mark))}
    totals = _one_pass(rows, labels, numbers, blanks_are_totals=True)
    blank = {id(rows[index]) for index, label in labels.items() if label == "blank"}
    if sum(id(row) in blank for row in totals.apart) not in (0, len(blank)):  # data lacks labels too
        return _one_pass(rows, labels, numbers, blanks_are_totals=False)
    return totals


def _one_pass(
    rows: list[Row], labels: dict[int, Label], numbers: dict[int, dict[str, float]], *, blanks_are_totals: bool
) -> Totals:
    sums = _Sums(numbers)
    totals = Totals(sums.rows)
    for index, row in enumerate(rows):
        finding = _judge(row, labels[index], sums) if index in labels else "data"
        if index == 0 and labels.get(0) == "bare" and _heads(rows, sums):
            finding = "total"
        if finding == "total" and (blanks_are_totals or labels[index] != "blank"):
            totals.apart.append(row)
        else:
            sums.add(row)
            if finding == "data":
                continue
            totals.doubtful.append(row)
        sums.end_section()
    return totals


def _heads(rows: list[Row], sums: _Sums) -> bool:
    """Whether the first row adds up all the others, as in some reports."""
    figures = sums.figures(rows[0])
    below = {column: sum(sums.numbers[column].get(row[column], 0) for row in rows[1:]) for column in figures}
    return len(rows) > 2 and any(figure and _equal(figure, below[column]) for column, figure in figures.items())


def _judge(row: Row, label: Label, sums: _Sums) -> Literal["total", "doubtful", "data"]:
    figures = sums.figures(row)
    start = sums.run(figures)
    run = 0 if start is None else len(sums.rows) - start
    if label == "other":
        return "doubtful" if start == 0 and run > 2 else "data"
    words, beside = _words(row), sums.whole_runs(figures)
    in_part = any(_equal(*pair) for pair in beside)
    if label == "blank":
        if run > 1:
            return "total" if start in sums.edges else "doubtful"
        return "doubtful" if in_part else "data"
    above = _words(sums.rows[-1]) if sums.rows else []
    alone = len(set(words) - set(above)) <= 1  # a row of data has words of its own, such as a date
    if label == "bare":
        if not figures:
            return "total" if sum(map(bool, row)) == 1 else "data"
        # Its other columns may hold averages.
        return "total" if run > 1 or (alone and (in_part or (run and start in sums.edges))) else "doubtful"
    if label == "ending":
        if alone and (run > 1 or (run and start in sums.edges)):
            return "total"
        return "doubtful" if figures and (alone or run > 1) else "data"
    if start is not None:
        groups = {found[1] for found in map(_BEGINNING.fullmatch, words) if found}
        if groups & set(_words(sums.rows[start])) or (alone and run > 1 and start in sums.edges):
            return "total"
    near = alone and any(abs(figure - total) <= NEAR * abs(total) for figure, total in beside)
    return "doubtful" if run > 1 or near else "data"
