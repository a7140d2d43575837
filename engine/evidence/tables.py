"""The rows of a CSV file that has to be a table, under its likeliest delimiter."""

import csv
import io

from engine.evidence.files.separated import DELIMITERS, STATED


def likeliest_delimiter(text: str) -> str:
    def regularity(candidate: str) -> tuple[int, int]:
        widths = [len(row) for row in csv.reader(io.StringIO(text[:20_000]), delimiter=candidate) if len(row) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    stated = STATED.match(text)
    return stated[1] if stated else max(DELIMITERS, key=regularity)


def table_rows(text: str, delimiter: str, *, strict: bool = False) -> list[list[str]]:
    """The rows that hold something. If `strict`, a stray quotation mark raises csv.Error."""
    rows = csv.reader(io.StringIO(STATED.sub("", text)), delimiter=delimiter, skipinitialspace=True, strict=strict)
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]
