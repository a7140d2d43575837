"""A table's columns. Rules look at a column's different values or their shapes, since a million cells take too long."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, filterfalse, groupby

from engine.materials.files.found import Row
from engine.materials.files.runs import APART, Run, batches
from engine.text.plain import clean
from engine.text.secrets import redact

Part = Sequence[str]  # some cells, or one string in which they are packed
REMEMBERED = 2**16  # different cells of a column
_ONE_DIGIT = bytes.maketrans(b"23456789", b"11111111")
_FIGURES = re.compile(f"[0-9.,:/+ \n{APART}-]*+")  # no secret is written with these alone


class Exact(str):
    """A cell that a workbook holds as a number, so that its point is surely a decimal point."""

    __slots__ = ()
    before = after = ""  # the unit that is shown with it


class Column:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(cells_in, self.parts))

    @cached_property
    def kinds(self) -> set[type[str]]:
        return {kind for part in self.parts for kind in ({str} if isinstance(part, str) else set(map(type, part)))}

    @cached_property
    def _typed(self) -> tuple[list[Part], list[Part]]:
        """Its cells other than a workbook's own numbers: the packed parts that hold only figures, and the rest."""
        numbers = {kind for kind in self.kinds if issubclass(kind, Exact)}
        seen: set[str] = set()
        figures: list[Part] = []
        worded: list[Part] = []
        for part in self.parts if numbers != self.kinds else ():
            if isinstance(part, str) and _FIGURES.fullmatch(part):
                figures.append(part)
                continue
            cells = [cell for cell in cells_in(part) if type(cell) not in numbers] if numbers else cells_in(part)
            if new := list(dict.fromkeys(filterfalse(seen.__contains__, cells))):
                worded.append(_like(part, new))
                seen.update(new if len(seen) < REMEMBERED else ())
        return figures, worded

    @property
    def worded(self) -> list[Part]:
        """Its cells that have more than figures, with some others, and without most repeats."""
        return self._typed[1]

    def shapes(self) -> Iterator[str]:
        """Yields the typed cells with 1 for each digit but 0. A rule on how numbers are written sees no difference."""
        seen: set[bytes] = set()
        for part in chain(*self._typed):
            shapes = set(text_of(part).encode(errors="replace").translate(_ONE_DIGIT).split(APART.encode())) - seen
            seen |= shapes
            yield from map(bytes.decode, shapes)

    def rewritten(self, change: Callable[[str], str]) -> "Column":
        remembered = lru_cache(REMEMBERED, typed=True)(change)
        return Column([_like(part, list(map(remembered, cells_in(part)))) for part in self.parts])

    def without_secrets(self) -> tuple["Column", int]:
        """Also counts the secrets. They go cell by cell, so that no comma goes too."""
        changes = {}
        removed = {}
        for part in self.worded:
            text = "\n\n".join(cells_in(part))  # or one cell would count as the header of a table in the next
            if APART in text or (not _FIGURES.fullmatch(text) and (clean(text) != text or redact(text)[1])):
                for cell in cells_in(part):
                    safe, count = redact(clean(cell))
                    if safe != cell:
                        changes[cell] = safe
                        removed[cell] = count
        if not changes:
            return self, 0
        return self.rewritten(lambda cell: changes.get(cell, cell)), sum(filter(None, map(removed.get, self)))


def columns_of(rows: Sequence[Row]) -> list[Column]:
    """The columns of equally wide rows, of which there is at least one."""
    parts: list[Sequence[Part]] = []
    for kind, alike in groupby(rows, type):
        for batch in ([row] for row in alike) if kind is Run else batches(alike):
            parts.append(list(zip(*batch, strict=True)))
            if isinstance(batch[0], Run):
                parts.append(batch[0].packed)
    return list(map(Column, zip(*parts, strict=True)))


def as_csv(columns: Sequence[Column], rows: Sequence[Row]) -> Iterator[str]:
    """Yields a few lines at a time, without their last line end. The columns were made from these rows."""
    unchanged = {tuple(row.packed): row.written for row in rows if type(row) is Run}
    for parts in zip(*(column.parts for column in columns), strict=True):
        if isinstance(parts[0], str) and (written := unchanged.get(parts)):
            yield written()
            continue
        cells = [map(_quoted, cells_in(part)) if _needs_quotes(text_of(part)) else cells_in(part) for part in parts]
        yield "\n".join(map(",".join, zip(*cells, strict=True)))


def cells_in(part: Part) -> Sequence[str]:
    return part.split(APART) if isinstance(part, str) else part


def text_of(part: Part) -> str:
    return part if isinstance(part, str) else APART.join(part)


def _like(part: Part, cells: list[str]) -> Part:
    return APART.join(cells) if isinstance(part, str) else cells


def _needs_quotes(text: str) -> bool:
    return "," in text or '"' in text or "\n" in text


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _needs_quotes(cell) else cell
