"""Tables that were saved as CSV, with whichever delimiter a spreadsheet gave them."""

import csv
import io
import re

_DELIMITERS = ",;\t|"
_STATED = re.compile(r"\A\"?sep=(.)\"?\n")


def likeliest_delimiter(text: str) -> str:
    def regularity(candidate: str) -> tuple[int, int]:
        widths = [len(row) for row in csv.reader(io.StringIO(text[:20_000]), delimiter=candidate) if len(row) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    stated = _STATED.match(text)
    return stated[1] if stated else max(_DELIMITERS, key=regularity)


def table_rows(text: str, delimiter: str, *, strict: bool = False) -> list[list[str]]:
    """The rows that hold something. If `strict`, a stray quotation mark raises csv.Error."""
    rows = csv.reader(io.StringIO(_STATED.sub("", text)), delimiter=delimiter, skipinitialspace=True, strict=strict)
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def table_text(text: str) -> str:
    """With bars between its cells where only one reading fits, and otherwise as it is."""
    stated = _STATED.match(text)
    readings = {each: rows for each in (stated[1] if stated else _DELIMITERS) if (rows := _even_rows(text, each))}
    if len(readings) != 1 or ("," in readings and not stated and any(map(_could_be_a_number, text.split("\n")))):
        return text
    (rows,) = readings.values()
    if any("|" in cell or "\n" in cell for row in rows for cell in row):
        return text
    return "\n".join(" | ".join(row) for row in rows)


def _even_rows(text: str, delimiter: str) -> list[list[str]]:
    """None, unless the delimiter parts every row alike."""
    try:
        rows = table_rows(text, delimiter, strict=True)
    except csv.Error:
        return []
    return rows if len(rows) > 1 and all(1 < len(row) == len(rows[0]) for row in rows) else []


def _could_be_a_number(line: str) -> bool:
    """Whether its only commas stand between digits."""
    return "," in line and not re.search(r"(?<!\d),|,(?!\d)", line)
