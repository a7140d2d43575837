"""Recognises the rows whose XML differs from an earlier row's only in its values, so that they need no parsing."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import getitem
from typing import IO

from engine.materials.files.found import Row

END = b"</row>"
MOST_FORMS = 10_000
MOST_VALUES = 2**18  # that a reader remembers
COMMON = 1_000  # rows of one form, which repay compiling a pattern for it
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


@dataclass
class Form:
    readers: list[Read]
    columns: list[int]
    rows: int = 0
    pattern: re.Pattern[bytes] | None = None  # whose groups are the row's number and its values


def cut_after_rows(stream: IO[bytes]) -> Iterator[bytes]:
    """Yields all of the XML, in pieces that end where a row does, as far as it spells that end plainly."""
    rest = b""
    while piece := stream.read(2**16):
        *rows, rest = _FORMULA.sub(b"<f/>", rest + piece).split(END)
        for row in rows:
            yield row + END
        if not rows:
            yield rest
            rest = b""
    yield rest


class RowForms:
    def __init__(self) -> None:
        self._known: dict[bytes, Form] = {}
        self._last: Form | None = None
        self._is_plain = True

    def read(self, written: bytes) -> tuple[int, Row] | None:
        """Returns the row's number and its cells, if its form is known."""
        known = self._last
        if known and known.pattern and (found := known.pattern.fullmatch(written)):
            number, *values = found.groups()
        else:
            number, form, values = _parts(written)
            known = self._last = self._known.get(form)
            if not known:
                if b"<!" in written:  # what follows may only look like rows, in a comment
                    self._is_plain = False
                    self._known.clear()
                return None
            known.rows += 1
            if known.rows == COMMON:
                known.pattern = _pattern(form)
        columns = known.columns
        try:
            row = list(map(getitem, known.readers, values))
        except ValueError:
            return None
        if columns[-1] >= len(row):
            cells = row
            row = [""] * (columns[-1] + 1)
            for column, cell in zip(columns, cells, strict=True):
                row[column] = cell
        return int(number) - 1, row

    def learn(self, written: bytes, row: Row, readers: dict[int, Read]) -> None:
        """Remembers the form of a row that was parsed, if each of its values gave one cell. `readers` is by column."""
        _, form, values = _parts(written)
        is_numbered = form.count(b'#"') == form.count(b' r="') > 0  # and no other attribute ends like its number
        if self._is_plain and is_numbered and len(self._known) < MOST_FORMS and len(values) == len(readers):
            self._known[form] = Form(list(readers.values()), list(readers))
            if list(readers) != sorted(readers) or (self.read(written) or (0, []))[1] != row:
                del self._known[form]


def _pattern(form: bytes) -> re.Pattern[bytes]:
    numbered = re.escape(form).replace(rb'\#"', rb'(\d+)"', 1).replace(rb'\#"', rb'\1"')
    return re.compile(numbered.replace(b"\0", _VALUE.pattern))


def _parts(written: bytes) -> tuple[bytes, bytes, list[bytes]]:
    """Splits a row into its number, its XML without that number or its values, and its values."""
    if not (found := _NUMBER.match(written)):
        return b"", b"", []
    pieces = _VALUE.split(written)
    return found[1], b"\0".join(pieces[::2]).replace(found[1] + b'"', b'#"'), pieces[1::2]
