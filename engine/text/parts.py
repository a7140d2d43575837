"""The few parts that every post is made of. Text is data here: only a span's style can format it."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from engine.text.addresses import URL

PartKind = Literal["heading", "text", "bullet", "note", "quote", "code", "table"]
LONGEST_LINK = 900
_INLINE = re.compile(
    rf"`(?P<code>[^`\n]+)`|\*\*(?P<bold>[^*\n]+)\*\*"
    rf"|\[(?P<label>[^\[\]\n]{{1,200}})\]\((?P<target>{URL.pattern})\)|(?P<url>{URL.pattern})"
)
_FENCE = re.compile(r"```(?:[\w+#-]{0,20}\n)?(.*?)(?:```|\Z)", re.DOTALL)


class Span(BaseModel):
    text: str
    style: Literal["plain", "bold", "italic", "strike", "code", "link", "time"] = "plain"
    ref: str = ""  # a link's address, or a time in Unix seconds


class Part(BaseModel):
    kind: PartKind
    spans: list[Span] = Field(default_factory=list)
    rows: list[list[str]] = Field(default_factory=list)
    number: int = 0  # a bullet's number in an ordered list; 0 is a plain bullet
    indent: int = 0  # nesting depth

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans) or "\n".join(" | ".join(row) for row in self.rows)


Bit = str | Span | Sequence[Span]


def bold(text: str) -> Span:
    return Span(text=text, style="bold")


def link(label: str, url: str) -> Span:
    """Makes a link, or just its label when the address is not a plain web address."""
    if len(url) <= LONGEST_LINK and URL.fullmatch(url):
        return Span(text=label, style="link", ref=url)
    return Span(text=label)


def moment(at: float) -> Span:
    """Makes a span for a time, which each platform shows in its reader's zone."""
    return Span(text=f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC", style="time", ref=str(int(at)))


def part(kind: PartKind, *bits: Bit) -> Part:
    """Makes a part whose strings are shown exactly as given."""
    spans: list[Span] = []
    for bit in bits:
        if isinstance(bit, str):
            spans.append(Span(text=bit))
        elif isinstance(bit, Span):
            spans.append(bit)
        else:
            spans += bit
    return Part(kind=kind, spans=[span for span in spans if span.text])


def inline(text: str, *, strong: bool = False) -> list[Span]:
    """Reads bold, code and links. A link always shows its address, so that a model cannot disguise one."""
    style: Literal["plain", "bold"] = "bold" if strong else "plain"
    spans = []
    start = 0
    for match in _INLINE.finditer(text):
        spans.append(Span(text=text[start : match.start()], style=style))
        if match["code"]:
            spans.append(Span(text=match["code"], style="code"))
        elif match["bold"]:
            spans += inline(match["bold"], strong=True)
        else:
            url = match["url"] or match["target"]
            spans += [Span(text=f"{match['label']} " if match["label"] else "", style=style), link(url, url)]
        start = match.end()
    return [span for span in [*spans, Span(text=text[start:], style=style)] if span.text]


def prose(kind: PartKind, text: str, *lead: Bit, strong: bool = False) -> list[Part]:
    """Turns what a model or a person wrote into parts. Its code blocks become parts of their own."""
    first, *rest = _FENCE.split(text)
    parts = [part(kind, *lead, inline(first.strip(), strong=strong))]
    for index, piece in enumerate(rest):
        parts.append(part("text", inline(piece.strip())) if index % 2 else part("code", piece.strip("\n")))
    return [each for each in parts if each.text.strip()]


def section(title: str, items: Iterable[str]) -> list[Part]:
    """Makes a titled list: nothing when it is empty, and one line when it has one item."""
    lines = [item for item in items if item.strip()]
    if len(lines) <= 1:
        return [each for line in lines for each in prose("text", line, bold(f"{title}:"), " ")]
    return [part("text", bold(title)), *(each for line in lines for each in prose("bullet", line))]
