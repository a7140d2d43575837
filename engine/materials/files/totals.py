"""Finds the rows of a table that add up other rows, by their labels and by their arithmetic."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, repeat
from operator import add
from typing import Literal

from engine.materials.files.columns import Column, cells_in, columns_of, text_of
from engine.materials.files.found import Row
from engine.materials.files.headers import COVERED
from engine.materials.files.runs import SHORT_TABLE, Run, has_empty, unpacked
from engine.text.numbers import value_of
from engine.text.plain import clean, clip, has_any
from engine.text.secrets import redact
from engine.text.words import Text, notice

Label = Literal["bare", "ending", "beginning", "blank", "declared", "indented", "other"]
"""As in "Total", "Eng Total" and "Total Eng". The last may as well be a name, such as "Total Energies"."""
Finding = Literal["total", "doubtful", "data"]
_DOUBTFUL: Finding = "doubtful"
MOST_NAMED = 8
MOST_SECTIONS = 30  # that a subtotal may span
NEAR = 0.1  # a "Total spend" within this share of a sum is in doubt

_WORD = (
    r"(?:(?:sub|grand|sous)[ -]?)?total(?:s|e|es)?|totaal|sum|summa|suma|somme|(?:zwischen|gesamt|end)?summe"
    r"|(?:ins)?gesamt(?:betrag|ergebnis)?|итого|всего|합계|총계|소계|총액|총합|[合小総总][計计]"
    r"|(?:amount|balance) (?:due|payable)|net à payer"
)
# Each of those has one of these.
_STEMS = ("tota", "sum", "somme", "gesamt", "итого", "всего", "합", "총", "소계", "計", "计", " due", " paya", "à pay")
_LABELS: dict[Label, re.Pattern[str]] = {
    "bare": re.compile(rf"(?:{_WORD})(?: (?:ttc|ht|due|amount|costs?|price|général|general))?"),
    "ending": re.compile(rf".{{1,60}}\b(?:{_WORD})"),
    "beginning": re.compile(rf"(?:{_WORD})\W+(?:(?:for|of) )?(.{{1,60}})"),
}
_PLAIN = {".": re.compile(r"[0-9]+(?:\.[0-9]+)?"), ",": re.compile("[0-9]+")}  # most figures, which are read sooner
_TRIMMINGS = re.compile(r"[*_`]|^[A-Z]{3} | [A-Z]{3}$")  # Markdown, and the code of a currency


class Summary(str):
    """The label of a row that a workbook shows to sum up others."""


class PossibleSummary(str):
    """The label of a row that has others indented beneath it, but is not their sum."""


_MARKED = {Summary, PossibleSummary}


@dataclass
class Totals:
    """A table's rows: those `kept` as data, and the totals that were set `apart`."""

    kept: list[Row]
    apart: list[Row]
    doubtful: list[Row]  # among those kept

    def notes(self, name: str) -> list[Text]:
        told = {"material.totals": self.apart, "material.possible_totals": self.doubtful}
        return [notice(key, name=name, rows=named(rows)) for key, rows in told.items() if rows]


def named(rows: list[Row]) -> str:
    """Lists the first few rows, for a note."""
    return listed([" | ".join(filter(None, row)) for row in rows], "; ")


def listed(names: list[str], between: str = ", ") -> str:
    """Lists the first few names without secrets, and says how many more there are."""
    more = f" (+{len(names) - MOST_NAMED:,})" if len(names) > MOST_NAMED else ""
    return between.join(clip(redact(clean(name))[0], 60) for name in names[:MOST_NAMED]) + more


