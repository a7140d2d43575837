"""Packs the even stretches of a long grid by column, since a million rows take too much time and memory.

Rules on a table's layout look only at its ends and around its empty rows, and no row near those is packed.
Every other rule reads a `Column`, or unpacks the rows that it may concern.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from engine.materials.files.found import Row

SHORT_TABLE = 10_000  # rows; some rules are tried only on a table of no more
BATCH = 1_000  # rows
APART = "\0"  # between packed cells; `clean` has taken it out of their text
T = TypeVar("T")


class Run(list[str]):
    """A row, which carries the cells of the rows that follow it."""

    packed: list[str]  # by column
    written: Callable[[], str] | None = None  # those rows as CSV, if the file has them so


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


def packed(parts: Iterable[list[Row]]) -> Iterator[Row]:
    """Yields the rows of these batches, but those far from any empty or uneven one as runs.

    A full batch of filled, even rows may come packed already.
    """
    held: list[Row] = []
    even = 0  # how many rows in a row, with the held ones, are filled and equally wide
    for batch in parts:
        size = BATCH if isinstance(batch[0], Run) else len(batch)
        goes_on = all(map(any, batch)) and len(set(map(len, [*held[-1:], *batch]))) == 1
        if not (goes_on and even > SHORT_TABLE + BATCH and size == BATCH and sum(map(bool, held[0])) > 1):
            yield from unpacked(held)
        elif isinstance(held[0], Run):
            yield from held
        else:
            yield from as_run(list(chain.from_iterable(held)), len(held[0]))
        held = batch
        even = even + size if goes_on else 0
    yield from unpacked(held)


def as_run(cells: list[str], width: int) -> tuple[Run, Row]:
    """Packs a batch, whose cells are given row after row. Its last row stays apart."""
    run = Run(cells[:width])
    run.packed = [APART.join(cells[width + column : -width : width]) for column in range(width)]
    return run, cells[-width:]


def has_empty(cells: str) -> bool:
    return APART * 2 in f"{APART}{cells}{APART}"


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
