"""Recognises the rows whose XML differs from an earlier row's only in its values, so that they need no parsing."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from operator import getitem
from typing import IO

from engine.materials.files.found import Row

END = b"</row>"
MOST_FORMS = 10_000
MOST_VALUES = 2**18  # that a reader remembers
STREAK = 200  # rows of one form, which repay compiling a pattern for it
_NUMBER = re.compile(rb'\s*<row r="(\d+)"')
_VALUE = re.compile(rb"<[vt]>([^<&\r]+)</[vt]>")
_FORMULA = re.compile(rb"<f>[^<]*</f>")  # never read, and different in each row


class Read(dict[bytes, str]):
    """Cells' texts by their values. Raises ValueError if there is more to tell of one, such as that it is struck."""

    def __init__(self, texts: Callable[[str], tuple[str, str, bool]]) -> None:
        self._texts = texts

    def __missing__(self, value: bytes) -> str:
        text, _, has_struck = self._texts(value.decode())
        if has_struck or not text:
            raise ValueError
        if len(self) < MOST_VALUES:
            self[value] = text
        return text


def in_whole_rows(stream: IO[bytes]) -> Iterator[bytes]:
    """Yields all of the XML, in pieces that end where a row does, as far as it spells that end plainly."""
    rest = b""
    while piece := stream.read(2**16):
        rows, end, rest = _FORMULA.sub(b"<f/>", rest + piece).rpartition(END)
        if not end:
            rows, rest = rest, b""
        yield rows + end
    yield rest


def cut_after_rows(piece: bytes) -> list[bytes]:
    *rows, rest = piece.split(END)
    return [row + END for row in rows] or [rest]


class RowForms:
    def __init__(self) -> None:
        self._known: dict[bytes, dict[int, Read]] = {}  # each form's readers, by column
        self._is_plain = True
        self._last = b""
        self._streak = 0  # of rows that had the last form

    def read(self, written: bytes) -> dict[int, Row]:
        """Returns the row's cells under its number, if its form is known."""
        number, form, values = _parts(written)
        self._streak = self._streak + 1 if form == self._last else 0
        self._last = form
        if not (readers := self._known.get(form)):
            if b"<!" in written:  # what follows may only look like rows, in a comment
                self._is_plain = False
                self._known.clear()
            return {}
        try:
            row = list(map(getitem, readers.values(), values))
        except ValueError:
            return {}
        if (width := max(readers) + 1) > len(row):
            row = list(map(dict(zip(readers, row, strict=True)).get, range(width), repeat("")))
        return {int(number) - 1: row}

    def read_all(self, written: bytes) -> dict[int, Row]:
        """Returns many rows at once, if they all continue a streak of one form."""
        if self._streak < STREAK or not (readers := self._known.get(self._last)):
            return {}
        pieces = _pattern(self._last).split(written)
        step = len(readers) + 2
        if any(pieces[::step]):  # something stands between them
            return {}
        columns: list[Iterable[str]] = [repeat("")] * (max(readers) + 1)
        for at, (column, reader) in enumerate(readers.items(), 2):
            columns[column] = map(reader.__getitem__, pieces[at::step])
        try:
            return dict(zip([int(number) - 1 for number in pieces[1::step]], map(list, zip(*columns))))  # noqa: B905
        except ValueError:
            return {}

    def learn(self, written: bytes, row: Row, readers: dict[int, Read]) -> None:
        """Remembers the form of a row that was parsed, if each of its values gave one cell. `readers` is by column."""
        _, form, values = _parts(written)
        is_numbered = form.count(b'#"') == form.count(b' r="') > 0  # and no other attribute ends like its number
        if self._is_plain and is_numbered and len(self._known) < MOST_FORMS and len(values) == len(readers):
            self._known[form] = readers
            if list(readers) != sorted(readers) or list(self.read(written).values()) != [row]:
                del self._known[form]


@lru_cache
def _pattern(form: bytes) -> re.Pattern[bytes]:
    """Matches the rows of a form. Its groups are the row's number and its values."""
    numbered = re.escape(form).replace(rb'\#"', rb'(\d+)"', 1).replace(rb'\#"', rb'\1"')
    return re.compile(numbered.replace(b"\0", _VALUE.pattern))


def _parts(written: bytes) -> tuple[bytes, bytes, list[bytes]]:
    """Splits a row into its number, its XML without that number or its values, and its values."""
    if not (found := _NUMBER.match(written)):
        return b"", b"", []
    pieces = _VALUE.split(written)
    return found[1], b"\0".join(pieces[::2]).replace(found[1] + b'"', b'#"'), pieces[1::2]