def find_totals(rows: list[Row], columns: list[Column] | None = None) -> Totals:
    """Sorts the rows under a header, all equally wide, into data, totals and possible totals."""
    if not rows:
        return Totals([], [], [])
    columns = columns or columns_of(rows)
    worded = _labels_in(columns)
    rows = list(unpacked(rows, partial(_may_hold_a_total, worded)))
    is_marked = any(column.kinds & _MARKED for column in columns)
    tried = (at for at, row in enumerate(rows) if is_marked or not row[0] or (worded and not worded.isdisjoint(row)))
    labels: dict[int, Label] = {at: label for at in tried if (label := _label(rows[at])) != "other"}
    if 2 < len(rows) <= SHORT_TABLE:  # its first and last rows are tried whatever their labels
        labels = {0: "other", **labels}
        labels.setdefault(len(rows) - 1, "other")
    marks = ".," if len(rows) <= SHORT_TABLE else "."  # 1.200 may be a thousand and more
    judged = (_judge_all(rows, columns, labels, mark) for mark in marks)
    findings = max(judged, key=lambda each: [*each.values()].count("total"))
    if any(label == "blank" and findings[index] != "total" for index, label in labels.items()):  # data lacks labels too
        findings |= {at: "doubtful" for at in labels if labels[at] == "blank" and findings[at] == "total"}
    if len(rows) <= SHORT_TABLE and any(labels[at] == "bare" and findings[at] == "doubtful" for at in labels):
        heads = {at: _DOUBTFUL for at in _group_heads(rows) if findings.get(at) != "total"}
        findings = dict(sorted((findings | heads).items()))
    apart, doubtful = ([rows[at] for at in findings if findings[at] == each] for each in ("total", "doubtful"))
    kept = [row for index, row in enumerate(rows) if findings.get(index) != "total"] if apart else rows
    return Totals(kept, apart, doubtful) if kept else Totals(rows, [], [])


def _group_heads(rows: list[Row]) -> Iterator[int]:
    """Yields the rows that add up some right beneath them, which would explain a total that does not add up."""
    figures = [[_value(cell, ".") or 0 for cell in row[1:]] for row in rows]
    for index, own in enumerate(figures):
        sums = [0.0] * len(own)
        for below in figures[index + 1 : index + MOST_SECTIONS]:
            sums = list(map(add, sums, below))
            if any(own) and all(map(equal, own, sums)):
                yield index
                break


def _value(cell: str, mark: str) -> float | None:
    if len(cell) >= 40:
        return None
    return float(cell) if _PLAIN[mark].fullmatch(cell) else value_of(_TRIMMINGS.sub("", cell), mark)


def _words(row: Row) -> set[str]:
    cells = (cell for cell in row if cell and _value(cell, ".") is None and _value(cell, ",") is None)
    return {re.sub(r"\([^()]*\)$", "", cell.lower().strip("*_`: ")).strip("*_`:-–— ") for cell in cells} - {""}


def _labels_in(columns: list[Column]) -> set[str]:
    """The cells that could be a total's label."""
    parts = (part for column in columns for part in column.worded if has_any(text_of(part), _STEMS))
    return {cell for part in parts for cell in cells_in(part) if has_any(cell, _STEMS) and _label([cell]) != "other"}


def _may_hold_a_total(labels: set[str], run: Run) -> bool:
    if _label(run) != "other" or (labels and not all(labels.isdisjoint(cells_in(part)) for part in run.packed)):
        return True
    return has_empty(run.packed[0]) and any(not row[0] and _label(row) != "other" for row in unpacked([run]))


def _label(row: Row) -> Label:
    if not _MARKED.isdisjoint(map(type, row)):
        return "declared" if Summary in map(type, row) else "indented"
    is_named = row[0] or row[0] is COVERED or any(cell[:1].isalpha() and cell[-1].isalpha() for cell in row)
    if is_named and not has_any(" ".join(row), _STEMS):
        return "other"
    words = _words(row)
    labels = (label for label, form in _LABELS.items() if any(map(form.fullmatch, words)))
    return next(labels, "other" if words else "blank")


def equal(figure: float, total: float) -> bool:
    """Whether two figures are equal, but for a cent that rounding left."""
    return abs(figure - total) <= min(0.0101, abs(figure) / 1_000) + abs(figure) * 1e-12 + 1e-9


