"""Chooses which prefixes of a prompt a provider should cache. Writing one costs extra, so it must be read again."""

from collections.abc import Hashable, Sequence


class CacheMarks:
    def __init__(self) -> None:
        self._written: dict[Hashable, tuple[str, ...]] = {}

    def place(self, reader: Hashable, blocks: Sequence[str], *, again: bool) -> tuple[int, ...]:
        """Returns the blocks to mark. `reader` is a seat with its schema; `again` says that it will speak again."""
        front, before = tuple(blocks[:-1]), self._written.get(reader, ())
        marks = set()
        if before and front[: len(before)] == before:
            marks.add(len(before) - 1)
        if front and (again or front[:1] == before[:1]):
            marks.add(0)  # the material outlasts a change further on
        if front and again:
            marks.add(len(front) - 1)
            self._written[reader] = front
        return tuple(sorted(marks))
