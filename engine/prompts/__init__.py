"""Prompts are Markdown files. Each `## name` section is one, with `$values` filled in."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from pydantic_core import to_json

from engine import clock
from engine.text.dates import weekday_of

_UNQUOTABLE = re.compile('["<>\n]')
_OUR_TAGS = re.compile(
    r"<(?=\s*/?\s*(?:brief|source|round|turn|team|question|claim|verdict|passage|task|answer)\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Block:
    """A piece of a prompt, and the data in it. Wording is no data, so rewriting a prompt changes no fingerprint."""

    text: str = ""
    data: tuple[object, ...] = ()

    def __str__(self) -> str:
        return self.text


def joined(*blocks: Block, by: str = "\n\n") -> Block:
    text = by.join(block.text for block in blocks if block.text)
    return Block(text, _data_of(blocks))


def _data_of(blocks: Iterable[Block]) -> tuple[object, ...]:
    return tuple([datum for block in blocks for datum in block.data])


def tagged(tag: str, block: Block, **attributes: str) -> Block:
    """Puts Moot's own text between tags. For material, use `fenced`."""
    given = {name: _UNQUOTABLE.sub(" ", value) for name, value in attributes.items() if value}
    named = "".join(f' {name}="{value}"' for name, value in given.items())
    return Block(f"<{tag}{named}>\n{block.text}\n</{tag}>", (*block.data, *given.values()))


def fenced(tag: str, material: str | Block, **attributes: str) -> Block:
    """Puts material between tags that it cannot close or forge."""
    data = material.data if isinstance(material, Block) else (material,)
    return tagged(tag, Block(_OUR_TAGS.sub("‹", str(material)), data), **attributes)


def fingerprint(blocks: Iterable[Block], *more: object) -> str:
    return hashlib.sha256(to_json([_data_of(blocks), more])).hexdigest()[:16]


@cache
def _sections(file: Path) -> dict[str, Template]:
    pieces = re.split(r"^## (\S+)\n", file.read_text("utf-8"), flags=re.MULTILINE)
    return {name: Template(text.strip()) for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}


class Prompts:
    """The sections of the file `name`, which stands beside the module at `module_file`."""

    def __init__(self, module_file: str, name: str) -> None:
        self._file = Path(module_file).with_name(name)

    def __call__(self, section: str, /, **values: Block | str | int) -> Block:
        text = _sections(self._file)[section].substitute(values).strip()
        given = [value if isinstance(value, Block) else Block(data=(value,)) for value in values.values()]
        return Block(text, _data_of(given))


@cache
def _shared(file: str) -> Prompts:
    return Prompts(__file__, f"{file}.md")


def prompt(name: str, /, **values: Block | str | int) -> Block:
    """Returns one of the prompts that modes share, named as `file.section`."""
    file, section = name.split(".")
    return _shared(file)(section, **values)


def today(asked_at: float) -> str:
    """Tells the date. It goes in the system prompt, which no fingerprint covers, so a debate can go on the next day."""
    return prompt("common.today", today=weekday_of(clock.now()), asked=weekday_of(asked_at)).text
