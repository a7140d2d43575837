"""The rows of CSV text that has to be a table: under its likeliest delimiter, or without its totals."""

import csv
import io
from dataclasses import replace

from engine.materials.files.separated import DELIMITERS, STATED
from engine.materials.files.totals import find_totals, named
from engine.record.sources import Material
from engine.text.words import Text


def likeliest_delimiter(text: str) -> str:
    def regularity(candidate: str) -> tuple[int, int]:
        widths = [len(row) for row in csv.reader(io.StringIO(text[:20_000]), delimiter=candidate) if len(row) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    stated = STATED.match(text)
    return stated[1] if stated else max(DELIMITERS, key=regularity)


def table_rows(text: str, delimiter: str) -> list[list[str]]:
    """The rows that hold something. Raises csv.Error for a cell of enormous length."""
    rows = csv.reader(io.StringIO(STATED.sub("", text)), delimiter=delimiter, skipinitialspace=True)
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def without_totals(table: Material) -> tuple[Material, list[Text]]:
    """For a pasted table, whose totals can still be quoted from the message."""
    try:
        header, *rows = csv.reader(io.StringIO(table.text))
    except csv.Error:  # a cell of enormous length
        return table, []
    totals = find_totals([row for row in rows if any(row)])
    if totals.apart:
        csv.writer(written := io.StringIO(), lineterminator="\n").writerows([header, *totals.kept])
        table = replace(table, text=written.getvalue())
    return replace(table, possible_totals=named(totals.doubtful)), totals.notes(table.title)
