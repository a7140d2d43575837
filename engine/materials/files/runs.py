"""Packs the even stretches of a long grid by column, since a million rows take too much time and memory.

Rules on a table's layout look only at its ends and around its empty rows, and no row near those is packed.
Every other rule reads a `Column`, or unpacks the rows that it may concern.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from engine.materials.files.found import Row

SHORT_TABLE = 10_000  # rows; some rules are tried only on a table of no more
BATCH = 1_000  # rows
APART = "\0"  # between packed cells; `clean` has taken it out of their text
T = TypeVar("T")


class Run(list[str]):
    """A row, which carries the cells of the rows that follow it."""

    packed: list[str]  # by column


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


def packed(rows: Iterable[Row]) -> Iterator[Row]:
    """Yields the rows, but those far from any empty or uneven one as runs."""
    held: list[Row] = []
    even = 0  # how many rows in a row, with the held ones, are filled and equally wide
    for batch in batches(rows):
        goes_on = all(map(any, batch)) and len(set(map(len, [*held[-1:], *batch]))) == 1
        if goes_on and even > SHORT_TABLE + BATCH and len(batch) == BATCH and sum(map(bool, held[0])) > 1:
            run = Run(held[0])
            run.packed = list(map(APART.join, zip(*held[1:-1], strict=True)))
            held = [run, held[-1]]
        yield from held
        held = batch
        even = even + len(batch) if goes_on else 0
    yield from held


def unpacked(rows: Iterable[Row], where: Callable[[Run], bool] = bool) -> Iterator[Row]:
    """Yields the rows, with the runs that meet the condition as rows again."""
    for row in rows:
        if isinstance(row, Run) and where(row):
            yield list(row)
            yield from map(list, zip(*(cells.split(APART) for cells in row.packed), strict=True))
        else:
            yield row


def narrowed(row: Row, columns: list[int]) -> Row:
    cells = [row[column] for column in columns]
    if not isinstance(row, Run):
        return cells
    run = Run(cells)
    run.packed = [row.packed[column] for column in columns]
    return run
