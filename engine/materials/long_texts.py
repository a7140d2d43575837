"""Outlines, searches and reads long material, page by page."""

import asyncio
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from engine.materials.passages import scores, split
from engine.prompts import Prompts
from engine.record.sources import Material
from engine.record.tool_results import ToolResult
from engine.text.plain import clip

LONGEST_PAGE = 3_000  # characters: a longer one is parted, so that a tool can show any of it
# A bare "Page 3" is no mark: it is as likely to stand at the foot of its page as at the head.
_PAGE_MARK = re.compile(
    r"^(?:\[|-{3} |<!-- |#+ )(?:page|slide) (\d{1,4})(?: of \d+)?(?:(?:, [\w ]{1,40})?\]| -{2,3}>?)?$",
    re.I | re.MULTILINE,
)
_HEADING = re.compile(
    r"^(?:(?P<hashes>#{1,4}) \S.{0,90}"
    r"|(?:(?i:part|chapter|schedule|annex|appendix|article|section) [\dA-Z]{1,5}\b|제 ?\d+ ?[장조]).{0,80}(?<![.,;])"
    r"|\d{1,3}(?P<sub>\.\d{1,2})?\.? [A-Z].{2,60}(?<![.,;]))$",
    re.MULTILINE,
)
T = TypeVar("T")
LONG = 100_000  # characters
# Threads share the interpreter. More of them would finish no sooner, and would leave other debates less of it.
_FOR_LONG_TEXTS = ThreadPoolExecutor(1, "moot-long-texts")
_prompts = Prompts(__file__, "prompts.md")


@dataclass(frozen=True)
class Page:
    unit: str  # "page", or "part" in material that has no pages
    number: str  # such as 300, and 300.2 for more of a long page
    text: str

    def __str__(self) -> str:
        return f"{self.unit} {self.number}"


def pages_of(text: str) -> list[Page]:
    """Splits a text at its page marks or, if it has none, into numbered parts."""
    before, *marked = _PAGE_MARK.split(text)
    if len(marked) < 4:
        return [Page("part", str(number), piece) for number, piece in enumerate(_pieces(text), 1)]
    bodies: dict[str, str] = {}
    for number, body in zip([marked[0], *marked[::2]], [before, *marked[1::2]], strict=True):
        bodies[number] = bodies.get(number, "") + body
    return [
        Page("page", f"{number}.{place}" if place > 1 else number, piece)
        for number, body in bodies.items()
        for place, piece in enumerate(_pieces(body), 1)
    ]


def _pieces(text: str) -> list[str]:
    pieces = [""]
    for passage in split(text):
        if len(pieces[-1]) + len(passage) > LONGEST_PAGE:
            pieces.append("")
        pieces[-1] += passage
    return [piece.strip() for piece in pieces]


def outline(text: str, room: int) -> str:
    """Lists the text's first and last page, and as many levels of its headings as fit in `room` characters."""
    pages = pages_of(text)
    headings = [(_level(found), found[0], page) for page in pages for found in _HEADING.finditer(page.text)]
    lines: list[str] = []
    for depth in sorted({level for level, _, _ in headings}):
        deeper = [f"{page}: {heading.lstrip('# ')}" for level, heading, page in headings if level <= depth]
        every = sum(len(line) + 1 for line in deeper) // max(room, 1) + 1
        if every > 1 and len(lines) > 5:
            break
        lines = deeper if every == 1 else [f"(One heading in {every}.)", *deeper[::every]]
    return "\n".join([f"It runs from {pages[0]} to {pages[-1]}.", *lines])


def _level(heading: re.Match[str]) -> int:
    """A heading's depth: Markdown's own, or else 1 for "Part A", 2 for "4." and 3 for "4.1"."""
    if heading["hashes"]:
        return len(heading["hashes"])
    if heading["sub"]:
        return 3
    return 2 if heading[0][0].isdigit() else 1


def search(sources: Sequence[Material], query: str, room: int) -> ToolResult:
    """Finds the passages that best match the query, each with its source and page."""
    places = [(each, page, text) for each in sources for page in pages_of(each.text) for text in split(page.text)]
    score = scores([text for _, _, text in places], query)
    best = [places[index] for index in sorted(range(len(places)), key=lambda index: -score[index]) if score[index]]
    hits = [(source.title, f"[{source.id}, {page}] {text.strip()}") for source, page, text in best]
    return first_that_fit(query, hits, room)


def first_that_fit(query: str, hits: list[tuple[str, str]], room: int) -> ToolResult:
    """Keeps the first hits that fit. Each is a source's title and a passage."""
    if not hits:
        return ToolResult(query=query, remark=_prompts("no_hits").text)
    kept: list[tuple[str, str]] = []
    for title, passage in hits:
        if kept and len(passage) > room:
            break
        kept.append((title, passage))
        room -= len(passage) + 2
    cut = len(kept) < len(hits)
    return ToolResult(
        query=query,
        title=clip(", ".join(dict.fromkeys(title for title, _ in kept)), 120),
        result="\n\n".join(passage for _, passage in kept),
        remark=_prompts("hits_cut", count=len(kept), of=len(hits)).text if cut else "",
        cut=cut,
    )


def read(source: Material, query: str, room: int) -> ToolResult:
    """Returns the page that the query names, or as much of its range of pages as fits."""
    pages = pages_of(source.text)
    wanted = re.findall(r"\b\d{1,5}(?:\.\d+)?", query)
    numbers = [page.number for page in pages]
    if not wanted or wanted[0] not in numbers:
        why = _prompts("no_page", first=str(pages[0]), last=str(pages[-1]))
        return ToolResult(query=query, title=source.title, remark=why.text)
    first, *rest = pages[numbers.index(wanted[0]) :]
    asked = [first, *(page for page in rest if int(float(page.number)) <= float(wanted[-1]))]
    kept: list[str] = []
    for page in asked:
        if kept and len(page.text) > room:
            break
        kept.append(f"[{source.id}, {page}]\n{page.text}")
        room -= len(kept[-1])
    cut = len(kept) < len(asked)
    return ToolResult(
        query=query,
        title=f"{source.title}, p. {first.number}" if first.unit == "page" else source.title,
        result="\n\n".join(kept),
        remark=_prompts("pages_cut", next=str(asked[len(kept)])).text if cut else "",
        cut=cut,
    )


async def in_thread(sources: Iterable[Material], work: Callable[..., T], *arguments: object) -> T:
    """Runs the work on a thread. Work on long `sources` takes turns, and work on short ones does not wait for it."""
    is_long = sum(len(source.text) for source in sources) > LONG
    return await asyncio.get_running_loop().run_in_executor(_FOR_LONG_TEXTS if is_long else None, work, *arguments)