def _values(cells: Collection[str], mark: str) -> dict[str, float]:
    """Reads the cells with this decimal mark, or with the other if that reads more of them."""
    values = {cell: value for cell in cells if (value := _value(cell, mark)) is not None}
    other = ".,".replace(mark, "")
    if all(_value(cell, other) is None for cell in cells if cell not in values):
        return values
    return max(values, {cell: value for cell in cells if (value := _value(cell, other)) is not None}, key=len)


def _sums(rows: list[Row], numbers: dict[int, dict[str, float]]) -> dict[int, float]:
    columns = columns_of(rows) if rows and numbers else []
    return {at: sum(map(values.get, columns[at], repeat(0))) if rows else 0 for at, values in numbers.items()}


def _judge_all(rows: list[Row], columns: list[Column], labels: dict[int, Label], mark: str) -> dict[int, Finding]:
    """Compares each labelled row with the runs above it that begin at the top, or after an earlier total."""
    numbers = {}
    for at, column in enumerate(columns):
        if any(re.search(r"\d", rows[index][at]) for index in labels):
            numbers[at] = _values(dict.fromkeys(column), mark)
    findings: dict[int, Finding] = {}
    kept: list[Row] = []
    sums = dict.fromkeys(numbers, 0.0)
    edges = [(0, sums)]  # where each run may begin, and the sums up to there
    for last, index in pairwise([0, *labels]):
        added = rows[last + (findings.get(last) == "total") : index]
        kept += added
        sums = {at: sums[at] + more for at, more in _sums(added, numbers).items()}
        figures = {at: values[rows[index][at]] for at, values in numbers.items() if rows[index][at] in values}
        runs = {
            len(kept) - start: [(figure, sums[at] - before[at]) for at, figure in figures.items()]
            for start, before in [edges[0], *edges[-MOST_SECTIONS:]]
        }
        if index == 0 and labels[0] in ("bare", "other"):  # in some reports it adds up the rows below
            below = _sums(rows[1:], numbers)
            runs = {len(rows) - 1: [(figures[at], below[at]) for at in figures]}
        findings[index] = _judge(rows[index], labels[index], runs, kept)
        if findings[index] != "data":
            edges.append((len(kept), sums))
    return findings


def _judge(row: Row, label: Label, runs: dict[int, list[tuple[float, float]]], above: list[Row]) -> Finding:
    """Decides whether a row is a total. `runs` pairs its figures with the sums of each run above, by its length."""
    if label in ("declared", "indented"):
        return "total" if label == "declared" else "doubtful"
    figures = [figure for figure, _ in next(iter(runs.values()))]
    run = max((size for size, pairs in runs.items() if any(figures) and all(equal(*each) for each in pairs)), default=0)
    beside = [pair for size, pairs in runs.items() for pair in pairs if size > 1 and pair[0]]
    in_part = any(equal(*pair) for pair in beside)
    if label == "other":  # one figure that adds up two others is too often chance
        longest = max(runs)
        matches = sum(equal(*pair) for pair in runs[longest] if pair[0])
        return "doubtful" if matches > 1 or run == longest > 2 else "data"
    if label == "blank":
        return "total" if run > 1 else "doubtful" if in_part else "data"
    words = _words(row)
    alone = len(words - _words(above[-1] if above else [])) <= 1  # a row of data has words of its own, such as a date
    if label == "bare" and not figures:
        return "total" if sum(map(bool, row)) == 1 else "data"
    if label == "bare":  # its other columns may hold averages
        return "total" if run > 1 or (alone and (in_part or run)) else "doubtful"
    if label == "ending":
        return "total" if alone and run else "doubtful" if figures and (alone or run > 1) else "data"
    groups = {found[1] for found in map(_LABELS["beginning"].fullmatch, words) if found}
    if run and (groups & _words(above[-run]) or (alone and run > 1)):
        return "total"
    near = alone and any(abs(figure - total) <= NEAR * abs(total) for figure, total in beside)
    return "doubtful" if run > 1 or near or (above and groups & _words(above[-1])) else "data"
