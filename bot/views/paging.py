"""Splits a post that is too long for one message. Nothing is cut off, links stay whole, and code stays code."""

from collections.abc import Callable, Iterator, Sequence

from engine.text.parts import Part, Span

Size = Callable[[Part], int]


def paginate(parts: Sequence[Part], size: Size, limit: int, most_parts: int = 1_000) -> list[list[Part]]:
    """`size` is what a part costs on the platform, once rendered."""
    pages: list[list[Part]] = [[]]
    used = 0
    for piece, cost in (each for part in parts for each in _pieces(part, size, limit)):
        if pages[-1] and (used + cost > limit or len(pages[-1]) >= most_parts):
            pages.append([])
            used = 0
        pages[-1].append(piece)
        used += cost
    return pages


def _pieces(part: Part, size: Size, limit: int) -> Iterator[tuple[Part, int]]:
    if (cost := size(part)) <= limit:
        yield part, cost
        return
    for half in _halves(part):
        yield from _pieces(half, size, limit)


def _halves(part: Part) -> list[Part]:
    if part.kind == "table":
        return [Part(kind="code", spans=[Span(text=part.text)])]
    spans, middle = part.spans, len(part.spans) // 2
    if len(spans) > 1:
        return [Part(kind=part.kind, spans=spans[:middle]), Part(kind=part.kind, spans=spans[middle:])]
    text = spans[0].text
    if spans[0].style == "link":  # too long for any message as a link
        return [Part(kind=part.kind, spans=[Span(text=text)])]
    breaks = (text.rfind(mark, len(text) // 4, len(text) * 3 // 4) for mark in ("\n", ". ", " "))
    cut = next((at + 1 for at in breaks if at > 0), len(text) // 2)
    return [
        Part(kind=part.kind, spans=[spans[0].model_copy(update={"text": each})]) for each in (text[:cut], text[cut:])
    ]
