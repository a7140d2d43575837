"""Prints posts on a terminal, and reads a person's answers."""

import asyncio
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from engine.text.parts import Part, Span
from engine.text.plain import clean, fold
from engine.text.words import Words

_STYLES = {"bold": "bold", "italic": "italic", "strike": "strike", "code": "cyan", "link": "underline"}


def _shown(span: Span) -> str:
    if span.style == "time":
        return f"{datetime.fromtimestamp(int(span.ref)).astimezone():%Y-%m-%d %H:%M %Z}"
    return clean(f"{span.text} <{span.ref}>" if span.style == "link" and span.text != span.ref else span.text)


def _mark(part: Part) -> str:
    margin = "  " * part.indent
    if part.kind == "bullet":
        return f"{margin}  {part.number}. " if part.number else f"{margin}  • "
    return f"{margin}    │ " if part.kind == "quote" else ""


def _renderable(part: Part) -> RenderableType:
    if part.kind == "table":
        table = Table(box=None)
        for cell in part.rows[0]:
            table.add_column(Text(cell))
        for row in part.rows[1:]:
            table.add_row(*map(Text, row))
        return table
    text = Text.assemble(
        *((_shown(span), _STYLES.get(span.style, "")) for span in part.spans),
        style="dim" if part.kind == "note" else "",
    )
    if part.kind == "heading":
        return Padding(Rule(text, align="left", style="dim"), (1, 0, 0, 0))
    if mark := _mark(part):
        hanging = Table.grid()
        hanging.add_column()
        hanging.add_column(overflow="fold")
        hanging.add_row(mark, text)
        return hanging
    return text


class Screen:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr, highlight=False, markup=False, emoji=False)

    @property
    def has_keyboard(self) -> bool:
        """Whether a person types the input, and not a pipe or a file."""
        return sys.stdin is not None and sys.stdin.isatty()

    def show(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self.console.print(_renderable(part), soft_wrap=part.kind == "code")

    def tell(self, text: str) -> None:
        self.console.print(Text(clean(text), style="dim"), soft_wrap=True)

    def spinner(self, text: str) -> AbstractContextManager[object]:
        """Shows a spinner while the block runs, if the output is a terminal."""
        return self.console.status(Text(text)) if self.console.is_terminal else nullcontext()

    async def line(self, prompt: str = "> ") -> str | None:
        """Reads a line, or None at the end of input. It reads on a thread that cannot hold up an exit."""
        self.console.print(prompt, end="")
        loop = asyncio.get_running_loop()
        typed: asyncio.Future[bytes] = loop.create_future()

        def read() -> None:
            # Unbuffered, because a buffered read holds a lock that Python wants at exit.
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
                raw = stdin.readline()
            loop.call_soon_threadsafe(lambda: None if typed.done() else typed.set_result(raw))

        if sys.stdin is None:
            return None
        threading.Thread(target=read, daemon=True).start()
        text = clean((await typed).decode(errors="replace"))
        if not sys.stdin.isatty() or not text:
            self.console.print(text.strip())
        return text.rstrip("\n") if text else None

    async def text(self, say: Words) -> str:
        self.tell(say("terminal.text"))
        lines = []
        while (line := await self.line()) is not None and line.strip() != ".":
            lines.append(line)
        return "\n".join(lines).strip()

    async def choose(
        self, say: Words, labels: Sequence[str], hint: str, *, several: bool = False, listed: int | None = None
    ) -> list[int]:
        """Asks for a choice by number or by name, and returns the positions picked. Enter alone picks none.

        With `listed`, only so many are printed. The others can still be named.
        """
        for number, label in enumerate(labels[:listed], 1):
            self.console.print(f"  {number}. {clean(label)}")
        names = {fold(label.partition(": ")[0]): index for index, label in enumerate(labels)}
        names |= {str(index + 1): index for index in range(len(labels[:listed]))}
        while typed := fold(await self.line(f"{hint} > ") or ""):
            words = [typed] if typed in names else typed.replace(",", " ").split()
            if all(word in names for word in words) and (several or len(words) == 1):
                return list(dict.fromkeys(names[word] for word in words))
            self.tell(say("terminal.number", most=len(labels[:listed])))
        return []
